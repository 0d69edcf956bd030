// What kernels do on both targets, with values that are worked out by hand.
// RUN: weft-run %s --split-input-file | FileCheck %s
// RUN: %if gpu %{ weft-run %s --split-input-file --device=cuda | FileCheck %s %}

// Lanes that are off load as zero and store nothing, even far out of bounds.
kernel.func @masks(%in: !kernel.ptr, %out: !kernel.ptr, %off: i1) attributes {max_threads = 1} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %c8 = arith.constant 8 : i32
  %far = arith.constant 0x100000000000 : i64
  %lanes = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  %places = arith.constant dense<[3, 0x100000000000, 1, -0x100000000000]> : vector<4xi64>
  %some = kernel.load %in[%c0] if %lanes : vector<4xi1> align 2 : !kernel.ptr, i32 -> vector<4xi16>
  kernel.store %some to %out[%c0] align 2 : !kernel.ptr, i32, vector<4xi16>
  %picked = kernel.load %in[%places] if %lanes : vector<4xi1> align 2
      : !kernel.ptr, vector<4xi64> -> vector<4xi16>
  kernel.store %picked to %out[%c4] if %lanes : vector<4xi1> align 2 : !kernel.ptr, i32, vector<4xi16>
  %none = kernel.load %in[%far] if %off : i1 align 2 : !kernel.ptr, i64 -> i16
  kernel.store %none to %out[%c8] align 2 : !kernel.ptr, i32, i16
  kernel.store %some to %out[%far] if %off : i1 align 8 : !kernel.ptr, i64, vector<4xi16>
  %tail = kernel.extract %picked[1] : vector<4xi16> -> vector<2xi16>
  %reversed = arith.constant dense<[10, 9]> : vector<2xi32>
  kernel.store %tail to %out[%reversed] align 2 : !kernel.ptr, vector<2xi32>, vector<2xi16>
}

// CHECK: argument 1: dense<[1, 0, 3, 0, 4, -1, 2, -1, 0, 2, 0]>
func.func @main(%in: memref<4xi16> {weft.input = dense<[1, 2, 3, 4]> : tensor<4xi16>},
                %out: memref<11xi16> {weft.input = "-1"}, %off: i1 {weft.input = false}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  kernel.launch @masks blocks %c1 threads %c1 cluster %c1 shared %c0 work %c1
      reads(%in : memref<4xi16>) writes(%out : memref<11xi16>) scalars(%off : i1)
  return
}

// -----

// Block b stores the bth Fibonacci number if b is even, and else the steps of Collatz from b.
kernel.func @loops(%out: !kernel.ptr) attributes {max_threads = 1} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %block = kernel.block_id
  %odd = arith.trunci %block : i32 to i1
  %value = scf.if %odd -> i32 {
    %steps:2 = scf.while (%n = %block, %count = %c0) : (i32, i32) -> (i32, i32) {
      %more = arith.cmpi ne, %n, %c1 : i32
      scf.condition(%more) %count, %n : i32, i32
    } do {
    ^bb0(%count: i32, %n: i32):
      %is_odd = arith.trunci %n : i32 to i1
      %half = arith.shrui %n, %c1 : i32
      %triple = arith.muli %n, %c3 : i32
      %up = arith.addi %triple, %c1 : i32
      %next = arith.select %is_odd, %up, %half : i32
      %counted = arith.addi %count, %c1 : i32
      scf.yield %next, %counted : i32, i32
    }
    scf.yield %steps#0 : i32
  } else {
    %pair:2 = scf.for %i = %c0 to %block step %c1 iter_args(%a = %c0, %b = %c1) -> (i32, i32) : i32 {
      %sum = arith.addi %a, %b : i32
      scf.yield %b, %sum : i32, i32
    }
    scf.yield %pair#0 : i32
  }
  %scratch = kernel.shared bytes 16
  kernel.store %value to %scratch[%c3] align 4 : !kernel.shared_ptr, i32, i32
  %kept = kernel.load %scratch[%c3] align 4 : !kernel.shared_ptr, i32 -> i32
  kernel.store %kept to %out[%block] align 4 : !kernel.ptr, i32, i32
}

// CHECK: argument 0: dense<[0, 0, 1, 7, 3, 5, 8, 16]>
func.func @main(%out: memref<8xi32> {weft.input = "-1"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  kernel.launch @loops blocks %c8 threads %c1 cluster %c1 shared %c0 work %c8
      writes(%out : memref<8xi32>)
  return
}

// -----

// Scalars of each kind arrive intact, and a division that overflows or is by zero does not trap.
kernel.func @scalars(%out: !kernel.ptr, %a: f16, %b: bf16, %c: f32, %d: f64, %lowest: i32, %by: i8)
    attributes {max_threads = 1} {
  %c0 = arith.constant 0 : i32
  %wide_a = arith.extf %a : f16 to f64
  %wide_b = arith.extf %b : bf16 to f64
  %wide_c = arith.extf %c : f32 to f64
  %ab = arith.addf %wide_a, %wide_b : f64
  %cd = arith.addf %wide_c, %d : f64
  %sum = arith.addf %ab, %cd : f64
  kernel.store %sum to %out[%c0] align 8 : !kernel.ptr, i32, f64

  %minus_one = arith.extsi %by : i8 to i32
  %zero = arith.addi %lowest, %lowest : i32
  %overflow = arith.divsi %lowest, %minus_one : i32
  %by_zero = arith.remui %overflow, %zero : i32
  %never = arith.cmpi eq, %zero, %minus_one : i32
  kernel.store %by_zero to %out[%c0] if %never : i1 align 4 : !kernel.ptr, i32, i32
}

// CHECK: argument 0: dense<{{\[?}}4320.5
func.func @main(%out: memref<1xf64>, %a: f16 {weft.input = "0.5"}, %b: bf16 {weft.input = "20"},
                %c: f32 {weft.input = "300"}, %d: f64 {weft.input = "4000"},
                %lowest: index {weft.input = "-2147483648"}, %by: i8 {weft.input = "-1"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  kernel.launch @scalars blocks %c1 threads %c1 cluster %c1 shared %c0 work %c1
      writes(%out : memref<1xf64>) scalars(%a, %b, %c, %d, %lowest, %by : f16, bf16, f32, f64, index, i8)
  return
}

// -----

kernel.func @interleaves(%out: !kernel.ptr) attributes {max_threads = 1} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %even = kernel.load %out[%c0] align 16 {streaming} : !kernel.ptr, i32 -> vector<4xi32>
  %odd = kernel.load %out[%c4] align 16 : !kernel.ptr, i32 -> vector<4xi32>
  %low, %high = kernel.interleave %even, %odd : vector<4xi32>
  kernel.store %low to %out[%c0] align 16 {streaming} : !kernel.ptr, i32, vector<4xi32>
  kernel.store %high to %out[%c4] align 4 {streaming} : !kernel.ptr, i32, vector<4xi32>
}

// CHECK: argument 0: dense<[0, 4, 1, 5, 2, 6, 3, 7]>
func.func @main(%out: memref<8xi32> {weft.input = "iota"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  kernel.launch @interleaves blocks %c1 threads %c1 cluster %c1 shared %c0 work %c1
      writes(%out : memref<8xi32>)
  return
}
