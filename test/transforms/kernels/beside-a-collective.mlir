// A kernel may write one part of a buffer while a collective holds another.
// RUN: %if compiler %{ weft-run %s --check --summary 2>&1 | FileCheck %s %}

// CHECK: {{^}}collective
// CHECK-NEXT: {{^}}kernel
// CHECK-NEXT: {{^}}wait
// CHECK: result 0: dense<[4.0, 5.0]>
// CHECK: argument 0: dense<[0.0, 7.0, 7.0, 7.0, 4.0, 5.0]>
coll.group @world

func.func @main(%x: memref<6xf32> {weft.input = "iota"}) -> tensor<2xf32> {
  %tail = nd.view %x offset 4 sizes [2] strides [1] : memref<6xf32> -> memref<2xf32>
  %sent = nd.read %tail : memref<2xf32>
  %future = coll.all_reduce sum %sent group @world : tensor<2xf32> -> !coll.future<tensor<2xf32>>
  %middle = nd.view %x offset 1 sizes [3] strides [1] : memref<6xf32> -> memref<3xf32>
  %sevens = arith.constant dense<7.0> : tensor<3xf32>
  nd.write %sevens to %middle : memref<3xf32>
  %sum = coll.wait_tensor %future : !coll.future<tensor<2xf32>>
  return %sum : tensor<2xf32>
}
