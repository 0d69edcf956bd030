// RUN: weft-opt %s --fuse --split-input-file | FileCheck %s

// CHECK-LABEL: func @chain_through_views
//       CHECK:   kernel.fused
//       CHECK:     math.exp
//  CHECK-NEXT:     nd.permute
//  CHECK-NEXT:     nd.slice
//  CHECK-NEXT:     arith.addf
//   CHECK-NOT:   kernel.fused
func.func @chain_through_views(%x: tensor<4x6xf32>, %y: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %e = math.exp %x : tensor<4x6xf32>
  %p = nd.permute %e [1, 0] : tensor<4x6xf32> -> tensor<6x4xf32>
  %s = nd.slice %p starts [0, 0] sizes [3, 4] steps [2, 1] : tensor<6x4xf32> -> tensor<3x4xf32>
  %r = arith.addf %s, %y : tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}

// -----

// Rows stay rows through a reshape, and the sums of columns come with them.
// CHECK-LABEL: func @rows_and_columns
//       CHECK:   kernel.fused {{.*}} -> (tensor<64x32xf32>, tensor<32xf32>)
//   CHECK-NOT:   kernel.fused
func.func @rows_and_columns(%x: tensor<4x16x32xf32>) -> (tensor<64x32xf32>, tensor<32xf32>) {
  %rows = nd.reduce sum %x [2] : tensor<4x16x32xf32> -> tensor<4x16xf32>
  %flat = nd.reshape %x to [64, 32] : tensor<4x16x32xf32> -> tensor<64x32xf32>
  %each = nd.reshape %rows to [64] : tensor<4x16xf32> -> tensor<64xf32>
  %b = nd.broadcast %each [0] to [64, 32] : tensor<64xf32> -> tensor<64x32xf32>
  %y = arith.divf %flat, %b : tensor<64x32xf32>
  %columns = nd.reduce sum %x [0, 1] : tensor<4x16x32xf32> -> tensor<32xf32>
  return %y, %columns : tensor<64x32xf32>, tensor<32xf32>
}

// -----

// The shapes would fit, but each element needs the sum of another row.
// CHECK-LABEL: func @sum_of_another_row
//       CHECK:   %[[SUM:.+]] = kernel.fused
//       CHECK:   kernel.fused (%[[SUM]],
func.func @sum_of_another_row(%x: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %rows = nd.reduce sum %x [1] : tensor<32x32xf32> -> tensor<32xf32>
  %b = nd.broadcast %rows [1] to [32, 32] : tensor<32xf32> -> tensor<32x32xf32>
  %y = arith.divf %x, %b : tensor<32x32xf32>
  return %y : tensor<32x32xf32>
}

// -----

// Widening twice is cheaper than keeping the wide value, and the transpose stays a view.
// CHECK-LABEL: func @cheap_value_is_recomputed
//  CHECK-SAME:   (%[[X:[^:]+]]:
//       CHECK:   %[[E:.+]] = kernel.fused (%[[X]]) : (tensor<8x8xbf16>) -> tensor<8x8xf32>
//       CHECK:   %[[T:.+]] = nd.permute %[[E]]
//  CHECK-NEXT:   %[[M:.+]] = nd.matmul %[[E]], %[[T]]
//  CHECK-NEXT:   kernel.fused (%[[X]], %[[M]])
func.func @cheap_value_is_recomputed(%x: tensor<8x8xbf16>) -> tensor<8x8xf32> {
  %w = arith.extf %x : tensor<8x8xbf16> to tensor<8x8xf32>
  %e = math.exp %w : tensor<8x8xf32>
  %t = nd.permute %e [1, 0] : tensor<8x8xf32> -> tensor<8x8xf32>
  %m = nd.matmul %e, %t : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  %r = arith.addf %m, %w : tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}

// -----

// CHECK-LABEL: func @costly_table_is_computed_once
//       CHECK:   %[[TABLE:.+]] = kernel.fused {{.*}} -> tensor<512xf32>
//       CHECK:   kernel.fused (%[[TABLE]],
func.func @costly_table_is_computed_once(%x: tensor<4096x512xf32>, %angles: tensor<512xf32>) -> tensor<4096x512xf32> {
  %c = math.cos %angles : tensor<512xf32>
  %b = nd.broadcast %c [1] to [4096, 512] : tensor<512xf32> -> tensor<4096x512xf32>
  %y = arith.mulf %x, %b : tensor<4096x512xf32>
  return %y : tensor<4096x512xf32>
}

// -----

// CHECK-LABEL: func @unrelated_maps_share_a_launch
//       CHECK:   kernel.fused {{.*}} -> (tensor<5xf32>, tensor<?x3xi32>)
//   CHECK-NOT:   kernel.fused
func.func @unrelated_maps_share_a_launch(%x: tensor<5xf32>, %y: tensor<?x3xi32>) -> (tensor<5xf32>, tensor<?x3xi32>) {
  %a = math.exp %x : tensor<5xf32>
  %b = arith.muli %y, %y : tensor<?x3xi32>
  return %a, %b : tensor<5xf32>, tensor<?x3xi32>
}

// -----

// CHECK-LABEL: func @costs_add_up
//       CHECK:   kernel.fused {{.*}}weft.cost = 3.5
func.func @costs_add_up(%x: tensor<5xf32>) -> tensor<5xf32> {
  %a = math.exp %x {weft.cost = 1.5} : tensor<5xf32>
  %b = math.sin %a {weft.cost = 2.0} : tensor<5xf32>
  return %b : tensor<5xf32>
}

// -----

// CHECK-LABEL: func @each_destination_gets_a_store
//       CHECK:   %[[R:.+]]:2 = kernel.fused
//       CHECK:     kernel.yield %[[E:[0-9]+]], %[[E]]
//   CHECK-DAG:   nd.write %[[R]]#[[#FIRST:]]
//   CHECK-DAG:   return %[[R]]#[[#1-FIRST]]
func.func @each_destination_gets_a_store(%x: tensor<5xf32>, %m: memref<5xf32>) -> tensor<5xf32> {
  %a = math.exp %x : tensor<5xf32>
  nd.write %a to %m : memref<5xf32>
  return %a : tensor<5xf32>
}

// -----

// CHECK-LABEL: func @constants_enter_loops
//   CHECK-NOT:   arith.constant dense
//       CHECK:   scf.for
//  CHECK-NEXT:     kernel.fused
//       CHECK:       arith.constant dense<2.0
func.func @constants_enter_loops(%x: tensor<5xf32>, %n: index) -> tensor<5xf32> {
  %two = arith.constant dense<2.0> : tensor<5xf32>
  %r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> tensor<5xf32> {
    %b = arith.mulf %a, %two : tensor<5xf32>
    scf.yield %b : tensor<5xf32>
  }
  return %r : tensor<5xf32>
}
