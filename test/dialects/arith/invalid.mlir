// RUN: weft-opt %s --split-input-file --verify-diagnostics

func.func @signed_constant() {
  // expected-error @+1 {{an integer constant must be signless}}
  %0 = arith.constant 1 : si32
  return
}
// -----
func.func @string_constant() {
  // expected-error @+1 {{must be an integer, a float or elements}}
  %0 = arith.constant "one" : i32
  return
}
// -----
func.func @scalable_constant() {
  // expected-error @+1 {{a scalable vector must repeat one value}}
  %0 = arith.constant dense<[1, 2]> : vector<[2]xi32>
  return
}
// -----
func.func @float_for_integer(%a: f32) {
  // expected-error @+1 {{must be a signless integer or index}}
  %0 = arith.addi %a, %a : f32
  return
}
// -----
func.func @memref_operand(%a: memref<4xf32>) {
  // expected-error @+1 {{must be a float, or a vector or tensor of them}}
  %0 = arith.addf %a, %a : memref<4xf32>
  return
}
// -----
func.func @unknown_flag(%a: f32) {
  // expected-error @+1 {{'nsw' is not a flag of #arith.fastmath}}
  %0 = arith.addf %a, %a fastmath<nsw> : f32
  return
}
// -----
func.func @extension_narrows(%a: i32) {
  // expected-error @+1 {{cannot cast i32 to i32: the result must be wider}}
  %0 = arith.extsi %a : i32 to i32
  return
}
// -----
func.func @truncation_widens(%a: f16) {
  // expected-error @+1 {{cannot cast f16 to bf16: the result must be narrower}}
  %0 = arith.truncf %a : f16 to bf16
  return
}
// -----
func.func @cast_changes_shape(%a: tensor<4xi32>) {
  // expected-error @+1 {{only the element type may change}}
  %0 = arith.sitofp %a : tensor<4xi32> to tensor<?xf32>
  return
}
// -----
func.func @no_index(%a: i32) {
  // expected-error @+1 {{exactly one side must be index}}
  %0 = arith.index_cast %a : i32 to i64
  return
}
// -----
func.func @bitcast_resizes(%a: i32) {
  // expected-error @+1 {{the widths must be equal}}
  %0 = arith.bitcast %a : i32 to f64
  return
}
// -----
func.func @comparison_result(%a: tensor<4xi32>) {
  // expected-error @+1 {{tensor<4xi1>}}
  %0 = "arith.cmpi"(%a, %a) <{predicate = 0}> : (tensor<4xi32>, tensor<4xi32>) -> tensor<?xi1>
  return
}
// -----
func.func @condition_shape(%c: tensor<?xi1>, %a: tensor<4xf32>) {
  // expected-error @+1 {{the condition must be i1, or have the shape of tensor<4xf32>}}
  %0 = arith.select %c, %a, %a : tensor<?xi1>, tensor<4xf32>
  return
}
