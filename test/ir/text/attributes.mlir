// RUN: weft-opt %s --allow-unregistered-dialect --verify-roundtrip --mlir-print-local-scope | FileCheck %s

// CHECK: {a = 255 : i64, b = -1 : i8, c = 255 : ui8, d = -128 : si8, e = true, f = -16 : index}
"t.integers"() {a = 0xff, b = 255 : i8, c = 255 : ui8, d = - 128 : si8, e = 1 : i1, f = -0x10 : index} : () -> ()

// CHECK: {a = -9223372036854775808 : i64, b = 340282366920938463463374607431768211456 : i200}
"t.wide"() {a = -9223372036854775808, b = 0x100000000000000000000000000000000 : i200} : () -> ()

// CHECK: {a = 1.000000e+00 : f64, b = -0.000000e+00 : f32, c = 0x7FC00001 : f32, d = 1.000000e+00 : f16, e = 0.333333343 : f32}
"t.floats"() {a = 1., b = -0.0 : f32, c = 0x7fc00001 : f32, d = 0x3C00 : f16, e = 3.3333333333E-1 : f32} : () -> ()

// CHECK: {a = "\0A\09\22\\\00\C3\A9", b = "typed" : i32, c = ""}
"t.strings"() {a = "\n\t\"\\\00é", b = "typed" : i32, c = "" : none} : () -> ()

// Only in an array do i64 and f64 go without saying.
// CHECK: {a = [1, 1.000000e+00, 1 : i32, 0x7FF0000000000000 : f64, unit, [], {b = 1 : i64}, i32]}
"t.array"() {a = [1, 1.0, 1 : i32, 0x7FF0000000000000 : f64, unit, [], {b = 1}, i32]} : () -> ()

// CHECK: {"1", a, "a b" = {}, a.b$c, i32, true}
"t.keys"() {true, "a" = unit, "a b" = {}, i32, a.b$c, "1"} : () -> ()

// CHECK: {a = @f, b = @a::@"b c"::@d, c = @"\C3\A9"}
"t.symbols"() {a = @"f", b = @a : : @"b c"::@d, c = @"é"} : () -> ()

// CHECK: {a = array<i64>, b = array<i1: true, false>, c = array<i24: -1, 16>, d = array<bf16: 1.500000e+00>, e = array<i0: 0, 0>}
"t.dense_arrays"() {a = array<i64>, b = array<i1: true, false>, c = array<i24: -1, 0x10>, d = array<bf16: 1.5>, e = array<i0: 0, 0>} : () -> ()

// CHECK: {a = distinct[0]<>, b = distinct[1]<1 : i64>, c = distinct[0]<>, d = distinct[2]<>}
"t.distinct"() {a = distinct[7]<>, b = distinct[0]<1>, c = distinct[7]<unit>, d = distinct[8]<>} : () -> ()

// CHECK: {a = strided<[1, ?], offset: ?>}
"t.strided"() {a = strided<[1, ?], offset: ?>} : () -> ()

// Properties stay apart from attributes, and need not be a dictionary.
// CHECK: "t.properties"() <{a = 1 : i64}> {a = 2 : i64}
"t.properties"() <{a = 1}> {a = 2} : () -> ()
// CHECK: "t.properties"() <[1, 2]> :
"t.properties"() <[1, 2]> {} : () -> ()
