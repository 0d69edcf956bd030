// libdevice is needed only by kernels that call it, and its absence says what to do.
// RUN: env WEFT_LIBDEVICE=%t.missing weft-translate %s --entry=common --to-ptx -o %t.ptx
// RUN: not env WEFT_LIBDEVICE=%t.missing weft-translate %s --entry=rare --to-ptx 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not env WEFT_LIBDEVICE=%s weft-translate %s --entry=rare --to-ptx 2>&1 | FileCheck %s --check-prefix=DAMAGED
// RUN: %if ptxas %{ weft-translate %s --entry=rare --to-ptx | FileCheck %s --implicit-check-not=__nv_ %}

// MISSING: error: {{.*}} needs CUDA's libdevice, which was not found; set WEFT_LIBDEVICE
// DAMAGED: error: {{.*}} libdevice is not valid LLVM bitcode
// CHECK: .entry

func.func @common(%x: tensor<8xf32>) -> tensor<8xf32> {
  %e = math.exp %x : tensor<8xf32>
  %r = math.rsqrt %e : tensor<8xf32>
  %y = arith.divf %x, %r : tensor<8xf32>
  return %y : tensor<8xf32>
}

func.func @rare(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = math.asinh %x : tensor<8xf32>
  return %y : tensor<8xf32>
}
