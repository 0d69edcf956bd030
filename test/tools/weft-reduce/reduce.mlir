// DEFINE: %{plugin} = --load-dialect-plugin %build/lib/libtesting.so
// RUN: weft-reduce %{plugin} %s --match 'told to fail' -- weft-opt %{plugin} --test-misbehave | FileCheck %s

//      CHECK: module {
// CHECK-NEXT:   func.func @main() {
// CHECK-NEXT:     constant 0 : i32
// CHECK-NEXT:     test.ordered(%{{.*}}) {test.do = "fail"}
// CHECK-NEXT:     return
// CHECK-NEXT:   }
// CHECK-NEXT: }

// A hang is a failure too.
// RUN: echo 'module @slow {}' > %t.mlir
// RUN: weft-reduce %t.mlir --timeout 1 -o %t.out -- sh -c 'sleep 60'
// RUN: grep @slow %t.out

// RUN: not weft-reduce %{plugin} %s -- true 2>&1 | FileCheck %s --check-prefix=PASSES
// PASSES: the command does not fail on the input
// RUN: not weft-reduce %{plugin} %s -- %t.absent 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: cannot run '{{.*}}.absent'

func.func private @helper(%x: f32) -> f32 {
  %r = math.exp %x : f32
  return %r : f32
}

func.func @main(%x: f32, %n: index, %c: i1) -> (f32, i32) {
  %y = call @helper(%x) : (f32) -> f32
  %i = arith.fptosi %y : f32 to i32
  %sum = scf.for %k = %n to %n step %n iter_args(%acc = %y) -> f32 {
    %next = arith.addf %acc, %y : f32
    scf.if %c {
      hop.control_deps after(%next : f32) {
        test.ordered(%i) {test.do = "fail", test.noise = 1} : (i32) -> ()
      }
    }
    scf.yield %next : f32
  }
  return %sum, %i : f32, i32
}
