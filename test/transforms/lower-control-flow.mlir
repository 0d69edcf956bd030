// RUN: weft-opt %s --lower-control-flow | FileCheck %s

// CHECK-LABEL: func @tensor_predicates_are_read_on_the_host
//       CHECK:   scf.while (%[[P:.+]] = %{{.+}}) :
//  CHECK-NEXT:     %[[GO:.+]] = nd.item %[[P]]
//  CHECK-NEXT:     scf.condition(%[[GO]]) %[[P]]
//       CHECK:     %[[TAKE:.+]] = nd.item
//  CHECK-NEXT:     scf.if %[[TAKE]]
//   CHECK-NOT:   hop.
func.func @tensor_predicates_are_read_on_the_host(%a: tensor<i1>, %b: tensor<i1>) -> tensor<i1> {
  %r = hop.while_loop (%p = %a) : (tensor<i1>) {
    hop.condition %p, %p : tensor<i1>, tensor<i1>
  } do {
  ^bb0(%p: tensor<i1>):
    %next = hop.cond %b : tensor<i1> -> (tensor<i1>) {
      hop.yield %p : tensor<i1>
    } else {
      hop.yield %b : tensor<i1>
    }
    hop.yield %next : tensor<i1>
  }
  return %r : tensor<i1>
}
