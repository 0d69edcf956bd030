// RUN: weft-opt %s --split-input-file --resolve-sizes --fuse=thin-products | FileCheck %s
// RUN: %if compiler %{ weft-run %s --split-input-file --pass-options='fuse{thin-products}' --check -q %}
// RUN: %if compiler %{ weft-opt %s --split-input-file --resolve-sizes --fuse=thin-products | gpu-simulator target=sm_90 %}
// RUN: %if gpu %{ weft-run %s --split-input-file --pass-options='fuse{thin-products}' --device=cuda --check -q %}

// Both halves of the product, its bias and the gate are one kernel.
// CHECK-LABEL: func @gated
//       CHECK:   kernel.fused
// CHECK-COUNT-2:   nd.reduce sum {{.*}} tensor<8x96x128xf32>
//   CHECK-NOT:   kernel.fused
//   CHECK-NOT:   nd.matmul
//       CHECK:   return
func.func @gated(%x: tensor<8x128xbf16>, %w: tensor<192x128xbf16>, %b: tensor<192xbf16>) -> tensor<2x4x96xbf16> {
  %t = nd.permute %w [1, 0] : tensor<192x128xbf16> -> tensor<128x192xbf16>
  %p = nd.matmul %x, %t bias %b : tensor<8x128xbf16>, tensor<128x192xbf16>, tensor<192xbf16> -> tensor<8x192xbf16>
  %r = nd.reshape %p to [2, 4, 192] : tensor<8x192xbf16> -> tensor<2x4x192xbf16>
  %gate = nd.slice %r starts [0, 0, 0] sizes [2, 4, 96] steps [1, 1, 1] : tensor<2x4x192xbf16> -> tensor<2x4x96xbf16>
  %value = nd.slice %r starts [0, 0, 96] sizes [2, 4, 96] steps [1, 1, 1] : tensor<2x4x192xbf16> -> tensor<2x4x96xbf16>
  %y = arith.subf %gate, %value : tensor<2x4x96xbf16>
  return %y : tensor<2x4x96xbf16>
}

// -----

// A factor is computed once, however cheap it is, and not again for each column.
// CHECK-LABEL: func @computed_factor
//       CHECK:   kernel.fused
//       CHECK:     arith.negf
//       CHECK:   kernel.fused
//       CHECK:     nd.reduce sum
//       CHECK:     arith.addf
//   CHECK-NOT:   kernel.fused
//       CHECK:   return
func.func @computed_factor(%x: tensor<3x77xf32>, %w: tensor<200x77xf32>, %residual: tensor<3x200xf32>) -> tensor<3x200xf32> {
  %n = arith.negf %x : tensor<3x77xf32>
  %t = nd.permute %w [1, 0] : tensor<200x77xf32> -> tensor<77x200xf32>
  %p = nd.matmul %n, %t : tensor<3x77xf32>, tensor<77x200xf32> -> tensor<3x200xf32>
  %y = arith.addf %p, %residual : tensor<3x200xf32>
  return %y : tensor<3x200xf32>
}

// -----

// Products of one input share their launch.
// CHECK-LABEL: func @shared_factor
//       CHECK:   kernel.fused
// CHECK-COUNT-2:   nd.reduce sum
//   CHECK-NOT:   kernel.fused
//       CHECK:   return
func.func @shared_factor(%x: tensor<1x1536xf16>, %v: tensor<40x1536xf16>, %w: tensor<40x1536xf16>) -> (tensor<1x40xf16>, tensor<1x40xf16>) {
  %s = nd.permute %v [1, 0] : tensor<40x1536xf16> -> tensor<1536x40xf16>
  %p = nd.matmul %x, %s : tensor<1x1536xf16>, tensor<1536x40xf16> -> tensor<1x40xf16>
  %t = nd.permute %w [1, 0] : tensor<40x1536xf16> -> tensor<1536x40xf16>
  %q = nd.matmul %x, %t : tensor<1x1536xf16>, tensor<1536x40xf16> -> tensor<1x40xf16>
  return %p, %q : tensor<1x40xf16>, tensor<1x40xf16>
}
