// RUN: weft-opt %s --split-input-file --verify-diagnostics

coll.group @g
func.func @never_waited(%x: tensor<4xf32>) {
  // expected-error @+1 {{has a future that is neither waited for nor returned}}
  %f = coll.all_reduce sum %x group @g : tensor<4xf32> -> !coll.future<tensor<4xf32>>
  return
}

// -----

coll.group @g
func.func @only_ordered_after(%x: tensor<4xf32>) {
  %f = hop.control_deps after() {
  // expected-error @+1 {{has a future that is neither waited for nor returned}}
    %f = coll.all_reduce sum %x group @g : tensor<4xf32> -> !coll.future<tensor<4xf32>>
    hop.yield %f : !coll.future<tensor<4xf32>>
  } : !coll.future<tensor<4xf32>>
  hop.control_deps after(%f : !coll.future<tensor<4xf32>>) {}
  return
}

// -----

coll.group @g
func.func @waited_twice(%x: tensor<4xf32>) {
  %f = coll.all_reduce sum %x group @g : tensor<4xf32> -> !coll.future<tensor<4xf32>>
  %a = coll.wait_tensor %f : !coll.future<tensor<4xf32>>
  // expected-error @+1 {{uses a future that is consumed elsewhere too}}
  %b = coll.wait_tensor %f : !coll.future<tensor<4xf32>>
  return
}

// -----

coll.group @g
func.func @waited_in_a_branch(%x: tensor<4xf32>, %p: i1) {
  %f = coll.all_reduce sum %x group @g : tensor<4xf32> -> !coll.future<tensor<4xf32>>
  scf.if %p {
  // expected-error @+1 {{uses a future from outside its region}}
    %a = coll.wait_tensor %f : !coll.future<tensor<4xf32>>
  }
  return
}

// -----

coll.group @g
func.func @writes_held_input(%x: memref<4xf32>, %y: memref<4xf32>, %t: tensor<2xf32>) {
  %part = nd.view %x offset 1 sizes [2] strides [1] : memref<4xf32> -> memref<2xf32>
  // expected-note @+1 {{the collective starts here}}
  %f = coll.all_reduce sum %x into(%y) group @g : memref<4xf32> into memref<4xf32> -> !coll.future<memref<4xf32>>
  // expected-error @+1 {{writes a buffer that a collective still holds}}
  nd.write %t to %part : memref<2xf32>
  %a = coll.wait_tensor %f : !coll.future<memref<4xf32>>
  return
}

// -----

coll.group @g
func.func @reads_around_held_result(%x: memref<2xf32>, %y: memref<4xf32>) {
  %part = nd.view %y offset 1 sizes [2] strides [1] : memref<4xf32> -> memref<2xf32>
  // expected-note @+1 {{the collective starts here}}
  %f = coll.all_reduce sum %x into(%part) group @g : memref<2xf32> into memref<2xf32> -> !coll.future<memref<2xf32>>
  // expected-error @+1 {{reads a buffer that a collective still holds}}
  %t = nd.read %y : memref<4xf32>
  %a = coll.wait_tensor %f : !coll.future<memref<2xf32>>
  return
}

// -----

func.func @no_group() {
  // expected-error @+1 {{@nowhere is not a coll.group}}
  %n = coll.size @nowhere
  return
}

// -----

coll.group @g {size = 2}
func.func @gather_rows(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot turn tensor<4xf32> into tensor<12xf32> in group @g}}
  %f = coll.all_gather_into_tensor %x group @g : tensor<4xf32> -> !coll.future<tensor<12xf32>>
  return
}

// -----

coll.group @g {size = 2}
func.func @splits_sum(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot turn tensor<4xf32> into tensor<3xf32>}}
  %f = coll.all_to_all_single %x splits [1, 2] [1, 2] group @g : tensor<4xf32> -> !coll.future<tensor<3xf32>>
  return
}

// -----

coll.group @g
func.func @integer_average(%x: tensor<4xi32>) {
  // expected-error @+1 {{cannot take the 'avg' of i32}}
  %f = coll.all_reduce avg %x group @g : tensor<4xi32> -> !coll.future<tensor<4xi32>>
  return
}

// -----

coll.group @g {size = 2}
func.func @root_outside(%x: tensor<4xf32>) {
  // expected-error @+1 {{group @g has no rank 2}}
  %f = coll.broadcast %x root [2] group @g : tensor<4xf32> -> !coll.future<tensor<4xf32>>
  return
}

// -----

coll.group @g
func.func @peer_count(%x: tensor<4xf32>) {
  // expected-error @+1 {{'peers', 'receives' and 'tags' need an entry for each input}}
  %f = coll.batch_p2p_ops %x peers [0, 1] group @g {receives = array<i1: true>} : tensor<4xf32> -> !coll.future<tensor<4xf32>>
  return
}

// -----

// expected-error @+1 {{size and stride must be between 1 and 2^31 - 1}}
coll.group @g {size = 0}
func.func @empty_group() {
  return
}

// -----

// expected-error @+1 {{has a future that is neither waited for nor returned}}
func.func @argument_is_dropped(%f: !coll.future<tensor<4xf32>>) {
  return
}

// -----

func.func @argument_is_waited_twice(%f: !coll.future<tensor<4xf32>>) {
  %a = coll.wait_tensor %f : !coll.future<tensor<4xf32>>
  // expected-error @+1 {{uses a future that is consumed elsewhere too}}
  %b = coll.wait_tensor %f : !coll.future<tensor<4xf32>>
  return
}

// -----

func.func private @start() -> !coll.future<tensor<4xf32>>
func.func @result_of_a_call_is_dropped() {
  // expected-error @+1 {{has a future that is neither waited for nor returned}}
  %f = func.call @start() : () -> !coll.future<tensor<4xf32>>
  return
}

// -----

coll.group @g
!f = !coll.future<tensor<4xf32>>
func.func @iteration_drops_its_future(%first: !f, %x: tensor<4xf32>, %n: index) -> !f {
  // expected-error @+1 {{has a future that is neither waited for nor returned}}
  %last = scf.for %i = %n to %n step %n iter_args(%f = %first) -> !f {
    %next = coll.all_reduce sum %x group @g : tensor<4xf32> -> !f
    scf.yield %next : !f
  }
  return %last : !f
}
