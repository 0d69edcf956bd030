// RUN: weft-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{must stand within a 'kernel.func'}}
  kernel.barrier
  return
}

// -----

// expected-error @+1 {{takes pointers, integers and floats, not index}}
kernel.func @k(%n: index) {
}

// -----

kernel.func @k() {
  // expected-error @+1 {{needs a positive number of bytes}}
  %s = kernel.shared bytes 0
}

// -----

kernel.func @k(%p: !kernel.ptr, %i: i32) {
  // expected-error @+1 {{alignment 12 is not a power of two}}
  %v = kernel.load %p[%i] align 12 : !kernel.ptr, i32 -> f32
}

// -----

kernel.func @k(%p: !kernel.ptr, %i: i8) {
  // expected-error @+1 {{needs one i32 or i64 offset, or one for each lane, but has i8}}
  %v = kernel.load %p[%i] align 4 : !kernel.ptr, i8 -> f32
}

// -----

kernel.func @k(%p: !kernel.ptr, %i: i32) {
  // expected-error @+1 {{needs one i1 as its mask, or one for each lane, but has i32}}
  kernel.store %i to %p[%i] if %i : i32 align 4 : !kernel.ptr, i32, i32
}

// -----

kernel.func @k(%p: !kernel.ptr, %i: i32) {
  // expected-error @+1 {{cannot fill vector<2xf32> with i32}}
  %v = kernel.splat %i : i32 -> vector<2xf32>
}

// -----

kernel.func @k(%x: f32) {
  %v = kernel.splat %x : f32 -> vector<4xf32>
  // expected-error @+1 {{finds no vector<2xf32> at that lane of vector<4xf32>}}
  %w = kernel.extract %v[3] : vector<4xf32> -> vector<2xf32>
}

// -----

kernel.func @k(%p: !kernel.ptr) {
  %s = kernel.shared
  // expected-error @+1 {{copies 4, 8 or 16 bytes, not 2}}
  kernel.copy_async %p to %s bytes 2
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{@k is not a 'kernel.func'}}
  kernel.launch @k blocks %n threads %n cluster %n shared %n work %n
  return
}

// -----

kernel.func @k(%x: f32) {
}
func.func @f(%n: index) {
  // expected-error @+1 {{passes 0 arguments, but @k takes 1}}
  kernel.launch @k blocks %n threads %n cluster %n shared %n work %n
  return
}

// -----

kernel.func @k(%x: f32) {
}
func.func @f(%n: index) {
  // expected-error @+1 {{passes index as parameter 0, which is f32}}
  kernel.launch @k blocks %n threads %n cluster %n shared %n work %n scalars(%n : index)
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @+1 {{has 0 inputs, but its body takes 1}}
  %r = kernel.fused () : () -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    kernel.yield %a : tensor<4xf32>
  }
  return
}

// -----

func.func @f(%t: tensor<5xf32>) {
  // expected-error @+1 {{input 0 is tensor<5xf32>, but the body takes tensor<4xf32>}}
  %r = kernel.fused (%t) : (tensor<5xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    kernel.yield %a : tensor<4xf32>
  }
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{input 0 must be a scalar or}}
  %r = kernel.fused (%m) : (memref<4xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    kernel.yield %a : tensor<4xf32>
  }
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{has both results and 'into'}}
  %r = kernel.fused (%m) into (%m : memref<4xf32>) : (memref<4xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    kernel.yield %a : tensor<4xf32>
  }
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @+1 {{has 0 outputs, but its body yields 1}}
  kernel.fused (%t) : (tensor<4xf32>) -> () {
  ^bb0(%a: tensor<4xf32>):
    kernel.yield %a : tensor<4xf32>
  }
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @+1 {{output 0 is tensor<4xi32>, but the body yields tensor<4xf32>}}
  %r = kernel.fused (%t) : (tensor<4xf32>) -> tensor<4xi32> {
  ^bb0(%a: tensor<4xf32>):
    kernel.yield %a : tensor<4xf32>
  }
  return
}
