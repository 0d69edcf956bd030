// RUN: weft-opt %s --split-input-file --reinplace --canonicalize-auto-functionalized -o %t.mlir
// RUN: FileCheck %s --input-file %t.mlir --implicit-check-not=nd.clone \
// RUN:   --implicit-check-not=auto_functionalized
//
// The passes change no result, and the compiled programs agree with the interpreter.
// RUN: %if compiler %{ weft-run %s --split-input-file --interpret > %t.before %}
// RUN: %if compiler %{ weft-run %t.mlir --split-input-file --interpret --order-seed=1 | diff %t.before - %}
// RUN: %if compiler %{ weft-run %s --split-input-file --check -q %}
//
// Bufferizing adds no copy to the clones.
// RUN: weft-opt %t.mlir --split-input-file --inline --lower-control-flow --canonicalize --fuse \
// RUN:   --symbol-dce --bufferize | FileCheck %s --check-prefix=COPY --implicit-check-not=weft.copy

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// CHECK-LABEL: func @branch_written_back(
//  COPY-LABEL: func @branch_written_back(
func.func @branch_written_back(%x: memref<8xf32>, %p: i1 {weft.input = true}) {
  %t0 = nd.read %x : memref<8xf32>
  %r = hop.cond %p : i1 -> (tensor<8xf32>) {
    %new = hop.auto_functionalized_v2 @square(x = base 0) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
    hop.yield %new : tensor<8xf32>
  } else {
    hop.yield %t0 : tensor<8xf32>
  }
  nd.write %r to %x : memref<8xf32>
  return
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// A use in the other branch does not come after the call.
// CHECK-LABEL: func @read_in_the_other_branch(
//  COPY-LABEL: func @read_in_the_other_branch(
func.func @read_in_the_other_branch(%x: tensor<8xf32>, %p: i1 {weft.input = true}) -> tensor<8xf32> {
  %t0 = arith.addf %x, %x : tensor<8xf32>
  %r = hop.cond %p : i1 -> (tensor<8xf32>) {
    %new = hop.auto_functionalized_v2 @square(x = base 0) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
    hop.yield %new : tensor<8xf32>
  } else {
    %negated = arith.negf %t0 : tensor<8xf32>
    hop.yield %negated : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// CHECK-LABEL: func @read_after_the_branch(
//       CHECK:   hop.cond
//       CHECK:   nd.clone
//  COPY-LABEL: func @read_after_the_branch(
//        COPY:   weft.copy
func.func @read_after_the_branch(%x: tensor<8xf32>, %p: i1 {weft.input = true}) -> tensor<8xf32> {
  %t0 = arith.addf %x, %x : tensor<8xf32>
  %r = hop.cond %p : i1 -> (tensor<8xf32>) {
    %new = hop.auto_functionalized_v2 @square(x = base 0) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
    hop.yield %new : tensor<8xf32>
  } else {
    hop.yield %t0 : tensor<8xf32>
  }
  %d = arith.subf %r, %t0 : tensor<8xf32>
  return %d : tensor<8xf32>
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// CHECK-LABEL: func @loop_written_back(
//  COPY-LABEL: func @loop_written_back(
func.func @loop_written_back(%x: memref<8xf32>, %n: index {weft.input = 2 : index}) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %t0 = nd.read %x : memref<8xf32>
  %r:2 = hop.while_loop (%t = %t0, %i = %zero) : (tensor<8xf32>, index) {
    %more = arith.cmpi slt, %i, %n : index
    hop.condition %more, %t, %i : i1, tensor<8xf32>, index
  } do {
  ^bb0(%t: tensor<8xf32>, %i: index):
    %new = hop.auto_functionalized_v2 @square(x = base 0) bases(%t) : (tensor<8xf32>) -> tensor<8xf32>
    %next = arith.addi %i, %one : index
    hop.yield %new, %next : tensor<8xf32>, index
  }
  nd.write %r#0 to %x : memref<8xf32>
  return
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// CHECK-LABEL: func @read_in_the_next_iteration(
//       CHECK:   hop.while_loop
//       CHECK:   nd.clone {{.*}}"its old value is read again in the next iteration"
//  COPY-LABEL: func @read_in_the_next_iteration(
//        COPY:   weft.copy
func.func @read_in_the_next_iteration(%x: tensor<8xf32>, %n: index {weft.input = 2 : index}) -> tensor<8xf32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %t0 = arith.addf %x, %x : tensor<8xf32>
  %sum0 = arith.negf %x : tensor<8xf32>
  %r:2 = hop.while_loop (%t = %sum0, %i = %zero) : (tensor<8xf32>, index) {
    %more = arith.cmpi slt, %i, %n : index
    hop.condition %more, %t, %i : i1, tensor<8xf32>, index
  } do {
  ^bb0(%t: tensor<8xf32>, %i: index):
    %new = hop.auto_functionalized_v2 @square(x = base 0) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
    %sum = arith.addf %t, %new : tensor<8xf32>
    %next = arith.addi %i, %one : index
    hop.yield %sum, %next : tensor<8xf32>, index
  }
  return %r#0 : tensor<8xf32>
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// One clone before the loop serves all iterations.
// CHECK-LABEL: func @initial_value_is_read_after_the_loop(
//       CHECK:   nd.clone
//       CHECK:   hop.while_loop
//  COPY-LABEL: func @initial_value_is_read_after_the_loop(
//        COPY:   weft.copy
func.func @initial_value_is_read_after_the_loop(%x: tensor<8xf32>, %n: index {weft.input = 2 : index}) -> tensor<8xf32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %t0 = arith.addf %x, %x : tensor<8xf32>
  %r:2 = hop.while_loop (%t = %t0, %i = %zero) : (tensor<8xf32>, index) {
    %more = arith.cmpi slt, %i, %n : index
    hop.condition %more, %t, %i : i1, tensor<8xf32>, index
  } do {
  ^bb0(%t: tensor<8xf32>, %i: index):
    %new = hop.auto_functionalized_v2 @square(x = base 0) bases(%t) : (tensor<8xf32>) -> tensor<8xf32>
    %next = arith.addi %i, %one : index
    hop.yield %new, %next : tensor<8xf32>, index
  }
  %d = arith.subf %r#0, %t0 : tensor<8xf32>
  return %d : tensor<8xf32>
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// CHECK-LABEL: func @carried_value_is_read_after_the_call(
//       CHECK:   hop.while_loop
//       CHECK:   nd.clone
//  COPY-LABEL: func @carried_value_is_read_after_the_call(
//        COPY:   weft.copy
func.func @carried_value_is_read_after_the_call(%x: tensor<8xf32>, %n: index {weft.input = 2 : index}) -> tensor<8xf32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %t0 = arith.addf %x, %x : tensor<8xf32>
  %r:2 = hop.while_loop (%t = %t0, %i = %zero) : (tensor<8xf32>, index) {
    %more = arith.cmpi slt, %i, %n : index
    hop.condition %more, %t, %i : i1, tensor<8xf32>, index
  } do {
  ^bb0(%t: tensor<8xf32>, %i: index):
    %new = hop.auto_functionalized_v2 @square(x = base 0) bases(%t) : (tensor<8xf32>) -> tensor<8xf32>
    %d = arith.subf %new, %t : tensor<8xf32>
    %next = arith.addi %i, %one : index
    hop.yield %d, %next : tensor<8xf32>, index
  }
  return %r#0 : tensor<8xf32>
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// CHECK-LABEL: func @edges_in_a_branch_in_a_loop(
//  COPY-LABEL: func @edges_in_a_branch_in_a_loop(
func.func @edges_in_a_branch_in_a_loop(%x: memref<8xf32>, %p: i1 {weft.input = true}, %n: index {weft.input = 2 : index}) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %t0 = nd.read %x : memref<8xf32>
  %r:2 = hop.while_loop (%t = %t0, %i = %zero) : (tensor<8xf32>, index) {
    %more = arith.cmpi slt, %i, %n : index
    hop.condition %more, %t, %i : i1, tensor<8xf32>, index
  } do {
  ^bb0(%t: tensor<8xf32>, %i: index):
    %c = hop.cond %p : i1 -> (tensor<8xf32>) {
      %once = hop.auto_functionalized_v2 @square(x = base 0) bases(%t) : (tensor<8xf32>) -> tensor<8xf32>
      %twice = hop.control_deps after(%once : tensor<8xf32>) {
        %new = hop.auto_functionalized_v2 @square(x = base 0) bases(%once) : (tensor<8xf32>) -> tensor<8xf32>
        hop.yield %new : tensor<8xf32>
      } : tensor<8xf32>
      hop.yield %twice : tensor<8xf32>
    } else {
      hop.yield %t : tensor<8xf32>
    }
    %next = arith.addi %i, %one : index
    hop.yield %c, %next : tensor<8xf32>, index
  }
  nd.write %r#0 to %x : memref<8xf32>
  return
}

// -----

hop.custom_op @square(x = mut %x: memref<8xf32>) {
  %old = nd.read %x : memref<8xf32>
  %new = arith.mulf %old, %old : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
}

// One clone of the old value serves all three paths, which leave the new one in %x.
// CHECK-LABEL: func @written_back_and_read_after_the_branches(
//       CHECK:   nd.clone
//       CHECK:   hop.cond
//  COPY-LABEL: func @written_back_and_read_after_the_branches(
//        COPY:   weft.copy
func.func @written_back_and_read_after_the_branches(%x: memref<8xf32>, %p: i1 {weft.input = false},
                                                    %q: i1 {weft.input = true}) -> tensor<8xf32> {
  %t0 = nd.read %x : memref<8xf32>
  %r = hop.cond %p : i1 -> (tensor<8xf32>) {
    %new = hop.auto_functionalized_v2 @square(x = base 0) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
    hop.yield %new : tensor<8xf32>
  } else {
    %inner = hop.cond %q : i1 -> (tensor<8xf32>) {
      %new = hop.auto_functionalized_v2 @square(x = base 0) bases(%t0) : (tensor<8xf32>) -> tensor<8xf32>
      hop.yield %new : tensor<8xf32>
    } else {
      hop.yield %t0 : tensor<8xf32>
    }
    hop.yield %inner : tensor<8xf32>
  }
  nd.write %r to %x : memref<8xf32>
  return %t0 : tensor<8xf32>
}
