// RUN: weft-opt %s --load-dialect-plugin %build/lib/libtesting.so --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func @segments_and_defaults
//       CHECK:   "test.fields"{{.*}} count = 7 : i64, operandSegmentSizes = array<i32: 1, 0, 2>
func.func @segments_and_defaults(%i: i32, %f: f32) {
  %r:2 = "test.fields"(%i, %f, %i) <{colour = 1, operandSegmentSizes = array<i32: 1, 0, 2>}> : (i32, f32, i32) -> (f32, i32)
  return
}
// -----
func.func @optional_field_with_two(%i: i32, %f: f32) {
  // expected-error @+1 {{has operandSegmentSizes that do not fit its fields and its 3 operands}}
  "test.fields"(%i, %f, %f) <{colour = 0, operandSegmentSizes = array<i32: 1, 2, 0>}> : (i32, f32, f32) -> ()
  return
}
// -----
func.func @constraint_in_segment(%i: i32) {
  // expected-error @+1 {{operand #1 must be a float, but is i32}}
  "test.fields"(%i, %i) <{colour = 0, operandSegmentSizes = array<i32: 1, 1, 0>}> : (i32, i32) -> ()
  return
}
// -----
func.func @missing_attribute(%i: i32) {
  // expected-error @+1 {{requires attribute 'colour'}}
  "test.fields"(%i) <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
  return
}
// -----
func.func @no_such_case(%i: i32) {
  // expected-error @+1 {{attribute 'colour' must be a colour, but is 2}}
  "test.fields"(%i) <{colour = 2, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
  return
}
// -----
func.func @variadic_same_as(%i: i32) {
  // expected-error @+1 {{must have as many 'copies' as 'rest', 1, but has 0}}
  "test.fields"(%i, %i) <{colour = 0, operandSegmentSizes = array<i32: 1, 0, 1>}> : (i32, i32) -> ()
  return
}
// -----
func.func @same_as(%i: i32) {
  // expected-error @+1 {{result #0 must have the type of 'input', i32, but has f32}}
  %r = "test.twice"(%i) : (i32) -> f32
  return
}
// -----
// expected-error @+1 {{requires 1 operand, but has 0}}
%r = "test.twice"() : () -> f32
// -----
// expected-error @+1 {{requires 0 regions, but has 1}}
"test.pure"() ({}) : () -> ()
// -----
func.func @same_types(%a: i32, %b: i64) {
  // expected-error @+1 {{requires the same type for all operands and results, but has i32 and i64}}
  %r = "arith.addi"(%a, %b) : (i32, i64) -> i32
  return
}
// -----
func.func @elementwise(%a: tensor<2xi32>) {
  // expected-error @+1 {{so tensor<2xi32> and tensor<3xi64> must have the same kind and shape}}
  %r = arith.extsi %a : tensor<2xi32> to tensor<3xi64>
  return
}
// -----
// expected-error @+1 {{expects parent op 'func.func'}}
"func.return"() : () -> ()
// -----
func.func @flow_of_wrong_type(%c: i1, %a: i32) {
  // expected-error @+1 {{passes i1 as value #0 from region #1 to its results, where i32 is expected}}
  %r = scf.if %c -> i32 {
    scf.yield %a : i32
  } else {
    scf.yield %c : i1
  }
  return
}
// -----
func.func @interface_attached_by_a_plugin(%a: i32) {
  %cheap = arith.divsi %a, %a {test.max_cost = 20} : i32
  // expected-error @+1 {{'arith.divsi' op costs 20}}
  %dear = arith.divsi %a, %a {test.max_cost = 19} : i32
  return
}
