// RUN: weft-opt %s --split-input-file --verify-diagnostics

func.func @no_else(%c: i1) {
  // expected-error @+1 {{has results, so it needs an else region}}
  %0 = scf.if %c -> i1 { scf.yield %c : i1 }
  return
}
// -----
func.func @if_arguments(%c: i1) {
  // expected-error @+1 {{region #0 cannot have arguments}}
  scf.if %c {
  ^bb0(%a: i1):
    scf.yield
  }
  return
}
// -----
func.func @wrong_yield(%n: index, %c: i1) {
  // expected-error @+1 {{passes i1 as value #0}}
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %n) -> index { scf.yield %c : i1 }
  return
}
// -----
func.func @carried_count(%n: index) {
  // expected-error @+1 {{the loop carries 1 values, but has 2 results}}
  %0:2 = scf.for %i = %n to %n step %n iter_args(%a = %n) -> (index, index) {}
  return
}
// -----
func.func @no_index(%n: index) {
  // expected-error @+1 {{its body must have 1 arguments, but has 0}}
  "scf.for"(%n, %n, %n) ({ scf.yield }) : (index, index, index) -> ()
  return
}
// -----
func.func @index_type(%n: index) {
  // expected-error @+1 {{argument #0 must be index, but is i32}}
  "scf.for"(%n, %n, %n) ({
  ^bb0(%i: i32):
    scf.yield
  }) : (index, index, index) -> ()
  return
}
// -----
func.func @while_type(%c: i1) {
  // expected-error @+1 {{expected a function type with 1 inputs}}
  scf.while (%a = %c) : () -> () { scf.condition(%c) } do { scf.yield }
  return
}
// -----
func.func @while_arguments(%c: i1) {
  // expected-error @+1 {{has 1 operands, but its first region takes 0}}
  "scf.while"(%c) ({ scf.condition(%c) }, { scf.yield }) : (i1) -> ()
  return
}
// -----
func.func @repeated_case(%i: index) {
  // expected-error @+1 {{has two cases for 3}}
  scf.index_switch %i case 3 { scf.yield } case 3 { scf.yield } default {}
  return
}
// -----
func.func @case_count(%i: index) {
  // expected-error @+1 {{has 1 case values, but 0 case regions}}
  "scf.index_switch"(%i) <{cases = array<i64: 1>}> ({ scf.yield }) : (index) -> ()
  return
}
// -----
func.func @bound_count(%n: index) {
  // expected-error @+1 {{expected 1 values}}
  scf.parallel (%i) = (%n, %n) to (%n) step (%n) {}
  return
}
// -----
func.func @no_axes() {
  // expected-error @+1 {{needs at least one axis}}
  scf.parallel () = () to () step () {}
  return
}
// -----
func.func @zero_step() {
  %n = arith.constant 0 : index
  // expected-error @+1 {{steps must be positive, but one is 0}}
  scf.parallel (%i) = (%n) to (%n) step (%n) {}
  return
}
// -----
func.func @no_reduction(%n: index, %a: i32) {
  // expected-error @+1 {{has 1 results, but 0 reductions}}
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%a) -> i32 {
  }
  return
}
// -----
func.func @contribution_type(%n: index, %a: i32) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%a) -> i32 {
    // expected-error @+1 {{operand #0 is index, but the loop gives i32}}
    scf.reduce(%n : index) {
    ^bb0(%x: index, %y: index):
      scf.reduce.return %x : index
    }
  }
  return
}
// -----
func.func @no_contribution(%n: index, %a: i32) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%a) -> i32 {
    // expected-error @+1 {{has 0 operands, but 1 regions}}
    scf.reduce {
    ^bb0(%x: i32, %y: i32):
      scf.reduce.return %x : i32
    }
  }
  return
}
// -----
func.func @one_argument(%n: index, %a: i32) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%a) -> i32 {
    // expected-error @+1 {{region #0 must take two arguments of type i32}}
    scf.reduce(%a : i32) {
    ^bb0(%x: i32):
      scf.reduce.return %x : i32
    }
  }
  return
}
// -----
func.func @combination_type(%n: index, %a: i32) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%a) -> i32 {
    scf.reduce(%a : i32) {
    ^bb0(%x: i32, %y: i32):
      // expected-error @+1 {{gives index, but the reduction is of i32}}
      scf.reduce.return %n : index
    }
  }
  return
}
// -----
func.func @forall_rank() {
  // expected-error @+1 {{expected 2 entries}}
  scf.forall (%i, %j) in (4) {}
  return
}
// -----
func.func @forall_operands(%n: index) {
  // expected-error @+1 {{staticUpperBound needs 1 entries, and an operand for each that is dynamic}}
  "scf.forall"(%n) <{operandSegmentSizes = array<i32: 0, 1, 0, 0>, staticLowerBound = array<i64: 0>,
                     staticUpperBound = array<i64: 4>, staticStep = array<i64: 1>}> ({
  ^bb0(%i: index):
    scf.forall.in_parallel {}
  }) : (index) -> ()
  return
}
// -----
func.func @forall_mapping() {
  // expected-error @+1 {{the mapping needs a dialect's attribute for each of 1 axes}}
  scf.forall (%i) in (4) {} {mapping = [1]}
  return
}
// -----
func.func @not_an_update() {
  scf.forall (%i) in (4) {
    // expected-error @+1 {{may only update shared outputs, which 'arith.constant' does not}}
    scf.forall.in_parallel { %0 = arith.constant true }
  }
  return
}
// -----
func.func @index_as_bound(%n: index) {
  // expected-error @+2 {{%i is used before this argument defines it}}
  // expected-note @+1 {{used here}}
  scf.parallel (%i) = (%i) to (%n) step (%n) {}
  scf.parallel (%i) = (%n) to (%n) step (%n) {}
  return
}
// -----
// expected-note @+1 {{it has that type here}}
func.func @wrong_initial_type(%n: index, %x: i64) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @+1 {{%x has the type f32 here, but i64 before}}
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }
  }
  return
}
