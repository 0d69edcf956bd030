// A feed-forward block whose hidden width is split over the ranks. The batch comes in two halves,
// so that the scheduler can compute one while the other's partial sums are being added up.
//
//   mpirun -n 2 weft-run --check examples/tensor-parallel.mlir
//   weft-opt examples/tensor-parallel.mlir --inline --fuse --schedule-overlap=report

coll.group @world

!tokens = tensor<64x128xf32>
!half = tensor<32x128xf32>
!hidden = tensor<32x256xf32>
!up = tensor<128x256xf32>
!down = tensor<256x128xf32>

// x + the sum over all ranks of relu(x up) down
func.func private @block(%x: !half, %up: !up, %down: !down) -> !half {
  %a = nd.matmul %x, %up : !half, !up -> !hidden
  %zero = arith.constant dense<0.0> : !hidden
  %hidden = arith.maximumf %a, %zero : !hidden
  %partial = nd.matmul %hidden, %down : !hidden, !down -> !half
  %future = coll.all_reduce sum %partial group @world : !half -> !coll.future<!half>
  %total = coll.wait_tensor %future : !coll.future<!half>
  %y = arith.addf %x, %total : !half
  return %y : !half
}

// Each rank has its own slices of the weights, and works on the tokens of rank 0.
func.func @main(%mine: !tokens, %up: !up, %down: !down) -> !tokens {
  %future = coll.broadcast %mine root [0] group @world : !tokens -> !coll.future<!tokens>
  %x = coll.wait_tensor %future : !coll.future<!tokens>
  %x0 = nd.slice %x starts [0, 0] sizes [32, 128] steps [1, 1] : !tokens -> !half
  %x1 = nd.slice %x starts [32, 0] sizes [32, 128] steps [1, 1] : !tokens -> !half
  %y0 = call @block(%x0, %up, %down) : (!half, !up, !down) -> !half
  %y1 = call @block(%x1, %up, %down) : (!half, !up, !down) -> !half
  %y = nd.concat 0 %y0, %y1 : !half, !half -> !tokens
  return %y : !tokens
}
