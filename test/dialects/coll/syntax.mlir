// RUN: weft-opt %s --verify-roundtrip | FileCheck %s

// CHECK: coll.group @world{{$}}
coll.group @world
// CHECK: coll.group @dp {name = "1", size = 2 : i64, stride = 4 : i64}
coll.group @dp {size = 2, stride = 4, name = "1"}

!t = tensor<4xf32>
!f = !coll.future<!t>

// CHECK-LABEL: func @starts
func.func @starts(%x: !t, %n: index) -> (!f, !f, !coll.future<tensor<?xf32>>, !coll.future<tensor<2xf32>>,
                                         !f, !coll.future<tensor<?xf32>>, !f, !f, !f) {
  // CHECK: %[[RANK:.+]] = coll.rank @world
  %rank = coll.rank @world
  // CHECK: coll.all_reduce max %{{.+}}, %{{.+}} group @world : tensor<4xf32>, tensor<4xf32> -> !coll.future<tensor<4xf32>>, !coll.future<tensor<4xf32>>
  %a:2 = coll.all_reduce max %x, %x group @world : !t, !t -> !f, !f
  // CHECK: coll.all_gather_into_tensor %{{.+}} group @world :
  %g = coll.all_gather_into_tensor %x group @world : !t -> !coll.future<tensor<?xf32>>
  // CHECK: coll.reduce_scatter_tensor avg %{{.+}} group @dp :
  %s = coll.reduce_scatter_tensor avg %x group @dp : !t -> !coll.future<tensor<2xf32>>
  // CHECK: coll.all_to_all_single %{{[^ ]+}} group @dp :
  %e = coll.all_to_all_single %x group @dp : !t -> !f
  // CHECK: coll.all_to_all_single %{{.+}} splits [%{{.+}}, 2] [1, 3] group @dp :
  %u = coll.all_to_all_single %x splits [%n, 2] [1, 3] group @dp : !t -> !coll.future<tensor<?xf32>>
  // CHECK: coll.broadcast %{{.+}} root [1] group @dp :
  %b = coll.broadcast %x root [1] group @dp : !t -> !f
  // CHECK: coll.batch_p2p_ops %{{.+}}, %{{.+}} peers [%[[RANK]], 0] group @world {receives = array<i1: false, true>}
  %p:2 = coll.batch_p2p_ops %x, %x peers [%rank, 0] group @world {receives = array<i1: false, true>} : !t, !t -> !f, !f
  return %a#0, %a#1, %g, %s, %e, %u, %b, %p#0, %p#1 : !f, !f, !coll.future<tensor<?xf32>>,
      !coll.future<tensor<2xf32>>, !f, !coll.future<tensor<?xf32>>, !f, !f, !f
}

// The input may be read while it is in flight.
// CHECK-LABEL: func @bufferized
func.func @bufferized(%x: memref<4xf32>, %y: memref<4xf32>) {
  // CHECK: coll.all_reduce sum %{{.+}} into(%{{.+}}) group @world : memref<4xf32> into memref<4xf32> -> !coll.future<memref<4xf32>>
  %f = coll.all_reduce sum %x into(%y) group @world : memref<4xf32> into memref<4xf32> -> !coll.future<memref<4xf32>>
  %t = nd.read %x : memref<4xf32>
  // CHECK: coll.wait_tensor %{{.+}} : !coll.future<memref<4xf32>>
  %w = coll.wait_tensor %f : !coll.future<memref<4xf32>>
  nd.write %t to %y : memref<4xf32>
  return
}

// A send only reads.
// CHECK-LABEL: func @two_sends_of_one_buffer
func.func @two_sends_of_one_buffer(%x: memref<4xf32>) -> (!coll.future<memref<4xf32>>, !coll.future<memref<4xf32>>) {
  %f = coll.batch_p2p_ops %x into(%x) peers [0] group @world {receives = array<i1: false>}
      : memref<4xf32> into memref<4xf32> -> !coll.future<memref<4xf32>>
  %g = coll.batch_p2p_ops %x into(%x) peers [1] group @world {receives = array<i1: false>}
      : memref<4xf32> into memref<4xf32> -> !coll.future<memref<4xf32>>
  return %f, %g : !coll.future<memref<4xf32>>, !coll.future<memref<4xf32>>
}
