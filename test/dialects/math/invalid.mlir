// RUN: weft-opt %s --split-input-file --verify-diagnostics

func.func @integer_for_float(%a: i32) {
  // expected-error @+1 {{must be a float}}
  %0 = math.sqrt %a : i32
  return
}
// -----
func.func @scalar_exponent(%a: vector<4xf32>, %n: i32) {
  // expected-error @+1 {{the exponent must have the shape of vector<4xf32>}}
  %0 = math.fpowi %a, %n : vector<4xf32>, i32
  return
}
