// RUN: weft-opt %s --inline --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
// RUN: not weft-opt %s --inline=strict 2>&1 | FileCheck %s --check-prefix=ERROR

// CHECK-LABEL: func @main
//       CHECK:   scf.if
//  CHECK-NEXT:     call @endless() {{.*}} loc(callsite("inner":1:1 at callsite("middle":2:2 at "outer":3:3)))

//      ERROR: inner:1:1: error: 'func.call' op cannot inline @endless
// ERROR-NEXT: middle:2:2: note: called from
// ERROR-NEXT: outer:3:3: note: called from
func.func @main(%c: i1) {
  call @two_blocks(%c) : (i1) -> () loc("outer":3:3)
  return
}

func.func private @two_blocks(%c: i1) {
  cf.br ^next
^next:
  call @one_block(%c) : (i1) -> () loc("middle":2:2)
  return
}

func.func private @one_block(%c: i1) {
  scf.if %c {
    func.call @endless() : () -> () loc("inner":1:1)
  }
  return
}

func.func private @endless() {
  call @endless() : () -> ()
  return
}
