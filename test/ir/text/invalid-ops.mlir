// RUN: weft-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @+1 {{%a is not defined}}
"t.op"(%a) : (i1) -> ()
// -----
"t.op"() ({ %a = "t.op"() : () -> i1 }) : () -> ()
// expected-error @+1 {{%a is not defined}}
"t.op"(%a) : (i1) -> ()
// -----
// expected-note @+1 {{it is defined here}}
%a = "t.op"() : () -> i1
// expected-error @+1 {{%a is already defined}}
"t.op"() ({ %a = "t.op"() : () -> i1 }) : () -> ()
// -----
// expected-note @+1 {{it has that type here}}
%a = "t.op"() : () -> i1
// expected-error @+1 {{%a has the type i8 here, but i1 before}}
"t.op"(%a) : (i8) -> ()
// -----
// expected-note @+1 {{it has that type here}}
"t.op"(%a) : (i8) -> ()
// expected-error @+1 {{%a has the type i1 here, but i8 before}}
%a = "t.op"() : () -> i1
// -----
// expected-note @+1 {{it has that type here}}
"t.op"(%a) : (i8) -> ()
// expected-error @+1 {{%a has the type i1 here, but i8 before}}
"t.op"(%a) : (i1) -> ()
// -----
%a = "t.op"() : () -> i1
// expected-error @+1 {{%a#1 does not exist}}
"t.op"(%a#1) : (i1) -> ()
// -----
// expected-error @+1 {{%a#1 does not exist}}
"t.op"(%a#1) : (i1) -> ()
%a = "t.op"() : () -> i1
// -----
// expected-error @+1 {{the op has 1 result, but the names stand for 3}}
%a, %b:2 = "t.op"() : () -> i1
// -----
// expected-error @+1 {{at least one result}}
%a:0 = "t.op"() : () -> ()
// -----
// expected-error @+1 {{the op has 0 operands, but its type has 1}}
"t.op"() : (i1) -> ()
// -----
// expected-error @+1 {{expected a function type, found i1}}
"t.op"() : i1
// -----
// expected-error @+1 {{cannot be empty}}
""() : () -> ()
// -----
// expected-error @+1 {{expected an op}}
42
// -----
// expected-error @+1 {{only the generic form can spell}}
t.op
// -----
// expected-error @+1 {{unknown op 'arith.adi'; did you mean 'arith.addi'?}}
"arith.adi"() : () -> ()
// -----
// expected-error @+1 {{the block ^a is not defined in this region}}
"t.op"() ({ "t.jump"()[^a] : () -> () }) : () -> ()
// -----
"t.op"() ({
// expected-note @+1 {{it is defined here}}
^a:
// expected-error @+1 {{the block ^a is already defined}}
^a:
}) : () -> ()
// -----
func.func @f(%a: i1) {
// expected-error @+1 {{the entry block has no label}}
^entry:
  return
}
// -----
// expected-error @+1 {{either all arguments have names or none has}}
func.func private @f(%a: i1, i1)
// -----
// expected-error @+1 {{must be a dictionary}}
"builtin.module"() <1> ({^bb0:}) : () -> ()
// -----
%a = "t.op"() : () -> i1
// expected-error @+1 {{'inputs' has 1 operands, but 2 types}}
%b = builtin.unrealized_conversion_cast %a : i1, i1 to i8
// -----
func.func @f(%a: i1) {
// expected-error @+1 {{operandSegmentSizes must be sizes that add up to 1}}
  "cf.cond_br"(%a)[^a, ^a] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1) -> ()
^a:
  return
}
// -----
// expected-error @+1 {{'builtin.unrealized_conversion_cast' has no properties}}
%a = "builtin.unrealized_conversion_cast"() <{a}> : () -> i1
// -----
// The fault in the loop's header comes before the one that it causes in its body.
// expected-note @+1 {{it has that type here}}
func.func @f(%a: i32) {
  // expected-error @+1 {{%a has the type i64 here, but i32 before}}
  scf.while (%b = %a) : (i64) -> () {
    %c = arith.trunci %b : i32 to i1
    scf.condition(%c)
  } do {
    scf.yield %a : i32
  }
  return
}
// -----
// expected-error @+1 {{expected an op, found 'i32'}}
%a = arith.constant 0 : i32
i32
// -----
func.func @f() -> i32 {
  // expected-note @+1 {{it is used here}}
  return %x : i32
}
// expected-error @+1 {{%x is used before this argument defines it}}
func.func @g(%x: i32) {
  return
}
