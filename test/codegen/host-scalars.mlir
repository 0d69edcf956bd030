// Scalars and control flow outside kernels, which the plan itself computes.
// RUN: weft-run %s --split-input-file --check --tolerance=0 | FileCheck %s

// Narrow integers wrap, and compare and extend by their own sign.
// CHECK: result 0: -56 : i8
// CHECK: result 1: true
// CHECK: result 2: false
// CHECK: result 3: 200 : i64
// CHECK: result 4: -56 : index
// CHECK: result 5: -1 : i32
// CHECK: result 6: 28 : i8
// CHECK: result 7: 39 : i8
func.func @main(%x: i8 {weft.input = "100"}, %seven: i8 {weft.input = "7"})
    -> (i8, i1, i1, i64, index, i32, i8, i8) {
  %sum = arith.addi %x, %x : i8
  %less = arith.cmpi slt, %sum, %x : i8
  %below = arith.cmpi ult, %sum, %x : i8
  %unsigned = arith.extui %sum : i8 to i64
  %signed = arith.index_cast %sum : i8 to index
  %mask = arith.extsi %less : i1 to i32
  %quotient = arith.divui %sum, %seven : i8
  %low, %high = arith.mului_extended %x, %x : i8
  return %sum, %less, %below, %unsigned, %signed, %mask, %quotient, %high
      : i8, i1, i1, i64, index, i32, i8, i8
}

// -----

// CHECK: result 0: -3 : index
// CHECK: result 1: -4 : index
// CHECK: result 2: -3 : index
// CHECK: result 3: -1 : index
// CHECK: result 4: 2 : index
func.func @main(%x: index {weft.input = "-7"}, %y: index {weft.input = "2"},
                %zero: index {weft.input = "0"}) -> (index, index, index, index, index) {
  %truncated = arith.divsi %x, %y : index
  %floor = arith.floordivsi %x, %y : index
  %ceiling = arith.ceildivsi %x, %y : index
  %rest = arith.remsi %x, %y : index
  %undefined = arith.divsi %x, %zero : index
  %guard = arith.cmpi eq, %zero, %y : index
  %safe = arith.select %guard, %undefined, %y : index
  return %truncated, %floor, %ceiling, %rest, %safe : index, index, index, index, index
}

// -----

// Each float op rounds to its own type.
// CHECK: result 0: 256.0 : bf16
// CHECK: result 1: 257.0 : f32
// CHECK: result 2: 16 : i16
func.func @main(%x: bf16 {weft.input = "256"}, %y: bf16 {weft.input = "1"}) -> (bf16, f32, i16) {
  %narrow = arith.addf %x, %y : bf16
  %wide_x = arith.extf %x : bf16 to f32
  %wide_y = arith.extf %y : bf16 to f32
  %wide = arith.addf %wide_x, %wide_y : f32
  %root = math.sqrt %wide : f32
  %whole = arith.fptosi %root : f32 to i16
  return %narrow, %wide, %whole : bf16, f32, i16
}

// -----

// A loop may yield its arguments in another order, and may end next to the largest counter.
// CHECK: result 0: 2 : i64
// CHECK: result 1: 1 : i64
// CHECK: result 2: 126 : i8
func.func @main(%a: i64 {weft.input = "1"}, %b: i64 {weft.input = "2"}, %from: i8 {weft.input = "6"})
    -> (i64, i64, i8) {
  %end = arith.constant 127 : i8
  %step = arith.constant 60 : i8
  %r:3 = scf.for %i = %from to %end step %step iter_args(%x = %a, %y = %b, %last = %from)
      -> (i64, i64, i8) : i8 {
    scf.yield %y, %x, %i : i64, i64, i8
  }
  return %r#0, %r#1, %r#2 : i64, i64, i8
}

// -----

// A loop carries a tensor that grows, and the host reads its condition from the device.
// CHECK: result 0: dense<[1, 2, 2, 4, 2, 4, 4, 8]> : tensor<8xi32>
func.func @main(%x: tensor<?xi32> {weft.input = "1 sizes [1]"}) -> tensor<?xi32> {
  %limit = arith.constant 20 : i32
  %r = scf.while (%t = %x) : (tensor<?xi32>) -> tensor<?xi32> {
    %sum = nd.reduce sum %t [0] : tensor<?xi32> -> tensor<i32>
    %total = nd.item %sum : tensor<i32>
    %more = arith.cmpi slt, %total, %limit : i32
    scf.condition(%more) %t : tensor<?xi32>
  } do {
  ^bb0(%t: tensor<?xi32>):
    %twice = arith.addi %t, %t : tensor<?xi32>
    %longer = nd.concat 0 %t, %twice : tensor<?xi32>, tensor<?xi32> -> tensor<?xi32>
    scf.yield %longer : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}
