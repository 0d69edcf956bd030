// RUN: weft-opt %s --canonicalize | FileCheck %s

func.func private @use(i32)

// CHECK-LABEL: func @opposite_ifs_merge
//  CHECK-NEXT:   scf.if %arg0 {
//  CHECK-NEXT:     call @use(%arg1)
//  CHECK-NEXT:   } else {
//  CHECK-NEXT:     call @use(%arg2)
//  CHECK-NEXT:   }
//  CHECK-NEXT:   return
func.func @opposite_ifs_merge(%c: i1, %a: i32, %b: i32) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %c { func.call @use(%a) : (i32) -> () }
  scf.if %not { func.call @use(%b) : (i32) -> () }
  return
}

// CHECK-LABEL: func @nested_ifs_merge
//  CHECK-NEXT:   %[[BOTH:.+]] = arith.andi %arg0, %arg1
//  CHECK-NEXT:   scf.if %[[BOTH]] {
//  CHECK-NEXT:     call @use
func.func @nested_ifs_merge(%c: i1, %d: i1, %a: i32) {
  scf.if %c { scf.if %d { func.call @use(%a) : (i32) -> () } }
  return
}

// CHECK-LABEL: func @only_scalars_are_selected
//  CHECK-NEXT:   arith.select %arg0, %arg1, %arg2 : i32
//  CHECK-NEXT:   scf.if %arg0 -> (tensor<?xf32>)
func.func @only_scalars_are_selected(%c: i1, %a: i32, %b: i32, %s: tensor<?xf32>, %t: tensor<?xf32>)
    -> (i32, tensor<?xf32>) {
  %0:2 = scf.if %c -> (i32, tensor<?xf32>) {
    scf.yield %a, %s : i32, tensor<?xf32>
  } else {
    scf.yield %b, %t : i32, tensor<?xf32>
  }
  return %0#0, %0#1 : i32, tensor<?xf32>
}

// Of the carried values, the first is invariant, the last two trade places, and the second is unused.
// CHECK-LABEL: func @carried_values
//  CHECK-NEXT:   %[[R:.+]]:2 = scf.for {{.*}} iter_args(%[[P:.+]] = %arg1, %[[Q:.+]] = %arg2)
//  CHECK-NEXT:     scf.yield %[[Q]], %[[P]]
//       CHECK:   return %arg1, %[[R]]#0
func.func @carried_values(%n: index, %a: i32, %b: i32, %m: index) -> (i32, i32) {
  %0:4 = scf.for %i = %m to %n step %n iter_args(%same = %a, %unused = %b, %p = %a, %q = %b)
      -> (i32, i32, i32, i32) {
    %square = arith.muli %p, %p : i32
    scf.yield %same, %square, %q, %p : i32, i32, i32, i32
  }
  return %0#0, %0#2 : i32, i32
}

// From 100 to -56 is no trip, but to 200 is one.
// CHECK-LABEL: func @trip_counts
//  CHECK-NEXT:   %[[SUM:.+]] = arith.constant 101 : i8
//  CHECK-NEXT:   return %arg0, %[[SUM]]
func.func @trip_counts(%a: i8) -> (i8, i8) {
  %one = arith.constant 1 : i8
  %from = arith.constant 100 : i8
  %to = arith.constant 200 : i8
  %0 = scf.for %i = %from to %to step %from iter_args(%x = %a) -> i8 : i8 { scf.yield %i : i8 }
  %1 = scf.for unsigned %i = %from to %to step %from iter_args(%x = %one) -> i8 : i8 {
    %sum = arith.addi %x, %i : i8
    scf.yield %sum : i8
  }
  return %0, %1 : i8, i8
}

// CHECK-LABEL: func @while_drops_invariants
//  CHECK-NEXT:   scf.while : () -> () {
//       CHECK:     call @use(%arg0)
//       CHECK:   return %arg0
func.func @while_drops_invariants(%a: i32, %test: () -> i1) -> i32 {
  %0 = scf.while (%x = %a) : (i32) -> i32 {
    %again = func.call_indirect %test() : () -> i1
    scf.condition(%again) %x : i32
  } do {
  ^bb0(%y: i32):
    func.call @use(%y) : (i32) -> ()
    scf.yield %y : i32
  }
  return %0 : i32
}

// CHECK-LABEL: func @grids
//       CHECK:   scf.parallel (%[[I:.+]], %[[K:.+]]) = (%c0, %c1) to (%arg0, %arg0) step (%c1, %c1) {
//  CHECK-NEXT:     call_indirect %arg1(%[[I]], %c0, %[[K]])
//       CHECK:   scf.forall (%[[I:.+]]) in (%arg0) {
//  CHECK-NEXT:     call_indirect %arg1(%[[I]], %c0, %c0)
func.func @grids(%n: index, %visit: (index, index, index) -> ()) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.parallel (%i, %j) = (%zero, %zero) to (%n, %one) step (%one, %one) {
    scf.parallel (%k) = (%one) to (%n) step (%one) {
      func.call_indirect %visit(%i, %j, %k) : (index, index, index) -> ()
    }
  }
  scf.forall (%i, %j) = (%zero, 0) to (%n, %one) step (%one, 1) {
    func.call_indirect %visit(%i, %j, %j) : (index, index, index) -> ()
  }
  return
}

// CHECK-LABEL: func @regions_of_constants
//  CHECK-NEXT:   arith.extui %arg0 : i1 to i32
func.func @regions_of_constants(%c: i1) -> i32 {
  %0 = scf.if %c -> i32 {
    %one = arith.constant 1 : i32
    scf.yield %one : i32
  } else {
    %zero = arith.constant 0 : i32
    scf.yield %zero : i32
  }
  return %0 : i32
}

// The outer if can merge only once the constant has left it, and nothing else changes before that.
// CHECK-LABEL: func @hoisting_a_constant_lets_ifs_merge
//       CHECK:   %[[BOTH:.+]] = arith.andi
//  CHECK-NEXT:   scf.if %[[BOTH]] {
//  CHECK-NEXT:     call @use
func.func @hoisting_a_constant_lets_ifs_merge(%a: i1, %b: i1) {
  scf.if %a {
    %c = arith.constant 7 : i32
    scf.if %b {
      func.call @use(%c) : (i32) -> ()
    }
  }
  return
}
