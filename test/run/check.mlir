// The custom op never does the same twice, so the check must fail.
// RUN: not weft-run %s %custom-ops --check -i 1.0 -i 2 2>&1 | FileCheck %s
// CHECK: error: argument 0 differs from the interpreter's: element [1] is 1.001, not 1.002 (1 of 2 differ)
// RUN: weft-run %s %custom-ops --check --tolerance=1e-3 -i 1.0 -i 2

// RUN: not weft-run %s %custom-ops --check -i 1.0 -i 1 2>&1 | FileCheck %s --check-prefix=GAP
// GAP: error: argument 0 differs from the interpreter's: memory outside its elements was written

!spaced = memref<2xf32, strided<[2]>>
hop.custom_op @drift(x = mut !spaced, at = index) attributes {target = "test::drift"}

func.func @main(%x: !spaced, %at: index) {
  hop.call @drift(x = mut %x, at = %at) : (!spaced, index) -> ()
  return
}
