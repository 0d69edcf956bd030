// One kernel reduces the same terms along rows and down columns.
// RUN: %if compiler %{ weft-run %s --split-input-file --check | FileCheck %s %}
// RUN: %if compiler %{ gpu-simulator target=sm_90 < %s %}
// RUN: %if gpu %{ weft-run %s --device=cuda --split-input-file --check | FileCheck %s %}

// CHECK: result 0: dense<[3.0, 12.0, 21.0, {{.*}}, 624.0]>
// CHECK: result 1: dense<[7245.0, 7315.0, 7385.0]>
func.func @main(%x: tensor<?x3xf32> {weft.input = "iota sizes [70, 3]"}) -> (tensor<?xf32>, tensor<3xf32>) {
  %rows = nd.reduce sum %x [1] : tensor<?x3xf32> -> tensor<?xf32>
  %columns = nd.reduce sum %x [0] : tensor<?x3xf32> -> tensor<3xf32>
  return %rows, %columns : tensor<?xf32>, tensor<3xf32>
}

// -----

func.func @main(%x: tensor<70x300xf32>) -> (tensor<70x300xf32>, tensor<300xf32>, tensor<300xf32>) {
  %top = nd.reduce max %x [1] : tensor<70x300xf32> -> tensor<70xf32>
  %tops = nd.broadcast %top [0] to [70, 300] : tensor<70xf32> -> tensor<70x300xf32>
  %shifted = arith.subf %x, %tops : tensor<70x300xf32>
  %columns = nd.reduce max %x [0] : tensor<70x300xf32> -> tensor<300xf32>
  %again = nd.reduce min %x [0] : tensor<70x300xf32> -> tensor<300xf32>
  return %shifted, %columns, %again : tensor<70x300xf32>, tensor<300xf32>, tensor<300xf32>
}
