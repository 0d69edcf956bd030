// What fails a run says where, and why.
// RUN: not weft-run %s --entry=asserts 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: not weft-run %s --entry=reports 2>&1 | FileCheck %s --check-prefix=REPORT
// RUN: not weft-run %s --entry=stands_still 2>&1 | FileCheck %s --check-prefix=STEP
// RUN: not weft-run %s --entry=overflows 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: not weft-run %s --entry=writes_in_a_branch 2>&1 | FileCheck %s --check-prefix=OVERLAP
// RUN: %if gpu %{ not weft-run %s --entry=reports --device=cuda 2>&1 | FileCheck %s --check-prefix=REPORT %}

func.func @asserts(%ok: i1 {weft.input = false}) {
  // ASSERT: run-errors.mlir:[[@LINE+1]]:3: {{.*}}100%s of {} is text
  cf.assert %ok, "100%s of {} is text"
  return
}

kernel.func @checks(%first: i1, %second: i1) attributes {max_threads = 1} {
  kernel.report "the first" if %first
  scf.if %second {
    kernel.report "the second" if %second
  }
}

func.func @reports(%first: i1 {weft.input = false}, %second: i1 {weft.input = true}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // REPORT: run-errors.mlir:[[@LINE+1]]:3: {{.*}}the second
  kernel.launch @checks blocks %c1 threads %c1 cluster %c1 shared %c0 work %c1
      scalars(%first, %second : i1, i1)
  return
}

func.func @stands_still(%step: index {weft.input = "0"}) -> index {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  // STEP: run-errors.mlir:[[@LINE+1]]:{{.*}}the step of a loop must be positive, but is 0
  %sum = scf.for %i = %c0 to %c9 step %step iter_args(%s = %c0) -> index {
    %next = arith.addi %s, %i : index
    scf.yield %next : index
  }
  return %sum : index
}

func.func @overflows(%n: index {weft.input = "4294967296"}) -> index {
  // OVERFLOW: run-errors.mlir:[[@LINE+1]]:{{.*}}overflow
  %square = arith.muli %n, %n overflow<nsw> : index
  return %square : index
}

// The write reaches the argument through a branch and a view.
// OVERLAP: argument {{.*}}{{overlap|share}}
func.func @writes_in_a_branch(%a: memref<4xf32>, %b: memref<4xf32> {weft.input = "argument 0"},
                              %first: i1 {weft.input = true}) {
  %m = scf.if %first -> memref<4xf32> {
    scf.yield %a : memref<4xf32>
  } else {
    scf.yield %b : memref<4xf32>
  }
  %v = nd.view %m offset 2 sizes [2] strides [1] : memref<4xf32> -> memref<2xf32>
  %zeros = arith.constant dense<0.0> : tensor<2xf32>
  nd.write %zeros to %v : memref<2xf32>
  return
}
