// RUN: weft-opt %s --resolve-sizes --fuse=thin-products | FileCheck %s

// CHECK-LABEL: func @left_to_the_library
//   CHECK-NOT:   kernel.fused
// CHECK-COUNT-2: nd.matmul
func.func @left_to_the_library(%tall: tensor<17x64xf32>, %thin: tensor<2x64xf32>, %w: tensor<64x64xf32>) -> (tensor<17x64xf32>, tensor<2x64xf32>) {
  %t = nd.permute %w [1, 0] : tensor<64x64xf32> -> tensor<64x64xf32>
  %many_rows = nd.matmul %tall, %t : tensor<17x64xf32>, tensor<64x64xf32> -> tensor<17x64xf32>
  %across = nd.matmul %thin, %w : tensor<2x64xf32>, tensor<64x64xf32> -> tensor<2x64xf32>
  return %many_rows, %across : tensor<17x64xf32>, tensor<2x64xf32>
}
