// RUN: weft-opt %s --allow-unregistered-dialect --verify-roundtrip | FileCheck %s
// What mlir-opt drops, refuses, or prints so that it cannot be read back.

// CHECK: () -> !t.a-
"t.dash"() : () -> !t.a-

// CHECK: () -> !t<a<b> c<d>>
"t.two_bodies"() : () -> !t<a<b> c<d>>

// CHECK: () -> memref<2xf32, #t.layout, #t.space>
"t.layout"() : () -> memref<2xf32, #t.layout, #t.space>

// CHECK: func.func private @f() attributes {t.extra}
"func.func"() <{sym_name = "f", sym_visibility = "private", function_type = () -> (), t.extra}> ({}) : () -> ()
