// The input orders need no copy, and a copy of 1 GiB costs more than a collective that it would hide.
// RUN: weft-opt %s --fuse --schedule-overlap="extra-mb=8192" --reinplace --canonicalize-auto-functionalized \
// RUN:   --bufferize | FileCheck %s --implicit-check-not=weft.copy

coll.group @g {size = 2}
!t = tensor<268435456xf32>
!m = memref<268435456xf32>
!f = !coll.future<!t>
hop.custom_op @bump(x = mut !m)
hop.custom_op @look(x = !m, y = !t) -> f32

// CHECK-LABEL: func @call_writes_what_a_collective_holds
func.func @call_writes_what_a_collective_holds(%m: !m) -> !t {
  %x = nd.read %m : !m
  %f = coll.broadcast %x root [0] group @g {weft.cost = 50.0} : !t -> !f
  %r = coll.wait_tensor %f : !f
  hop.call @bump(x = mut %m) : (!m) -> ()
  return %r : !t
}

// CHECK-LABEL: func @collective_holds_another_read
func.func @collective_holds_another_read(%m: !m) -> !t {
  %x = nd.read %m : !m
  %f = coll.broadcast %x root [0] group @g {weft.cost = 50.0} : !t -> !f
  %r = coll.wait_tensor %f : !f
  %y = nd.read %m : !m
  %new = hop.auto_functionalized_v2 @bump(x = base 0) bases(%y) : (!t) -> !t
  nd.write %new to %m : !m
  return %r : !t
}

// CHECK-LABEL: func @destination_is_still_read
func.func @destination_is_still_read(%m: !m, %x: !t) -> f32 {
  %f = coll.broadcast %x root [0] group @g {weft.cost = 50.0} : !t -> !f
  %r = coll.wait_tensor %f : !f
  %seen = hop.call @look(x = %m, y = %r) : (!m, !t) -> f32
  %e = math.exp %x : !t
  nd.write %e to %m : !m
  return %seen : f32
}

// CHECK-LABEL: func @branch_updates_what_a_collective_holds
func.func @branch_updates_what_a_collective_holds(%x: !t, %p: i1) -> (!t, !t) {
  %e = math.exp %x : !t
  %f = coll.broadcast %e root [0] group @g {weft.cost = 50.0} : !t -> !f
  %r = coll.wait_tensor %f : !f
  %new = scf.if %p -> !t {
    %bumped = hop.auto_functionalized_v2 @bump(x = base 0) bases(%e) : (!t) -> !t
    scf.yield %bumped : !t
  } else {
    scf.yield %e : !t
  }
  return %r, %new : !t, !t
}
