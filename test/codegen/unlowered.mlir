// What cannot be compiled is an error at the op.
// RUN: rm -rf %t && split-file --leading-lines %s %t
// RUN: not weft-translate --to-ptx %t/recursion.mlir 2>&1 | FileCheck %t/recursion.mlir
// RUN: not weft-translate --to-ptx %t/declared.mlir 2>&1 | FileCheck %t/declared.mlir
// RUN: not weft-translate --to-ptx %t/foreign.mlir 2>&1 | FileCheck %t/foreign.mlir
// RUN: not weft-translate --to-ptx %t/wide.mlir 2>&1 | FileCheck %t/wide.mlir
// RUN: not weft-translate --to-ptx %t/kernel-type.mlir 2>&1 | FileCheck %t/kernel-type.mlir
// RUN: not weft-translate --to-ptx %t/kernel-op.mlir 2>&1 | FileCheck %t/kernel-op.mlir
// RUN: not weft-translate --to-ptx %t/rounding.mlir 2>&1 | FileCheck %t/rounding.mlir
// RUN: not weft-translate --to-host-asm %t/gpu-only.mlir 2>&1 | FileCheck %t/gpu-only.mlir
// RUN: not weft-translate --to-ptx --gpu-arch=sm_80 %t/cluster.mlir 2>&1 | FileCheck %t/cluster.mlir
// RUN: not weft-translate --to-ptx %t/shared.mlir 2>&1 | FileCheck %t/shared.mlir

//--- recursion.mlir
// CHECK: recursion.mlir:[[@LINE+3]]:{{[0-9]+}}: error: 'func.call' op cannot be compiled: it was not lowered by the pass 'inline'
// CHECK: note: the callee may be recursive
func.func @main(%x: i32) -> i32 {
  %y = call @main(%x) : (i32) -> i32
  return %y : i32
}

//--- declared.mlir
// CHECK: error: 'func.call' op cannot be compiled
// CHECK: note: the callee has no body; declare a hop.custom_op
func.func private @elsewhere()
func.func @main() {
  call @elsewhere() : () -> ()
  return
}

//--- foreign.mlir
// CHECK: foreign.mlir:[[@LINE+2]]:{{[0-9]+}}: error: 'builtin.unrealized_conversion_cast' op cannot be compiled: no pass of the standard pipeline lowers it
func.func @main(%x: i32) -> f32 {
  %y = builtin.unrealized_conversion_cast %x : i32 to f32
  return %y : f32
}

//--- wide.mlir
// CHECK: error: 'func.func' op has the type i128, which compiled programs cannot hold
func.func @main(%x: i128) -> i128 {
  return %x : i128
}

//--- kernel-type.mlir
// CHECK: error: 'arith.extsi' op has the type i24, but kernels compute only with
kernel.func @k(%x: i8) {
  %y = arith.extsi %x : i8 to i24
}

//--- kernel-op.mlir
// CHECK: error: 'cf.assert' op cannot run in a kernel
kernel.func @k(%x: i1) {
  cf.assert %x, "no"
}

//--- rounding.mlir
// CHECK: error: 'arith.truncf' op can only round to nearest even in a kernel
kernel.func @k(%x: f32) {
  %y = arith.truncf %x toward_zero : f32 to f16
}

//--- gpu-only.mlir
// CHECK: error: 'kernel.barrier' op needs a GPU
kernel.func @k() {
  kernel.barrier
}

//--- cluster.mlir
// CHECK: error: 'kernel.cluster_wait' op needs sm_90 or later, but the target is sm_80
kernel.func @k() {
  kernel.cluster_wait
}

//--- shared.mlir
// CHECK: error: 'kernel.shared' op asks for 65536 bytes, but the most on sm_90 is 49152
kernel.func @k() {
  %array = kernel.shared bytes 65536
}
