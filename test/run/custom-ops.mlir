// RUN: weft-run %s %custom-ops --check -i 'dense<[0, 3, 4]>' -i 'dense<[5, 0]>' | FileCheck %s
// CHECK: result 0: dense<[6, 8, 10]> : tensor<3xi32>

// RUN: not weft-run %s %custom-ops -i 0 -i 0 2>&1 | FileCheck %s --check-prefix=FAILS
// RUN: not weft-run %s 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: {{.*}}test::nonzero

hop.custom_op @nonzero(ts = [tensor<3xi32>, tensor<2xi32>], unused = none) -> tensor<?xi32>
    attributes {target = "test::nonzero"}

func.func @main(%a: tensor<3xi32>, %b: tensor<2xi32>) -> tensor<?xi32> {
  // FAILS: custom-ops.mlir:[[@LINE+1]]:{{.*}} custom op 'test::nonzero': all are zero
  %found = hop.call @nonzero(ts = [%a, %b], unused = none) : (tensor<3xi32>, tensor<2xi32>) -> tensor<?xi32>
  %twice = arith.addi %found, %found : tensor<?xi32>
  return %twice : tensor<?xi32>
}
