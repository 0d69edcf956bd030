// RUN: weft-opt %s --schedule-overlap | FileCheck %s --check-prefixes=CHECK,SAFE
// RUN: weft-opt %s --schedule-overlap="spmd bucket-mb=0" | FileCheck %s --check-prefixes=CHECK,SPMD

coll.group @g {size = 2}
coll.group @h {size = 2}
!t = tensor<4xf32>
!f = !coll.future<!t>
hop.custom_op @work(x = !t) -> !t attributes {weft.cost = 100.0}
hop.custom_op @unknown(x = !t) -> !t
hop.custom_op @effect(x = !t) -> !t attributes {weft.cost = 100.0}
hop.custom_op @random(x = !t) -> !t attributes {weft.cost = 100.0, weft.local}
hop.custom_op @bump(x = mut memref<4xf32>)

// CHECK-LABEL: func @start_rises_and_edges_pin_it
//  CHECK-NEXT:   %[[F:.+]] = coll.all_reduce
//  CHECK-NEXT:   %[[W:.+]] = hop.control_deps after(%[[F]] :
//  CHECK-NEXT:     hop.call @work
//       CHECK:   hop.control_deps after(%[[W]] :
//  CHECK-NEXT:     coll.wait_tensor %[[F]]
func.func @start_rises_and_edges_pin_it(%x: !t, %y: !t) -> (!t, !t) {
  %w = hop.call @work(x = %x) : (!t) -> !t
  %f = coll.all_reduce sum %y group @g {weft.cost = 50.0} : !t -> !f
  %r = coll.wait_tensor %f : !f
  return %w, %r : !t, !t
}

// CHECK-LABEL: func @unknown_op_hides_a_collective
//       CHECK:   coll.all_reduce
//       CHECK:   hop.call @unknown
//       CHECK:   coll.wait_tensor
func.func @unknown_op_hides_a_collective(%x: !t, %y: !t) -> (!t, !t) {
  %f = coll.all_reduce sum %y group @g : !t -> !f
  %r = coll.wait_tensor %f : !f
  %w = hop.call @unknown(x = %x) : (!t) -> !t
  return %w, %r : !t, !t
}

// CHECK-LABEL: func @what_feeds_a_collective_goes_first
//  CHECK-SAME:   %[[X:[^:(]+]]: tensor<4xf32>, %[[Y:[^:]+]]:
//  CHECK-NEXT:   hop.call @work(x = %[[Y]])
//  CHECK-NEXT:   coll.all_reduce
//       CHECK:   hop.call @work(x = %[[X]])
//       CHECK:   coll.wait_tensor
func.func @what_feeds_a_collective_goes_first(%x: !t, %y: !t) -> (!t, !t) {
  %a = hop.call @work(x = %x) : (!t) -> !t
  %b = hop.call @work(x = %y) : (!t) -> !t
  %f = coll.all_reduce sum %b group @g {weft.cost = 80.0} : !t -> !f
  %r = coll.wait_tensor %f : !f
  return %a, %r : !t, !t
}

// The second collective could go first, but a rank with another graph would not follow.
// CHECK-LABEL: func @sequence_of_collectives
//        SAFE:   coll.all_reduce sum
//        SAFE:   coll.all_reduce max
//        SPMD:   coll.all_reduce max
//        SPMD:   hop.call @work
//        SPMD:   coll.all_reduce sum
func.func @sequence_of_collectives(%x: !t, %y: !t) -> (!t, !t) {
  %a = hop.call @work(x = %x) : (!t) -> !t
  %f = coll.all_reduce sum %a group @g {weft.cost = 80.0} : !t -> !f
  %r = coll.wait_tensor %f : !f
  %g = coll.all_reduce max %y group @g {weft.cost = 80.0} : !t -> !f
  %s = coll.wait_tensor %g : !f
  return %r, %s : !t, !t
}

// A peer may answer the first collective only once it has been through the second.
// CHECK-LABEL: func @wait_stays_below_a_start
//        SAFE:   coll.all_reduce max
//        SAFE:   coll.wait_tensor
func.func @wait_stays_below_a_start(%x: !t, %y: !t) -> (!t, !t) {
  %f = coll.all_reduce sum %x group @g {weft.cost = 1.0} : !t -> !f
  %a = hop.call @work(x = %y) : (!t) -> !t
  %g = coll.all_reduce max %a group @h {weft.cost = 1.0} : !t -> !f
  %r = coll.wait_tensor %f : !f
  %b = hop.call @work(x = %r) {weft.cost = 1000.0} : (!t) -> !t
  %s = coll.wait_tensor %g : !f
  return %b, %s : !t, !t
}

// An ordered op may hold a collective of its own.
// CHECK-LABEL: func @ordered_op_is_a_fence
//   SAFE-NEXT:   hop.call ordered @effect
//   SPMD-NEXT:   coll.all_reduce
func.func @ordered_op_is_a_fence(%x: !t, %y: !t) -> (!t, !t) {
  %w = hop.call ordered @effect(x = %x) : (!t) -> !t
  %f = coll.all_reduce sum %y group @g : !t -> !f
  %r = coll.wait_tensor %f : !f
  return %w, %r : !t, !t
}

