// Edges survive every kind of rewrite. test-dependences prints them as `op <- earlier:edge`.
// RUN: weft-opt %s --load-dialect-plugin %build/lib/libtesting.so --inline --canonicalize --cse \
// RUN:   --test-dependences --mlir-disable-threading 2>&1 >/dev/null | FileCheck %s

// CHECK-LABEL: @erasing_links_neighbours
//       CHECK: last <- first:edge;
func.func @erasing_links_neighbours() -> (i32, i32) {
  %a = test.pure() {id = "first"} : () -> i32
  %dead = hop.control_deps after(%a : i32) {
    %r = test.pure() {id = "dead"} : () -> i32
    hop.yield %r : i32
  } : i32
  %b = hop.control_deps after(%dead : i32) {
    %r = test.pure() {id = "last"} : () -> i32
    hop.yield %r : i32
  } : i32
  return %a, %b : i32, i32
}

// CHECK-LABEL: @new_ops_inherit
//  CHECK-NEXT: first <-;
//  CHECK-NEXT: test.pure <- first:edge;
//  CHECK-NEXT: test.pure <- first:edge test.pure:data;
//  CHECK-NEXT: last <- test.pure:edge test.pure:edge;
func.func @new_ops_inherit(%x: i32) -> (i32, i32, i32) {
  %a = test.pure() {id = "first"} : () -> i32
  %t = hop.control_deps after(%a : i32) {
    %r = test.twice %x : i32
    hop.yield %r : i32
  } : i32
  %b = hop.control_deps after(%t : i32) {
    %r = test.pure() {id = "last"} : () -> i32
    hop.yield %r : i32
  } : i32
  return %a, %t, %b : i32, i32, i32
}

// CHECK-LABEL: @merging_moves_the_survivor
//  CHECK-NEXT: gate <-;
//  CHECK-NEXT: twin <- gate:edge;
//  CHECK-NEXT: user <- twin:data;
//  CHECK-NEXT: func.return
func.func @merging_moves_the_survivor() -> (i32, i32, i32) {
  %a = test.pure() {id = "twin"} : () -> i32
  %user = test.pure(%a) {id = "user"} : (i32) -> i32
  %gate = test.pure() {id = "gate"} : () -> i32
  %b = hop.control_deps after(%gate : i32) {
    %r = test.pure() {id = "twin"} : () -> i32
    hop.yield %r : i32
  } : i32
  return %user, %gate, %b : i32, i32, i32
}

// The gate needs the first twin, which therefore cannot follow it. The rest of the order stays.
// CHECK-LABEL: @merging_closes_no_cycle
//  CHECK-NEXT: twin <-;
//  CHECK-NEXT: gate <- twin:data;
//  CHECK-NEXT: last <- twin:edge gate:edge;
func.func @merging_closes_no_cycle() -> (i32, i32, i32) {
  %a = test.pure() {id = "twin"} : () -> i32
  %gate = test.pure(%a) {id = "gate"} : (i32) -> i32
  %b = hop.control_deps after(%gate : i32) {
    %r = test.pure() {id = "twin"} : () -> i32
    hop.yield %r : i32
  } : i32
  %c = hop.control_deps after(%b : i32) {
    %r = test.pure() {id = "last"} : () -> i32
    hop.yield %r : i32
  } : i32
  return %gate, %b, %c : i32, i32, i32
}

// The fold's result cannot move past another ordered op.
// CHECK-LABEL: @effects_keep_their_order
//  CHECK-NEXT: one <-;
//  CHECK-NEXT: two <- one:order;
func.func @effects_keep_their_order() -> i32 {
  %zero = arith.constant 0 : i32
  %a = test.ordered() {id = "one"} : () -> i32
  %b = test.ordered() {id = "two"} : () -> i32
  %same = hop.control_deps after(%b : i32) {
    %r = arith.addi %a, %zero : i32
    hop.yield %r : i32
  } : i32
  return %same : i32
}

func.func private @callee() -> (i32, i32) {
  %a = test.pure() {id = "inner1"} : () -> i32
  %b = hop.control_deps after(%a : i32) {
    %r = test.pure() {id = "inner2"} : () -> i32
    hop.yield %r : i32
  } : i32
  return %a, %b : i32, i32
}

// CHECK-LABEL: @inlining_keeps_both
//  CHECK-NEXT: first <-;
//  CHECK-NEXT: inner1 <- first:edge;
//  CHECK-NEXT: inner2 <- first:edge inner1:edge;
func.func @inlining_keeps_both() -> (i32, i32, i32) {
  %a = test.pure() {id = "first"} : () -> i32
  %b:2 = hop.control_deps after(%a : i32) {
    %r:2 = func.call @callee() : () -> (i32, i32)
    hop.yield %r#0, %r#1 : i32, i32
  } : i32, i32
  return %a, %b#0, %b#1 : i32, i32, i32
}

// CHECK-LABEL: @the_survivor_follows_every_gate
//  CHECK-NEXT: one <-;
//  CHECK-NEXT: two <-;
//  CHECK-NEXT: twin <- {{one:edge two:edge|two:edge one:edge}};
//  CHECK-NEXT: user <- twin:data;
func.func @the_survivor_follows_every_gate() -> (i32, i32, i32, i32, i32) {
  %a = test.pure() {id = "twin"} : () -> i32
  %one = test.pure() {id = "one"} : () -> i32
  %b = hop.control_deps after(%one : i32) {
    %r = test.pure() {id = "twin"} : () -> i32
    hop.yield %r : i32
  } : i32
  %user = test.pure(%b) {id = "user"} : (i32) -> i32
  %two = test.pure() {id = "two"} : () -> i32
  %c = hop.control_deps after(%two : i32) {
    %r = test.pure() {id = "twin"} : () -> i32
    hop.yield %r : i32
  } : i32
  return %a, %user, %one, %two, %c : i32, i32, i32, i32, i32
}
