// Where the analysis cannot follow a program, every base is cloned.
// RUN: weft-opt %s --split-input-file --reinplace --canonicalize-auto-functionalized | FileCheck %s

hop.custom_op @square(x = mut memref<8xf32>)

// CHECK-LABEL: func @blocks(
//       CHECK:   nd.clone {{.*}}has not shown that it can be mutated in place
func.func @blocks() {
  %t = nd.empty [8] : tensor<8xf32>
  cf.br ^again
^again:
  %new = hop.auto_functionalized_v2 @square(x = base 0) bases(%t) : (tensor<8xf32>) -> tensor<8xf32>
  cf.br ^again
}

// CHECK-LABEL: func @too_large(
//       CHECK:   nd.clone
func.func @too_large(%t: tensor<8xf32>, %m: memref<4000000000x4000000000x4000000000xf32>) {
  %new = hop.auto_functionalized_v2 @square(x = base 0) bases(%t) : (tensor<8xf32>) -> tensor<8xf32>
  return
}

// -----

// In a module's body, a use may precede its definition.
// CHECK: nd.clone
hop.custom_op @square(x = mut memref<8xf32>)
%new = hop.auto_functionalized_v2 @square(x = base 0) bases(%t) : (tensor<8xf32>) -> tensor<8xf32>
%t = nd.empty [8] : tensor<8xf32>
