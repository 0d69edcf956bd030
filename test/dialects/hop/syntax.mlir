// RUN: weft-opt %s --verify-roundtrip | FileCheck %s

// CHECK: hop.custom_op @copy(to = mut %{{.+}}: memref<4xf32>, from = %{{.+}}: tensor<4xf32>) {
hop.custom_op @copy(to = mut %to: memref<4xf32>, from = %from: tensor<4xf32>) {
  nd.write %from to %to : memref<4xf32>
}

// CHECK: hop.custom_op @many(all = mut memref<4x6xf32>, "\C3\A9 x" = mut [memref<?x6xf32>, memref<3xf32, strided<[2]>>], low = none, none_at_all = [], k = f32) -> memref<?xf32> attributes {target = "demo::many"}
hop.custom_op @many(all = mut memref<4x6xf32>, "é x" = mut [memref<?x6xf32>, memref<3xf32, strided<[2]>>],
                    low = none, none_at_all = [], k = f32) -> memref<?xf32> attributes {target = "demo::many"}

// CHECK-LABEL: func @calls
func.func @calls(%m: memref<4xf32>, %t: tensor<4xf32>, %a: tensor<4x6xf32>, %b: tensor<2x4xf32>, %e: index, %k: f32) {
  // CHECK: hop.call ordered @copy(to = mut %{{.+}}, from = %{{.+}}) {weft.cost = 2.500000e+00 : f64} : (memref<4xf32>, tensor<4xf32>) -> ()
  hop.call ordered @copy(to = mut %m, from = %t) {weft.cost = 2.5} : (memref<4xf32>, tensor<4xf32>) -> ()
  //      CHECK: hop.auto_functionalized_v2 @many(all = base 0 alias,
  // CHECK-SAME:   [base 0 slice 0 from 1 to %{{[a-z0-9]+}}, base 1 view offset %{{[a-z0-9]+}} sizes [3] strides [2]], low = none, none_at_all = [], k = %{{[a-z0-9]+}})
  // CHECK-SAME:   bases(%{{[a-z0-9]+}}, %{{[a-z0-9]+}} strides [1, 2]) {only_clone = array<i64: 1>} :
  %r:3 = hop.auto_functionalized_v2 @many(all = base 0 alias,
      "é x" = [base 0 slice 0 from 1 to %e, base 1 view offset %e sizes [3] strides [2]],
      low = none, none_at_all = [], k = %k) bases(%a, %b strides [1, 2]) {only_clone = array<i64: 1>}
      : (f32, tensor<4x6xf32>, tensor<2x4xf32>) -> (memref<?xf32>, tensor<4x6xf32>, tensor<2x4xf32>)
  return
}

// CHECK-LABEL: func @control_flow
func.func @control_flow(%p: tensor<i1>, %q: i1, %x: f32) {
  // CHECK: hop.cond %{{.+}} : tensor<i1> -> (f32) {
  %c = hop.cond %p : tensor<i1> -> (f32) {
    hop.yield %x : f32
  } else {
    hop.yield %x : f32
  }
  // CHECK: hop.while_loop (%[[A:.+]] = %{{.+}}) : (f32) {
  // CHECK:   hop.condition %{{.+}}, %[[A]] : i1, f32
  %w = hop.while_loop (%a = %c) : (f32) {
    hop.condition %q, %a : i1, f32
  } do {
  ^bb0(%b: f32):
    hop.yield %b : f32
  }
  return
}
