// RUN: weft-opt %s --canonicalize | FileCheck %s

// The product is 1 - 2^-46, so rounding it first would give 0.
// CHECK-LABEL: func @fma_rounds_once
//  CHECK-NEXT:   arith.constant -1.42108547E-14 : f32
func.func @fma_rounds_once() -> f32 {
  %above = arith.constant 0x3F800001 : f32
  %below = arith.constant 0x3F7FFFFE : f32
  %minus_one = arith.constant -1.0 : f32
  %0 = math.fma %above, %below, %minus_one : f32
  return %0 : f32
}

// The product, 1 + 2^-7 + 2^-8 exactly, is a tie in bf16. An addend that a double cannot hold beside
// it must still break the tie.
// CHECK-LABEL: func @fma_breaks_a_tie
//  CHECK-NEXT:   arith.constant 1.007810e+00 : bf16
func.func @fma_breaks_a_tie() -> bf16 {
  %a = arith.constant 0.875 : bf16
  %b = arith.constant 1.15625 : bf16
  %tiny = arith.constant -1.0e-30 : bf16
  %0 = math.fma %a, %b, %tiny : bf16
  return %0 : bf16
}

// CHECK-LABEL: func @functions
//   CHECK-DAG:   %[[ROOTS:.+]] = arith.constant dense<[5.000000e-01, 2.500000e-01]>
//   CHECK-DAG:   %[[SIN:.+]] = arith.constant 0.000000e+00 : f64
//   CHECK-DAG:   %[[COS:.+]] = arith.constant 1.000000e+00 : f64
//   CHECK-DAG:   %[[ODD:.+]] = arith.constant -1.000000e+00 : f64
//       CHECK:   return %[[ROOTS]], %[[SIN]], %[[COS]], %[[ODD]], %[[SIN]]
func.func @functions() -> (vector<2xf16>, f64, f64, f64, f64) {
  %squares = arith.constant dense<[4.0, 16.0]> : vector<2xf16>
  %zero = arith.constant 0.0 : f64
  %minus_one = arith.constant -1.0 : f64
  %odd = arith.constant 0x7FFFFFFFFFFFFFFF : i64
  %0 = math.rsqrt %squares : vector<2xf16>
  %1:2 = math.sincos %zero : f64
  %2 = math.fpowi %minus_one, %odd : f64, i64
  %3 = math.clampf %minus_one to [%zero, %1#1] : f64
  return %0, %1#0, %1#1, %2, %3 : vector<2xf16>, f64, f64, f64, f64
}
