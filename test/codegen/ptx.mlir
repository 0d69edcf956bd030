// RUN: weft-translate %s --to-ptx | FileCheck %s
// RUN: %if ptxas %{ weft-translate %s --to-ptx | ptxas -arch=sm_90 -o %t - %}
// RUN: %if ptxas %{ weft-translate %s --to-ptx --gpu-arch=sm_100 | ptxas -arch=sm_100 -o %t - %}

// CHECK: .version 8.1
// CHECK: .target sm_90

// CHECK-LABEL: .entry weft_frame(
//  CHECK-NEXT:   .param .u64
//  CHECK-NEXT:   .param .u64
//  CHECK-NEXT:   .param .u64
//  CHECK-NEXT: )
//   CHECK-DAG: .maxntid 128
//   CHECK-DAG: .minnctapersm 4
//   CHECK-NOT:   st.global
//       CHECK:   griddepcontrol.wait;
//       CHECK:   st.global.{{[bu]}}16
kernel.func @frame(%p: !kernel.ptr, %at: i32, %x: bf16) attributes {max_threads = 128, min_blocks = 4} {
  kernel.store %x to %p[%at] align 2 : !kernel.ptr, i32, bf16
}

// CHECK-LABEL: .entry weft_masks_are_predicates(
//   CHECK-NOT:   bra
//       CHECK:   @%[[ON:p[0-9]+]] ld.global.cs.v4.b32
//       CHECK:   @%[[ON]] ld.global.cs.v4.b32
//   CHECK-NOT:   bra
// CHECK-COUNT-4: @%[[ON]] st.global.v2.b32
//   CHECK-NOT:   bra
//       CHECK:   ret;
kernel.func @masks_are_predicates(%p: !kernel.ptr, %q: !kernel.ptr, %n: i32) {
  %i = kernel.thread_id
  %on = arith.cmpi ult, %i, %n : i32
  %x = kernel.load %p[%i] if %on : i1 align 32 {streaming} : !kernel.ptr, i32 -> vector<16xbf16>
  kernel.store %x to %q[%i] if %on : i1 align 8 : !kernel.ptr, i32, vector<16xbf16>
}

// CHECK-LABEL: .entry weft_bf16_rounds_in_hardware(
//       CHECK:   cvt.rn.bf16{{(x2)?}}.f32
kernel.func @bf16_rounds_in_hardware(%p: !kernel.ptr, %i: i32) {
  %x = kernel.load %p[%i] align 16 : !kernel.ptr, i32 -> vector<4xf32>
  %y = arith.truncf %x : vector<4xf32> to vector<4xbf16>
  kernel.store %y to %p[%i] align 16 : !kernel.ptr, i32, vector<4xbf16>
}

// CHECK-LABEL: .entry weft_nothing_is_contracted(
//       CHECK:   mul.rn.f32
//  CHECK-NEXT:   add.rn.f32
//  CHECK-NEXT:   sqrt.rn.f32
kernel.func @nothing_is_contracted(%p: !kernel.ptr, %i: i32, %x: f32) {
  %product = arith.mulf %x, %x : f32
  %sum = arith.addf %product, %x : f32
  %root = math.sqrt %sum : f32
  kernel.store %root to %p[%i] align 4 : !kernel.ptr, i32, f32
}

// CHECK-LABEL: .entry weft_a_common_divisor_is_inverted_once(
//       CHECK:   rcp.approx
//   CHECK-NOT:   {{rcp|div|bra}}
//       CHECK:   ret;
kernel.func @a_common_divisor_is_inverted_once(%p: !kernel.ptr, %i: i32, %d: f32) {
  %x = kernel.load %p[%i] align 16 : !kernel.ptr, i32 -> vector<4xf32>
  %ds = kernel.splat %d : f32 -> vector<4xf32>
  %y = arith.divf %x, %ds : vector<4xf32>
  kernel.store %y to %p[%i] align 16 : !kernel.ptr, i32, vector<4xf32>
}

// CHECK-LABEL: .entry weft_approximations_are_asked_for(
//       CHECK:   ex2.approx.ftz.f32
//       CHECK:   div.full.f32
kernel.func @approximations_are_asked_for(%p: !kernel.ptr, %i: i32, %x: f32) {
  %e = math.exp %x fastmath<afn> : f32
  %y = arith.divf %x, %e fastmath<afn> : f32
  kernel.store %y to %p[%i] align 4 : !kernel.ptr, i32, f32
}

// CHECK-LABEL: .entry weft_a_float_becomes_a_bool_through_an_integer(
//       CHECK:   cvt.rzi.{{[su]}}16.f32
kernel.func @a_float_becomes_a_bool_through_an_integer(%p: !kernel.ptr, %i: i32, %x: f32) {
  %y = arith.fptoui %x : f32 to i1
  kernel.store %y to %p[%i] align 1 : !kernel.ptr, i32, i1
}

// CHECK-LABEL: .entry weft_names__stay____text_(
kernel.func @"names; stay // text\0A"() {
}
