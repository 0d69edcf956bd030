// What the driver does for every dialect. The folds and patterns of each are tested with it.
// RUN: weft-opt %s --canonicalize --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func @constants_gather_at_the_entry
//  CHECK-NEXT:   %[[ONE:.+]] = arith.constant 1 :
//  CHECK-NEXT:   %[[TWO:.+]] = arith.constant 2 :
//  CHECK-NEXT:   "x.use"(%[[ONE]])
//  CHECK-NEXT:   scf.if
//  CHECK-NEXT:     "x.use"(%[[ONE]], %[[TWO]])
func.func @constants_gather_at_the_entry(%c: i1) {
  %one = arith.constant 1 : i32
  "x.use"(%one) : (i32) -> ()
  scf.if %c {
    %again = arith.constant 1 : i32
    %two = arith.addi %one, %again : i32
    "x.use"(%again, %two) : (i32, i32) -> ()
  }
  return
}

// An unknown op may be isolated.
// CHECK-LABEL: func @constants_stay_in_unknown_ops
//  CHECK-NEXT:   "x.region"
//  CHECK-NEXT:     arith.constant
func.func @constants_stay_in_unknown_ops() {
  "x.region"() ({
    %one = arith.constant 1 : i32
    "x.use"(%one) : (i32) -> ()
  }) : () -> ()
  return
}

// CHECK-LABEL: func @constants_go_right
//  CHECK-SAME:   (%[[X:[^:]+]]:
//       CHECK:   arith.muli %[[X]], %c3
func.func @constants_go_right(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %r = arith.muli %three, %x : i32
  return %r : i32
}

// CHECK-LABEL: func @only_effects_keep_unused_ops
//  CHECK-NEXT:   nd.write
//  CHECK-NEXT:   cf.assert
//  CHECK-NEXT:   "x.unknown"
//  CHECK-NEXT:   return
func.func @only_effects_keep_unused_ops(%m: memref<4xf32>, %t: tensor<4xf32>, %c: i1) {
  %read = nd.read %m : memref<4xf32>
  %sum = arith.addf %read, %t : tensor<4xf32>
  %fresh = nd.alloc [4] strides [1] : memref<4xf32>
  nd.write %t to %m : memref<4xf32>
  cf.assert %c, "holds"
  %unknown = "x.unknown"() : () -> i32
  return
}

// CHECK-LABEL: func @unreachable_blocks_go
//  CHECK-NEXT:   return
//  CHECK-NEXT: }
func.func @unreachable_blocks_go() {
  %zero = arith.constant 0 : i32
  return
^dead:
  %itself = arith.addi %itself, %zero : i32
  "x.use"(%itself) : (i32) -> ()
  cf.br ^dead
}

// CHECK-LABEL: func @casts_cancel
//  CHECK-SAME:   (%[[X:[^:]+]]:
//  CHECK-NEXT:   return %[[X]]
func.func @casts_cancel(%x: i32) -> i32 {
  %parts:2 = builtin.unrealized_conversion_cast %x : i32 to i16, i16
  %whole = builtin.unrealized_conversion_cast %parts#0, %parts#1 : i16, i16 to i32
  return %whole : i32
}
