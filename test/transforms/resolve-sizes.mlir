// RUN: weft-opt %s --resolve-sizes | FileCheck %s
// A second run finds the same checks, and none of them has become vacuous.
// RUN: weft-opt %s --resolve-sizes --canonicalize --cse --resolve-sizes --resolve-sizes | grep -c cf.assert > %t.again
// RUN: weft-opt %s --resolve-sizes | grep -c cf.assert | diff - %t.again

// CHECK-LABEL: func @size_keeps_no_tensor_alive
//  CHECK-SAME:   (%[[X:[^:]+]]:
//       CHECK:   %[[N:.+]] = nd.dim %[[X]], 0
//       CHECK:   %[[R:.+]] = arith.muli %[[N]], %c2
//  CHECK-NEXT:   return %[[R]]
func.func @size_keeps_no_tensor_alive(%x: tensor<?x3xf32>) -> index {
  %e = math.exp %x : tensor<?x3xf32>
  %c = nd.concat 0 %e, %x : tensor<?x3xf32>, tensor<?x3xf32> -> tensor<?x3xf32>
  %p = nd.permute %c [1, 0] : tensor<?x3xf32> -> tensor<3x?xf32>
  %n = nd.dim %p, 1 : tensor<3x?xf32>
  return %n : index
}

// CHECK-LABEL: func @check_comes_once_and_before_any_write
//       CHECK:   cf.assert %{{.+}}, "'arith.addf' op needs operands of matching sizes"
//  CHECK-NEXT:   nd.write
//   CHECK-NOT:   cf.assert
func.func @check_comes_once_and_before_any_write(%x: tensor<?xf32>, %y: tensor<?xf32>, %m: memref<2xf32>,
                                                 %t: tensor<2xf32>) -> tensor<?xf32> {
  nd.write %t to %m : memref<2xf32>
  %a = arith.addf %x, %y : tensor<?xf32>
  %b = arith.mulf %y, %a : tensor<?xf32>
  return %b : tensor<?xf32>
}

// CHECK-LABEL: func @products_are_proven
//   CHECK-NOT:   cf.assert
//   CHECK-NOT:   nd.slice
//       CHECK:   return
func.func @products_are_proven(%x: tensor<?x?x8xf32>) -> tensor<?x4xf32> {
  %b = nd.dim %x, 0 : tensor<?x?x8xf32>
  %s = nd.dim %x, 1 : tensor<?x?x8xf32>
  %two = arith.constant 2 : index
  %bs = arith.muli %s, %b : index
  %rows = arith.muli %two, %bs : index
  %r = nd.reshape %x to [%rows, 4] : tensor<?x?x8xf32> -> tensor<?x4xf32>
  %all = nd.slice %r starts [0, 0] sizes [%rows, 4] steps [1, 1] : tensor<?x4xf32> -> tensor<?x4xf32>
  return %all : tensor<?x4xf32>
}

// CHECK-LABEL: func @bounds_are_proven
//   CHECK-NOT:   cf.assert
//       CHECK:   return
func.func @bounds_are_proven(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %n = nd.dim %x, 0 : tensor<?xf32>
  %two = arith.constant 2 : index
  %half = arith.ceildivsi %n, %two : index
  %even = nd.slice %x starts [0] sizes [%half] steps [2] : tensor<?xf32> -> tensor<?xf32>
  %few = arith.minsi %n, %two : index
  %head = nd.slice %x starts [0] sizes [%few] steps [1] : tensor<?xf32> -> tensor<?xf32>
  return %even, %head : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: func @divisibility_is_learned
//       CHECK:   cf.assert %{{.+}}, "whole rows"
//   CHECK-NOT:   cf.assert
func.func @divisibility_is_learned(%x: tensor<?xf32>) -> tensor<?x4xf32> {
  %n = nd.dim %x, 0 : tensor<?xf32>
  %zero = arith.constant 0 : index
  %four = arith.constant 4 : index
  %eight = arith.constant 8 : index
  %rest = arith.remsi %n, %eight : index
  %whole = arith.cmpi eq, %rest, %zero : index
  cf.assert %whole, "whole rows"
  %rows = arith.divsi %n, %four : index
  %r = nd.reshape %x to [%rows, 4] : tensor<?xf32> -> tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}

// CHECK-LABEL: func @branch_teaches_nothing_outside
//  CHECK-SAME:   (%[[X:[^:]+]]: tensor<?xf32>, %[[Y:[^:]+]]:
//   CHECK-NOT:   cf.assert
//       CHECK:   scf.if
//       CHECK:     cf.assert
//       CHECK:   } else {
//       CHECK:   %[[N:.+]] = nd.dim %[[Y]], 0
//  CHECK-NEXT:   return %{{.+}}, %[[N]]
func.func @branch_teaches_nothing_outside(%x: tensor<?xf32>, %y: tensor<?xf32>, %p: i1) -> (tensor<?xf32>, index) {
  %r = scf.if %p -> tensor<?xf32> {
    %a = arith.addf %x, %y : tensor<?xf32>
    scf.yield %a : tensor<?xf32>
  } else {
    scf.yield %x : tensor<?xf32>
  }
  %n = nd.dim %y, 0 : tensor<?xf32>
  return %r, %n : tensor<?xf32>, index
}

// CHECK-LABEL: func @loop_keeps_one_size_and_grows_another
//  CHECK-SAME:   (%[[X:[^:]+]]:
//       CHECK:   %[[LOOP:.+]]:2 = scf.for
//       CHECK:   %[[KEPT:.+]] = nd.dim %[[X]], 0
//       CHECK:   %[[GROWN:.+]] = nd.dim %[[LOOP]]#1, 0
//  CHECK-NEXT:   return %[[KEPT]], %[[GROWN]]
func.func @loop_keeps_one_size_and_grows_another(%x: tensor<?xf32>, %trips: index) -> (index, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r:2 = scf.for %i = %zero to %trips step %one iter_args(%a = %x, %b = %x) -> (tensor<?xf32>, tensor<?xf32>) {
    %e = math.exp %a : tensor<?xf32>
    %c = nd.concat 0 %b, %a : tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>
    scf.yield %e, %c : tensor<?xf32>, tensor<?xf32>
  }
  %kept = nd.dim %r#0, 0 : tensor<?xf32>
  %grown = nd.dim %r#1, 0 : tensor<?xf32>
  return %kept, %grown : index, index
}

coll.group @world

// CHECK-LABEL: func @static_gather_checks_the_ranks
//       CHECK:   coll.size @world
//       CHECK:   cf.assert %{{.+}}, "'coll.all_gather_into_tensor' op needs sizes that match the number of ranks in its group"
func.func @static_gather_checks_the_ranks(%x: tensor<4xf32>) -> !coll.future<tensor<8xf32>> {
  %f = coll.all_gather_into_tensor %x group @world : tensor<4xf32> -> !coll.future<tensor<8xf32>>
  return %f : !coll.future<tensor<8xf32>>
}
