// RUN: weft-opt %s --split-input-file --reinplace --canonicalize-auto-functionalized -o %t.mlir
// RUN: FileCheck %s --input-file %t.mlir --implicit-check-not=nd.clone \
// RUN:   --implicit-check-not=auto_functionalized
//
// The passes change no result, and the compiled programs agree with the interpreter.
// RUN: %if compiler %{ weft-run %s --split-input-file --interpret > %t.before %}
// RUN: %if compiler %{ weft-run %t.mlir --split-input-file --interpret --order-seed=1 | diff %t.before - %}
// RUN: %if compiler %{ weft-run %s --split-input-file --check -q %}

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// CHECK-LABEL: func @written_back(
//  CHECK-SAME:   %[[X:[^:]+]]:
//  CHECK-NEXT:   hop.call @square(x = mut %[[X]])
//  CHECK-NEXT:   hop.call @square(x = mut %[[X]])
//  CHECK-NEXT:   return
func.func @written_back(%x: memref<8xf32>) {
  %t0 = nd.read %x : memref<8xf32>
  %t1 = hop.auto_functionalized_v2 @square(x = base 0) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
  %t2 = hop.auto_functionalized_v2 @square(x = base 0) bases(%t1) : (tensor<8xf32>) -> tensor<8xf32>
  nd.write %t2 to %x : memref<8xf32>
  return
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// CHECK-LABEL: func @dead_base(
//       CHECK:   %[[M:.+]] = nd.to_memref
//  CHECK-NEXT:   hop.call @square(x = mut %[[M]])
func.func @dead_base(%x: tensor<8xf32>) -> tensor<8xf32> {
  %t0 = arith.addf %x, %x : tensor<8xf32>
  %t1 = hop.auto_functionalized_v2 @square(x = base 0) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
  return %t1 : tensor<8xf32>
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// CHECK-LABEL: func @old_value_is_read(
//       CHECK:   %[[M:.+]] = nd.clone {{.*}}"its old value is read again"
//  CHECK-NEXT:   hop.call @square(x = mut %[[M]])
func.func @old_value_is_read(%x: tensor<8xf32>) -> tensor<8xf32> {
  %t0 = arith.addf %x, %x : tensor<8xf32>
  %t1 = hop.auto_functionalized_v2 @square(x = base 0) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
  %r = arith.subf %t1, %t0 : tensor<8xf32>
  return %r : tensor<8xf32>
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// CHECK-LABEL: func @input_is_not_written_back(
//       CHECK:   nd.clone {{.*}}"it is an input, whose contents are still needed"
func.func @input_is_not_written_back(%x: memref<8xf32>) -> tensor<8xf32> {
  %t0 = nd.read %x : memref<8xf32>
  %t1 = hop.auto_functionalized_v2 @square(x = base 0) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
  return %t1 : tensor<8xf32>
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// Cloning the base would take a second copy, to write it back.
// CHECK-LABEL: func @written_back_and_old_value_is_read(
//  CHECK-SAME:   %[[X:[^:]+]]:
//       CHECK:   nd.clone
//       CHECK:   hop.call @square(x = mut %[[X]])
//   CHECK-NOT:   nd.write
//       CHECK:   return
func.func @written_back_and_old_value_is_read(%x: memref<8xf32>) -> tensor<8xf32> {
  %t0 = nd.read %x : memref<8xf32>
  %t1 = hop.auto_functionalized_v2 @square(x = base 0) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
  %r = arith.subf %t1, %t0 : tensor<8xf32>
  nd.write %t1 to %x : memref<8xf32>
  return %r : tensor<8xf32>
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// CHECK-LABEL: func @only_the_slice_is_saved(
//       CHECK:   nd.clone {{.*}} -> memref<2xf32>
func.func @only_the_slice_is_saved(%x: memref<8xf32>) -> tensor<2xf32> {
  %t0 = nd.read %x : memref<8xf32>
  %old = nd.slice %t0 starts [3] sizes [2] steps [1] : tensor<8xf32> -> tensor<2xf32>
  %t1 = hop.auto_functionalized_v2 @square(x = base 0) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
  nd.write %t1 to %x : memref<8xf32>
  return %old : tensor<2xf32>
}

// -----

hop.custom_op @square(x = mut %x: memref<4xf32>) {
  %old = nd.read %x : memref<4xf32>
  %new = arith.mulf %old, %old : tensor<4xf32>
  nd.write %new to %x : memref<4xf32>
}

// CHECK-LABEL: func @other_slice_is_untouched(
func.func @other_slice_is_untouched(%x: memref<8xf32>) -> tensor<4xf32> {
  %t0 = nd.read %x : memref<8xf32>
  %low = nd.slice %t0 starts [0] sizes [4] steps [1] : tensor<8xf32> -> tensor<4xf32>
  %t1 = hop.auto_functionalized_v2 @square(x = base 0 slice 0 from 4 to 8) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
  %r = arith.negf %low : tensor<4xf32>
  nd.write %t1 to %x : memref<8xf32>
  return %r : tensor<4xf32>
}

// -----

hop.custom_op @square(x = mut %x: memref<4xf32>) {
  %old = nd.read %x : memref<4xf32>
  %new = arith.mulf %old, %old : tensor<4xf32>
  nd.write %new to %x : memref<4xf32>
}

// CHECK-LABEL: func @through_views_and_back(
func.func @through_views_and_back(%x: memref<2x4xf32>) {
  %t0 = nd.read %x : memref<2x4xf32>
  %row = nd.slice %t0 starts [1, 0] sizes [1, 4] steps [1, 1] : tensor<2x4xf32> -> tensor<1x4xf32>
  %flat = nd.reshape %row to [4] : tensor<1x4xf32> -> tensor<4xf32>
  %new = hop.auto_functionalized_v2 @square(x = base 0) bases(%flat) : (tensor<4xf32>) -> tensor<4xf32>
  %back = nd.reshape %new to [1, 4] : tensor<4xf32> -> tensor<1x4xf32>
  %t1 = nd.update %t0, %back starts [1, 0] steps [1, 1] : tensor<2x4xf32>, tensor<1x4xf32>
  nd.write %t1 to %x : memref<2x4xf32>
  return
}

// -----

hop.custom_op @difference(target = mut %x: memref<8xf32>, source = %y: tensor<8xf32>) {
  %zeros = arith.constant dense<0.0> : tensor<8xf32>
  nd.write %zeros to %x : memref<8xf32>
  %new = arith.negf %y : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// CHECK-LABEL: func @read_only_operand_is_the_base(
//       CHECK:   nd.clone {{.*}}"another operand of the op shares its memory"
func.func @read_only_operand_is_the_base(%x: tensor<8xf32>) -> tensor<8xf32> {
  %t0 = arith.addf %x, %x : tensor<8xf32>
  %t1 = hop.auto_functionalized_v2 @difference(target = base 0, source = %t0) bases(%t0)
      : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %t1 : tensor<8xf32>
}

// -----

hop.custom_op @split(a = mut %a: memref<8xf32>, b = mut %b: memref<8xf32>, x = %x: tensor<8xf32>) {
  nd.write %x to %a : memref<8xf32>
  %negated = arith.negf %x : tensor<8xf32>
  nd.write %negated to %b : memref<8xf32>
}

// CHECK-LABEL: func @twin_bases_stay_distinct(
//       CHECK:   nd.clone
func.func @twin_bases_stay_distinct(%x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %t = arith.addf %x, %x : tensor<8xf32>
  %r:2 = hop.auto_functionalized_v2 @split(a = base 0, b = base 1, x = %x) bases(%t, %t)
      : (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>)
  return %r#0, %r#1 : tensor<8xf32>, tensor<8xf32>
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// CHECK-LABEL: func @expanded_base(
//       CHECK:   nd.clone
func.func @expanded_base(%x: tensor<1xf32>) -> tensor<8xf32> {
  %one = arith.addf %x, %x : tensor<1xf32>
  %t0 = nd.broadcast %one [0] to [8] : tensor<1xf32> -> tensor<8xf32>
  %t1 = hop.auto_functionalized_v2 @square(x = base 0) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
  return %t1 : tensor<8xf32>
}

// -----

coll.group @group {size = 1}
hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// CHECK-LABEL: func @held_by_a_collective(
//       CHECK:   nd.clone {{.*}}"a collective holds it until its wait"
func.func @held_by_a_collective(%x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %t0 = arith.addf %x, %x : tensor<8xf32>
  %f = coll.all_gather_into_tensor %t0 group @group : tensor<8xf32> -> !coll.future<tensor<8xf32>>
  %t1 = hop.auto_functionalized_v2 @square(x = base 0) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
  %all = coll.wait_tensor %f : !coll.future<tensor<8xf32>>
  return %t1, %all : tensor<8xf32>, tensor<8xf32>
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// CHECK-LABEL: func @memref_is_read_before_the_write_back(
//       CHECK:   nd.clone
//       CHECK:   nd.write
func.func @memref_is_read_before_the_write_back(%x: memref<8xf32>) -> tensor<8xf32> {
  %t0 = nd.read %x : memref<8xf32>
  %t1 = hop.auto_functionalized_v2 @square(x = base 0) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
  %again = nd.read %x : memref<8xf32>
  nd.write %t1 to %x : memref<8xf32>
  return %again : tensor<8xf32>
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// Order is not data: an edge from the old value does not keep it alive.
// CHECK-LABEL: func @nested_control_deps(
//  CHECK-SAME:   %[[X:[^:]+]]:
//       CHECK:   hop.control_deps after(%
//       CHECK:     hop.call @square(x = mut %[[X]])
//   CHECK-NOT:   nd.write
//       CHECK:   return
func.func @nested_control_deps(%x: memref<8xf32>, %y: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %t0 = nd.read %x : memref<8xf32>
  %first = arith.negf %y : tensor<8xf32>
  %t1 = hop.control_deps after(%first : tensor<8xf32>) {
    %inner = hop.control_deps after(%t0 : tensor<8xf32>) {
      %new = hop.auto_functionalized_v2 @square(x = base 0) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
      hop.yield %new : tensor<8xf32>
    } : tensor<8xf32>
    hop.yield %inner : tensor<8xf32>
  } : tensor<8xf32>
  %last = hop.control_deps after(%t0, %t1 : tensor<8xf32>, tensor<8xf32>) {
    %sum = arith.addf %y, %y : tensor<8xf32>
    hop.yield %sum : tensor<8xf32>
  } : tensor<8xf32>
  nd.write %t1 to %x : memref<8xf32>
  return %first, %last : tensor<8xf32>, tensor<8xf32>
}
