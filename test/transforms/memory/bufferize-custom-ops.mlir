// RUN: weft-opt %s --split-input-file --fuse --bufferize \
// RUN:   | FileCheck %s --implicit-check-not=weft.copy

// CHECK: hop.custom_op @look(x = memref<8xf32>, y = memref<8xf32>) -> memref<8xf32>
hop.custom_op @look(x = memref<8xf32>, y = tensor<8xf32>) -> tensor<8xf32>

// CHECK-LABEL: func @unwritten_memref_is_shared(
//  CHECK-SAME:   %[[X:[^:]+]]:
//  CHECK-NEXT:   %[[R:.+]] = hop.call @look(x = %[[X]], y = %[[X]])
//  CHECK-NEXT:   return %[[R]]
func.func @unwritten_memref_is_shared(%x: tensor<8xf32>) -> tensor<8xf32> {
  %m = nd.to_memref %x : tensor<8xf32> -> memref<8xf32>
  %r = hop.call @look(x = %m, y = %x) : (memref<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

// -----

hop.custom_op @look(x = memref<8xf32>, y = memref<8xf32>) -> tensor<8xf32>

// CHECK-LABEL: func @fresh_memrefs_differ(
//       CHECK:   weft.copy
func.func @fresh_memrefs_differ(%x: tensor<8xf32>) -> tensor<8xf32> {
  %a = nd.to_memref %x : tensor<8xf32> -> memref<8xf32>
  %b = nd.to_memref %x : tensor<8xf32> -> memref<8xf32>
  %r = hop.call @look(x = %a, y = %b) : (memref<8xf32>, memref<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

// -----

hop.custom_op @look(x = memref<6xf32>) -> tensor<8xf32>

// CHECK-LABEL: func @memref_starts_its_storage(
//       CHECK:   weft.copy = "a custom op must find it at the start of its storage"
func.func @memref_starts_its_storage(%x: tensor<8xf32>) -> tensor<8xf32> {
  %tail = nd.slice %x starts [2] sizes [6] steps [1] : tensor<8xf32> -> tensor<6xf32>
  %m = nd.to_memref %tail : tensor<6xf32> -> memref<6xf32>
  %r = hop.call @look(x = %m) : (memref<6xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}
