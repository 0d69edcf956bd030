// RUN: weft-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func @integer_identities
//  CHECK-NEXT:   %[[ZERO:.+]] = arith.constant 0
//  CHECK-NEXT:   return %arg0, %arg1, %[[ZERO]], %arg0, %arg1, %arg0
func.func @integer_identities(%a: i32, %b: i32) -> (i32, i32, i32, i32, i32, i32) {
  %one = arith.constant 1 : i32
  %lowest = arith.constant 0x80000000 : i32
  %0 = arith.muli %one, %a : i32
  %sum = arith.addi %a, %b : i32
  %1 = arith.subi %sum, %a : i32
  %2 = arith.xori %b, %b : i32
  %3 = arith.maxsi %a, %lowest : i32
  %mixed = arith.xori %a, %b : i32
  %4 = arith.xori %a, %mixed : i32
  %product = arith.muli %a, %b overflow<nsw> : i32
  %5 = arith.divsi %product, %b : i32
  return %0, %1, %2, %3, %4, %5 : i32, i32, i32, i32, i32, i32
}

// CHECK-LABEL: func @offsets_merge
//  CHECK-NEXT:   %[[C:.+]] = arith.constant 7 : i8
//  CHECK-NEXT:   arith.subi %[[C]], %arg0 : i8
func.func @offsets_merge(%a: i8) -> i8 {
  %three = arith.constant 3 : i8
  %ten = arith.constant 10 : i8
  %0 = arith.addi %a, %three overflow<nsw> : i8
  %1 = arith.subi %ten, %0 : i8
  return %1 : i8
}

// CHECK-LABEL: func @undefined_results_stay
//       CHECK:   arith.divsi
//  CHECK-NEXT:   arith.remui
//  CHECK-NEXT:   arith.shli
//  CHECK-NEXT:   arith.fptosi
func.func @undefined_results_stay() -> (i8, i8, i8, i8) {
  %lowest = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  %zero = arith.constant 0 : i8
  %eight = arith.constant 8 : i8
  %large = arith.constant 128.0 : f32
  %0 = arith.divsi %lowest, %minus_one : i8
  %1 = arith.remui %eight, %zero : i8
  %2 = arith.shli %eight, %eight : i8
  %3 = arith.fptosi %large : f32 to i8
  return %0, %1, %2, %3 : i8, i8, i8, i8
}

// CHECK-LABEL: func @dense_data
//   CHECK-DAG:   arith.constant dense<[-2, 1, -1]> : tensor<3xi32>
//   CHECK-DAG:   arith.constant dense<[true, false, true]> : tensor<3xi1>
func.func @dense_data() -> (tensor<3xi32>, tensor<3xi1>) {
  %a = arith.constant dense<[-7, 7, -1]> : tensor<3xi32>
  %b = arith.constant dense<4> : tensor<3xi32>
  %0 = arith.floordivsi %a, %b : tensor<3xi32>
  %1 = arith.cmpi slt, %a, %b : tensor<3xi32>
  return %0, %1 : tensor<3xi32>, tensor<3xi1>
}

// CHECK-LABEL: func @no_constant_of_dynamic_shape
//  CHECK-NEXT:   arith.subi
func.func @no_constant_of_dynamic_shape(%a: tensor<?xi32>) -> tensor<?xi32> {
  %0 = arith.subi %a, %a : tensor<?xi32>
  return %0 : tensor<?xi32>
}

// -0.0 + 0.0 is +0.0, and NaN * 0.0 is NaN.
// CHECK-LABEL: func @float_bits_are_kept
//  CHECK-NEXT:   %[[ZERO:.+]] = arith.constant 0.0
//  CHECK-NEXT:   %[[SUM:.+]] = arith.addf %arg0, %[[ZERO]]
//  CHECK-NEXT:   %[[PRODUCT:.+]] = arith.mulf %arg0, %[[ZERO]]
//  CHECK-NEXT:   return %[[SUM]], %arg0, %[[PRODUCT]], %[[ZERO]]
func.func @float_bits_are_kept(%a: f32) -> (f32, f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %minus_zero = arith.constant -0.0 : f32
  %0 = arith.addf %a, %zero : f32
  %1 = arith.addf %a, %minus_zero : f32
  %2 = arith.mulf %a, %zero : f32
  %3 = arith.mulf %a, %zero fastmath<nnan,nsz> : f32
  return %0, %1, %2, %3 : f32, f32, f32, f32
}

