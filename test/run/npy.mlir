// NumPy wrote the files in Inputs.
// RUN: weft-run %s -i %S/Inputs/matrix.npy --next -i %S/Inputs/fortran.npy \
// RUN:   --next -i %S/Inputs/big-endian.npy --next -i %S/Inputs/version-3.npy | FileCheck %s
// CHECK-COUNT-4: result 0: dense<{{\[\[}}1.0, 2.0, 3.0], [4.0, 5.0, 6.5]]> : tensor<2x3xf32>

// RUN: rm -rf %t && weft-run %s -o %t -i %S/Inputs/fortran.npy -i %S/Inputs/bools.npy \
// RUN:   -i %S/Inputs/scalar.npy -i %S/Inputs/matrix.npy | count 0
// RUN: cmp %t/result0.npy %S/Inputs/matrix.npy
// RUN: cmp %t/result1.npy %S/Inputs/bools.npy
// RUN: cmp %t/result2.npy %S/Inputs/scalar.npy
// RUN: cmp %t/result3.npy %S/Inputs/matrix.npy

// RUN: head -c 140 %S/Inputs/matrix.npy > %t/short.npy
// RUN: not weft-run %s -o %t -i %t/short.npy 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: cmp %t/result0.npy %S/Inputs/matrix.npy
// SHORT: error: argument 0: cannot read '{{.*}}short.npy': it is truncated

// If one file cannot be written, none is replaced and nothing is left behind.
// RUN: rm %t/short.npy %t/result3.npy && mkdir %t/result3.npy
// RUN: not weft-run %s -o %t 2>&1 | FileCheck %s --check-prefix=BLOCKED
// RUN: cmp %t/result0.npy %S/Inputs/matrix.npy && ls %t | count 4
// BLOCKED: error: cannot write '{{.*}}result3.npy': Is a directory
// RUN: weft-run %s -o %t/made/on/demand && ls %t/made/on/demand | count 4

// RUN: not weft-run %s -i %S/Inputs/scalar.npy 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: its elements are NumPy's 'i8', not f32
// RUN: not weft-run %s -i %S/Inputs/strings.npy 2>&1 | FileCheck %s --check-prefix=STRINGS
// STRINGS: its elements are not floats, integers or bools

func.func @main(%x: tensor<2x3xf32>, %p: tensor<3xi1>, %n: i64, %h: tensor<2x3xbf16>)
    -> (tensor<2x3xf32>, tensor<3xi1>, i64, tensor<2x3xbf16>) {
  return %x, %p, %n, %h : tensor<2x3xf32>, tensor<3xi1>, i64, tensor<2x3xbf16>
}
