// RUN: weft-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @+1 {{out of range}}
#a = 256 : i8
// -----
// expected-error @+1 {{out of range}}
#a = 128 : si8
// -----
// expected-error @+1 {{out of range}}
#a = -1 : ui8
// -----
// expected-error @+1 {{out of range}}
#a = 9223372036854775808 : index
// -----
// expected-error @+1 {{out of range}}
#a = -0
// -----
// expected-error @+1 {{it is not an integer}}
#a = dense<1.0> : tensor<i32>
// -----
// expected-error @+2 {{the literal 1.0 before this is a float, but its type is i32}}
#a = 1.0 : i32
#b = 1
// -----
// expected-error @+1 {{expected '>', found 'x'}}
#a = dense<"0x01" x> : tensor<i8>
// -----
// expected-error @+1 {{a float needs a decimal point}}
#a = 1 : f32
// -----
// expected-error @+1 {{take no minus sign}}
#a = -0x1 : f32
// -----
// expected-error @+1 {{too many bits}}
#a = 0x10000 : f16
// -----
// expected-error @+1 {{only integer, index and float types}}
#a = 1 : none
// -----
// expected-error @+1 {{expected a number}}
#a = -true
// -----
// expected-error @+1 {{expected an attribute, found 'nothing'}}
#a = nothing
// -----
// expected-error @+1 {{already has a key 'a'}}
#a = {a, "a"}
// -----
// expected-error @+1 {{cannot be empty}}
#a = {""}
// -----
// expected-error @+1 {{expected the name of an attribute}}
#a = {1}
// -----
// expected-error @+1 {{expected an attribute}}
#a = [1,]
// -----
// expected-error @+1 {{expected a symbol}}
#a = @a::b
// -----
// expected-error @+1 {{there is no attribute #builtin.b}}
#a = #builtin.b
// -----
// expected-error @+1 {{first given as referring to 1 : i64}}
#a = [distinct[0]<1>, distinct[0]<2>]
// -----
// expected-error @+1 {{integers or floats of whole bytes, not i4}}
#a = array<i4: 1>
// -----
// expected-error @+1 {{expected true or false}}
#a = array<i1: 1>
// -----
// expected-error @+1 {{true and false are one bit wide}}
#a = array<i8: true>
// -----
// expected-error @+1 {{a type of static shape, not i8}}
#a = dense<1> : i8
// -----
// expected-error @+1 {{a type of static shape}}
#a = dense<1> : tensor<?xi8>
// -----
// expected-error @+1 {{the literal is empty}}
#a = dense<> : tensor<1xi8>
// -----
// expected-error @+1 {{the literal has the shape [1], unlike tensor<2xi8>}}
#a = dense<[1]> : tensor<2xi8>
// -----
// expected-error @+1 {{more elements than its type}}
#a = dense<[1, 2]> : tensor<1xi8>
// -----
// expected-error @+1 {{differ in length or depth}}
#a = dense<[[1], [1, 2]]> : tensor<2x2xi8>
// -----
// expected-error @+1 {{differ in length or depth}}
#a = dense<[1, [1]]> : tensor<2xi8>
// -----
// expected-error @+1 {{differ in length or depth}}
#a = dense<[[], [[]]]> : tensor<2x0xi8>
// -----
// expected-error @+1 {{expected '>'}}
#a = dense<[1] 2> : tensor<1xi8>
// -----
// expected-error @+1 {{expected '('}}
#a = dense<1> : tensor<2xcomplex<i8>>
// -----
// expected-error @+1 {{expected a string}}
#a = dense<1> : tensor<2x!t.a>
// -----
// expected-error @+1 {{pairs of hex digits}}
#a = dense<"0x0G"> : tensor<1xi8>
// -----
// expected-error @+1 {{pairs of hex digits}}
#a = dense<"0x010"> : tensor<1xi8>
// -----
// expected-error @+1 {{3 bytes of hex data are neither 1 nor 2 elements}}
#a = dense<"0x010203"> : tensor<2xi8>
// -----
// expected-error @+1 {{outside the shape}}
#a = sparse<[[2]], [1]> : tensor<2xi8>
// -----
// expected-error @+1 {{one index for each axis}}
#a = sparse<[[0]], [1, 2]> : tensor<2xi8>
// -----
// expected-error @+1 {{expected a shaped type}}
#a = dense_resource<a> : i8
// -----
// expected-error @+1 {{'j' is not a declared}}
#a = affine_map<(i) -> (j)>
// -----
// expected-error @+1 {{'i' is declared twice}}
#a = affine_map<(i)[i] -> ()>
// -----
// expected-error @+1 {{one operand of '*' must be free of dimensions}}
#a = affine_map<(i) -> (i * i)>
// -----
// expected-error @+1 {{the right operand of 'mod'}}
#a = affine_map<(i) -> (1 mod i)>
// -----
// expected-error @+1 {{expected an affine expression}}
#a = affine_map<(i) -> (i +)>
// -----
// expected-error @+1 {{expected '>=', '<=' or '=='}}
#a = affine_set<(i) : (i > 0)>
// -----
// expected-error @+1 {{expected a location}}
#a = loc(1)
// -----
// expected-error @+1 {{above the limit}}
#a = loc("a":4294967296:1)
// -----
// expected-error @+1 {{expected 'at'}}
#a = loc(callsite("a" "b"))
// -----
// expected-error @+1 {{the alias #late is not defined}}
"t.op"() : () -> () loc(#late)
// -----
// expected-error @+1 {{expected a location, found 1 : i64}}
"t.op"() : () -> () loc(#late)
#late = 1
// -----
// expected-error @+1 {{expected dialect_resources or external_resources}}
{-# other: {} #-}
// -----
// expected-error @+1 {{in four bytes}}
{-# dialect_resources: {builtin: {a: "0x01"}} #-}
// -----
// expected-error @+1 {{is not a power of two}}
{-# dialect_resources: {builtin: {a: "0x03000000"}} #-}
// -----
// expected-error @+1 {{no dialect 'func' has resources}}
{-# dialect_resources: {func: {a: true}} #-}
