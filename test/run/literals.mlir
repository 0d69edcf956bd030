// Floats print with the fewest digits that read back as the same bits.
// RUN: weft-run %s --split-input-file | FileCheck %s

// CHECK: dense<[0.1, -0.0, 1.0e+20, 1.0e-45, 16777216.0, 0.33333334, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
func.func @main(%x: tensor<8xf32> {weft.input = dense<[0.1, -0.0, 1.0e20, 1.4e-45, 16777216.0,
    0.333333333, 0x7F800000, 0x7FC00000]> : tensor<8xf32>}) -> tensor<8xf32> {
  return %x : tensor<8xf32>
}

// -----
// CHECK: dense<0.334> : tensor<bf16>
func.func @main(%x: tensor<bf16> {weft.input = "0.3333"}) -> tensor<bf16> {
  return %x : tensor<bf16>
}

// -----
// CHECK: dense<[-1, -128]> : tensor<2xi8>
func.func @main(%x: tensor<2xi8> {weft.input = "dense<[255, -128]>"}) -> tensor<2xi8> {
  return %x : tensor<2xi8>
}
