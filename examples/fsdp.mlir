// One training step of a two-layer perceptron whose weights are sharded by rows over the ranks.
// Each weight is gathered where it is needed, and each gradient is averaged into its shard.
//
//   mpirun -n 2 weft-run --check examples/fsdp.mlir
//   weft-opt examples/fsdp.mlir --inline --fuse --schedule-overlap="spmd report"

coll.group @world {size = 2}

!batch = tensor<32x64xf32>
!batch_t = tensor<64x32xf32>
!weight = tensor<64x64xf32>
!shard = tensor<32x64xf32>
!stored = memref<32x64xf32>

func.func private @gather(%stored: !stored) -> !weight {
  %shard = nd.read %stored : !stored
  %future = coll.all_gather_into_tensor %shard group @world : !shard -> !coll.future<!weight>
  %weight = coll.wait_tensor %future : !coll.future<!weight>
  return %weight : !weight
}

// stored -= 0.01 * this rank's rows of the mean of input^T dy
func.func private @descend(%stored: !stored, %input: !batch, %dy: !batch) {
  %input_t = nd.permute %input [1, 0] : !batch -> !batch_t
  %local = nd.matmul %input_t, %dy : !batch_t, !batch -> !weight
  %future = coll.reduce_scatter_tensor avg %local group @world : !weight -> !coll.future<!shard>
  %gradient = coll.wait_tensor %future : !coll.future<!shard>
  %rate = arith.constant dense<0.01> : !shard
  %change = arith.mulf %rate, %gradient : !shard
  %old = nd.read %stored : !stored
  %new = arith.subf %old, %change : !shard
  nd.write %new to %stored : !stored
  return
}

// Returns this rank's squared error.
func.func @main(%x: !batch, %target: !batch, %first: !stored, %second: !stored) -> tensor<f32> {
  %w1 = call @gather(%first) : (!stored) -> !weight
  %a = nd.matmul %x, %w1 : !batch, !weight -> !batch
  %hidden = math.tanh %a : !batch
  %w2 = call @gather(%second) : (!stored) -> !weight
  %y = nd.matmul %hidden, %w2 : !batch, !weight -> !batch
  %dy = arith.subf %y, %target : !batch
  %squares = arith.mulf %dy, %dy : !batch
  %loss = nd.reduce sum %squares [0, 1] : !batch -> tensor<f32>

  call @descend(%second, %hidden, %dy) : (!stored, !batch, !batch) -> ()
  %w2_t = nd.permute %w2 [1, 0] : !weight -> !weight
  %dhidden = nd.matmul %dy, %w2_t : !batch, !weight -> !batch
  %one = arith.constant dense<1.0> : !batch
  %hidden2 = arith.mulf %hidden, %hidden : !batch
  %slope = arith.subf %one, %hidden2 : !batch
  %da = arith.mulf %dhidden, %slope : !batch
  call @descend(%first, %x, %da) : (!stored, !batch, !batch) -> ()
  return %loss : tensor<f32>
}
