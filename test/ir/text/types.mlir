// RUN: weft-opt %s --allow-unregistered-dialect --verify-roundtrip --mlir-print-local-scope | FileCheck %s

// CHECK: () -> (i1, i0, si7, ui128, i16777215, i8, index, none)
"t.integers"() : () -> (i1, i0, si7, ui128, i16777215, i08, index, none)

// CHECK: () -> (f16, bf16, tf32, f32, f64, f80, f128, f8E4M3FN, f8E8M0FNU, f6E2M3FN, f4E2M1FN)
"t.floats"() : () -> (f16, bf16, tf32, f32, f64, f80, f128, f8E4M3FN, f8E8M0FNU, f6E2M3FN, f4E2M1FN)

// A size of zero looks like the start of a hex number.
// CHECK: () -> (tensor<0xf32>, tensor<0x10x0xbf16>, tensor<2x?xi8>, tensor<*xf32>, tensor<f32>)
"t.shapes"() : () -> (tensor<0xf32>, tensor<0x10x0xbf16>, tensor< 2 x ? x i8 >, tensor<* x f32>, tensor<f32>)

// CHECK: () -> (vector<f32>, vector<[2]x3x[4]xi1>, tensor<2xvector<3xindex>, "encoding">)
"t.vectors"() : () -> (vector<f32>, vector<[ 2 ] x 3x[4]xi1>, tensor<2xvector<3xindex>, "encoding">)

// CHECK: () -> (memref<2xf32>, memref<2xf32, 1>, memref<*xf32, "space">, memref<2xf32, 1 : i8>)
"t.spaces"() : () -> (memref<2xf32, affine_map<(i) -> (i)>, 0>, memref<2xf32, 1>, memref<*xf32, "space">, memref<2xf32, 1 : i8>)

// CHECK: () -> (memref<2x?xf32, strided<[?, -1], offset: 16>, 3>, memref<f32, strided<[]>>)
"t.layouts"() : () -> (memref<2x?xf32, strided<[?, -1], offset: 0x10>, 3>, memref<f32, strided<[], offset: 0>>)

// CHECK: () -> (complex<i4>, tuple<>, tuple<i1, tuple<none>>, (i1) -> i1, () -> (() -> ()))
"t.compound"() : () -> (complex<i4>, tuple<>, tuple<i1, tuple<none>>, (i1) -> (i1), () -> (() -> ()))

// CHECK: () -> (() -> ())
"t.function_result"() : () -> (() -> ())

// CHECK: () -> tensor<2xf32>
"t.comment"() : () -> tensor<2x // not closed by this >
  f32>
