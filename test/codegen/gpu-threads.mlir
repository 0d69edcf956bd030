// What only GPUs do. These kernels are assembled here, and run below where there is a GPU.
// RUN: weft-translate %s --to-ptx | FileCheck %s --check-prefix=PTX
// RUN: %if ptxas %{ weft-translate %s --to-ptx | ptxas -arch=sm_90 -o %t - %}
// RUN: %if ptxas %{ weft-translate %s --to-ptx --gpu-arch=sm_100 | ptxas -arch=sm_100 -o %t - %}
// RUN: %if gpu %{ weft-run %s --device=cuda | FileCheck %s %}

// Each thread takes three i8 lanes and an f64 from its neighbour; thread 2 stores what it got.
// PTX-LABEL: .entry weft_shuffles(
// PTX-COUNT-1: shfl.sync.bfly.b32
// PTX-COUNT-2: shfl.sync.idx.b32
kernel.func @shuffles(%bytes: !kernel.ptr, %real: !kernel.ptr) attributes {max_threads = 32} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c7 = arith.constant 7 : i32
  %steps = arith.constant dense<[0, 10, 20]> : vector<3xi8>
  %thread = kernel.thread_id
  %byte = arith.trunci %thread : i32 to i8
  %base = kernel.splat %byte : i8 -> vector<3xi8>
  %mine = arith.addi %base, %steps : vector<3xi8>
  %theirs = kernel.shuffle %mine from %c1 {butterfly} : vector<3xi8>
  %wide = arith.sitofp %thread : i32 to f64
  %seventh = kernel.shuffle %wide from %c7 : f64
  %chosen = arith.cmpi eq, %thread, %c2 : i32
  kernel.store %theirs to %bytes[%c0] if %chosen : i1 align 1 : !kernel.ptr, i32, vector<3xi8>
  kernel.store %seventh to %real[%c0] if %chosen : i1 align 8 : !kernel.ptr, i32, f64
}

// PTX-LABEL: .entry weft_atomics(
//       PTX:   red.relaxed.gpu.global.add.f32
//       PTX:   red.relaxed.gpu.global.add.noftz.bf16
//       PTX:   red.relaxed.gpu.global.add.u64
//       PTX:   atom.relaxed.gpu.global.cas.b16
kernel.func @atomics(%f32: !kernel.ptr, %bf16: !kernel.ptr, %i64: !kernel.ptr, %i16: !kernel.ptr,
                     %i8: !kernel.ptr) attributes {max_threads = 32} {
  %half = arith.constant 0.5 : f32
  %two = arith.constant 2.0 : bf16
  %minus = arith.constant -1 : i64
  kernel.atomic_add %half to %f32 : f32
  kernel.atomic_add %two to %bf16 : bf16
  kernel.atomic_add %minus to %i64 : i64
  %zero16 = arith.constant 0 : i16
  %five16 = arith.constant 5 : i16
  %old16 = kernel.compare_swap %i16 from %zero16 to %five16 : i16
  %zero8 = arith.constant 0 : i8
  %six8 = arith.constant 6 : i8
  %old8 = kernel.compare_swap %i8 from %zero8 to %six8 : i8
}

// Each of two blocks fetches its element into shared memory, and stores the other's.
// PTX-LABEL: .entry weft_swap(
//       PTX:   cp.async.ca.shared.global
//       PTX:   cp.async.wait_all;
//       PTX:   bar.sync 0;
//       PTX:   barrier.cluster.wait;
//       PTX:   st.async.weak.shared::cluster
kernel.func @swap(%p: !kernel.ptr) attributes {max_threads = 1} {
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %block = kernel.block_id
  %offset = arith.muli %block, %c4 : i32
  %own = kernel.advance %p by %offset : !kernel.ptr, i32
  %mailbox = kernel.shared bytes 8
  %received = kernel.shared bytes 4
  %shared = kernel.shared
  kernel.mailbox_open %mailbox
  kernel.copy_async %own to %shared bytes 4
  kernel.copy_wait
  kernel.barrier
  kernel.cluster_arrive
  kernel.cluster_wait
  %other = arith.xori %block, %c1 : i32
  %c0 = arith.constant 0 : i32
  %mine = kernel.load %shared[%c0] align 4 : !kernel.shared_ptr, i32 -> f32
  kernel.send %mine to %received of %other tell %mailbox : f32
  kernel.mailbox_expect %mailbox bytes %c4
  kernel.mailbox_wait %mailbox parity %c0
  %x = kernel.load %received[%c0] align 4 : !kernel.shared_ptr, i32 -> f32
  kernel.store %x to %p[%block] align 4 : !kernel.ptr, i32, f32
}

// CHECK: argument 0: dense<[3, 13, 23]>
// CHECK: argument 1: dense<{{\[?}}7.0
// CHECK: argument 2: dense<{{\[?}}16.0
// CHECK: argument 3: dense<{{\[?}}64.0
// CHECK: argument 4: dense<{{\[?}}-32
// CHECK: argument 5: dense<{{\[?}}5
// CHECK: argument 6: dense<[6, 0, 0, 0]>
// CHECK: argument 7: dense<[1.0, 0.0]>
func.func @main(%bytes: memref<3xi8> {weft.input = "0"}, %real: memref<1xf64> {weft.input = "0"},
                %f32: memref<1xf32> {weft.input = "0"}, %bf16: memref<1xbf16> {weft.input = "0"},
                %i64: memref<1xi64> {weft.input = "0"}, %i16: memref<1xi16> {weft.input = "0"},
                %i8: memref<4xi8> {weft.input = "0"}, %pair: memref<2xf32> {weft.input = "iota"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  kernel.launch @shuffles blocks %c1 threads %c32 cluster %c1 shared %c0 work %c1
      writes(%bytes, %real : memref<3xi8>, memref<1xf64>)
  kernel.launch @atomics blocks %c1 threads %c32 cluster %c1 shared %c0 work %c1
      writes(%f32, %bf16, %i64, %i16, %i8
             : memref<1xf32>, memref<1xbf16>, memref<1xi64>, memref<1xi16>, memref<4xi8>)
  kernel.launch @swap blocks %c2 threads %c1 cluster %c2 shared %c32 work %c1
      writes(%pair : memref<2xf32>)
  return
}
