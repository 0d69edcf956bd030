// RUN: weft-opt %s --split-input-file --resolve-sizes --fuse --bufferize \
// RUN:   | FileCheck %s --implicit-check-not=weft.copy --implicit-check-not=nd.alloc
// RUN: %if compiler %{ weft-run %s --split-input-file --check -q %}

// CHECK-LABEL: func @computes_in_its_target(
//  CHECK-SAME:   %[[X:[^:]+]]:
//  CHECK-NEXT:   kernel.fused (%[[X]]) into (%[[X]]
func.func @computes_in_its_target(%x: memref<8xf32>) {
  %t = nd.read %x : memref<8xf32>
  %r = arith.mulf %t, %t : tensor<8xf32>
  nd.write %r to %x : memref<8xf32>
  return
}

// -----

// CHECK-LABEL: func @reads_other_elements_of_its_target(
//       CHECK:   nd.alloc
//       CHECK:   weft.copy = "the value could not be computed in the memref that it is written to"
func.func @reads_other_elements_of_its_target(%x: memref<8xf32>) {
  %t = nd.read %x : memref<8xf32>
  %flipped = nd.slice %t starts [7] sizes [8] steps [-1] : tensor<8xf32> -> tensor<8xf32>
  %r = arith.subf %t, %flipped : tensor<8xf32>
  nd.write %r to %x : memref<8xf32>
  return
}

// -----

// CHECK-LABEL: func @matmul_into_a_transposed_target(
//  CHECK-SAME:   %[[OUT:[^:]+]]: memref<6x4xf32>
//       CHECK:   %[[VIEW:.+]] = nd.view %[[OUT]] offset 0 sizes [4, 6] strides [1, 4]
//       CHECK:   nd.matmul {{.*}} into %[[VIEW]]
func.func @matmul_into_a_transposed_target(%out: memref<6x4xf32>, %a: tensor<4x3xf32>,
                                           %b: tensor<3x6xf32>) {
  %c = nd.matmul %a, %b : tensor<4x3xf32>, tensor<3x6xf32> -> tensor<4x6xf32>
  %t = nd.permute %c [1, 0] : tensor<4x6xf32> -> tensor<6x4xf32>
  nd.write %t to %out : memref<6x4xf32>
  return
}

// -----

// CHECK-LABEL: func @matmul_into_a_slice_of_a_cache(
//  CHECK-SAME:   %[[CACHE:[^:]+]]:
//       CHECK:   %[[ROWS:.+]] = nd.view %[[CACHE]] offset %{{.*}} sizes [4, 6] strides [6, 1]
//       CHECK:   nd.matmul {{.*}} into %[[ROWS]]
//   CHECK-NOT:   kernel.fused
func.func @matmul_into_a_slice_of_a_cache(%cache: memref<64x6xf32>, %a: tensor<4x3xf32>,
                                          %b: tensor<3x6xf32>, %at: index {weft.input = 9 : index}) {
  %old = nd.read %cache : memref<64x6xf32>
  %c = nd.matmul %a, %b : tensor<4x3xf32>, tensor<3x6xf32> -> tensor<4x6xf32>
  %new = nd.update %old, %c starts [%at, 0] steps [1, 1] : tensor<64x6xf32>, tensor<4x6xf32>
  nd.write %new to %cache : memref<64x6xf32>
  return
}

// -----

// CHECK-LABEL: func @result_has_the_stated_layout(
//       CHECK:   %[[R:.+]] = nd.alloc [4, 6] strides [1, 5]
//       CHECK:   return %[[R]]
func.func @result_has_the_stated_layout(%x: tensor<4x6xf32>) -> memref<4x6xf32, strided<[1, 5]>> {
  %t = arith.negf %x : tensor<4x6xf32>
  %r = nd.to_memref %t strides [1, 5] : tensor<4x6xf32> -> memref<4x6xf32, strided<[1, 5]>>
  return %r : memref<4x6xf32, strided<[1, 5]>>
}

// -----

// CHECK-LABEL: func @temporary_follows_its_input(
//       CHECK:   nd.alloc [4, 6] strides [1, 4]
func.func @temporary_follows_its_input(%x: memref<4x6xf32, strided<[1, 4]>>, %w: tensor<6x4xf32>,
                                       %out: memref<4x4xf32>) {
  %t = nd.read %x : memref<4x6xf32, strided<[1, 4]>>
  %negated = arith.negf %t : tensor<4x6xf32>
  %c = nd.matmul %negated, %w : tensor<4x6xf32>, tensor<6x4xf32> -> tensor<4x4xf32>
  nd.write %c to %out : memref<4x4xf32>
  return
}

// -----

// CHECK-LABEL: func @scatter_in_place(
func.func @scatter_in_place(%x: memref<8xf32>, %ids: tensor<3xi64>, %values: tensor<3xf32>) {
  %t = nd.read %x : memref<8xf32>
  %r = nd.scatter max %t [%ids], %values : tensor<8xf32>, tensor<3xi64>, tensor<3xf32>
  nd.write %r to %x : memref<8xf32>
  return
}

// -----

// CHECK-LABEL: func @update_outlives_a_reset_of_its_base(
//       CHECK:   nd.alloc
//       CHECK:   weft.copy
func.func @update_outlives_a_reset_of_its_base(%x: memref<8xf32>, %strip: tensor<3xf32>) -> tensor<8xf32> {
  %t = nd.read %x : memref<8xf32>
  %r = nd.update %t, %strip starts [2] steps [1] : tensor<8xf32>, tensor<3xf32>
  %reset = arith.constant dense<-1.0> : tensor<8xf32>
  nd.write %reset to %x : memref<8xf32>
  return %r : tensor<8xf32>
}

