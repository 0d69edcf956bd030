// Programs with every op in a hop.control_deps, in program order, become what they would without.
// RUN: weft-opt %s --split-input-file --canonicalize --fuse --schedule-overlap --reinplace \
// RUN:   --canonicalize-auto-functionalized --bufferize \
// RUN:   | FileCheck %s --implicit-check-not=kernel.fused --implicit-check-not=weft.copy
// RUN: %if compiler %{ weft-run %s --split-input-file --check -q %}

!t = tensor<8xf32>

// CHECK-LABEL: func @chain_is_one_kernel
//       CHECK:   kernel.fused (%[[M:.+]], %{{.+}}) into (%[[M]]
func.func @chain_is_one_kernel(%m: memref<8xf32>, %y: !t) {
  %x = hop.control_deps after() {
    %0 = nd.read %m : memref<8xf32>
    hop.yield %0 : !t
  } : !t
  %sum = hop.control_deps after(%x : !t) {
    %0 = arith.addf %x, %y : !t
    hop.yield %0 : !t
  } : !t
  %two = hop.control_deps after(%sum : !t) {
    %0 = arith.constant dense<2.0> : !t
    hop.yield %0 : !t
  } : !t
  %twice = hop.control_deps after(%two : !t) {
    %0 = arith.mulf %y, %two : !t
    hop.yield %0 : !t
  } : !t
  %new = hop.control_deps after(%twice : !t) {
    %0 = arith.subf %sum, %twice : !t
    hop.yield %0 : !t
  } : !t
  hop.control_deps after(%new : !t) {
    nd.write %new to %m : memref<8xf32>
  }
  return
}

// -----

coll.group @g
!t = tensor<8xf32>
!f = !coll.future<!t>

// An edge to or from a collective does not keep two small maps from sharing a launch.
// CHECK-LABEL: func @maps_beside_a_collective
//       CHECK:   kernel.fused
func.func @maps_beside_a_collective(%x: !t, %y: tensor<3xf32>, %z: !t) -> (!t, tensor<3xf32>, !t) {
  %f = coll.all_reduce sum %z group @g : !t -> !f
  %a = hop.control_deps after(%f : !f) {
    %0 = arith.negf %x : !t
    hop.yield %0 : !t
  } : !t
  %b = hop.control_deps after(%a : !t) {
    %0 = arith.negf %y : tensor<3xf32>
    hop.yield %0 : tensor<3xf32>
  } : tensor<3xf32>
  %r = hop.control_deps after(%b : tensor<3xf32>) {
    %0 = coll.wait_tensor %f : !f
    hop.yield %0 : !t
  } : !t
  return %a, %b, %r : !t, tensor<3xf32>, !t
}

// -----

!t = tensor<8xi32>

// A fill is made again where it is needed, whatever its edges.
// CHECK-LABEL: func @fill_is_not_copied
//       CHECK:   scf.for
//  CHECK-NEXT:     kernel.fused () into
//       CHECK:   kernel.fused () into
func.func @fill_is_not_copied(%m: memref<8xi32>, %n: index {weft.input = 2 : index}) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %fill = nd.iota 0 [8] : !t
  hop.control_deps after(%fill : !t) {
    scf.for %i = %c0 to %n step %c1 {
      nd.write %fill to %m : memref<8xi32>
    }
  }
  return %fill : !t
}
