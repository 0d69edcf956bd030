// RUN: weft-opt %s --load-dialect-plugin %plugin --canonicalize | FileCheck %s
// RUN: weft-opt %s --load-dialect-plugin %plugin --lower-seq | FileCheck %s --check-prefix=LOWERED

// CHECK-LABEL: func private @reversals_cancel
//  CHECK-SAME:   (%[[X:[^:]+]]:
//  CHECK-NEXT:   return %[[X]]
func.func private @reversals_cancel(%x: !seq.list<4>) -> !seq.list<4> {
  %a = seq.reverse %x : !seq.list<4>
  %b = seq.reverse %a : !seq.list<4>
  return %b : !seq.list<4>
}

// CHECK-LABEL: func @main
//       CHECK:   %[[RANGE:.+]] = seq.range
//       CHECK:   seq.sum %[[RANGE]]

// LOWERED-LABEL: func @main() -> (tensor<4xi64>, i64)
//  LOWERED-NEXT:   nd.iota
//  LOWERED-NEXT:   nd.slice {{.*}} steps [-1]
//  LOWERED-NEXT:   call @reversals_cancel({{.*}}) : (tensor<4xi64>) -> tensor<4xi64>
//  LOWERED-NEXT:   nd.reduce sum
//  LOWERED-NEXT:   nd.item
//  LOWERED-NEXT:   return
func.func @main() -> (!seq.list<4>, i64) {
  %range = seq.range : !seq.list<4>
  %reversed = seq.reverse %range : !seq.list<4>
  %same = call @reversals_cancel(%reversed) : (!seq.list<4>) -> !seq.list<4>
  %sum = seq.sum %reversed : !seq.list<4>
  return %same, %sum : !seq.list<4>, i64
}
