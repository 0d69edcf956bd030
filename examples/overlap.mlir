// A custom op mutates x while an all-gather of y is in flight (pytorch#182947).
//
//   weft-run examples/overlap.mlir
//   weft-opt examples/overlap.mlir --schedule-overlap --reinplace --canonicalize-auto-functionalized
//
// This is the program as PyTorch traces it: the collective is followed at once by its wait, and the
// mutation is a pure hop.auto_functionalized_v2 whose result is written back at the end.

coll.group @world

// Adds 1 to x in place, and returns a copy.
hop.custom_op @add_one_inplace(x = mut %x: memref<8xf32>) -> tensor<8xf32> {
  %old = nd.read %x : memref<8xf32>
  %one = arith.constant dense<1.0> : tensor<8xf32>
  %new = arith.addf %old, %one : tensor<8xf32>
  nd.write %new to %x : memref<8xf32>
  hop.yield %new : tensor<8xf32>
}

func.func @main(%x: memref<8xf32> {weft.input = dense<0.0> : tensor<8xf32>},
                %y: tensor<8xf32> {weft.input = dense<1.0> : tensor<8xf32>}) -> tensor<8xf32> {
  %x0 = nd.read %x : memref<8xf32>
  %gather = coll.all_gather_into_tensor %y group @world
      : tensor<8xf32> -> !coll.future<tensor<8xf32>>
  %gathered = coll.wait_tensor %gather : !coll.future<tensor<8xf32>>
  %z, %x1 = hop.auto_functionalized_v2 @add_one_inplace(x = base 0) bases(%x0)
      : (tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>)
  %out = arith.addf %z, %gathered : tensor<8xf32>
  nd.write %x1 to %x : memref<8xf32>
  return %out : tensor<8xf32>
}
