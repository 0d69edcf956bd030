// RUN: weft-opt %s --verify-roundtrip | FileCheck %s

// CHECK-LABEL: func @shapes
func.func @shapes(%x: tensor<?x8xf32>, %v: tensor<8xf32>, %s: f32, %k: index) {
  // CHECK: %[[N:.+]] = nd.dim %{{.+}}, 0 : tensor<?x8xf32>
  %n = nd.dim %x, 0 : tensor<?x8xf32>
  // CHECK: nd.empty [%[[N]], 8] : tensor<?x8xf32>
  %e = nd.empty [%n, 8] : tensor<?x8xf32>
  // CHECK: nd.iota 1 [%[[N]], 8] : tensor<?x8xi64>
  %i = nd.iota 1 [%n, 8] : tensor<?x8xi64>
  // CHECK: nd.broadcast %{{.+}} [1] to [%[[N]], 8] : tensor<8xf32> -> tensor<?x8xf32>
  %b = nd.broadcast %v [1] to [%n, 8] : tensor<8xf32> -> tensor<?x8xf32>
  // CHECK: nd.broadcast %{{.+}} [] to [] : f32 -> tensor<f32>
  %c = nd.broadcast %s [] to [] : f32 -> tensor<f32>
  // CHECK: nd.reshape %{{.+}} to [%[[N]], 2, 4] : tensor<?x8xf32> -> tensor<?x2x4xf32>
  %r = nd.reshape %x to [%n, 2, 4] : tensor<?x8xf32> -> tensor<?x2x4xf32>
  // CHECK: nd.permute %{{.+}} [1, 0] : tensor<?x8xf32> -> tensor<8x?xf32>
  %p = nd.permute %x [1, 0] : tensor<?x8xf32> -> tensor<8x?xf32>
  // CHECK: nd.slice %{{.+}} starts [0, 7] sizes [%[[N]], 3] steps [1, -2] :
  %w = nd.slice %x starts [0, 7] sizes [%n, 3] steps [1, -2] : tensor<?x8xf32> -> tensor<?x3xf32>
  // CHECK: nd.update %{{.+}}, %{{.+}} starts [0, %{{.+}}] steps [1, 2] : tensor<?x8xf32>, tensor<?x3xf32>
  %u = nd.update %x, %w starts [0, %k] steps [1, 2] : tensor<?x8xf32>, tensor<?x3xf32>
  // CHECK: nd.concat 1 %{{.+}}, %{{.+}} : tensor<?x8xf32>, tensor<?x3xf32> -> tensor<?x11xf32>
  %j = nd.concat 1 %x, %w : tensor<?x8xf32>, tensor<?x3xf32> -> tensor<?x11xf32>
  // CHECK: nd.pad %{{.+}}, %{{.+}} low [1] high [%{{.+}}] : tensor<8xf32> -> tensor<?xf32>
  %d = nd.pad %v, %s low [1] high [%k] : tensor<8xf32> -> tensor<?xf32>
  return
}

// CHECK-LABEL: func @compute
func.func @compute(%x: tensor<4x8xf32>, %w: tensor<8x2xf32>, %b: tensor<2xf32>, %ids: tensor<3x8xi64>) {
  // CHECK: nd.reduce argmax %{{.+}} [1] : tensor<4x8xf32> -> tensor<4xi64>
  %a = nd.reduce argmax %x [1] : tensor<4x8xf32> -> tensor<4xi64>
  // CHECK: nd.scan sum %{{.+}} 1 : tensor<4x8xf32>
  %s = nd.scan sum %x 1 : tensor<4x8xf32>
  // CHECK: nd.gather %{{.+}} [%{{.+}}, 1] : tensor<4x8xf32>, tensor<3x8xi64> -> tensor<3x8xf32>
  %g = nd.gather %x [%ids, 1] : tensor<4x8xf32>, tensor<3x8xi64> -> tensor<3x8xf32>
  // CHECK: nd.scatter add %{{.+}} [%{{.+}}, 1], %{{.+}} : tensor<4x8xf32>, tensor<3x8xi64>, tensor<3x8xf32>
  %t = nd.scatter add %x [%ids, 1], %g : tensor<4x8xf32>, tensor<3x8xi64>, tensor<3x8xf32>
  // CHECK: nd.matmul %{{.+}}, %{{.+}} bias %{{.+}} {tf32} : tensor<4x8xf32>, tensor<8x2xf32>, tensor<2xf32> -> tensor<4x2xf32>
  %m = nd.matmul %x, %w bias %b {tf32} : tensor<4x8xf32>, tensor<8x2xf32>, tensor<2xf32> -> tensor<4x2xf32>
  %all = nd.reduce sum %x [0, 1] : tensor<4x8xf32> -> tensor<f32>
  // CHECK: nd.item %{{.+}} : tensor<f32>
  %i = nd.item %all : tensor<f32>
  return
}

// CHECK-LABEL: func @memory
func.func @memory(%x: tensor<2x3xf32>, %n: index) {
  // CHECK: %[[M:.+]] = nd.alloc [%{{.+}}, 8] strides [8, 1] : memref<?x8xf32>
  %m = nd.alloc [%n, 8] strides [8, 1] : memref<?x8xf32>
  // CHECK: nd.stride %[[M]], 0 : memref<?x8xf32>
  %s = nd.stride %m, 0 : memref<?x8xf32>
  // CHECK: %[[V:.+]] = nd.view %[[M]] offset 1 sizes [2, 3] strides [1, 2] : memref<?x8xf32> -> memref<2x3xf32, strided<[1, 2]>>
  %v = nd.view %m offset 1 sizes [2, 3] strides [1, 2] : memref<?x8xf32> -> memref<2x3xf32, strided<[1, 2]>>
  // CHECK: nd.write %{{.+}} to %[[V]] : memref<2x3xf32, strided<[1, 2]>>
  nd.write %x to %v : memref<2x3xf32, strided<[1, 2]>>
  // CHECK: nd.read %[[V]] : memref<2x3xf32, strided<[1, 2]>>
  %t = nd.read %v : memref<2x3xf32, strided<[1, 2]>>
  // CHECK: nd.to_memref %{{[^ ]+}} : tensor<2x3xf32> -> memref<2x3xf32>
  %a = nd.to_memref %t : tensor<2x3xf32> -> memref<2x3xf32>
  // CHECK: nd.clone %{{.+}} strides [1, 2] {reason = "asked"} :
  %b = nd.clone %t strides [1, 2] {reason = "asked"} : tensor<2x3xf32> -> memref<2x3xf32, strided<[1, 2]>>
  // CHECK: nd.constant dense<2.000000e+00> : tensor<3x3xf32>
  %c = nd.constant dense<2.0> : tensor<3x3xf32>
  // CHECK: nd.matmul %{{.+}}, %{{.+}} into %[[V]] : memref<2x3xf32>, memref<3x3xf32> into memref<2x3xf32, strided<[1, 2]>>
  nd.matmul %a, %c into %v : memref<2x3xf32>, memref<3x3xf32> into memref<2x3xf32, strided<[1, 2]>>
  // CHECK: nd.release %[[M]] : memref<?x8xf32>
  nd.release %m : memref<?x8xf32>
  return
}
