// RUN: weft-opt %s --allow-unregistered-dialect --verify-roundtrip | FileCheck %s
// RUN: not weft-opt %s 2>&1 | FileCheck %s --check-prefix=STRICT

// STRICT: opaque.mlir:[[@LINE+2]]:1: error: unknown op 't.forms'; its dialect is not registered, but --allow-unregistered-dialect lets it pass
// CHECK: () -> (!t.a, !t.a<1>, !t<"text">, !t<a b>, !t<>, !t<a-b>)
"t.forms"() : () -> (!t<a>, !t<a<1>>, !t<"text">, !t<a b>, !t<>, !t.a-b)

// CHECK: {a = #t.a<(i1) -> [ {x} ],  ">\"" % ^ é>, b = #t.b : i32}
"t.bodies"() {a = #t.a<(i1) -> [ {x} ],  ">\"" % ^ é>, b = #t.b : i32} : () -> ()

// CHECK:      () -> !t.lines<
// CHECK-NEXT: second>
// CHECK-NEXT: "t.next"
"t.lines"() : () -> !t.lines<
  second>
"t.next"() : () -> ()

// CHECK: () -> (memref<2xf32, #gpu.address_space<global>>, tensor<2x!t.a, #t.encoding<1>>)
"t.parts"() : () -> (memref<2xf32, #gpu.address_space<global>>, tensor<2x!t.a, #t.encoding<1>>)

// CHECK: "t.any name\22"()
"t.any name\""() : () -> ()