// CHECK-LABEL: func @lossy_round_trips_stay
//  CHECK-NEXT:   arith.truncf
//  CHECK-NEXT:   arith.extf
//  CHECK-NEXT:   arith.index_cast
//  CHECK-NEXT:   arith.index_cast
//  CHECK-NEXT:   arith.sitofp
//  CHECK-NEXT:   arith.truncf
func.func @lossy_round_trips_stay(%a: f32, %n: index, %k: i32) -> (f32, index, bf16) {
  %narrow = arith.truncf %a : f32 to bf16
  %0 = arith.extf %narrow : bf16 to f32
  %short = arith.index_cast %n : index to i32
  %1 = arith.index_cast %short : i32 to index
  %rounded = arith.sitofp %k : i32 to f32
  %2 = arith.truncf %rounded : f32 to bf16
  return %0, %1, %2 : f32, index, bf16
}

// CHECK-LABEL: func @lossless_round_trips_go
//  CHECK-NEXT:   %[[R:.+]] = arith.sitofp %arg1 : i16 to bf16
//  CHECK-NEXT:   return %arg0, %arg1, %[[R]]
func.func @lossless_round_trips_go(%a: bf16, %k: i16) -> (bf16, i16, bf16) {
  %wide = arith.extf %a : bf16 to f32
  %0 = arith.truncf %wide : f32 to bf16
  %long = arith.index_cast %k : i16 to index
  %1 = arith.index_cast %long : index to i16
  %exact = arith.sitofp %k : i16 to f32
  %2 = arith.truncf %exact : f32 to bf16
  return %0, %1, %2 : bf16, i16, bf16
}

// 1 + 2^-8 lies halfway between two bf16 values.
// CHECK-LABEL: func @rounding_modes
//   CHECK-DAG:   %[[DOWN:.+]] = arith.constant 1.000000e+00
//   CHECK-DAG:   %[[UP:.+]] = arith.constant 1.007810e+00
//       CHECK:   return %[[DOWN]], %[[UP]], %[[UP]], %[[DOWN]]
func.func @rounding_modes() -> (bf16, bf16, bf16, bf16) {
  %tie = arith.constant 1.00390625 : f32
  %0 = arith.truncf %tie : f32 to bf16
  %1 = arith.truncf %tie to_nearest_away : f32 to bf16
  %2 = arith.truncf %tie upward : f32 to bf16
  %3 = arith.truncf %tie toward_zero : f32 to bf16
  return %0, %1, %2, %3 : bf16, bf16, bf16, bf16
}

// In f16, 4099 already rounds to 4100, and three integers in a row equal it.
// CHECK-LABEL: func @converted_comparisons
//       CHECK:   %[[BELOW:.+]] = arith.cmpi slt, %arg0, %c4099_i32
//       CHECK:   %[[EQUAL:.+]] = arith.cmpf oeq
//       CHECK:   return %[[BELOW]], %[[EQUAL]], %true
func.func @converted_comparisons(%k: i32) -> (i1, i1, i1) {
  %limit = arith.constant 4100.0 : f16
  %half = arith.constant 0.5 : f16
  %x = arith.sitofp %k : i32 to f16
  %0 = arith.cmpf olt, %x, %limit : f16
  %1 = arith.cmpf oeq, %x, %limit : f16
  %2 = arith.cmpf une, %x, %half : f16
  return %0, %1, %2 : i1, i1, i1
}

// CHECK-LABEL: func @selects
//  CHECK-NEXT:   %[[A:.+]] = arith.select %arg0, %arg2, %arg1
//  CHECK-NEXT:   %[[B:.+]] = arith.extui %arg0 : i1 to i32
//  CHECK-NEXT:   return %[[A]], %[[B]]
func.func @selects(%c: i1, %a: f32, %b: f32) -> (f32, i32) {
  %true = arith.constant true
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %not = arith.xori %c, %true : i1
  %0 = arith.select %not, %a, %b : f32
  %1 = arith.select %c, %one, %zero : i32
  return %0, %1 : f32, i32
}
