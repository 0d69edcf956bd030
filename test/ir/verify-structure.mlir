// RUN: weft-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics -o /dev/null

func.func @use_before_definition() {
  // expected-error @+1 {{operand #0 does not dominate this use}}
  "x.use"(%a) : (i32) -> ()
  // expected-note @+1 {{operand defined here}}
  %a = "x.make"() : () -> i32
  return
}
// -----
func.func @use_in_own_region(%c: i1) {
  // expected-note @+1 {{operand defined here}}
  %a = scf.if %c -> i1 {
    // expected-error @+1 {{operand #0 does not dominate this use}}
    scf.yield %a : i1
  } else {
    scf.yield %c : i1
  }
  return
}
// -----
func.func @definition_on_one_path(%c: i1) -> i32 {
  cf.cond_br %c, ^left, ^join
^left:
  // expected-note @+1 {{operand defined here}}
  %a = "x.make"() : () -> i32
  cf.br ^join
^join:
  // expected-error @+1 {{operand #0 does not dominate this use}}
  return %a : i32
}
// -----
func.func @unreachable_code_is_free() {
  return
^dead:
  %a = arith.addi %a, %a : i32
  cf.br ^dead
}

// The body of a module is a graph.
"x.use"(%later) : (i32) -> ()
%later = "x.make"() : () -> i32
// -----
%outside = "x.make"() : () -> i32
// expected-note @+1 {{'func.func' isolates it}}
"func.func"() <{sym_name = "captures", function_type = () -> i32}> ({
  // expected-error @+1 {{operand #0 is defined outside an isolated region}}
  "func.return"(%outside) : (i32) -> ()
}) : () -> ()
// -----
func.func @no_terminator() {
  // expected-error @+1 {{ends a block, but is no terminator}}
  %a = arith.constant 1 : i32
}
// -----
// expected-error @+1 {{has an empty block, which needs a terminator}}
func.func @empty_block() {
  return
^empty:
}
// -----
func.func @early_terminator() {
  // expected-error @+1 {{must be the last operation in its block}}
  "func.return"() : () -> ()
  %late = arith.constant 1 : i32
}
// -----
// expected-error @+1 {{has a branch to the entry block of a region}}
"x.region"() ({
^entry:
  "x.jump"()[^entry] : () -> ()
}) : () -> ()
// -----
func.func @too_few_block_arguments(%a: i32) {
  // expected-error @+1 {{passes 1 values to successor #0, which takes 0}}
  cf.br ^next(%a : i32)
^next:
  return
}
// -----
func.func @wrong_block_argument(%a: i32) {
  // expected-error @+1 {{passes i32 as argument #0 of successor #0, which takes f32}}
  cf.br ^next(%a : i32)
^next(%b: f32):
  return
}
// -----
// expected-note @+1 {{see existing symbol definition here}}
func.func private @twice()
// expected-error @+1 {{redefinition of symbol named 'twice'}}
func.func private @twice()
// -----
func.func @outer() {
  // expected-error @+1 {{is a symbol, so its parent must be a symbol table}}
  func.func private @inner()
  return
}
// -----
// expected-error @+1 {{visibility must be "public", "private" or "nested", but is "secret"}}
module @m attributes {sym_visibility = "secret"} {}
// -----
// expected-error @+1 {{can only have attributes with dialect-prefixed names, but has 'plain'}}
module attributes {plain} {}
// -----
// Each function reports its first fault.
func.func @first() {
  // expected-error @+1 {{no terminator}}
  %a = arith.constant 1 : i32
}
func.func @second() {
  // expected-error @+1 {{no terminator}}
  %a = arith.constant 2 : i32
}
