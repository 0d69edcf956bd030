// RUN: weft-opt %s --lower-kernels --split-input-file --verify-diagnostics
// RUN: echo | not weft-opt --lower-kernels=target=sm_70 2>&1 | FileCheck %s
// CHECK: the target must be 'cpu', or 'sm_80' or later, not 'sm_70'

func.func @f(%t: tensor<4xf32>) {
  // expected-error @+1 {{still works on tensors; --bufferize must run before --lower-kernels}}
  %r = kernel.fused (%t) : (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    kernel.yield %a : tensor<4xf32>
  }
  return
}

// -----

func.func @f(%in: memref<16x16xf32>, %out: memref<16x16xf32>) {
  kernel.fused (%in) into (%out : memref<16x16xf32>) : (memref<16x16xf32>) -> () {
  ^bb0(%x: tensor<16x16xf32>):
    // expected-error @+1 {{cannot be part of this kernel: it is no computation on tensors}}
    %y = nd.matmul %x, %x : tensor<16x16xf32>, tensor<16x16xf32> -> tensor<16x16xf32>
    kernel.yield %y : tensor<16x16xf32>
  }
  return
}

// -----

func.func @f(%in: memref<16x16xf32>, %out: memref<16x16xf32>) {
  kernel.fused (%in) into (%out : memref<16x16xf32>) : (memref<16x16xf32>) -> () {
  ^bb0(%x: tensor<16x16xf32>):
    %s = nd.reduce sum %x [1] : tensor<16x16xf32> -> tensor<16xf32>
    // expected-error @+1 {{cannot be part of this kernel: it needs the reduction of another row}}
    %y = nd.broadcast %s [1] to [16, 16] : tensor<16xf32> -> tensor<16x16xf32>
    kernel.yield %y : tensor<16x16xf32>
  }
  return
}

// -----

func.func @f(%in: memref<16x16xf32>, %out: memref<f32>) {
  kernel.fused (%in) into (%out : memref<f32>) : (memref<16x16xf32>) -> () {
  ^bb0(%x: tensor<16x16xf32>):
    %s = nd.reduce sum %x [1] : tensor<16x16xf32> -> tensor<16xf32>
    // expected-error @+1 {{cannot be part of this kernel: it reduces other axes than the kernel's first reduction}}
    %y = nd.reduce sum %s [0] : tensor<16xf32> -> tensor<f32>
    kernel.yield %y : tensor<f32>
  }
  return
}

// -----

func.func @f(%in: memref<16x16xf32>, %out: memref<16xf32>) {
  kernel.fused (%in) into (%out : memref<16xf32>) : (memref<16x16xf32>) -> () {
  ^bb0(%x: tensor<16x16xf32>):
    %r = nd.reduce sum %x [1] : tensor<16x16xf32> -> tensor<16xf32>
    %c = nd.reduce sum %x [0] : tensor<16x16xf32> -> tensor<16xf32>
    // expected-error @+1 {{cannot be part of this kernel: it mixes reductions of different axes}}
    %y = arith.addf %r, %c : tensor<16xf32>
    kernel.yield %y : tensor<16xf32>
  }
  return
}

// -----

func.func @f(%in: memref<16x16xf32>, %out: memref<16x16xf32>) {
  kernel.fused (%in) into (%out : memref<16x16xf32>) : (memref<16x16xf32>) -> () {
  ^bb0(%x: tensor<16x16xf32>):
    %s = nd.scan sum %x 1 : tensor<16x16xf32>
    // expected-error @+1 {{cannot be part of this kernel: it needs a whole scan or scatter}}
    %y = arith.negf %s : tensor<16x16xf32>
    kernel.yield %y : tensor<16x16xf32>
  }
  return
}
