// RUN: weft-opt %s --split-input-file --verify-diagnostics

func.func @no_such_axis(%x: tensor<2xf32>) {
  // expected-error @+1 {{tensor<2xf32> has no axis 1}}
  %n = nd.dim %x, 1 : tensor<2xf32>
  return
}

// -----

func.func @unsupported_element(%x: tensor<2xi7>) {
  // expected-error @+1 {{must be a ranked tensor of i1, i8 to i64}}
  %p = nd.permute %x [0] : tensor<2xi7> -> tensor<2xi7>
  return
}

// -----

func.func @size_overflows() {
  // expected-error @+1 {{up to 64 axes and 2^63 bytes}}
  %e = nd.empty [4294967296, 4294967296] : tensor<4294967296x4294967296xf32>
  return
}

// -----

func.func @negative_size() {
  // expected-error @+1 {{'sizes' must not be negative, but has -3}}
  %e = nd.empty [-3] : tensor<?xf32>
  return
}

// -----

func.func @type_says_more(%n: index) {
  // expected-error @+1 {{result must have the shape of tensor<?xf32>, but is tensor<4xf32>}}
  %e = nd.empty [%n] : tensor<4xf32>
  return
}

// -----

func.func @value_without_place(%n: index) {
  // expected-error @+1 {{has 1 values for 'sizes', which has places for 0}}
  %e = "nd.empty"(%n) <{sizes = array<i64: 4>}> : (index) -> tensor<4xf32>
  return
}

// -----

func.func @float_iota() {
  // expected-error @+1 {{counts in integers, not in f32}}
  %i = nd.iota 0 [4] : tensor<4xf32>
  return
}

// -----

func.func @stretch(%x: tensor<2xf32>) {
  // expected-error @+1 {{cannot stretch axis 0 from 2 to 4}}
  %b = nd.broadcast %x [0] to [4] : tensor<2xf32> -> tensor<4xf32>
  return
}

// -----

func.func @broadcast_permutes(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{dims must ascend}}
  %b = nd.broadcast %x [1, 0] to [2, 2] : tensor<2x2xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @reshape_count(%x: tensor<6xf32>) {
  // expected-error @+1 {{cannot reshape 6 elements into 8}}
  %r = nd.reshape %x to [2, 4] : tensor<6xf32> -> tensor<2x4xf32>
  return
}

// -----

func.func @reshape_element(%x: tensor<6xf32>) {
  // expected-error @+1 {{tensor<6xi32> must have elements of type f32}}
  %r = nd.reshape %x to [6] : tensor<6xf32> -> tensor<6xi32>
  return
}

// -----

func.func @repeated_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{dims must name each axis of tensor<2x3xf32> once}}
  %p = nd.permute %x [0, 0] : tensor<2x3xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @unpermuted_result(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{result must be tensor<3x2xf32>, but is tensor<2x3xf32>}}
  %p = nd.permute %x [1, 0] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @slice_past_end(%x: tensor<8xf32>) {
  // expected-error @+1 {{4 elements from 2 in steps of 2 leave axis 0 of tensor<8xf32>}}
  %s = nd.slice %x starts [2] sizes [4] steps [2] : tensor<8xf32> -> tensor<4xf32>
  return
}

// -----

func.func @slice_before_start(%x: tensor<8xf32>) {
  // expected-error @+1 {{4 elements from 2 in steps of -1 leave axis 0}}
  %s = nd.slice %x starts [2] sizes [4] steps [-1] : tensor<8xf32> -> tensor<4xf32>
  return
}

// -----

func.func @zero_step(%x: tensor<8xf32>) {
  // expected-error @+1 {{steps must not be 0}}
  %s = nd.slice %x starts [2] sizes [4] steps [0] : tensor<8xf32> -> tensor<4xf32>
  return
}

// -----

func.func @too_few_starts(%x: tensor<8xf32>) {
  // expected-error @+1 {{'starts' must have 1 entries, but has 0}}
  %s = nd.slice %x starts [] sizes [4] steps [1] : tensor<8xf32> -> tensor<4xf32>
  return
}

// -----

func.func @update_rank(%x: tensor<8xf32>, %y: tensor<f32>) {
  // expected-error @+1 {{source must have the rank of tensor<8xf32>}}
  %u = nd.update %x, %y starts [0] steps [1] : tensor<8xf32>, tensor<f32>
  return
}

