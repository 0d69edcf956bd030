// RUN: weft-opt %s --split-input-file --resolve-sizes --fuse --bufferize --lower-kernels=target=sm_90 | FileCheck %s

// Contiguous axes merge, so nothing divides. Unaligned pointers get a kernel only if they come.
// CHECK-LABEL: kernel.func @fused_exp(
//   CHECK-NOT:   lazy
//   CHECK-NOT:   arith.divui
//       CHECK:   kernel.load {{.*}} align 16 {{.*}} vector<8xbf16>
//   CHECK-NOT:   arith.divui
//       CHECK:   kernel.store {{.*}} align 16
// CHECK-LABEL: kernel.func @fused_exp_1({{.*}}lazy
// CHECK-LABEL: func.func @merged_axes
//       CHECK:   kernel.address
//       CHECK:   scf.if
func.func @merged_axes(%x: tensor<30x50x70x8xbf16>) -> tensor<1500x560xbf16> {
  %r = nd.reshape %x to [1500, 560] : tensor<30x50x70x8xbf16> -> tensor<1500x560xbf16>
  %e = math.exp %r : tensor<1500x560xbf16>
  return %e : tensor<1500x560xbf16>
}

// -----

// Equal kernels are one, in place or not, and a tiny one needs no variants.
// CHECK-COUNT-1: kernel.func
//   CHECK-LABEL: func.func @shared_code
//     CHECK-NOT:   scf.if
//         CHECK:   kernel.launch @[[KERNEL:[a-z_]+]] blocks
//         CHECK:   kernel.launch @[[KERNEL]] blocks
func.func @shared_code(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %a = math.exp %x : tensor<8x8xf32>
  %m = nd.matmul %a, %a : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
  %b = math.exp %m : tensor<8x8xf32>
  return %b : tensor<8x8xf32>
}

// -----

// Odd rows are peeled to keep their vectors aligned, and are read once.
// CHECK-LABEL: kernel.func @fused_reduce_subf(
//   CHECK-NOT:   scf.for
//       CHECK:   kernel.load {{.*}} align 16 {{.*}} vector<4xf32>
//       CHECK:   kernel.shuffle
//   CHECK-NOT:   kernel.load
//       CHECK:   kernel.store {{.*}} align 16
// CHECK-LABEL: kernel.func @fused_reduce_subf_1(
func.func @odd_rows(%x: tensor<100000x197xf32>) -> tensor<100000x197xf32> {
  %m = nd.reduce max %x [1] : tensor<100000x197xf32> -> tensor<100000xf32>
  %b = nd.broadcast %m [0] to [100000, 197] : tensor<100000xf32> -> tensor<100000x197xf32>
  %y = arith.subf %x, %b : tensor<100000x197xf32>
  return %y : tensor<100000x197xf32>
}

// -----

// A long row stays in the shared memory of a cluster.
// CHECK-LABEL: kernel.func @fused_reduce_subf(
//       CHECK:   kernel.copy_async
//       CHECK:   kernel.send
// CHECK-LABEL: func.func @long_rows
//       CHECK:   kernel.launch @fused_reduce_subf blocks {{.*}} cluster %c8 shared %c65536
func.func @long_rows(%x: tensor<1000x131072xf32>) -> tensor<1000x131072xf32> {
  %m = nd.reduce max %x [1] : tensor<1000x131072xf32> -> tensor<1000xf32>
  %b = nd.broadcast %m [0] to [1000, 131072] : tensor<1000xf32> -> tensor<1000x131072xf32>
  %y = arith.subf %x, %b : tensor<1000x131072xf32>
  return %y : tensor<1000x131072xf32>
}

// -----

