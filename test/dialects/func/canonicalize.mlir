// RUN: weft-opt %s --canonicalize | FileCheck %s

func.func private @widen(i32) -> i64

// CHECK-LABEL: func @known_callee
//  CHECK-NEXT:   call @widen(%arg0)
func.func @known_callee(%a: i32) -> i64 {
  %f = constant @widen : (i32) -> i64
  %0 = call_indirect %f(%a) : (i32) -> i64
  return %0 : i64
}
