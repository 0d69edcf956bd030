// RUN: weft-opt %s --load-dialect-plugin %build/lib/libtesting.so --allow-unregistered-dialect \
// RUN:   --test-dependences --test-dependences=distinct --mlir-disable-threading 2>&1 >/dev/null | FileCheck %s

// CHECK-LABEL: @memory
//  CHECK-NEXT: read_a <-;
//  CHECK-NEXT: read_b <-;
//  CHECK-NEXT: write_b <- read_a:data read_a:memory read_b:memory;
//  CHECK-NEXT: reread_a <- write_b:memory;
// CHECK-LABEL: @memory
//       CHECK: write_b <- read_a:data read_b:memory;
//  CHECK-NEXT: reread_a <-;
//  CHECK-NEXT: unknown <- read_a:memory write_b:memory reread_a:memory;
//  CHECK-NEXT: last_read <- unknown:memory;
func.func @memory(%a: memref<4xf32>, %b: memref<4xf32>) {
  %0 = nd.read %a {id = "read_a"} : memref<4xf32>
  %1 = nd.read %b {id = "read_b"} : memref<4xf32>
  nd.write %0 to %b {id = "write_b"} : memref<4xf32>
  %2 = nd.read %a {id = "reread_a"} : memref<4xf32>
  "x.unknown"() {id = "unknown"} : () -> ()
  %3 = nd.read %a {id = "last_read"} : memref<4xf32>
  return
}

// CHECK-LABEL: @regions_and_guards
//  CHECK-NEXT: value <-;
//  CHECK-NEXT: ordered <-;
//  CHECK-NEXT: branch <- value:data ordered:order;
//  CHECK-NEXT: guard <-;
//  CHECK-NEXT: guarded <- guard:guard;
func.func @regions_and_guards(%c: i1) {
  %v = test.pure() {id = "value"} : () -> i32
  test.ordered() {id = "ordered"} : () -> ()
  scf.if %c {
    test.ordered(%v) : (i32) -> ()
  } {id = "branch"}
  cf.assert %c, "holds" {id = "guard"}
  test.pure() {id = "guarded"} : () -> ()
  return
}
