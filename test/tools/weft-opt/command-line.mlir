// Flags take one dash or two, and values after `=` or a space. The input may be stdin.
// RUN: weft-opt -canonicalize %s | FileCheck %s
// RUN: weft-opt --pass-pipeline 'builtin.module(func.func(canonicalize))' < %s | FileCheck %s
// RUN: weft-opt -p=canonicalize -o %t - < %s && FileCheck %s < %t
// RUN: weft-opt %s -canonicalize -verify-each=False -mlir-elide-elementsattrs-if-larger=0x10 | FileCheck %s
// CHECK: constant 3 :
// CHECK-NOT: addi

// RUN: weft-opt %s --inline='max-ops=8 strict' -p 'any(func.func( cse , canonicalize ))' --dump-pass-pipeline 2>&1 | FileCheck %s --check-prefix=PIPELINE
// PIPELINE: builtin.module(inline{max-ops=8 strict=true},func.func(cse,canonicalize))

// RUN: weft-opt %s --canonicalize --cse --mlir-print-ir-before=canonicalize --mlir-print-ir-after cse 2>&1 >/dev/null | FileCheck %s --check-prefix=DUMP --implicit-check-not=Dump
// DUMP: IR Dump Before canonicalize
// DUMP: addi
// DUMP: IR Dump After cse
// DUMP: constant 3 :

// RUN: weft-opt %s --canonicalize --mlir-timing --mlir-pass-statistics 2>&1 >/dev/null | FileCheck %s --check-prefix=REPORT
// REPORT: {{[0-9.]+}} parse
// REPORT: {{[0-9.]+}} canonicalize
// REPORT: 1 folded
// REPORT: 2 erased

// RUN: weft-opt %s --verify-roundtrip --mlir-print-op-generic --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=GENERIC
// GENERIC: "arith.addi"{{.*}} loc("{{.*}}command-line.mlir":{{[0-9]+}}:10)

// RUN: weft-opt --show-dialects | FileCheck %s --check-prefix=DIALECTS
// DIALECTS: Available Dialects: builtin,{{.*}}scf

// RUN: weft-opt --help | FileCheck %s --check-prefix=HELP
// HELP: --split-input-file
// HELP: --inline
// HELP: max-ops=

// RUN: weft-opt --version | FileCheck %s --check-prefix=VERSION
// VERSION: weft {{[0-9]+\.[0-9]+\.[0-9]+}}

func.func @f() -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %sum = arith.addi %one, %two : i32
  return %sum : i32
}
