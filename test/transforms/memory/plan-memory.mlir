// RUN: weft-opt %s --split-input-file --resolve-sizes --fuse --bufferize --plan-memory \
// RUN:   | FileCheck %s --implicit-check-not=nd.alloc

// CHECK-LABEL: func @temporaries_share_an_arena(
//  CHECK-SAME:   %[[X:[^:]+]]:
//       CHECK:   %[[ARENA:.+]] = nd.alloc [512] {{.*}}xi8>
//       CHECK:   nd.view %[[ARENA]] offset 0
//       CHECK:   nd.matmul
//  CHECK-NEXT:   nd.release %[[X]]
//       CHECK:   nd.view %[[ARENA]] offset 64
//       CHECK:   nd.view %[[ARENA]] offset 0
//       CHECK:   %[[R:.+]] = nd.alloc [8, 8]
//       CHECK:   return %[[R]]
func.func @temporaries_share_an_arena(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %a = nd.matmul %x, %x : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  %b = nd.matmul %a, %a : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  %c = nd.matmul %b, %b : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  %r = nd.matmul %c, %c : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}

// -----

// An arena would still hold the memory of %a while the result is computed.
// CHECK-LABEL: func @the_peak_does_not_rise(
//       CHECK:   %[[A:.+]] = nd.alloc [512, 512]
//       CHECK:   nd.alloc [512, 512]
//  CHECK-NEXT:   nd.matmul
//  CHECK-NEXT:   nd.release %[[A]]
//  CHECK-NEXT:   nd.alloc [512, 512]
func.func @the_peak_does_not_rise(%x: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %a = nd.matmul %x, %x : tensor<512x512xf32>, tensor<512x512xf32> -> tensor<512x512xf32>
  %b = nd.matmul %a, %a : tensor<512x512xf32>, tensor<512x512xf32> -> tensor<512x512xf32>
  %r = nd.matmul %b, %b : tensor<512x512xf32>, tensor<512x512xf32> -> tensor<512x512xf32>
  return %r : tensor<512x512xf32>
}

// -----

// CHECK-LABEL: func @dynamic_sizes(
//       CHECK:   nd.alloc [%{{.+}}] {{.*}}memref<?xi8>
func.func @dynamic_sizes(%out: memref<?x64xf32>, %w: tensor<64x64xf32>) {
  %x = nd.read %out : memref<?x64xf32>
  %a = nd.matmul %x, %w : tensor<?x64xf32>, tensor<64x64xf32> -> tensor<?x64xf32>
  %b = nd.matmul %a, %w : tensor<?x64xf32>, tensor<64x64xf32> -> tensor<?x64xf32>
  %c = nd.matmul %b, %w : tensor<?x64xf32>, tensor<64x64xf32> -> tensor<?x64xf32>
  %r = nd.matmul %c, %w : tensor<?x64xf32>, tensor<64x64xf32> -> tensor<?x64xf32>
  nd.write %r to %out : memref<?x64xf32>
  return
}

// -----

coll.group @group {size = 1}

// CHECK-LABEL: func @held_until_the_wait(
//       CHECK:   %[[ARENA:.+]] = nd.alloc [768]
//       CHECK:   coll.all_gather_into_tensor
//       CHECK:   nd.view %[[ARENA]] offset 128
//       CHECK:   coll.wait_tensor
func.func @held_until_the_wait(%x: tensor<8x8xf32>, %out: memref<8x8xf32>) {
  %a = nd.matmul %x, %x : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  %f = coll.all_gather_into_tensor %a group @group : tensor<8x8xf32> -> !coll.future<tensor<8x8xf32>>
  %b = nd.matmul %x, %x : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  %all = coll.wait_tensor %f : !coll.future<tensor<8x8xf32>>
  %r = nd.matmul %all, %b : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  nd.write %r to %out : memref<8x8xf32>
  return
}

// -----

hop.custom_op @look(x = tensor<8x8xf32>, y = tensor<8x8xf32>) -> tensor<8x8xf32>

// A custom op may keep what it is given, or look at the whole storage.
// CHECK-LABEL: func @operands_of_custom_ops_stay_apart(
// CHECK-COUNT-2: nd.alloc [8, 8]
//       CHECK:   %[[R:.+]] = hop.call
//       CHECK:   nd.matmul %[[R]]
//  CHECK-NEXT:   nd.release %[[R]]
func.func @operands_of_custom_ops_stay_apart(%x: tensor<8x8xf32>, %out: memref<8x8xf32>, %more: memref<8x8xf32>) {
  %a = nd.matmul %x, %x : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  %b = nd.matmul %a, %x : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  %r = hop.call @look(x = %a, y = %b) : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %c = nd.matmul %r, %r : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  %d = nd.matmul %x, %x : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  nd.write %c to %out : memref<8x8xf32>
  nd.write %d to %more : memref<8x8xf32>
  return
}
