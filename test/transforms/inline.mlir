// RUN: weft-opt %s --inline --split-input-file | FileCheck %s --implicit-check-not=call --implicit-check-not=private
// RUN: weft-opt %s --inline="max-ops=3 strict" --split-input-file --verify-diagnostics

func.func private @double(%x: i32) -> i32 {
  %r = arith.addi %x, %x : i32
  return %r : i32
}

// expected-note @+1 {{the callee exceeds max-ops}}
func.func private @quadruple(%x: i32) -> i32 {
  %twice = call @double(%x) : (i32) -> i32
  %r = call @double(%twice) : (i32) -> i32
  return %r : i32
}

// CHECK-LABEL: func @through_two_levels
//  CHECK-SAME:   (%[[X:[^:]+]]:
//  CHECK-NEXT:   %[[TWICE:.+]] = arith.addi %[[X]], %[[X]]
//  CHECK-NEXT:   %[[R:.+]] = arith.addi %[[TWICE]], %[[TWICE]]
//  CHECK-NEXT:   return %[[R]]
func.func @through_two_levels(%x: i32) -> i32 {
  // expected-error @+1 {{cannot inline @quadruple}}
  %r = call @quadruple(%x) : (i32) -> i32
  return %r : i32
}
// -----
// CHECK: func private @forever
// CHECK-NEXT: call @forever
// expected-note @+1 {{the callee recurses}}
func.func private @forever() {
  call @forever() : () -> ()
  return
}

// CHECK-LABEL: func @recursion_stays
//  CHECK-NEXT:   call @forever
func.func @recursion_stays() {
  // expected-error @+1 {{cannot inline @forever}}
  call @forever() : () -> ()
  return
}
// -----
// CHECK: func private @choose
// expected-note @+1 {{the callee has several blocks, where only one is allowed}}
func.func private @choose(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^yes, ^no
^yes:
  return %a : i32
^no:
  return %b : i32
}

// CHECK-LABEL: func @several_blocks
//       CHECK:   cf.cond_br
//       CHECK:   cf.br ^[[REST:bb[0-9]+]](%{{.+}} : i32)
//       CHECK:   cf.br ^[[REST]](%{{.+}} : i32)
//       CHECK: ^[[REST]](%[[R:.+]]: i32)
//  CHECK-NEXT:   arith.muli %[[R]], %[[R]]
func.func @several_blocks(%c: i1, %a: i32, %b: i32) -> i32 {
  %r = call @choose(%c, %a, %b) : (i1, i32, i32) -> i32
  %square = arith.muli %r, %r : i32
  return %square : i32
}

// CHECK-LABEL: func @not_into_structured_regions
//       CHECK:   func.call @choose
func.func @not_into_structured_regions(%c: i1, %a: i32) {
  scf.if %c {
    // expected-error @+1 {{cannot inline @choose}}
    %r = func.call @choose(%c, %a, %a) : (i1, i32, i32) -> i32
  }
  return
}
// -----
// CHECK: func private @declared
func.func private @declared()

// CHECK: func private @pointed_to
func.func private @pointed_to() {
  return
}

// CHECK-LABEL: func @other_references_keep_a_function
//  CHECK-NEXT:   call @declared
//  CHECK-NEXT:   constant @pointed_to
func.func @other_references_keep_a_function() -> (() -> ()) {
  call @declared() : () -> ()
  call @pointed_to() : () -> ()
  %f = constant @pointed_to : () -> ()
  return %f : () -> ()
}
