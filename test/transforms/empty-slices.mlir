// An empty slice may start anywhere, also if only the run shows that it is empty.
// REQUIRES: compiler
// RUN: weft-run %s --check -i 'iota sizes [3]' -i 7 -i 0 | FileCheck %s
// RUN: weft-run %s --check -i 'iota sizes [3]' --input=-2 -i 0 | FileCheck %s
// RUN: not weft-run %s -i 'iota sizes [3]' -i 3 -i 1 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// RUN: not weft-run %s -i 'iota sizes [3]' --input=-1 -i 1 2>&1 | FileCheck %s --check-prefix=OUTSIDE

//      CHECK: dense<> : tensor<0xf32>
// CHECK-NEXT: dense<[0.0, 1.0, 2.0]>
//    OUTSIDE: needs a slice within its tensor
func.func @main(%x: tensor<?xf32>, %start: index, %size: index) -> (tensor<?xf32>, tensor<?xf32>) {
  %part = nd.slice %x starts [%start] sizes [%size] steps [1] : tensor<?xf32> -> tensor<?xf32>
  %e = arith.negf %part : tensor<?xf32>
  %whole = nd.update %x, %e starts [%start] steps [1] : tensor<?xf32>, tensor<?xf32>
  return %part, %whole : tensor<?xf32>, tensor<?xf32>
}
