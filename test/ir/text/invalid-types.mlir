// RUN: weft-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @+1 {{expected a type, found 'f33'}}
!a = f33
// -----
// expected-error @+1 {{above the limit of 16777215 bits}}
!a = i16777216
// -----
// expected-error @+1 {{expected 'x' after a size}}
!a = tensor<2f32>
// -----
// expected-error @+1 {{expected a type}}
!a = tensor<-1xf32>
// -----
// expected-error @+1 {{the size overflows}}
!a = tensor<9223372036854775808xf32>
// -----
// expected-error @+1 {{an unranked tensor has no encoding}}
!a = tensor<*xf32, 1>
// -----
// expected-error @+1 {{element type}}
!a = tensor<2xtensor<f32>>
// -----
// expected-error @+1 {{expected a type}}
!a = vector<?xf32>
// -----
// expected-error @+1 {{must be positive}}
!a = vector<0xf32>
// -----
// expected-error @+1 {{expected ']'}}
!a = vector<[2xf32>
// -----
// expected-error @+1 {{must be integers or floats}}
!a = complex<index>
// -----
// expected-error @+1 {{nothing may follow the memory space}}
!a = memref<2xf32, 1, strided<[1]>>
// -----
// expected-error @+1 {{an unranked memref has no layout}}
!a = memref<*xf32, strided<[1]>>
// -----
// expected-error @+1 {{expected an integer or '?'}}
!a = memref<2xf32, strided<[a]>>
// -----
// expected-error @+1 {{expected ',' or '>'}}
!a = memref<2xf32 1>
// -----
// expected-error @+1 {{expected '->'}}
!a = (i1)
// -----
// expected-error @+1 {{the alias !b is not defined}}
!a = !b
// -----
// expected-error @+1 {{there is no type !builtin.b}}
!a = !builtin.b
// -----
// expected-error @+1 {{'a-b' cannot be the name of a dialect}}
!a = !a-b.c
// -----
!a = i1
// expected-error @+1 {{the alias !a is already defined}}
!a = i1
// -----
// expected-error @+1 {{an alias cannot have a '.'}}
!a.b = i1
