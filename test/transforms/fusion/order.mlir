// RUN: weft-opt %s --fuse --split-input-file | FileCheck %s

// CHECK-LABEL: func @edges_within_a_chain_vanish
//   CHECK-NOT:   hop.control_deps
//       CHECK:   kernel.fused
//   CHECK-NOT:   kernel.fused
func.func @edges_within_a_chain_vanish(%x: tensor<8xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %a = math.exp %x : tensor<8xf32>
  %b = hop.control_deps after(%a : tensor<8xf32>) {
    %0 = math.sin %y : tensor<8xf32>
    hop.yield %0 : tensor<8xf32>
  } : tensor<8xf32>
  %c = arith.addf %a, %b : tensor<8xf32>
  return %c : tensor<8xf32>
}

// -----

// The product must run after one op of the chain and before the other.
// CHECK-LABEL: func @edges_split_only_what_would_be_a_cycle
//       CHECK:   %[[A:.+]] = kernel.fused
//       CHECK:   %[[M:.+]] = hop.control_deps after(%[[A]]
//  CHECK-NEXT:     nd.matmul
//       CHECK:   hop.control_deps after(%[[M]]
//  CHECK-NEXT:     kernel.fused (%[[A]])
func.func @edges_split_only_what_would_be_a_cycle(%x: tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %a = math.exp %x : tensor<8x8xf32>
  %m = hop.control_deps after(%a : tensor<8x8xf32>) {
    %0 = nd.matmul %x, %x : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
    hop.yield %0 : tensor<8x8xf32>
  } : tensor<8x8xf32>
  %b = hop.control_deps after(%m : tensor<8x8xf32>) {
    %0 = math.sin %a : tensor<8x8xf32>
    hop.yield %0 : tensor<8x8xf32>
  } : tensor<8x8xf32>
  return %m, %b : tensor<8x8xf32>, tensor<8x8xf32>
}

// -----

// Reading x in the last kernel would force a copy of it before the call.
// CHECK-LABEL: func @reads_stay_before_an_update
//       CHECK:   %[[OLD:.+]] = kernel.fused
//       CHECK:     arith.negf
//       CHECK:   %[[NEW:.+]] = hop.auto_functionalized_v2
//       CHECK:   kernel.fused (%[[OLD]], %[[NEW]])
hop.custom_op @bump(x = mut memref<8xf32>)
func.func @reads_stay_before_an_update(%m: memref<8xf32>) -> tensor<8xf32> {
  %x = nd.read %m : memref<8xf32>
  %old = arith.negf %x : tensor<8xf32>
  %new = hop.auto_functionalized_v2 @bump(x = base 0) bases(%x) : (tensor<8xf32>) -> tensor<8xf32>
  %r = arith.addf %old, %new : tensor<8xf32>
  nd.write %new to %m : memref<8xf32>
  return %r : tensor<8xf32>
}

// -----

// CHECK-LABEL: func @window_is_updated_where_it_is
//       CHECK:   kernel.fused (%[[X:[^,]+]], %[[X]])
//   CHECK-NOT:   kernel.fused
func.func @window_is_updated_where_it_is(%x: tensor<8xf32>) -> tensor<8xf32> {
  %s = nd.slice %x starts [1] sizes [4] steps [1] : tensor<8xf32> -> tensor<4xf32>
  %n = arith.negf %s : tensor<4xf32>
  %u = nd.update %x, %n starts [1] steps [1] : tensor<8xf32>, tensor<4xf32>
  return %u : tensor<8xf32>
}

// -----

// CHECK-LABEL: func @shifted_window_is_read_first
//       CHECK:   %[[N:.+]] = kernel.fused {{.*}} -> tensor<4xf32>
//       CHECK:   kernel.fused (%{{.+}}, %[[N]])
func.func @shifted_window_is_read_first(%x: tensor<8xf32>) -> tensor<8xf32> {
  %s = nd.slice %x starts [0] sizes [4] steps [1] : tensor<8xf32> -> tensor<4xf32>
  %n = arith.negf %s : tensor<4xf32>
  %u = nd.update %x, %n starts [1] steps [1] : tensor<8xf32>, tensor<4xf32>
  return %u : tensor<8xf32>
}

// -----

// The two maps read one tensor, but the first cannot sink past its user nor the second rise.
// CHECK-LABEL: func @nothing_rises_above_an_assertion
//       CHECK:   kernel.fused
//       CHECK:   nd.write
//  CHECK-NEXT:   cf.assert
//  CHECK-NEXT:   kernel.fused
func.func @nothing_rises_above_an_assertion(%x: tensor<8xf32>, %m: memref<8xf32>, %ok: i1) -> tensor<8xf32> {
  %a = math.exp %x : tensor<8xf32>
  nd.write %a to %m : memref<8xf32>
  cf.assert %ok, "not ok"
  %b = math.sin %x : tensor<8xf32>
  return %b : tensor<8xf32>
}
