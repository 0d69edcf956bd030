// A pipeline as mlir-opt saves it, with all the options of its passes.
// RUN: weft-opt %s --run-reproducer 2>&1 | FileCheck %s --implicit-check-not=warning

// CHECK-LABEL: func @f
//  CHECK-NEXT:   return %arg0
func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %x, %zero : i32
  return %same : i32
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(inline{default-pipeline=canonicalize inlining-threshold=4294967295 max-iterations=4 },canonicalize{  max-iterations=10 max-num-rewrites=-1 region-simplify=normal test-convergence=false top-down=true})",
      disable_threading: false,
      verify_each: false
    }
  }
#-}
