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