// CHECK-LABEL: func @local_ops_keep_only_their_own_order
//  CHECK-SAME:   %[[X:[^:(]+]]: tensor<4xf32>, %[[Y:[^:]+]]:
//  CHECK-NEXT:   coll.all_reduce sum
//       CHECK:   hop.call ordered @random(x = %[[X]])
//       CHECK:   hop.call ordered @random(x = %[[Y]])
//       CHECK:   coll.all_reduce max
func.func @local_ops_keep_only_their_own_order(%x: !t, %y: !t) -> (!t, !t, !t) {
  %a = hop.call ordered @random(x = %x) : (!t) -> !t
  %f = coll.all_reduce sum %y group @g : !t -> !f
  %b = hop.call ordered @random(x = %y) : (!t) -> !t
  %g = coll.all_reduce max %b group @g {weft.cost = 500.0} : !t -> !f
  %r = coll.wait_tensor %f : !f
  %s = coll.wait_tensor %g : !f
  return %a, %r, %s : !t, !t, !t
}

// CHECK-LABEL: func @given_edges_hold
//  CHECK-NEXT:   %[[W:.+]] = hop.call @work
//  CHECK-NEXT:   hop.control_deps after(%[[W]] :
//  CHECK-NEXT:     coll.all_reduce
func.func @given_edges_hold(%x: !t, %y: !t) -> (!t, !t) {
  %w = hop.call @work(x = %x) : (!t) -> !t
  %f = hop.control_deps after(%w : !t) {
    %f = coll.all_reduce sum %y group @g : !t -> !f
    hop.yield %f : !f
  } : !f
  %r = coll.wait_tensor %f : !f
  return %w, %r : !t, !t
}

// CHECK-LABEL: func @reader_moves_above_an_update
//  CHECK-NEXT:   hop.call @work
//  CHECK-NEXT:   hop.auto_functionalized_v2
func.func @reader_moves_above_an_update(%x: !t) -> (!t, !t) {
  %new = hop.auto_functionalized_v2 @bump(x = base 0) bases(%x) : (!t) -> !t
  %w = hop.call @work(x = %x) : (!t) -> !t
  return %new, %w : !t, !t
}

// Waiting for the reader would expose the whole collective, which costs more than a small copy.
// CHECK-LABEL: func @cheap_copy_buys_overlap
//  CHECK-NEXT:   hop.auto_functionalized_v2
//  CHECK-NEXT:   coll.all_reduce
//       CHECK:   hop.call @work
func.func @cheap_copy_buys_overlap(%x: !t) -> (!t, !t) {
  %w = hop.call @work(x = %x) : (!t) -> !t
  %new = hop.auto_functionalized_v2 @bump(x = base 0) bases(%x) : (!t) -> !t
  %f = coll.all_reduce sum %new group @g {weft.cost = 80.0} : !t -> !f
  %r = coll.wait_tensor %f : !f
  return %r, %w : !t, !t
}

// CHECK-LABEL: func @inside_a_branch
//       CHECK:   scf.if
//  CHECK-NEXT:     coll.all_reduce
func.func @inside_a_branch(%x: !t, %p: i1) -> (!t, !t) {
  %both:2 = scf.if %p -> (!t, !t) {
    %w = hop.call @work(x = %x) : (!t) -> !t
    %f = coll.all_reduce sum %x group @g : !t -> !f
    %r = coll.wait_tensor %f : !f
    scf.yield %w, %r : !t, !t
  } else {
    scf.yield %x, %x : !t, !t
  }
  return %both#0, %both#1 : !t, !t
}

// The collective was started before this function, perhaps on the memory that it writes.
// CHECK-LABEL: func @write_stays_below_a_foreign_wait
//       CHECK:   coll.wait_tensor
//       CHECK:   nd.write
func.func @write_stays_below_a_foreign_wait(%early: !f, %m: memref<4xf32>, %x: !t) -> (!t, !f) {
  %r = coll.wait_tensor %early : !f
  nd.write %x to %m : memref<4xf32>
  %f = coll.all_reduce sum %x group @g : !t -> !f
  return %r, %f : !t, !f
}

// Ranks may take different branches, which must still meet in the same collectives.
// CHECK-LABEL: func @branch_keeps_its_sequence
//       CHECK:   coll.all_reduce sum
//       CHECK:   coll.all_reduce max
func.func @branch_keeps_its_sequence(%x: !t, %y: !t, %p: i1) -> (!t, !t) {
  %both:2 = scf.if %p -> (!t, !t) {
    %a = hop.call @work(x = %x) : (!t) -> !t
    %f = coll.all_reduce sum %a group @g {weft.cost = 80.0} : !t -> !f
    %r = coll.wait_tensor %f : !f
    %e = coll.all_reduce max %y group @g {weft.cost = 80.0} : !t -> !f
    %s = coll.wait_tensor %e : !f
    scf.yield %r, %s : !t, !t
  } else {
    scf.yield %x, %x : !t, !t
  }
  return %both#0, %both#1 : !t, !t
}

// Only the arguments of the entry block are known to be apart.
// CHECK-LABEL: func @block_argument_may_alias
//       CHECK:   nd.write
//       CHECK:   nd.read
func.func @block_argument_may_alias(%x: !t, %m: memref<4xf32>) -> !t {
  cf.br ^next(%m : memref<4xf32>)
^next(%alias: memref<4xf32>):
  %f = coll.all_reduce sum %x group @g : !t -> !f
  %r = coll.wait_tensor %f : !f
  nd.write %r to %m : memref<4xf32>
  %t = nd.read %alias : memref<4xf32>
  %w = hop.call @work(x = %t) : (!t) -> !t
  return %w : !t
}
