// Futures that cross the function's boundary, as they do at a graph break.
// RUN: weft-opt %s --fuse --bufferize | FileCheck %s --implicit-check-not=weft.copy

coll.group @world

// The caller may overwrite %x while the reduction is in flight.
// CHECK-LABEL: func @returned(
//  CHECK-SAME:   -> !coll.future<memref<8xf32>>
//       CHECK:   %[[R:.+]] = nd.alloc
//       CHECK:   weft.copy
//       CHECK:   coll.all_reduce sum %[[R]] into(%[[R]])
func.func @returned(%x: memref<8xf32>) -> !coll.future<tensor<8xf32>> {
  %t = nd.read %x : memref<8xf32>
  %f = coll.all_reduce sum %t group @world : tensor<8xf32> -> !coll.future<tensor<8xf32>>
  return %f : !coll.future<tensor<8xf32>>
}

// The caller's collective may be reading %x, so nothing is stored there before the wait.
// CHECK-LABEL: func @passed_in(
//  CHECK-SAME:   %[[X:[^:]+]]: memref<8x8xf32>, %{{.+}}: memref<8x8xf32>, %{{.+}}: !coll.future<memref<8xf32>>
//       CHECK:   %[[T:.+]] = nd.alloc
//       CHECK:   nd.matmul {{.*}} into %[[T]]
//       CHECK:   coll.wait_tensor
//       CHECK:   kernel.fused (%[[T]]) into (%[[X]] {{.*}}weft.copy
func.func @passed_in(%x: memref<8x8xf32>, %y: tensor<8x8xf32>, %f: !coll.future<tensor<8xf32>>) {
  %t = nd.matmul %y, %y : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  %done = coll.wait_tensor %f : !coll.future<tensor<8xf32>>
  nd.write %t to %x : memref<8x8xf32>
  return
}
