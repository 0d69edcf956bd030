// RUN: weft-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{has no body, so it cannot be public}}
func.func @declared()
// -----
// expected-error @+1 {{a function's body cannot be empty}}
func.func @empty() {}
// -----
// expected-error @+1 {{argument attribute 'plain' needs a dialect prefix}}
func.func private @f(i32 {plain})
// -----
// expected-error @+1 {{has 0 results, but attributes for 1}}
"func.func"() <{sym_name = "f", sym_visibility = "private", function_type = () -> (), res_attrs = [{}]}> ({
}) : () -> ()
// -----
// expected-error @+1 {{takes 1 arguments, but its entry block has 0}}
"func.func"() <{sym_name = "f", function_type = (i32) -> ()}> ({
  func.return
}) : () -> ()
// -----
// expected-error @+1 {{takes i32 as argument #0, but its entry block has i64}}
"func.func"() <{sym_name = "f", function_type = (i32) -> ()}> ({
^bb0(%a: i64):
  func.return
}) : () -> ()
// -----
func.func @f() -> i32 {
  // expected-error @+1 {{has 0 operands, but @f returns 1}}
  return
}
// -----
func.func @f(%a: i64) -> i32 {
  // expected-error @+1 {{operand #0 is i64, but @f returns i32}}
  return %a : i64
}
// -----
func.func @f() {
  // expected-error @+1 {{@missing does not name a function}}
  call @missing() : () -> ()
  return
}
// -----
func.func @f(%a: i32) {
  // expected-error @+1 {{passes 0 arguments, but the callee takes 1}}
  call @f() : () -> ()
  return
}
// -----
func.func @f() {
  // expected-error @+1 {{has 1 results, but the callee returns 0}}
  %0 = call @f() : () -> i32
  return
}
// -----
func.func @f(%a: i32) {
  %true = arith.constant true
  // expected-error @+1 {{argument #0 is i1, but the callee takes i32}}
  call @f(%true) : (i1) -> ()
  return
}
// -----
func.func @f(%g: () -> i32) {
  // expected-error @+1 {{result #0 is i1, but the callee returns i32}}
  %0 = "func.call_indirect"(%g) : (() -> i32) -> i1
  return
}
// -----
func.func @f(%g: i32) {
  // expected-error @+1 {{expected a function type}}
  call_indirect %g() : i32
  return
}
// -----
func.func @f() {
  // expected-error @+1 {{() -> ()}}
  %0 = constant @f : () -> i32
  return
}
