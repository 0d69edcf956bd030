// RUN: weft-opt %s | weft-opt --mlir-print-op-generic | weft-opt | FileCheck %s

// CHECK-LABEL: kernel.func @all(%{{.+}}: !kernel.ptr, %{{.+}}: i32, %{{.+}}: i1) attributes {lazy, max_threads = 64 : i64}
kernel.func @all(%p: !kernel.ptr, %n: i32, %ok: i1) attributes {max_threads = 64, lazy} {
  %block = kernel.block_id
  %thread = kernel.thread_id
  // CHECK: %[[S:.+]] = kernel.shared bytes 256
  %s = kernel.shared bytes 256
  // CHECK: %[[V:.+]] = kernel.load %{{.+}}[%{{.+}}] if %{{.+}} : i1 align 16 : !kernel.ptr, i32 -> vector<4xf32>
  %v = kernel.load %p[%thread] if %ok : i1 align 16 : !kernel.ptr, i32 -> vector<4xf32>
  // CHECK: %[[X:.+]] = kernel.extract %[[V]][2] : vector<4xf32> -> f32
  %x = kernel.extract %v[2] : vector<4xf32> -> f32
  // CHECK: kernel.shuffle %[[X]] from %{{.+}} {butterfly} : f32
  %y = kernel.shuffle %x from %n {butterfly} : f32
  %w = kernel.splat %y : f32 -> vector<4xf32>
  // CHECK: kernel.interleave %[[V]], %{{.+}} : vector<4xf32>
  %low, %high = kernel.interleave %v, %w : vector<4xf32>
  // CHECK: kernel.store %{{.+}} to %[[S]][%{{.+}}] align 4 : !kernel.shared_ptr, i32, vector<4xf32>
  kernel.store %w to %s[%thread] align 4 : !kernel.shared_ptr, i32, vector<4xf32>
  %q = kernel.advance %p by %n : !kernel.ptr, i32
  // CHECK: kernel.prefetch %
  kernel.prefetch %q
  // CHECK: kernel.copy_async %{{.+}} to %[[S]] bytes 16
  kernel.copy_async %q to %s bytes 16
  kernel.copy_wait
  kernel.barrier
  kernel.cluster_arrive
  kernel.cluster_wait
  kernel.mailbox_open %s
  kernel.mailbox_expect %s bytes %n
  // CHECK: kernel.send %[[X]] to %[[S]] of %{{.+}} tell %[[S]] : f32
  kernel.send %x to %s of %block tell %s : f32
  kernel.mailbox_wait %s parity %n
  kernel.atomic_add %x to %q : f32
  // CHECK: kernel.compare_swap %{{.+}} from %{{.+}} to %{{.+}} : i32
  %old = kernel.compare_swap %q from %n to %block : i32
  // CHECK: kernel.report "no good" if
  kernel.report "no good" if %ok
}

// CHECK-LABEL: func @host
func.func @host(%t: tensor<?xf32>, %in: memref<?xf32>, %out: memref<?xf32, strided<[2]>>, %n: index, %ok: i1) {
  // CHECK: kernel.fused (%{{.+}}) : (tensor<?xf32>) -> tensor<?xf32> {
  %r = kernel.fused (%t) : (tensor<?xf32>) -> tensor<?xf32> {
  ^bb0(%a: tensor<?xf32>):
    kernel.yield %a : tensor<?xf32>
  }
  // CHECK: kernel.fused (%{{.+}}) into (%{{.+}} : memref<?xf32, strided<[2]>>) : (memref<?xf32>) -> () {
  kernel.fused (%in) into (%out : memref<?xf32, strided<[2]>>) : (memref<?xf32>) -> () {
  ^bb0(%a: tensor<?xf32>):
    kernel.yield %a : tensor<?xf32>
  }
  %address = kernel.address %in : memref<?xf32>
  // CHECK: kernel.launch @all blocks {{.+}} writes(%{{.+}} : memref<?xf32>) scalars(%{{.+}}, %{{.+}} : index, i1)
  kernel.launch @all blocks %n threads %n cluster %n shared %n work %n writes(%in : memref<?xf32>) scalars(%n, %ok : index, i1)
  return
}
