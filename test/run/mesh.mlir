// REQUIRES: mpi
// RUN: %mpirun -n 4 weft-run %s --check --spmd | FileCheck %s

// CHECK:      [rank 0] result 0: dense<[2.0, 4.0]> : tensor<2xbf16>
// CHECK-NEXT: [rank 0] result 1: dense<[0.0, 1.0, 4.0, 5.0]> : tensor<4xbf16>
// CHECK-NEXT: [rank 0] result 2: dense<[-112]> : tensor<1xi8>
// CHECK:      [rank 3] result 0: dense<[10.0, 12.0]>
// CHECK-NEXT: [rank 3] result 1: dense<[2.0, 3.0, 6.0, 7.0]>

coll.group @world
coll.group @row {size = 2}
coll.group @column {size = 2, stride = 2}

func.func @main(%x: tensor<2xbf16> {weft.input = "iota"}, %n: tensor<1xi8> {weft.input = "100"})
    -> (tensor<2xbf16>, tensor<4xbf16>, !coll.future<tensor<1xi8>>) {
  %summing = coll.all_reduce sum %x group @row : tensor<2xbf16> -> !coll.future<tensor<2xbf16>>
  %gathering = coll.all_gather_into_tensor %x group @column : tensor<2xbf16> -> !coll.future<tensor<4xbf16>>
  %wrapping = coll.all_reduce sum %n group @world : tensor<1xi8> -> !coll.future<tensor<1xi8>>
  %sum = coll.wait_tensor %summing : !coll.future<tensor<2xbf16>>
  %gathered = coll.wait_tensor %gathering : !coll.future<tensor<4xbf16>>
  return %sum, %gathered, %wrapping : tensor<2xbf16>, tensor<4xbf16>, !coll.future<tensor<1xi8>>
}
