// RUN: weft-opt %s --resolve-sizes --fuse | FileCheck %s
// RUN: %if compiler %{ weft-run %s --check --tolerance=0 -q %}

// At most one column has the label, so nothing sweeps the row. Some labels are past its ends.
// CHECK-LABEL: func @positions_are_broadcast
//       CHECK:   nd.reduce sum {{.*}} : tensor<64x1xf32> -> tensor<64xf32>
func.func @positions_are_broadcast(%labels: tensor<64xi64> {weft.input = "random range [-5, 25]"}, %g: tensor<64xf32>) -> tensor<64xf32> {
  %columns = nd.iota 0 [20] : tensor<20xi64>
  %c = nd.broadcast %columns [1] to [64, 20] : tensor<20xi64> -> tensor<64x20xi64>
  %l = nd.broadcast %labels [0] to [64, 20] : tensor<64xi64> -> tensor<64x20xi64>
  %hit = arith.cmpi eq, %c, %l : tensor<64x20xi64>
  %x = nd.broadcast %g [0] to [64, 20] : tensor<64xf32> -> tensor<64x20xf32>
  %zero = arith.constant dense<0.0> : tensor<64x20xf32>
  %term = arith.select %hit, %x, %zero : tensor<64x20xi1>, tensor<64x20xf32>
  %sum = nd.reduce sum %term [1] : tensor<64x20xf32> -> tensor<64xf32>
  return %sum : tensor<64xf32>
}
