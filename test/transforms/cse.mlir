// RUN: weft-opt %s --cse --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func @only_commutative_ops_swap
//  CHECK-NEXT:   %[[SUM:.+]] = arith.addi
//  CHECK-NEXT:   %[[AB:.+]] = arith.subi
//  CHECK-NEXT:   %[[BA:.+]] = arith.subi
//  CHECK-NEXT:   %[[NSW:.+]] = arith.addi
//  CHECK-NEXT:   return %[[SUM]], %[[SUM]], %[[AB]], %[[BA]], %[[NSW]]
func.func @only_commutative_ops_swap(%a: i32, %b: i32) -> (i32, i32, i32, i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = arith.subi %a, %b : i32
  %3 = arith.subi %b, %a : i32
  %4 = arith.addi %a, %b overflow<nsw> : i32
  return %0, %1, %2, %3, %4 : i32, i32, i32, i32, i32
}

// CHECK-LABEL: func @dominators_only
//  CHECK-NEXT:   %[[TOP:.+]] = arith.muli
//       CHECK: ^bb1:
//  CHECK-NEXT:   %[[LEFT:.+]] = arith.addi
//  CHECK-NEXT:   "x.use"(%[[TOP]], %[[LEFT]])
//       CHECK: ^bb2:
//  CHECK-NEXT:   arith.addi
func.func @dominators_only(%a: i32, %c: i1) -> (i32, i32) {
  %top = arith.muli %a, %a : i32
  cf.cond_br %c, ^left, ^join
^left:
  %again = arith.muli %a, %a : i32
  %left = arith.addi %a, %a : i32
  "x.use"(%again, %left) : (i32, i32) -> ()
  cf.br ^join
^join:
  %join = arith.addi %a, %a : i32
  return %top, %join : i32, i32
}

// CHECK-LABEL: func @reads_merge_between_writes
//  CHECK-NEXT:   %[[OLD:.+]] = nd.read
//  CHECK-NEXT:   scf.if
//       CHECK:   %[[NEW:.+]] = nd.read
//  CHECK-NEXT:   "x.use"(%[[OLD]], %[[OLD]], %[[NEW]])
func.func @reads_merge_between_writes(%m: memref<4xf32>, %t: tensor<4xf32>, %c: i1) {
  %0 = nd.read %m : memref<4xf32>
  %1 = nd.read %m : memref<4xf32>
  scf.if %c {
    nd.write %t to %m : memref<4xf32>
  }
  %2 = nd.read %m : memref<4xf32>
  "x.use"(%0, %1, %2) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> ()
  return
}

// The write of one iteration precedes the read of the next.
// CHECK-LABEL: func @reads_stay_in_loops
//       CHECK:   scf.for
//  CHECK-NEXT:     nd.read
func.func @reads_stay_in_loops(%m: memref<4xf32>, %n: index) {
  %before = nd.read %m : memref<4xf32>
  scf.for %i = %n to %n step %n {
    %now = nd.read %m : memref<4xf32>
    %sum = arith.addf %now, %before : tensor<4xf32>
    nd.write %sum to %m : memref<4xf32>
  }
  return
}

// CHECK-LABEL: func @allocations_stay_apart
// CHECK-COUNT-2: nd.alloc
func.func @allocations_stay_apart() -> (memref<4xf32>, memref<4xf32>) {
  %a = nd.alloc [4] strides [1] : memref<4xf32>
  %b = nd.alloc [4] strides [1] : memref<4xf32>
  return %a, %b : memref<4xf32>, memref<4xf32>
}

// CHECK-LABEL: func @equal_regions_merge
//  CHECK-NEXT:   %[[SAME:.+]] = scf.for
//       CHECK:   %[[OTHER:.+]] = scf.for
//       CHECK:   return %[[SAME]], %[[SAME]], %[[OTHER]]
func.func @equal_regions_merge(%n: index) -> (index, index, index) {
  %0 = scf.for %i = %n to %n step %n iter_args(%x = %n) -> index {
    %y = arith.subi %x, %i : index
    scf.yield %y : index
  }
  %1 = scf.for %i = %n to %n step %n iter_args(%x = %n) -> index {
    %y = arith.subi %x, %i : index
    scf.yield %y : index
  }
  %2 = scf.for %i = %n to %n step %n iter_args(%x = %n) -> index {
    %y = arith.subi %i, %x : index
    scf.yield %y : index
  }
  return %0, %1, %2 : index, index, index
}

// CHECK-LABEL: func @unknown_ops_may_be_isolated
// CHECK-COUNT-2: arith.constant
func.func @unknown_ops_may_be_isolated() -> i32 {
  %outer = arith.constant 1 : i32
  "x.region"() ({
    %inner = arith.constant 1 : i32
    "x.use"(%inner) : (i32) -> ()
  }) : () -> ()
  return %outer : i32
}
