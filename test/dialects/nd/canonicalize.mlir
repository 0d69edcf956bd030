// RUN: weft-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func @permutes_merge
//  CHECK-SAME:   (%[[X:[^:]+]]:
//  CHECK-NEXT:   %[[R:.+]] = nd.permute %[[X]] [1, 0, 2]
//  CHECK-NEXT:   return %[[R]]
func.func @permutes_merge(%x: tensor<2x3x4xf32>) -> tensor<3x2x4xf32> {
  %a = nd.permute %x [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  %b = nd.permute %a [0, 2, 1] : tensor<3x4x2xf32> -> tensor<3x2x4xf32>
  return %b : tensor<3x2x4xf32>
}

// CHECK-LABEL: func @broadcasts_merge
//  CHECK-NEXT:   nd.broadcast %{{.+}} [2] to [5, 2, 3]
//  CHECK-NEXT:   return
func.func @broadcasts_merge(%x: tensor<3xf32>) -> tensor<5x2x3xf32> {
  %a = nd.broadcast %x [1] to [1, 3] : tensor<3xf32> -> tensor<1x3xf32>
  %b = nd.broadcast %a [0, 2] to [5, 2, 3] : tensor<1x3xf32> -> tensor<5x2x3xf32>
  return %b : tensor<5x2x3xf32>
}

// Only an axis whose type says 1 stretches, so the first broadcast is needed.
// CHECK-LABEL: func @dynamic_axis_does_not_stretch
// CHECK-COUNT-2: nd.broadcast
func.func @dynamic_axis_does_not_stretch(%x: tensor<?xf32>) -> tensor<4xf32> {
  %a = nd.broadcast %x [0] to [1] : tensor<?xf32> -> tensor<1xf32>
  %b = nd.broadcast %a [0] to [4] : tensor<1xf32> -> tensor<4xf32>
  return %b : tensor<4xf32>
}

// CHECK-LABEL: func @identities
//  CHECK-SAME:   (%[[X:[^:]+]]:
//  CHECK-NEXT:   return %[[X]]
func.func @identities(%x: tensor<2x3xf32>, %none: tensor<2x0xf32>, %s: f32) -> tensor<2x3xf32> {
  %a = nd.reshape %x to [6] : tensor<2x3xf32> -> tensor<6xf32>
  %b = nd.reshape %a to [2, 3] : tensor<6xf32> -> tensor<2x3xf32>
  %c = nd.slice %b starts [0, 0] sizes [2, 3] steps [1, 1] : tensor<2x3xf32> -> tensor<2x3xf32>
  %d = nd.concat 1 %none, %c : tensor<2x0xf32>, tensor<2x3xf32> -> tensor<2x3xf32>
  %e = nd.pad %d, %s low [0, 0] high [0, 0] : tensor<2x3xf32> -> tensor<2x3xf32>
  %f = nd.reduce sum %e [] : tensor<2x3xf32> -> tensor<2x3xf32>
  %m = nd.to_memref %f : tensor<2x3xf32> -> memref<2x3xf32>
  %g = nd.read %m : memref<2x3xf32>
  return %g : tensor<2x3xf32>
}

// CHECK-LABEL: func @flip_stays
//       CHECK:   nd.slice
func.func @flip_stays(%x: tensor<3xf32>) -> tensor<3xf32> {
  %a = nd.slice %x starts [2] sizes [3] steps [-1] : tensor<3xf32> -> tensor<3xf32>
  return %a : tensor<3xf32>
}

// CHECK-LABEL: func @windows
//  CHECK-SAME:   (%[[X:[^:]+]]: {{.*}}, %[[A:[^:]+]]: {{.*}}, %[[B:[^:]+]]: {{.*}}, %{{.*}}: index)
//  CHECK-NEXT:   %[[U:.+]] = nd.update %[[X]], %[[B]]
//  CHECK-NEXT:   return %[[A]], %[[U]], %[[X]]
func.func @windows(%x: tensor<8xf32>, %a: tensor<2xf32>, %b: tensor<2xf32>, %k: index)
    -> (tensor<2xf32>, tensor<8xf32>, tensor<8xf32>) {
  %u = nd.update %x, %a starts [%k] steps [2] : tensor<8xf32>, tensor<2xf32>
  %s = nd.slice %u starts [%k] sizes [2] steps [2] : tensor<8xf32> -> tensor<2xf32>
  %v = nd.update %u, %b starts [%k] steps [2] : tensor<8xf32>, tensor<2xf32>
  %t = nd.slice %x starts [1] sizes [2] steps [1] : tensor<8xf32> -> tensor<2xf32>
  %w = nd.update %x, %t starts [1] steps [1] : tensor<8xf32>, tensor<2xf32>
  return %s, %v, %w : tensor<2xf32>, tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL: func @constants
//   CHECK-DAG:   arith.constant dense<2.000000e+00> : tensor<3x2xf32>
//   CHECK-DAG:   arith.constant 3 : index
//   CHECK-NOT:   nd.
func.func @constants() -> (tensor<3x2xf32>, index) {
  %two = arith.constant 2.0 : f32
  %a = nd.broadcast %two [] to [2, 3] : f32 -> tensor<2x3xf32>
  %b = nd.permute %a [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %n = nd.dim %b, 0 : tensor<3x2xf32>
  return %b, %n : tensor<3x2xf32>, index
}

// CHECK-LABEL: func @written_memory_is_read
//       CHECK:   nd.read
func.func @written_memory_is_read(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %m = nd.to_memref %x : tensor<2xf32> -> memref<2xf32>
  nd.write %y to %m : memref<2xf32>
  %r = nd.read %m : memref<2xf32>
  return %r : tensor<2xf32>
}
