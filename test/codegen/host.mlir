// RUN: weft-translate %s --to-llvm-ir --device=cpu | FileCheck %s

// CHECK-LABEL: define void @weft_only_aligned_vectors_bypass_the_caches(
//       CHECK:   store <16 x float> {{.*}}, align 64, !nontemporal
//       CHECK:   store <16 x float> {{.*}}, align 4{{$}}
kernel.func @only_aligned_vectors_bypass_the_caches(%p: !kernel.ptr, %i: i64) {
  %zeros = arith.constant dense<0.0> : vector<16xf32>
  kernel.store %zeros to %p[%i] align 64 {streaming} : !kernel.ptr, i64, vector<16xf32>
  kernel.store %zeros to %p[%i] align 4 {streaming} : !kernel.ptr, i64, vector<16xf32>
}

// CHECK-LABEL: define void @weft_transcendentals_stay_vectors(
//   CHECK-NOT:   @expf
//       CHECK:   call <{{[0-9]+}} x float> @_ZGV{{.}}N{{[0-9]+}}v_logf(
kernel.func @transcendentals_stay_vectors(%p: !kernel.ptr, %i: i64) {
  %x = kernel.load %p[%i] align 4 : !kernel.ptr, i64 -> vector<16xf32>
  %e = math.exp %x : vector<16xf32>
  %y = math.log %e : vector<16xf32>
  kernel.store %y to %p[%i] align 4 : !kernel.ptr, i64, vector<16xf32>
}

// CHECK-LABEL: define void @weft_flags_are_only_those_given(
//       CHECK:   fmul float
//       CHECK:   fadd nnan contract float
kernel.func @flags_are_only_those_given(%p: !kernel.ptr, %i: i64, %x: f32) {
  %product = arith.mulf %x, %x : f32
  %sum = arith.addf %product, %x fastmath<nnan,contract> : f32
  kernel.store %sum to %p[%i] align 4 : !kernel.ptr, i64, f32
}
