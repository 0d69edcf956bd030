// RUN: weft-opt %s --split-input-file --verify-roundtrip | FileCheck %s

// CHECK-LABEL: func @branches
func.func @branches(%c: i1, %a: i32, %b: f32) -> i32 {
  // CHECK: cf.assert %arg0, "needs \22c\22"
  cf.assert %c, "needs \"c\""
  // CHECK: cf.cond_br %arg0 weights([1, 0]), ^bb1, ^bb2(%arg1, %arg2 : i32, f32)
  cf.cond_br %c weights([1, 0]), ^left, ^join(%a, %b : i32, f32)
^left:
  %twice = arith.addi %a, %a : i32
  // CHECK: cf.br ^bb2(%0, %arg2 : i32, f32)
  cf.br ^join(%twice, %b : i32, f32)
^join(%x: i32, %y: f32):
  return %x : i32
}
// -----
// CHECK-LABEL: func @switches
func.func @switches(%flag: i8, %a: i32) {
  //      CHECK: cf.switch %arg0 : i8, [
  // CHECK-NEXT:   default: ^bb2(%arg1 : i32),
  // CHECK-NEXT:   -4: ^bb1,
  // CHECK-NEXT:   5: ^bb2(%arg1 : i32)
  // CHECK-NEXT: ] {note}
  cf.switch %flag : i8, [default: ^end(%a : i32), 252: ^again, 5: ^end(%a : i32)] {note}
^again:
  //      CHECK: cf.switch %arg1 : i32, [
  // CHECK-NEXT:   default: ^bb1
  // CHECK-NEXT: ]
  cf.switch %a : i32, [default: ^again]
^end(%x: i32):
  return
}
