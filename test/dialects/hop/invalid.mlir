// RUN: weft-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{mutates 'x', which must then be a memref, not tensor<4xf32>}}
hop.custom_op @f(x = mut tensor<4xf32>)
func.func @mutated_tensor() {
  return
}

// -----

hop.custom_op @f(x = %x: memref<4xf32>, t = %t: tensor<4xf32>) {
  // expected-error @+1 {{writes argument #0 of @f, which is not declared `mut`}}
  nd.write %t to %x : memref<4xf32>
}
func.func @undeclared_write() {
  return
}

// -----

hop.custom_op @f(x = %x: memref<4xf32>) -> memref<4xf32> {
  // expected-error @+1 {{returns an argument's memory, but results must be fresh}}
  hop.yield %x : memref<4xf32>
}
func.func @aliased_result() {
  return
}

// -----

func.func @not_declared() {
  // expected-error @+1 {{@f is not a hop.custom_op}}
  hop.call @f() : () -> ()
  return
}

// -----

// expected-note @+1 {{declared here}}
hop.custom_op @f(x = mut memref<4xf32>)
func.func @forgets_mut(%m: memref<4xf32>) {
  // expected-error @+1 {{must have the parameters of @f}}
  hop.call @f(x = %m) : (memref<4xf32>) -> ()
  return
}

// -----

// expected-note @+1 {{declared here}}
hop.custom_op @f() -> f32
func.func @drops_result() {
  // expected-error @+1 {{must have the results of @f}}
  hop.call @f() : () -> ()
  return
}

// -----

// expected-note @+1 {{declared here}}
hop.custom_op @f(x = mut memref<4x2xf32>)
func.func @slice_is_strided(%t: tensor<4x6xf32>) {
  // expected-error @+1 {{passes memref<4x2xf32, strided<[6, 1]>> as argument #0, where @f takes memref<4x2xf32>}}
  %u = hop.auto_functionalized_v2 @f(x = base 0 slice 1 from 1 to 3) bases(%t) : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}

// -----

hop.custom_op @f(x = mut memref<3xf32>)
func.func @slice_past_end(%t: tensor<4xf32>) {
  // expected-error @+1 {{slice must run forward within axis 0 of base 0}}
  %u = hop.auto_functionalized_v2 @f(x = base 0 slice 0 from 2 to 5) bases(%t) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

hop.custom_op @f(x = mut memref<3xf32>)
func.func @view_past_end(%t: tensor<4xf32>) {
  // expected-error @+1 {{view reaches past the end of base 0}}
  %u = hop.auto_functionalized_v2 @f(x = base 0 view offset 2 sizes [3] strides [1]) bases(%t) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

hop.custom_op @f(x = mut memref<4xf32>)
func.func @no_such_base(%t: tensor<4xf32>) {
  // expected-error @+1 {{view #0 must be a well-formed view of one of the 1 bases}}
  %u = hop.auto_functionalized_v2 @f(x = base 1) bases(%t) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

hop.custom_op @f(x = mut memref<4xf32>)
func.func @no_new_base(%t: tensor<4xf32>) {
  // expected-error @+1 {{needs a result for each base}}
  hop.auto_functionalized_v2 @f(x = base 0) bases(%t) : (tensor<4xf32>) -> ()
  return
}

// -----

func.func @mixed_list(%t: tensor<4xf32>) {
  // expected-error @+1 {{a list must hold only views of bases, or only values}}
  %u = hop.auto_functionalized_v2 @f(x = [base 0, %t]) bases(%t) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @wrong_yield(%x: f32) {
  %r = hop.control_deps after() {
  // expected-error @+1 {{value #0 is f32, but its hop.control_deps returns i32}}
    hop.yield %x : f32
  } : i32
  return
}

// -----

func.func @token_as_data(%p: i1) {
  %t = hop.control_deps after() {} : !hop.token
  // expected-error @+1 {{uses a !hop.token, which only `after` can}}
  %u = arith.select %p, %t, %t : !hop.token
  return
}

// -----

func.func @wide_predicate(%p: tensor<2xi1>) {
  // expected-error @+1 {{must be an i1, or a tensor of one i1}}
  hop.cond %p : tensor<2xi1> {} else {}
  return
}
