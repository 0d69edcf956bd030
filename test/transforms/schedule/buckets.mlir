// RUN: weft-opt %s --schedule-overlap="spmd slowdown=1 report" 2>%t.report | FileCheck %s
// RUN: FileCheck %s --check-prefix=REPORT < %t.report
// RUN: weft-opt %s --schedule-overlap | FileCheck %s --check-prefix=APART
// RUN: weft-opt %s --schedule-overlap="spmd bucket-mb=0.00002" | FileCheck %s --check-prefix=APART
// APART-NOT: coll.all_reduce {{[a-z]+ %[^ ]+,}}

coll.group @g {size = 2, weft.latency = 10.0}
coll.group @h {size = 2, weft.latency = 10.0}
!t = tensor<4xf32>
!f = !coll.future<!t>

// One latency instead of three.
// REPORT: predicted step 16.0 us (was 36.0, lower bound 16.0), exposed 16.0 us (was 36.0), {{.*}} collectives 1 (was 3)
// CHECK-LABEL: func @alike_collectives_merge
//  CHECK-SAME:   (%[[X:[^:]+]]: tensor<4xf32>, %[[Y:[^:]+]]: tensor<4xf32>, %[[Z:[^:]+]]:
//  CHECK-NEXT:   %[[F:.+]]:3 = coll.all_reduce sum %[[X]], %[[Y]], %[[Z]] group @g {weft.cost = 1.600000e+01
//   CHECK-DAG:   %[[A:.+]] = coll.wait_tensor %[[F]]#0
//   CHECK-DAG:   %[[B:.+]] = coll.wait_tensor %[[F]]#1
//   CHECK-DAG:   %[[C:.+]] = coll.wait_tensor %[[F]]#2
//       CHECK:   return %[[A]], %[[B]], %[[C]]
func.func @alike_collectives_merge(%x: !t, %y: !t, %z: !t) -> (!t, !t, !t) {
  %f = coll.all_reduce sum %x group @g {weft.cost = 11.0} : !t -> !f
  %a = coll.wait_tensor %f : !f
  %g = coll.all_reduce sum %y group @g {weft.cost = 12.0} : !t -> !f
  %b = coll.wait_tensor %g : !f
  %h = coll.all_reduce sum %z group @g {weft.cost = 13.0} : !t -> !f
  %c = coll.wait_tensor %h : !f
  return %a, %b, %c : !t, !t, !t
}

// Another reduction, another group, another type, and one that needs the first's result.
// REPORT: collectives 5 (was 5)
func.func @others_stay_apart(%x: !t, %i: tensor<4xi32>) -> (!f, !f, !coll.future<tensor<4xi32>>, !f) {
  %f = coll.all_reduce sum %x group @g : !t -> !f
  %max = coll.all_reduce max %x group @g : !t -> !f
  %elsewhere = coll.all_reduce sum %x group @h : !t -> !f
  %ints = coll.all_reduce sum %i group @g : tensor<4xi32> -> !coll.future<tensor<4xi32>>
  %a = coll.wait_tensor %f : !f
  %again = coll.all_reduce sum %a group @g : !t -> !f
  return %max, %elsewhere, %ints, %again : !f, !f, !coll.future<tensor<4xi32>>, !f
}
