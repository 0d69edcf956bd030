// Of two failing ops, the first to run is reported. Seeds differ on which that is, unless an edge
// joins them.
// RUN: sh -c 'for seed in 1 2 3 4 5 6 7 8; do weft-run %s --interpret --split-input-file \
// RUN:   --order-seed=$seed; done; true' 2>&1 | FileCheck %s --implicit-check-not='from 40'
// CHECK-DAG: from 10 in
// CHECK-DAG: from 20 in
// CHECK-DAG: from 30 in

func.func @main(%t: tensor<4xf32>, %i: index {weft.input = 10 : index},
                %j: index {weft.input = 20 : index}) {
  %a = nd.slice %t starts [%i] sizes [1] steps [1] : tensor<4xf32> -> tensor<1xf32>
  %b = nd.slice %t starts [%j] sizes [1] steps [1] : tensor<4xf32> -> tensor<1xf32>
  return
}
// -----
func.func @main(%t: tensor<4xf32>, %i: index {weft.input = 30 : index},
                %j: index {weft.input = 40 : index}) {
  %a = nd.slice %t starts [%i] sizes [1] steps [1] : tensor<4xf32> -> tensor<1xf32>
  hop.control_deps after(%a : tensor<1xf32>) {
    %b = nd.slice %t starts [%j] sizes [1] steps [1] : tensor<4xf32> -> tensor<1xf32>
    hop.yield
  }
  return
}
