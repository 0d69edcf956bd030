// RUN: weft-opt %s --split-input-file --bufferize --verify-diagnostics
// RUN: not weft-opt %s --split-input-file --plan-memory 2>&1 | FileCheck %s

func.func @unfused(%x: tensor<8xf32>) -> tensor<8xf32> {
  // CHECK: errors.mlir:[[@LINE+2]]:8: error: 'arith.negf' op {{.*}} run --bufferize first
  // expected-error @+1 {{'arith.negf' op cannot be bufferized; run --fuse first}}
  %r = arith.negf %x : tensor<8xf32>
  return %r : tensor<8xf32>
}

// -----

hop.custom_op @square(x = mut memref<8xf32>)

func.func @functionalized(%x: tensor<8xf32>) -> tensor<8xf32> {
  %r = hop.control_deps after(%x : tensor<8xf32>) {
    // expected-error @+1 {{run --canonicalize-auto-functionalized first}}
    %new = hop.auto_functionalized_v2 @square(x = base 0) bases(%x) : (tensor<8xf32>) -> tensor<8xf32>
    hop.yield %new : tensor<8xf32>
  } : tensor<8xf32>
  return %r : tensor<8xf32>
}

// -----

func.func @branch(%x: tensor<8xf32>, %p: i1) -> tensor<8xf32> {
  // expected-error @+1 {{run --lower-control-flow first}}
  %r = hop.cond %p : i1 -> (tensor<8xf32>) {
    hop.yield %x : tensor<8xf32>
  } else {
    hop.yield %x : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}

// -----

func.func private @callee(tensor<8xf32>)

func.func @call(%x: tensor<8xf32>) {
  // expected-error @+1 {{run --inline first}}
  call @callee(%x) : (tensor<8xf32>) -> ()
  return
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

func.func @call_with_a_body(%x: memref<8xf32>) {
  // expected-error @+1 {{as its callee has a body; run --inline first}}
  hop.call @square(x = mut %x) : (memref<8xf32>) -> ()
  return
}

// -----

// expected-error @+1 {{only structured control flow}}
func.func @blocks(%x: tensor<8xf32>) -> tensor<8xf32> {
  cf.br ^exit
^exit:
  return %x : tensor<8xf32>
}

// -----

// expected-error @+1 {{cannot be bufferized, as tensor<*xf32> is not a ranked tensor}}
func.func @unranked(%x: tensor<*xf32>) -> tensor<*xf32> {
  return %x : tensor<*xf32>
}

// -----

coll.group @g
!f = !coll.future<tensor<8xf32>>
func.func @future_in_a_loop(%first: !f, %n: index) -> !f {
  // expected-error @+1 {{as a !coll.future<tensor<8xf32>> passes through it; wait for the collective}}
  %last = scf.for %i = %n to %n step %n iter_args(%f = %first) -> !f {
    %x = coll.wait_tensor %f : !f
    %next = coll.all_reduce sum %x group @g : tensor<8xf32> -> !f
    scf.yield %next : !f
  }
  return %last : !f
}
