// RUN: weft-opt %s --split-input-file --fuse --bufferize | FileCheck %s
// RUN: %if compiler %{ weft-run %s --split-input-file --check -q %}

// CHECK-LABEL: func @a_temporary_takes_its_place(
//       CHECK:   kernel.fused
//       CHECK:   nd.alloc
//  CHECK-NEXT:   nd.matmul %arg0, %arg0
func.func @a_temporary_takes_its_place(%x: memref<8x8xf32> {weft.expendable}) -> tensor<8x8xf32> {
  %t = nd.read %x : memref<8x8xf32>
  %negated = arith.negf %t : tensor<8x8xf32>
  %y = nd.matmul %negated, %negated : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}

// -----

// CHECK-LABEL: func @not_while_it_is_needed(
//       CHECK:   %[[NEGATED:.+]] = nd.alloc
//       CHECK:   nd.matmul %[[NEGATED]], %arg0
func.func @not_while_it_is_needed(%x: memref<8x8xf32> {weft.expendable}) -> tensor<8x8xf32> {
  %t = nd.read %x : memref<8x8xf32>
  %negated = arith.negf %t : tensor<8x8xf32>
  %y = nd.matmul %negated, %t : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}

// -----

// CHECK-LABEL: func @a_result_is_still_fresh(
//       CHECK:   %[[R:.+]] = nd.alloc
//   CHECK-NOT:   weft.copy
//       CHECK:   return %[[R]]
func.func @a_result_is_still_fresh(%x: memref<8xf32> {weft.expendable}) -> tensor<8xf32> {
  %t = nd.read %x : memref<8xf32>
  %negated = arith.negf %t : tensor<8xf32>
  return %negated : tensor<8xf32>
}

// -----

// CHECK-LABEL: func @also_in_another_shape(
//       CHECK:   %[[FLAT:.+]] = nd.view %arg0
//       CHECK:   kernel.fused (%arg0) into (%[[FLAT]] :
func.func @also_in_another_shape(%x: memref<2x4x8xf32> {weft.expendable}) -> tensor<8x8xf32> {
  %t = nd.read %x : memref<2x4x8xf32>
  %negated = arith.negf %t : tensor<2x4x8xf32>
  %flat = nd.reshape %negated to [8, 8] : tensor<2x4x8xf32> -> tensor<8x8xf32>
  %size = math.absf %flat : tensor<8x8xf32>
  %y = nd.matmul %size, %size : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}
