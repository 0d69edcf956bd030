// RUN: weft-opt %s --split-input-file --verify-roundtrip | FileCheck %s

// CHECK: func.func private @declared(i32 {my.a = 1 : i64}, f32) -> (i1 {my.b})
func.func private @declared(i32 {my.a = 1}, f32) -> (i1 {my.b})
// CHECK: func.func nested @defined(%arg0: i32) -> i32 attributes {no_inline, note = 2 : i8} {
func.func nested @defined(%a: i32) -> i32 attributes {note = 2 : i8, no_inline} {
  // CHECK-NEXT: {{^ +}}return %arg0 : i32
  func.return %a : i32
}
// -----
func.func private @pair(i32, f32) -> (i64, index)
// CHECK-LABEL: func @direct
func.func @direct(%a: i32, %b: f32) -> index {
  // CHECK: %0:2 = call @pair(%arg0, %arg1) {no_inline} : (i32, f32) -> (i64, index)
  %0:2 = func.call @pair(%a, %b) {no_inline} : (i32, f32) -> (i64, index)
  return %0#1 : index
}
// -----
func.func private @widen(i32) -> i64
// CHECK-LABEL: func @indirect
func.func @indirect(%a: i32) -> i64 {
  // CHECK: %f = constant @widen : (i32) -> i64
  %0 = func.constant @widen : (i32) -> i64
  // CHECK: call_indirect %f(%arg0) : (i32) -> i64
  %1 = func.call_indirect %0(%a) : (i32) -> i64
  return %1 : i64
}
