// Passes see order edges where the text has hop.control_deps.
// RUN: weft-opt %s --canonicalize --cse | FileCheck %s

hop.custom_op @effect()
hop.custom_op @other_effect()

// CHECK-LABEL: func @nested_regions_flatten
//       CHECK:   %[[A:.+]] = math.sin
//       CHECK:   %[[B:.+]] = math.cos
//       CHECK:   hop.control_deps after(%[[A]], %[[B]] : f32, f32) {
//  CHECK-NEXT:     math.exp
func.func @nested_regions_flatten(%x: f32) -> (f32, f32, f32) {
  %a = math.sin %x : f32
  %b = math.cos %x : f32
  %c = hop.control_deps after(%a : f32) {
    %inner = hop.control_deps after(%b : f32) {
      %e = math.exp %x : f32
      hop.yield %e : f32
    } : f32
    hop.yield %inner : f32
  } : f32
  return %a, %b, %c : f32, f32, f32
}

// An edge keeps nothing alive, and erasing an op links its neighbours.
// CHECK-LABEL: func @dead_op_is_bypassed
//       CHECK:   %[[A:.+]] = math.sin
//   CHECK-NOT:   math.cos
//       CHECK:   hop.control_deps after(%[[A]] : f32) {
//  CHECK-NEXT:     math.exp
func.func @dead_op_is_bypassed(%x: f32) -> (f32, f32) {
  %a = math.sin %x : f32
  %dead = hop.control_deps after(%a : f32) {
    %b = math.cos %x : f32
    hop.yield %b : f32
  } : f32
  %c = hop.control_deps after(%dead : f32) {
    %e = math.exp %x : f32
    hop.yield %e : f32
  } : f32
  return %a, %c : f32, f32
}

// CHECK-LABEL: func @op_without_results_yields_a_token
//       CHECK:   %[[T:.+]] = hop.control_deps after() {
//  CHECK-NEXT:     hop.call ordered @effect
//  CHECK-NEXT:   } : !hop.token
//  CHECK-NEXT:   hop.control_deps after(%[[T]] : !hop.token) {
//  CHECK-NEXT:     math.exp
func.func @op_without_results_yields_a_token(%x: f32) -> f32 {
  %t = hop.control_deps after() {
    hop.call ordered @effect() : () -> ()
  } : !hop.token
  %c = hop.control_deps after(%t : !hop.token) {
    %e = math.exp %x : f32
    hop.yield %e : f32
  } : f32
  return %c : f32
}

// CHECK-LABEL: func @patterns_match_through_yields
//       CHECK:   %[[S:.+]] = math.sin
//       CHECK:   hop.control_deps after(%[[S]] : f32) {
//  CHECK-NEXT:     nd.permute %{{.+}} [1, 0, 2]
//   CHECK-NOT:   nd.permute
func.func @patterns_match_through_yields(%x: tensor<2x3x4xf32>, %y: f32) -> (tensor<3x2x4xf32>, f32) {
  %s = math.sin %y : f32
  %a = hop.control_deps after(%s : f32) {
    %p = nd.permute %x [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
    hop.yield %p : tensor<3x4x2xf32>
  } : tensor<3x4x2xf32>
  %b = hop.control_deps after(%a : tensor<3x4x2xf32>) {
    %p = nd.permute %a [0, 2, 1] : tensor<3x4x2xf32> -> tensor<3x2x4xf32>
    hop.yield %p : tensor<3x2x4xf32>
  } : tensor<3x2x4xf32>
  return %b, %s : tensor<3x2x4xf32>, f32
}

// CHECK-LABEL: func @readers_of_a_passed_value_come_after
//       CHECK:   %[[T:.+]] = hop.control_deps after() {
//  CHECK-NEXT:     hop.call ordered @effect
//       CHECK:   hop.control_deps after(%[[T]] : !hop.token) {
//  CHECK-NEXT:     math.exp
func.func @readers_of_a_passed_value_come_after(%x: f32) -> f32 {
  %same = hop.control_deps after() {
    hop.call ordered @effect() : () -> ()
    hop.yield %x : f32
  } : f32
  %e = math.exp %same : f32
  return %e : f32
}

// CHECK-LABEL: func @edge_into_a_region_ends_at_its_op
//       CHECK:   %[[A:.+]] = math.sin
//       CHECK:   hop.control_deps after(%[[A]] : f32) {
//  CHECK-NEXT:     hop.cond
//  CHECK-NEXT:       hop.call ordered @effect
func.func @edge_into_a_region_ends_at_its_op(%x: f32, %p: i1) -> f32 {
  %a = math.sin %x : f32
  hop.cond %p : i1 {
    hop.control_deps after(%a : f32) {
      hop.call ordered @effect() : () -> ()
    }
  } else {
    hop.call ordered @other_effect() : () -> ()
  }
  return %a : f32
}