// -----

func.func @concat_mismatch(%x: tensor<2x3xf32>, %y: tensor<2x4xf32>) {
  // expected-error @+1 {{inputs must agree on each axis but 0, which tensor<2x4xf32> does not}}
  %c = nd.concat 0 %x, %y : tensor<2x3xf32>, tensor<2x4xf32> -> tensor<4x3xf32>
  return
}

// -----

func.func @pad_shape(%x: tensor<2xf32>, %s: f32) {
  // expected-error @+1 {{result must have the shape of tensor<5xf32>}}
  %p = nd.pad %x, %s low [1] high [2] : tensor<2xf32> -> tensor<4xf32>
  return
}

// -----

func.func @bitwise_floats(%x: tensor<2xf32>) {
  // expected-error @+1 {{'and' needs integers, not f32}}
  %r = nd.reduce and %x [0] : tensor<2xf32> -> tensor<f32>
  return
}

// -----

func.func @descending_axes(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{axes must ascend}}
  %r = nd.reduce sum %x [1, 0] : tensor<2x2xf32> -> tensor<f32>
  return
}

// -----

func.func @scan_positions(%x: tensor<2xf32>) {
  // expected-error @+1 {{cannot scan with 'argmax'}}
  %r = nd.scan argmax %x 0 : tensor<2xf32>
  return
}

// -----

func.func @index_shape(%x: tensor<9xf32>, %i: tensor<3xi64>) {
  // expected-error @+1 {{index tensors must have the shape of tensor<4xf32>}}
  %g = nd.gather %x [%i] : tensor<9xf32>, tensor<3xi64> -> tensor<4xf32>
  return
}

// -----

func.func @passed_axis_too_long(%x: tensor<9x2xf32>, %i: tensor<3xi64>) {
  // expected-error @+1 {{axis 0 of tensor<3xf32> is longer than axis 1 of tensor<9x2xf32>}}
  %g = nd.gather %x [%i, 0] : tensor<9x2xf32>, tensor<3xi64> -> tensor<3xf32>
  return
}

// -----

func.func @matmul_inner(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{tensor<2x3xf32> times tensor<2x3xf32> is not tensor<2x3xf32>}}
  %m = nd.matmul %a, %a : tensor<2x3xf32>, tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @matmul_bias(%a: tensor<2x2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{bias must have one element for each column}}
  %m = nd.matmul %a, %a bias %b : tensor<2x2xf32>, tensor<2x2xf32>, tensor<3xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @matmul_mixes_memory(%a: tensor<2x2xf32>, %m: memref<2x2xf32>) {
  // expected-error @+1 {{takes tensors with a result, or memrefs with `into`}}
  nd.matmul %a, %a into %m : tensor<2x2xf32>, tensor<2x2xf32> into memref<2x2xf32>
  return
}

// -----

func.func @many_items(%x: tensor<2xf32>) {
  // expected-error @+1 {{tensor<2xf32> must have one element}}
  %i = nd.item %x : tensor<2xf32>
  return
}

// -----

func.func @layout_left_out() {
  // expected-error @+1 {{result must be memref<2x3xf32, strided<[1, 2]>>, or say less than that}}
  %m = nd.alloc [2, 3] strides [1, 2] : memref<2x3xf32>
  return
}

// -----

func.func @view_past_end(%m: memref<8xf32>) {
  // expected-error @+1 {{spans 4 elements from 1, but memref<8xf32> has room for 4}}
  %v = nd.view %m offset 1 sizes [4] strides [1] : memref<8xf32> -> memref<4xi64>
  return
}

// -----

func.func @offset_in_type(%m: memref<8xf32, strided<[1], offset: 2>>) {
  // expected-error @+1 {{with no offset and no negative stride}}
  %t = nd.read %m : memref<8xf32, strided<[1], offset: 2>>
  return
}

// -----

func.func @write_shape(%t: tensor<4xf32>, %m: memref<8xf32>) {
  // expected-error @+1 {{memref<8xf32> holds a tensor<8xf32>, not a tensor<4xf32>}}
  nd.write %t to %m : memref<8xf32>
  return
}
