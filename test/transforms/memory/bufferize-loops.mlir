// What one iteration overwrites must not be what the next one reads.
// REQUIRES: compiler
// RUN: weft-run %s --split-input-file --check -q

// %row replaces another part of %base in each iteration, so it cannot be computed there.
func.func @inserts_into_an_outer_value(%x: tensor<4x4xf32>, %a: tensor<1x4xf32>,
                                       %n: index {weft.input = 3 : index}) -> tensor<4x4xf32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %base = nd.matmul %x, %x : tensor<4x4xf32>, tensor<4x4xf32> -> tensor<4x4xf32>
  %r = scf.for %i = %zero to %n step %one iter_args(%t = %x) -> tensor<4x4xf32> {
    %row = nd.matmul %a, %t : tensor<1x4xf32>, tensor<4x4xf32> -> tensor<1x4xf32>
    %patched = nd.update %base, %row starts [%i, 0] steps [1, 1] : tensor<4x4xf32>, tensor<1x4xf32>
    %next = nd.matmul %patched, %t : tensor<4x4xf32>, tensor<4x4xf32> -> tensor<4x4xf32>
    scf.yield %next : tensor<4x4xf32>
  }
  return %r : tensor<4x4xf32>
}

// -----

hop.custom_op @negate(x = mut %x: memref<4x6xf32>) {
  %old = nd.read %x : memref<4x6xf32>
  %new = arith.negf %old : tensor<4x6xf32>
  nd.write %new to %x : memref<4x6xf32>
}

// Both reshapes need a row-major copy of %t, but the one in the loop is mutated.
func.func @mutates_a_reshaped_copy(%x: tensor<4x6xf32>, %w: tensor<8x6xf32>, %m: tensor<3x4xf32>,
                                   %n: index {weft.input = 2 : index}) -> tensor<3x6xf32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %t = nd.permute %x [1, 0] : tensor<4x6xf32> -> tensor<6x4xf32>
  %rows = nd.reshape %t to [3, 8] : tensor<6x4xf32> -> tensor<3x8xf32>
  %first = nd.matmul %rows, %w : tensor<3x8xf32>, tensor<8x6xf32> -> tensor<3x6xf32>
  %r = scf.for %i = %zero to %n step %one iter_args(%sum = %first) -> tensor<3x6xf32> {
    %again = nd.reshape %t to [4, 6] : tensor<6x4xf32> -> tensor<4x6xf32>
    %negated = hop.auto_functionalized_v2 @negate(x = base 0) bases(%again)
        : (tensor<4x6xf32>) -> tensor<4x6xf32>
    %term = nd.matmul %m, %negated : tensor<3x4xf32>, tensor<4x6xf32> -> tensor<3x6xf32>
    %next = arith.addf %sum, %term : tensor<3x6xf32>
    scf.yield %next : tensor<3x6xf32>
  }
  return %r : tensor<3x6xf32>
}
