// RUN: weft-opt %s --split-input-file --resolve-sizes --fuse --bufferize \
// RUN:   | FileCheck %s --implicit-check-not=weft.copy --implicit-check-not=nd.alloc
// RUN: %if compiler %{ weft-run %s --split-input-file --check -q %}

coll.group @group {size = 1}

// CHECK-LABEL: func @all_reduce_in_place(
//  CHECK-SAME:   %[[X:[^:]+]]:
//  CHECK-NEXT:   coll.all_reduce sum %[[X]] into{{ ?}}(%[[X]])
func.func @all_reduce_in_place(%x: memref<8xf32>) {
  %t = nd.read %x : memref<8xf32>
  %f = coll.all_reduce sum %t group @group : tensor<8xf32> -> !coll.future<tensor<8xf32>>
  %r = coll.wait_tensor %f : !coll.future<tensor<8xf32>>
  nd.write %r to %x : memref<8xf32>
  return
}

// -----

coll.group @group {size = 1}

// CHECK-LABEL: func @operand_is_still_live(
//       CHECK:   %[[T:.+]] = nd.alloc
//       CHECK:   %[[R:.+]] = nd.alloc
//       CHECK:   coll.all_reduce sum %[[T]] into{{ ?}}(%[[R]])
func.func @operand_is_still_live(%x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %t = arith.negf %x : tensor<8xf32>
  %f = coll.all_reduce sum %t group @group : tensor<8xf32> -> !coll.future<tensor<8xf32>>
  %r = coll.wait_tensor %f : !coll.future<tensor<8xf32>>
  return %t, %r : tensor<8xf32>, tensor<8xf32>
}

// -----

coll.group @group {size = 1}

// CHECK-LABEL: func @operand_is_overwritten_in_flight(
// CHECK-COUNT-2: nd.alloc
//       CHECK:   weft.copy = "the collective's operand is overwritten before the wait"
//       CHECK:   coll.all_gather_into_tensor
func.func @operand_is_overwritten_in_flight(%x: memref<8xf32>) -> tensor<8xf32> {
  %t = nd.read %x : memref<8xf32>
  %f = coll.all_gather_into_tensor %t group @group : tensor<8xf32> -> !coll.future<tensor<8xf32>>
  %zeros = arith.constant dense<0.0> : tensor<8xf32>
  nd.write %zeros to %x : memref<8xf32>
  %r = coll.wait_tensor %f : !coll.future<tensor<8xf32>>
  return %r : tensor<8xf32>
}

// -----

coll.group @group {size = 1}

// CHECK-LABEL: func @transposed_operand(
//       CHECK:   %[[R:.+]] = nd.alloc
//       CHECK:   weft.copy
//       CHECK:   coll.all_reduce sum %[[R]] into{{ ?}}(%[[R]])
func.func @transposed_operand(%x: tensor<4x6xf32>) -> tensor<6x4xf32> {
  %t = nd.permute %x [1, 0] : tensor<4x6xf32> -> tensor<6x4xf32>
  %f = coll.all_reduce sum %t group @group : tensor<6x4xf32> -> !coll.future<tensor<6x4xf32>>
  %r = coll.wait_tensor %f : !coll.future<tensor<6x4xf32>>
  return %r : tensor<6x4xf32>
}

// -----

coll.group @group {size = 1}

// Only the part that is sent is copied, and the update stays in place.
// CHECK-LABEL: func @another_part_is_updated_in_flight(
// CHECK-COUNT-2: nd.alloc [2]
//       CHECK:   weft.copy = "the collective's operand is overwritten before the wait"
func.func @another_part_is_updated_in_flight(%x: memref<8xf32>, %y: tensor<4xf32>) -> tensor<2xf32> {
  %t = nd.read %x : memref<8xf32>
  %part = nd.slice %t starts [1] sizes [2] steps [1] : tensor<8xf32> -> tensor<2xf32>
  %f = coll.all_gather_into_tensor %part group @group
      : tensor<2xf32> -> !coll.future<tensor<2xf32>>
  %new = nd.update %t, %y starts [4] steps [1] : tensor<8xf32>, tensor<4xf32>
  nd.write %new to %x : memref<8xf32>
  %r = coll.wait_tensor %f : !coll.future<tensor<2xf32>>
  return %r : tensor<2xf32>
}
