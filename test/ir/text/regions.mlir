// RUN: weft-opt %s --allow-unregistered-dialect --verify-roundtrip | FileCheck %s

// CHECK:      %0:3 = "t.results"() : () -> (i1, i8, i16)
// CHECK-NEXT: "t.use"(%0#0, %0#1, %0#2, %0#0)
%first, %rest:2 = "t.results"() : () -> (i1, i8, i16)
"t.use"(%first, %rest, %rest#1, %first #0) : (i1, i8, i16, i1) -> ()

// A module is a graph region.
// CHECK-NEXT: %1 = "t.cycle"(%2#1)
// CHECK-NEXT: %2:2 = "t.cycle"(%1, %2#0)
%a-b.c$ = "t.cycle"(%7#1) : (i8) -> i1
%7:2 = "t.cycle"(%a-b.c$, %7) : (i1, i1) -> (i1, i8)

// No block is not the same as an empty block. Sibling regions may use the same names.
// CHECK-NEXT: "t.regions"() ({
// CHECK-NEXT: }, {
// CHECK-NEXT: ^bb0:
// CHECK-NEXT: }, {
// CHECK-NEXT: ^bb0(%arg0: i1):
// CHECK-NEXT:   %3 = "t.inner"(%arg0, %1)
// CHECK-NEXT: }, {
// CHECK-NEXT:   %3 = "t.inner"()
// CHECK-NEXT: })
"t.regions"() ({}, {^entry():}, {
^entry(%x: i1):
  %y = "t.inner"(%x, %a-b.c$) : (i1, i1) -> i1
}, {
  %y = "t.inner"() : () -> i1
}) : () -> ()

// CHECK:        "t.jump"()[^bb2]
// CHECK-NEXT: ^bb1:  // 2 preds: ^bb2, ^bb3
// CHECK-NEXT:   "t.use"(%3)
// CHECK-NEXT: ^bb2(%3: i1):  // pred: ^bb0
// CHECK-NEXT:   "t.jump"()[^bb1]
// CHECK-NEXT: ^bb3:  // no predecessors
"t.blocks"() ({
  "t.jump"()[^second] : () -> ()
^first:
  "t.use"(%late) : (i1) -> ()
^second(%late: i1):
  "t.jump"()[^first] : () -> ()
^0:
  "t.jump"()[^first] : () -> ()
}) : () -> ()
