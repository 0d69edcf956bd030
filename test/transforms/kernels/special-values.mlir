// RUN: %if compiler %{ weft-run %s --split-input-file --check | FileCheck %s %}
// RUN: %if compiler %{ gpu-simulator target=sm_90 < %s %}
// RUN: %if gpu %{ weft-run %s --device=cuda --split-input-file --check | FileCheck %s %}

// Finding the maximum and the sum in one sweep treats infinities as two sweeps do. The rows are
// zeros, all -inf, -inf up to their last 8 elements, and zeros that end in +inf.
// CHECK: result 0: dense<[20000.0, 0x{{[7F]}}FC00000, 8.0, 0x{{[7F]}}FC00000]>
func.func @main(%start: tensor<4xf32> {weft.input = dense<[0.0, 0xFF800000, 0xFF800000, 0.0]> : tensor<4xf32>},
                %end: tensor<4xf32> {weft.input = dense<[0.0, 0xFF800000, 5.0, 0x7F800000]> : tensor<4xf32>}) -> tensor<4xf32> {
  %a = nd.broadcast %start [0] to [4, 19992] : tensor<4xf32> -> tensor<4x19992xf32>
  %b = nd.broadcast %end [0] to [4, 8] : tensor<4xf32> -> tensor<4x8xf32>
  %x = nd.concat 1 %a, %b : tensor<4x19992xf32>, tensor<4x8xf32> -> tensor<4x20000xf32>
  %max = nd.reduce max %x [1] : tensor<4x20000xf32> -> tensor<4xf32>
  %m = nd.broadcast %max [0] to [4, 20000] : tensor<4xf32> -> tensor<4x20000xf32>
  %d = arith.subf %x, %m : tensor<4x20000xf32>
  %e = math.exp %d : tensor<4x20000xf32>
  %sum = nd.reduce sum %e [1] : tensor<4x20000xf32> -> tensor<4xf32>
  %is_nan = math.isnan %sum : tensor<4xf32>
  %nan = arith.constant dense<0x7FC00000> : tensor<4xf32>
  %r = arith.select %is_nan, %nan, %sum : tensor<4xi1>, tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// The same down columns, which two launches share.
// CHECK: result 0: dense<[20000.0, 0x{{[7F]}}FC00000, 8.0, 0x{{[7F]}}FC00000]>
func.func @main(%start: tensor<4xf32> {weft.input = dense<[0.0, 0xFF800000, 0xFF800000, 0.0]> : tensor<4xf32>},
                %end: tensor<4xf32> {weft.input = dense<[0.0, 0xFF800000, 5.0, 0x7F800000]> : tensor<4xf32>}) -> tensor<4xf32> {
  %a = nd.broadcast %start [1] to [19992, 4] : tensor<4xf32> -> tensor<19992x4xf32>
  %b = nd.broadcast %end [1] to [8, 4] : tensor<4xf32> -> tensor<8x4xf32>
  %x = nd.concat 0 %a, %b : tensor<19992x4xf32>, tensor<8x4xf32> -> tensor<20000x4xf32>
  %max = nd.reduce max %x [0] : tensor<20000x4xf32> -> tensor<4xf32>
  %m = nd.broadcast %max [1] to [20000, 4] : tensor<4xf32> -> tensor<20000x4xf32>
  %d = arith.subf %x, %m : tensor<20000x4xf32>
  %e = math.exp %d : tensor<20000x4xf32>
  %sum = nd.reduce sum %e [0] : tensor<20000x4xf32> -> tensor<4xf32>
  %is_nan = math.isnan %sum : tensor<4xf32>
  %nan = arith.constant dense<0x7FC00000> : tensor<4xf32>
  %r = arith.select %is_nan, %nan, %sum : tensor<4xi1>, tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// The first NaN wins, else the first of equals, even if that is the identity.
// CHECK: result 0: dense<[2, 1, 0]>
func.func @main(%x: tensor<3x4xf32> {weft.input = dense<[[1.0, 9.0, 0x7FC00000, 0x7FC00000], [1.0, 7.0, 7.0, 2.0],
                                     [0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000]]> : tensor<3x4xf32>}) -> tensor<3xi64> {
  %r = nd.reduce argmax %x [1] : tensor<3x4xf32> -> tensor<3xi64>
  return %r : tensor<3xi64>
}

// -----

// A row that turns out to be empty gives the identity of its own type, not of the accumulator's.
// CHECK: result 0: dense<{{\[?}}-128
func.func @main(%x: tensor<2x?xi8> {weft.input = "random sizes [2, 0]"}) -> tensor<2xi8> {
  %r = nd.reduce max %x [1] : tensor<2x?xi8> -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// -----

// The sum of a row with one term, or with none if its label is out of range.
// CHECK: result 0: dense<[1.5, 0.0, 0.0, 4.5]>
func.func @main(%labels: tensor<4xi64> {weft.input = dense<[0, -1, 20, 19]> : tensor<4xi64>},
                %terms: tensor<4xf32> {weft.input = dense<[1.5, 2.5, 3.5, 4.5]> : tensor<4xf32>}) -> tensor<4xf32> {
  %i = nd.iota 1 [4, 20] : tensor<4x20xi64>
  %l = nd.broadcast %labels [0] to [4, 20] : tensor<4xi64> -> tensor<4x20xi64>
  %t = nd.broadcast %terms [0] to [4, 20] : tensor<4xf32> -> tensor<4x20xf32>
  %zero = arith.constant dense<0.0> : tensor<4x20xf32>
  %hit = arith.cmpi eq, %i, %l : tensor<4x20xi64>
  %x = arith.select %hit, %t, %zero : tensor<4x20xi1>, tensor<4x20xf32>
  %r = nd.reduce sum %x [1] : tensor<4x20xf32> -> tensor<4xf32>
  return %r : tensor<4xf32>
}
