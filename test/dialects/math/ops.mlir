// RUN: weft-opt %s --split-input-file --verify-roundtrip | FileCheck %s

// CHECK-LABEL: func @floats
func.func @floats(%a: f32, %b: tensor<?xf16>) {
  // CHECK: math.exp %arg0 fastmath<afn> : f32
  %0 = math.exp %a fastmath<afn> : f32
  // CHECK: math.atan2 %arg1, %arg1 : tensor<?xf16>
  %1 = math.atan2 %b, %b : tensor<?xf16>
  // CHECK: math.fma %arg0, %0, %arg0 : f32
  %2 = math.fma %a, %0, %a : f32
  // CHECK: math.clampf %arg0 to [%0, %2] : f32
  %3 = math.clampf %a to [%0, %2] : f32
  return
}
// -----
// CHECK-LABEL: func @integers
func.func @integers(%a: i32, %b: vector<4xi8>) {
  // CHECK: math.ctlz %arg1 : vector<4xi8>
  %0 = math.ctlz %b : vector<4xi8>
  // CHECK: math.ipowi %arg0, %arg0 : i32
  %1 = math.ipowi %a, %a : i32
  return
}
// -----
// CHECK-LABEL: func @mixed_types
func.func @mixed_types(%a: tensor<4xf32>, %n: tensor<4xi32>, %b: f64) -> i1 {
  // CHECK: math.fpowi %arg0, %arg1 : tensor<4xf32>, tensor<4xi32>
  %0 = math.fpowi %a, %n : tensor<4xf32>, tensor<4xi32>
  // CHECK: %[[BOTH:.+]]:2 = math.sincos %arg2 : f64
  %1:2 = math.sincos %b : f64
  // CHECK: math.isnan %[[BOTH]]#1 {fastmath = #arith.fastmath<ninf>} : f64
  %2 = math.isnan %1#1 {fastmath = #arith.fastmath<ninf>} : f64
  return %2 : i1
}
