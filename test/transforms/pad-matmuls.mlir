// RUN: weft-opt %s --pad-matmuls --split-input-file | FileCheck %s

// CHECK-LABEL: func @odd_vocabulary
//  CHECK-SAME:   (%[[X:[^:]+]]: {{[^,]*}}, %[[W:[^:]+]]: {{[^,]*}}, %[[B:[^:]+]]:
//       CHECK:   %[[WIDE:.+]] = nd.concat 0 %[[W]], {{.*}} -> tensor<50264x768xbf16>
//       CHECK:   %[[RHS:.+]] = nd.permute %[[WIDE]] [1, 0]
//       CHECK:   %[[BIAS:.+]] = nd.concat 0 %[[B]], {{.*}} -> tensor<50264xbf16>
//       CHECK:   %[[P:.+]] = nd.matmul %[[X]], %[[RHS]] bias %[[BIAS]] {{.*}} -> tensor<?x50264xbf16>
//       CHECK:   nd.slice %[[P]] {{.*}} -> tensor<?x50257xbf16>
func.func @odd_vocabulary(%x: tensor<?x768xbf16>, %w: tensor<50257x768xbf16>, %b: tensor<50257xbf16>)
    -> tensor<?x50257xbf16> {
  %t = nd.permute %w [1, 0] : tensor<50257x768xbf16> -> tensor<768x50257xbf16>
  %y = nd.matmul %x, %t bias %b
      : tensor<?x768xbf16>, tensor<768x50257xbf16>, tensor<50257xbf16> -> tensor<?x50257xbf16>
  return %y : tensor<?x50257xbf16>
}

// -----

// CHECK-LABEL: func @both_gradients_share_one_copy
//  CHECK-SAME:   (%[[G:[^:]+]]:
//       CHECK:   %[[WIDE:.+]] = nd.concat 1 %[[G]], {{.*}} -> tensor<4096x4104xf16>
//       CHECK:   nd.matmul %[[WIDE]], {{.*}} tensor<4104x2048xf16> -> tensor<4096x2048xf16>
//   CHECK-NOT:   nd.concat
//       CHECK:   %[[T:.+]] = nd.permute %[[WIDE]] [1, 0]
//  CHECK-NEXT:   nd.matmul %[[T]], {{.*}} -> tensor<4104x2048xf16>
func.func @both_gradients_share_one_copy(%g: tensor<4096x4099xf16>, %w: tensor<4099x2048xf16>,
    %x: tensor<4096x2048xf16>) -> (tensor<4096x2048xf16>, tensor<4099x2048xf16>) {
  %dx = nd.matmul %g, %w : tensor<4096x4099xf16>, tensor<4099x2048xf16> -> tensor<4096x2048xf16>
  %t = nd.permute %g [1, 0] : tensor<4096x4099xf16> -> tensor<4099x4096xf16>
  %dw = nd.matmul %t, %x : tensor<4099x4096xf16>, tensor<4096x2048xf16> -> tensor<4099x2048xf16>
  return %dx, %dw : tensor<4096x2048xf16>, tensor<4099x2048xf16>
}

// -----

// CHECK-LABEL: func @an_argument_that_lies_by_columns
//       CHECK:   nd.concat 1 {{.*}} -> tensor<2048x4104xbf16>
//       CHECK:   nd.matmul {{.*}} -> tensor<4104x2048xbf16>
func.func @an_argument_that_lies_by_columns(%a: memref<4099x2048xbf16, strided<[1, 4099]>>,
    %b: tensor<2048x2048xbf16>) -> tensor<4099x2048xbf16> {
  %x = nd.read %a : memref<4099x2048xbf16, strided<[1, 4099]>>
  %y = nd.matmul %x, %b : tensor<4099x2048xbf16>, tensor<2048x2048xbf16> -> tensor<4099x2048xbf16>
  return %y : tensor<4099x2048xbf16>
}

// -----

// An odd count of rows, too few rows to pay for a copy, and f32 without TF32.
// CHECK-LABEL: func @nothing_to_gain
//   CHECK-NOT:   nd.concat
func.func @nothing_to_gain(%a: tensor<4099x2048xbf16>, %b: tensor<2048x2048xbf16>,
    %few: tensor<32x4099xbf16>, %f: tensor<4099x4099xf32>)
    -> (tensor<4099x2048xbf16>, tensor<32x2048xbf16>, tensor<4099x4099xf32>) {
  %0 = nd.matmul %a, %b : tensor<4099x2048xbf16>, tensor<2048x2048xbf16> -> tensor<4099x2048xbf16>
  %1 = nd.matmul %few, %a : tensor<32x4099xbf16>, tensor<4099x2048xbf16> -> tensor<32x2048xbf16>
  %2 = nd.matmul %f, %f : tensor<4099x4099xf32>, tensor<4099x4099xf32> -> tensor<4099x4099xf32>
  return %0, %1, %2 : tensor<4099x2048xbf16>, tensor<32x2048xbf16>, tensor<4099x4099xf32>
}
