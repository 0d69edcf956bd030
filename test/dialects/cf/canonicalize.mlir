// RUN: weft-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func @known_flags
//  CHECK-NEXT:   return %arg1
func.func @known_flags(%a: i32, %b: i32) -> i32 {
  %true = arith.constant true
  %five = arith.constant 5 : i8
  cf.assert %true, "holds"
  cf.cond_br %true, ^switch, ^end(%a : i32)
^switch:
  cf.switch %five : i8, [default: ^end(%a : i32), 5: ^end(%b : i32)]
^end(%x: i32):
  return %x : i32
}

// CHECK-LABEL: func @diamond_becomes_select
//  CHECK-NEXT:   %[[R:.+]] = arith.select %arg0, %arg1, %arg2
//  CHECK-NEXT:   return %[[R]]
func.func @diamond_becomes_select(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  cf.br ^end(%a : i32)
^right:
  cf.br ^end(%b : i32)
^end(%x: i32):
  return %x : i32
}

// CHECK-LABEL: func @dead_cycle
//   CHECK-NOT:   arith.addi
//       CHECK: ^bb1:
func.func @dead_cycle(%a: i32, %test: () -> i1) {
  cf.br ^loop(%a : i32)
^loop(%sum: i32):
  %next = arith.addi %sum, %a : i32
  %again = call_indirect %test() : () -> i1
  cf.cond_br %again, ^loop(%next : i32), ^end
^end:
  return
}

// Merging the blocks of the loop, once nothing enters it, would define %x by itself.
// CHECK-LABEL: func @loop_becomes_unreachable
//  CHECK-NEXT:   return
func.func @loop_becomes_unreachable(%a: i32, %use: (i32) -> ()) {
  %false = arith.constant false
  %one = arith.constant 1 : i32
  cf.cond_br %false, ^head(%a : i32), ^end
^head(%x: i32):
  %y = arith.addi %x, %one : i32
  call_indirect %use(%y) : (i32) -> ()
  cf.br ^tail
^tail:
  %z = arith.addi %y, %one : i32
  cf.br ^head(%z : i32)
^end:
  return
}

// CHECK-LABEL: func @endless_loop_stays
//       CHECK: ^bb1:
//  CHECK-NEXT:   cf.br ^bb1
func.func @endless_loop_stays() {
  cf.br ^a
^a:
  cf.br ^b
^b:
  cf.br ^a
}