// -----

// CHECK-LABEL: func @swap(
//       CHECK:   nd.alloc
// CHECK-COUNT-3: weft.copy
func.func @swap(%x: memref<8xf32>, %y: memref<8xf32>) {
  %a = nd.read %x : memref<8xf32>
  %b = nd.read %y : memref<8xf32>
  nd.write %b to %x : memref<8xf32>
  nd.write %a to %y : memref<8xf32>
  return
}

// -----

// The slice is written after the memory is overwritten, yet no more than it is saved.
// CHECK-LABEL: func @saves_the_smallest_thing(
//       CHECK:   nd.alloc [2]
//       CHECK:   weft.copy = "the value is still needed after its memory is overwritten"
func.func @saves_the_smallest_thing(%x: memref<1000xf32>) -> tensor<2xf32> {
  %t = nd.read %x : memref<1000xf32>
  %zeros = arith.constant dense<0.0> : tensor<1000xf32>
  nd.write %zeros to %x : memref<1000xf32>
  %old = nd.slice %t starts [3] sizes [2] steps [1] : tensor<1000xf32> -> tensor<2xf32>
  return %old : tensor<2xf32>
}

// -----

// CHECK-LABEL: func @columns_do_not_overlap(
//       CHECK:   weft.copy = "the value could not be computed in the memref that it is written to"
func.func @columns_do_not_overlap(%x: memref<4x6xf32>) {
  %left = nd.view %x offset 0 sizes [4, 3] strides [6, 1] : memref<4x6xf32> -> memref<4x3xf32, strided<[6, 1]>>
  %right = nd.view %x offset 3 sizes [4, 3] strides [6, 1] : memref<4x6xf32> -> memref<4x3xf32, strided<[6, 1]>>
  %t = nd.read %left : memref<4x3xf32, strided<[6, 1]>>
  nd.write %t to %right : memref<4x3xf32, strided<[6, 1]>>
  return
}

// -----

// CHECK-LABEL: func @results_are_fresh(
// CHECK-COUNT-3: nd.alloc
//       CHECK:   kernel.fused (%arg0) {{.*}}weft.copy = "a result must be fresh and row-major"
func.func @results_are_fresh(%x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %t = arith.negf %x : tensor<8xf32>
  return %t, %t, %x : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}

// -----

// CHECK-LABEL: func @dynamic_sizes(
//  CHECK-SAME:   %[[X:[^:]+]]:
//       CHECK:   kernel.fused (%[[X]]) into (%[[X]]
func.func @dynamic_sizes(%x: memref<?x?xf32> {weft.size_hint = array<i64: 3, 5>}) {
  %t = nd.read %x : memref<?x?xf32>
  %r = arith.mulf %t, %t : tensor<?x?xf32>
  nd.write %r to %x : memref<?x?xf32>
  return
}

// -----

// Nothing is updated in place, so the first iteration reads the argument where it is.
// CHECK-LABEL: func @loop_borrows_its_initial_value(
//       CHECK:   scf.for
//       CHECK:     nd.alloc
//       CHECK:     nd.matmul
//       CHECK:   nd.alloc
func.func @loop_borrows_its_initial_value(%x: tensor<4x4xf32>, %n: index {weft.input = 3 : index})
    -> tensor<4x4xf32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r = scf.for %i = %zero to %n step %one iter_args(%t = %x) -> tensor<4x4xf32> {
    %next = nd.matmul %t, %x : tensor<4x4xf32>, tensor<4x4xf32> -> tensor<4x4xf32>
    scf.yield %next : tensor<4x4xf32>
  }
  %negated = arith.negf %r : tensor<4x4xf32>
  return %negated : tensor<4x4xf32>
}

// -----

// CHECK-LABEL: func @both_branches_write_to_the_target(
func.func @both_branches_write_to_the_target(%out: memref<8xf32>, %x: tensor<8xf32>, %p: i1) {
  %r = scf.if %p -> tensor<8xf32> {
    %a = arith.negf %x : tensor<8xf32>
    scf.yield %a : tensor<8xf32>
  } else {
    %b = arith.mulf %x, %x : tensor<8xf32>
    scf.yield %b : tensor<8xf32>
  }
  nd.write %r to %out : memref<8xf32>
  return
}

// -----

// The copy that the reshape needs also serves as the result.
// CHECK-LABEL: func @one_copy_serves_two_uses(
//       CHECK:   %[[COPY:.+]] = nd.alloc [6, 4]
//       CHECK:   weft.copy = "its strides cannot express the new shape"
//       CHECK:   return %[[COPY]]
func.func @one_copy_serves_two_uses(%x: tensor<4x6xf32>, %w: tensor<8x2xf32>, %out: memref<3x2xf32>)
    -> memref<6x4xf32> {
  %t = nd.permute %x [1, 0] : tensor<4x6xf32> -> tensor<6x4xf32>
  %rows = nd.reshape %t to [3, 8] : tensor<6x4xf32> -> tensor<3x8xf32>
  %c = nd.matmul %rows, %w : tensor<3x8xf32>, tensor<8x2xf32> -> tensor<3x2xf32>
  nd.write %c to %out : memref<3x2xf32>
  %saved = nd.to_memref %t : tensor<6x4xf32> -> memref<6x4xf32>
  return %saved : memref<6x4xf32>
}
