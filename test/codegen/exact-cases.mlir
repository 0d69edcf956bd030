// Inexact functions, at the points where programs count on exact results.
// RUN: weft-run %s --split-input-file | FileCheck %s
// RUN: %if gpu %{ weft-run %s --split-input-file --device=cuda | FileCheck %s --check-prefix=GPU %}

// CHECK: dense<[3.0, 7.0, 1.0, -0.0, 5.0, 0.25]>
// GPU: dense<[3.0, 7.0, 1.0, -0.0, 5.0, 0.25]>
func.func @main(
    %x: tensor<6xf32> {weft.input = dense<[9.0, 287.0, 3.0e38, 0.0, 0x00000005, 0x7E000000]> : tensor<6xf32>},
    %y: tensor<6xf32> {weft.input = dense<[3.0, 41.0, 3.0e38, -3.0, 0x00000001, 0x7F000000]> : tensor<6xf32>})
    -> tensor<6xf32> {
  %r = arith.divf %x, %y : tensor<6xf32>
  return %r : tensor<6xf32>
}

// -----

// CHECK: dense<[1.0, 1.0, 0.0]>
// GPU: dense<[1.0, 1.0, 0.0]>
func.func @main(%x: tensor<3xf32> {weft.input = dense<[0.0, -0.0, 0xFF800000]> : tensor<3xf32>})
    -> tensor<3xf32> {
  %r = math.exp %x : tensor<3xf32>
  return %r : tensor<3xf32>
}

// -----

// CHECK: dense<[0.0, 3.0, 5.0, 10.0]>
func.func @main(%x: tensor<4xf32> {weft.input = dense<[1.0, 1.0e3, 1.0e5, 1.0e10]> : tensor<4xf32>})
    -> tensor<4xf32> {
  %r = math.log10 %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// CHECK: dense<[-3.0, 0.0, 3.0, 13.0]>
func.func @main(%x: tensor<4xf32> {weft.input = dense<[0.125, 1.0, 8.0, 8192.0]> : tensor<4xf32>})
    -> tensor<4xf32> {
  %r = math.log2 %x : tensor<4xf32>
  return %r : tensor<4xf32>
}
