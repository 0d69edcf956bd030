// RUN: weft-run %s --check -i iota -i 'argument 0 offset 1 sizes [2] strides [2]' | FileCheck %s
// CHECK:     argument 1: dense<[0, 1]> : tensor<2xi32>
// CHECK-NOT: argument

// RUN: not weft-run %s -i iota -i 'argument 0 sizes [2] strides [4]' 2>&1 | FileCheck %s --check-prefix=SHARED
// SHARED: error: argument 1 is written, but shares memory with argument 0

// RUN: not weft-run %s -i iota -i 'argument 0 offset 4 sizes [2] strides [1]' 2>&1 | FileCheck %s --check-prefix=PAST
// PAST: error: argument 1: the view ends 4 bytes past argument 0

func.func @main(%even: memref<3xi32, strided<[2]>>, %other: memref<2xi32, strided<[?]>>) {
  %all = nd.read %even : memref<3xi32, strided<[2]>>
  %two = nd.slice %all starts [0] sizes [2] steps [1] : tensor<3xi32> -> tensor<2xi32>
  nd.write %two to %other : memref<2xi32, strided<[?]>>
  return
}
