// REQUIRES: compiler
// RUN: not weft-run %s --split-input-file 2>&1 | FileCheck %s
// RUN: %if gpu %{ not weft-run %s --device=cuda --split-input-file 2>&1 | FileCheck %s %}

// Nothing is loaded here, but the index is still checked.
func.func @main(%ids: tensor<2xi64> {weft.input = dense<[0, 4294967296]> : tensor<2xi64>}) -> tensor<2xi32> {
  %table = nd.iota 0 [4] : tensor<4xi32>
  // CHECK: bad-index.mlir:[[@LINE+1]]:{{.*}}nd.gather: an index is out of range for axis 0
  %r = nd.gather %table [%ids] : tensor<4xi32>, tensor<2xi64> -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

func.func @main(%base: tensor<4xf32>, %x: tensor<2xf32>,
                %ids: tensor<2xi32> {weft.input = dense<[1, -1]> : tensor<2xi32>}) -> tensor<4xf32> {
  // CHECK: bad-index.mlir:[[@LINE+1]]:{{.*}}nd.scatter: an index is out of range for axis 0
  %r = nd.scatter add %base [%ids], %x : tensor<4xf32>, tensor<2xi32>, tensor<2xf32>
  return %r : tensor<4xf32>
}