// Partial sums, in a fixed order, and positions of 64 bits.
//   CHECK-NOT: kernel.atomic_add
//       CHECK: kernel.load {{.*}} !kernel.ptr, i64 -> vector<8xbf16>
//   CHECK-NOT: kernel.atomic_add
// CHECK-LABEL: func.func @huge_sum
//       CHECK:   %[[PARTS:.+]] = nd.alloc {{.*}} memref<1024xf32>
//       CHECK:   kernel.launch {{.*}} writes(%[[PARTS]] :
//       CHECK:   kernel.launch {{.*}} reads(%[[PARTS]] :
func.func @huge_sum(%x: tensor<3000000000xbf16>) -> tensor<bf16> {
  %s = nd.reduce sum %x [0] : tensor<3000000000xbf16> -> tensor<bf16>
  return %s : tensor<bf16>
}

// -----

// Updates that share only a rate are not one map, whose threads would each hold all the tensors.
// Each block picks its tensor.
// CHECK-LABEL: kernel.func @fused_mulf(
//   CHECK-NOT:   kernel.load
//       CHECK:   scf.if {{.*}}!kernel.ptr
//       CHECK:   kernel.load
// CHECK-LABEL: kernel.func @fused_mulf_1(
func.func @shared_rate(%a: tensor<65536xf32>, %b: tensor<65536xf32>, %rate: f32) -> (tensor<65536xf32>, tensor<65536xf32>) {
  %r = nd.broadcast %rate [] to [65536] : f32 -> tensor<65536xf32>
  %x = arith.mulf %a, %r : tensor<65536xf32>
  %y = arith.mulf %b, %r : tensor<65536xf32>
  return %x, %y : tensor<65536xf32>, tensor<65536xf32>
}

// -----

// Few rows, but each fits in a cluster: one launch reads them once.
// CHECK-LABEL: func.func @few_long_rows
//       CHECK:   kernel.launch @fused_reduce_subf blocks {{.*}} cluster %c16
func.func @few_long_rows(%x: tensor<128x64x4096xbf16>) -> tensor<128x64x4096xbf16> {
  %m = nd.reduce max %x [0, 2] : tensor<128x64x4096xbf16> -> tensor<64xbf16>
  %b = nd.broadcast %m [1] to [128, 64, 4096] : tensor<64xbf16> -> tensor<128x64x4096xbf16>
  %y = arith.subf %x, %b : tensor<128x64x4096xbf16>
  return %y : tensor<128x64x4096xbf16>
}

// -----

// CHECK: kernel.atomic_add {{.*}} : vector<8xbf16>
func.func @whole_rows_added(%table: tensor<999x512xbf16>, %ids: tensor<100xi64>, %rows: tensor<100x512xbf16>) -> tensor<999x512xbf16> {
  %i = nd.broadcast %ids [0] to [100, 512] : tensor<100xi64> -> tensor<100x512xi64>
  %s = nd.scatter add %table [%i, 1], %rows : tensor<999x512xbf16>, tensor<100x512xi64>, tensor<100x512xbf16>
  return %s : tensor<999x512xbf16>
}

// -----

// Eight odd lines are whole vectors. The three that remain get a launch of their own.
// CHECK-LABEL: kernel.func @fused_reduce(
//       CHECK:   kernel.load {{.*}} align 16 {{.*}} vector<8xbf16>
// CHECK-LABEL: func.func @odd_columns
//       CHECK:   nd.alloc
//       CHECK:   kernel.launch @fused_reduce blocks
func.func @odd_columns(%x: tensor<100003x17xbf16>) -> tensor<17xbf16> {
  %y = nd.reduce sum %x [0] : tensor<100003x17xbf16> -> tensor<17xbf16>
  return %y : tensor<17xbf16>
}

// -----

// Only the variant for rows near the hinted length is compiled ahead, and its team is constant.
// CHECK-LABEL: kernel.func @fused_reduce(
//   CHECK-NOT:   lazy
//   CHECK-NOT:   math.cttz
// CHECK-LABEL: kernel.func @fused_reduce_1({{.*}}lazy
//       CHECK:   math.cttz
// CHECK-LABEL: func.func @hinted_rows
func.func @hinted_rows(%x: tensor<100000x?xf32> {weft.size_hint = array<i64: 100000, 200>})
    -> tensor<100000xf32> {
  %y = nd.reduce sum %x [1] : tensor<100000x?xf32> -> tensor<100000xf32>
  return %y : tensor<100000xf32>
}
