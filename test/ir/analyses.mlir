// RUN: weft-opt %s --load-dialect-plugin %build/lib/libtesting.so \
// RUN:   -p 'func.func(test-analysis,cse,test-analysis,canonicalize,test-analysis)' 2>&1 | FileCheck %s
// RUN: weft-opt %s --load-dialect-plugin %build/lib/libtesting.so \
// RUN:   --test-analysis --cse --test-analysis --canonicalize --test-analysis 2>&1 | FileCheck %s

// cse changes nothing, so the analysis is kept; canonicalize does.
//      CHECK: counted [[#BEFORE:]]
// CHECK-NEXT: used [[#BEFORE]]
// CHECK-NEXT: used [[#BEFORE]]
// CHECK-NEXT: counted [[#BEFORE-2]]
// CHECK-NEXT: used [[#BEFORE-2]]
func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %x, %zero : i32
  return %same : i32
}
