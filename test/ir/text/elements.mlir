// RUN: weft-opt %s --allow-unregistered-dialect --verify-roundtrip | FileCheck %s
// RUN: weft-opt %s --allow-unregistered-dialect --mlir-elide-elementsattrs-if-larger=3 \
// RUN:   | FileCheck %s --check-prefix=ELIDED

// CHECK{LITERAL}: dense<[[1, 2], [3, -4]]> : tensor<2x2xi8>, b = dense<7> : tensor<2x2xi8>, c = dense<[1, 2, 3]>
// ELIDED: dense_resource<__elided__> : tensor<2x2xi8>, b = dense<7> : tensor<2x2xi8>, c = dense<[1, 2, 3]>
"t.shapes"() {a = dense<[[1, 0x2], [3, -4]]> : tensor<2x2xi8>, b = dense<[[7, 7], [7, 7]]> : tensor<2x2xi8>, c = dense<[1, 2, 3]> : vector<3xindex>} : () -> ()

// CHECK: a = dense<> : tensor<0xi8>, b = dense<> : tensor<2x0xi8>, c = dense<1> : tensor<i8>
"t.empty"() {a = dense<> : tensor<0xi8>, b = dense<[[], []]> : tensor<2x0xi8>, c = dense<1> : tensor<i8>} : () -> ()

// CHECK: a = dense<[1, -256]> : tensor<2xi16>, b = dense<1.000000e+00> : tensor<4000000000xf32>
"t.hex"() {a = dense<"0x010000ff"> : tensor<2xi16>, b = dense<"0x0000803F"> : tensor<4000000000xf32>} : () -> ()

// CHECK: a = dense<[true, false, true]> : tensor<3xi1>, b = dense<true> : tensor<99xi1>, c = dense<[false, true]>
"t.bits"() {a = dense<"0x05"> : tensor<3xi1>, b = dense<"0xFF"> : tensor<99xi1>, c = dense<[0, 1]> : tensor<2xi1>} : () -> ()

// CHECK: a = dense<[(1,2), (3,4)]> : tensor<2xcomplex<i8>>, b = dense<(1.500000e+00,0x7F800000)> : tensor<2xcomplex<f32>>
"t.complex"() {a = dense<[(1, 2), (3, 4)]> : tensor<2xcomplex<i8>>, b = dense<(1.5, 0x7F800000)> : tensor<2xcomplex<f32>>} : () -> ()

// CHECK: a = dense<[5.000000e-01, -2.000000e+00]> : tensor<2xf80>, b = dense<[5.000000e-01, 3.000000e+00]> : vector<[2]xf128>
"t.wide_floats"() {a = dense<[0.5, -2.0]> : tensor<2xf80>, b = dense<[0.5, 3.0]> : vector<[2]xf128>} : () -> ()

// CHECK: dense<[-1, 18446744073709551616]> : tensor<2xi129>
"t.wide_integers"() {a = dense<[-1, 0x10000000000000000]> : tensor<2xi129>} : () -> ()

// CHECK: a = dense<["a>", "b"]> : tensor<2x!t.string>, b = dense<"0x01"> : tensor<2x!t.string>
"t.strings"() {a = dense<["a>", "b"]> : tensor<2x!t.string>, b = dense<"0x01"> : tensor<2x!t.string>} : () -> ()

// CHECK: dense<[1, 2]> : tensor<2xi8>
"t.comment"() {a = dense<[1, // > is no end
                          2]> : tensor<2xi8>} : () -> ()

// CHECK{LITERAL}: a = sparse<[[0, 1], [1, 0]], [5, 6]> : tensor<2x2xi8>, b = sparse<[0, 2], 7> : tensor<3xi8>, c = sparse<> : tensor<2xi8>, d = sparse<1, 2> : tensor<2x2xi8>
"t.sparse"() {a = sparse<[[0, 1], [1, 0]], "0x0506"> : tensor<2x2xi8>, b = sparse<[0, 2], 7> : tensor<3xi8>, c = sparse<> : tensor<2xi8>, d = sparse<1, 2> : tensor<2x2xi8>} : () -> ()

// More than a hundred elements are printed in hex, where i1 takes one bit.
// CHECK: dense<"0x01000000000000000000000080"> : tensor<104xi1>
"t.many_bits"() {a = dense<"0x01000000000000000000000080"> : tensor<104xi1>} : () -> ()
