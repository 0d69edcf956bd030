// RUN: weft-opt %s --allow-unregistered-dialect --verify-roundtrip --mlir-print-local-scope | FileCheck %s

// CHECK: affine_map<(d0, d1)[s0] -> (d0 + d1 * 2, (d0 + d1) mod 2, (d0 floordiv 2) * 3, d0 ceildiv s0)>
"t.precedence"() {a = affine_map<(i, j)[n] -> (i + j * 2, (i + j) mod 2, i floordiv 2 * 3, ((i)) ceildiv n)>} : () -> ()

// CHECK: affine_map<(d0, d1)[s0] -> (d0 - d1 * 2 - s0 * 3, -d0, d0 - 1, -(d0 + s0), d0 - (d1 + s0), 3)>
"t.signs"() {a = affine_map<(i, j)[n] -> (i - j * 2 + n * -3, -i, i + -1, -(i + n), i - (j + n), - -3)>} : () -> ()

// CHECK: affine_map<(d0) -> (d0 + 5, d0 * 6, 0, 16)>
"t.simplified"() {a = affine_map<(i) -> (2 + i + 3, 2 * i * 3, i * 0, 0x10)>} : () -> ()

// CHECK: a = affine_map<(d0, d1) -> (d1, d0)>, b = affine_map<() -> ()>
"t.names"() {a = affine_map<(i1, index) -> (index, i1)>, b = affine_map<()[] -> ()>} : () -> ()

// CHECK: a = affine_set<(d0)[s0] : (-d0 + s0 >= 0, d0 - 1 == 0, d0 >= 0)>, b = affine_set<(d0) : (0 == 0)>
"t.sets"() {a = affine_set<(i)[n] : (i <= n, i == 1, i > = 0)>, b = affine_set<(i) : ()>} : () -> ()
