// RUN: weft-opt %s --split-input-file --verify-roundtrip | FileCheck %s

// CHECK-LABEL: func @if
func.func @if(%c: i1, %a: i32) {
  //      CHECK: scf.if %arg0 {
  // CHECK-NEXT: } {note}
  scf.if %c { scf.yield } {note}
  //      CHECK: scf.if %arg0 -> (i32) {
  // CHECK-NEXT:   scf.yield %arg1 : i32
  // CHECK-NEXT: } else {
  %0 = scf.if %c -> i32 { scf.yield %a : i32 } else { scf.yield %a : i32 }
  return
}
// -----
// CHECK-LABEL: func @for
func.func @for(%n: index, %k: i32, %x: f32) {
  %one = arith.constant 1 : index
  // CHECK: scf.for %arg3 = %arg0 to %arg0 step %c1 iter_args(%arg4 = %arg2) -> (f32) {
  %0 = scf.for %i = %n to %n step %one iter_args(%a = %x) -> f32 { scf.yield %a : f32 }
  //      CHECK: scf.for unsigned %arg3 = %arg1 to %arg1 step %arg1 : i32 {
  // CHECK-NEXT: }
  scf.for unsigned %i = %k to %k step %k : i32 {}
  return
}
// -----
// CHECK-LABEL: func @while
func.func @while(%c: i1, %a: i32, %x: f32) {
  //      CHECK: scf.while (%arg3 = %arg1) : (i32) -> (f32, i32) {
  // CHECK-NEXT:   scf.condition(%arg0) %arg2, %arg3 : f32, i32
  // CHECK-NEXT: } do {
  // CHECK-NEXT: ^bb0(%arg3: f32, %arg4: i32):
  //      CHECK: } attributes {note}
  %0:2 = scf.while (%b = %a) : (i32) -> (f32, i32) {
    scf.condition(%c) %x, %b : f32, i32
  } do {
  ^bb0(%y: f32, %b: i32):
    scf.yield %b : i32
  } attributes {note}
  // CHECK: scf.while : () -> () {
  scf.while : () -> () { scf.condition(%c) } do { scf.yield }
  return
}
// -----
// CHECK-LABEL: func @index_switch
func.func @index_switch(%i: index, %a: i32) {
  //      CHECK: scf.index_switch %arg0 {note} -> i32
  // CHECK-NEXT: case 2 {
  //      CHECK: case -1 {
  //      CHECK: default {
  %0 = scf.index_switch %i {note} -> i32
  case 2 { scf.yield %a : i32 }
  case -1 { scf.yield %a : i32 }
  default { scf.yield %a : i32 }
  //      CHECK: case 0 {
  // CHECK-NEXT:   scf.yield
  scf.index_switch %i case 0 { scf.yield } default {}
  return
}
// -----
// CHECK-LABEL: func @execute_region
func.func @execute_region(%a: i32) {
  //      CHECK: scf.execute_region -> i32 no_inline {
  // CHECK-NEXT:   cf.br ^bb1
  %0 = scf.execute_region -> i32 no_inline {
    cf.br ^end
  ^end:
    scf.yield %a : i32
  }
  return
}
// -----
// CHECK-LABEL: func @parallel
func.func @parallel(%n: index, %x: f32) {
  %one = arith.constant 1 : index
  //      CHECK: scf.parallel (%arg2, %arg3) = (%c1, %c1) to (%arg0, %arg0) step (%c1, %arg0) init (%arg1) -> f32 {
  // CHECK-NEXT:   scf.reduce(%arg1 : f32) {
  // CHECK-NEXT:   ^bb0(%arg4: f32, %arg5: f32):
  // CHECK-NEXT:     scf.reduce.return %arg5 : f32
  %0 = scf.parallel (%i, %j) = (%one, %one) to (%n, %n) step (%one, %n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %b : f32
    }
  }
  // CHECK: scf.parallel (%arg2) = (%c1) to (%arg0) step (%c1) {
  scf.parallel (%i) = (%one) to (%n) step (%one) {}
  return
}
// -----
// CHECK-LABEL: func @forall
func.func @forall(%n: index, %t: tensor<?xf32>) {
  //      CHECK: scf.forall (%arg2, %arg3) in (%arg0, 4) shared_outs(%arg4 = %arg1) -> (tensor<?xf32>) {
  // CHECK-NEXT:   scf.forall.in_parallel {
  %0 = scf.forall (%i, %j) = (0, 0) to (%n, 4) step (1, 1) shared_outs(%o = %t) -> tensor<?xf32> {
    scf.forall.in_parallel {}
  }
  // CHECK: scf.forall (%arg2) = (%arg0) to (8) step (2) {
  scf.forall (%i) = (%n) to (8) step (2) {}
  return
}
