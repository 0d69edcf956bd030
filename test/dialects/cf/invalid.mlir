// RUN: weft-opt %s --split-input-file --verify-diagnostics

func.func @one_weight(%c: i1) {
  // expected-error @+1 {{needs 2 branch weights, but has 1}}
  cf.cond_br %c weights([1]), ^end, ^end
^end:
  return
}
// -----
func.func @zero_weights(%c: i1) {
  // expected-error @+1 {{branch weights cannot both be zero}}
  cf.cond_br %c weights([0, 0]), ^end, ^end
^end:
  return
}
// -----
func.func @float_flag(%a: f32) {
  // expected-error @+1 {{the flag must be an integer}}
  cf.switch %a : f32, [default: ^end]
^end:
  return
}
// -----
func.func @case_count(%a: i32) {
  // expected-error @+1 {{has 2 case values, but 1 cases}}
  "cf.switch"(%a)[^end, ^end] <{case_values = dense<[1, 2]> : vector<2xi32>, case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^end:
  return
}
// -----
func.func @case_type(%a: i32) {
  // expected-error @+1 {{the case values are i8, but the flag is i32}}
  "cf.switch"(%a)[^end, ^end] <{case_values = dense<1> : vector<1xi8>, case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^end:
  return
}
// -----
func.func @segments(%a: i32) {
  // expected-error @+1 {{case_operand_segments must divide the case operands}}
  "cf.switch"(%a)[^end, ^end] <{case_values = dense<1> : vector<1xi32>, case_operand_segments = array<i32: 1>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^end:
  return
}

// -----

func.func @types_without_operands(%flag: i32) {
  // expected-error @+2 {{a destination has types but no operands}}
  cf.switch %flag : i32, [
    default: ^exit(: i32)
  ]
^exit(%x: i32):
  return
}

// -----

// expected-error @+1 {{has a branch to the entry block of a region}}
"func.func"() <{function_type = (i32) -> (), sym_name = "back_to_the_entry"}> ({
^entry(%x: i32):
  cf.br ^entry
}) : () -> ()
