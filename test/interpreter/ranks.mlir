// REQUIRES: mpi
// RUN: %mpirun -n 2 weft-run %s --interpret | FileCheck %s

// Rank 0 holds [0, 1] and rank 1 holds [2, 3].
// CHECK-DAG: [rank 1] result 0: dense<[0.0, 1.0, 2.0, 3.0]>
// CHECK-DAG: [rank 1] result 1: dense<[1.0, 2.0]>
// CHECK-DAG: [rank 0] result 2: dense<[2.0]>
// CHECK-DAG: [rank 1] result 2: dense<[4.0]>
// CHECK-DAG: [rank 0] result 3: dense<[0.0, 2.0]>
// CHECK-DAG: [rank 1] result 3: dense<[1.0, 3.0]>
// CHECK-DAG: [rank 0] result 4: dense<[2.0, 3.0]>
!two = tensor<2xf32>
coll.group @world
func.func @main(%x: !two {weft.input = "iota"}) -> (tensor<4xf32>, !two, tensor<1xf32>, !two, !two) {
  %f0 = coll.all_gather_into_tensor %x group @world : !two -> !coll.future<tensor<4xf32>>
  %f1 = coll.all_reduce avg %x group @world : !two -> !coll.future<!two>
  %f2 = coll.reduce_scatter_tensor sum %x group @world : !two -> !coll.future<tensor<1xf32>>
  %f3 = coll.all_to_all_single %x group @world : !two -> !coll.future<!two>
  %f4 = coll.broadcast %x root [1] group @world : !two -> !coll.future<!two>
  %0 = coll.wait_tensor %f0 : !coll.future<tensor<4xf32>>
  %1 = coll.wait_tensor %f1 : !coll.future<!two>
  %2 = coll.wait_tensor %f2 : !coll.future<tensor<1xf32>>
  %3 = coll.wait_tensor %f3 : !coll.future<!two>
  %4 = coll.wait_tensor %f4 : !coll.future<!two>
  return %0, %1, %2, %3, %4 : tensor<4xf32>, !two, tensor<1xf32>, !two, !two
}
