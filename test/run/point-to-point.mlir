// RUN: not weft-run %s --entry=tagged 2>&1 | FileCheck %s --check-prefix=TAG
// RUN: %if mpi %{ %mpirun -n 2 weft-run %s -i 'iota sizes [2]' -i 'iota sizes [2]' | FileCheck %s %}
// RUN: %if mpi %{ not %mpirun -n 2 weft-run %s -i 'iota sizes [2]' -i 'iota sizes [3]' 2>&1 | FileCheck %s --check-prefix=SHORT %}

!t = tensor<?xi32>
!f = !coll.future<!t>
coll.group @world

// CHECK: [rank 0] result 0: dense<[2, 3]>
// CHECK: [rank 1] result 0: dense<[0, 1]>
func.func @main(%sent: !t, %like: !t) -> !t {
  %one = arith.constant 1 : index
  %rank = coll.rank @world
  %peer = arith.subi %one, %rank : index
  // SHORT: point-to-point.mlir:[[@LINE+1]]:{{.*}} sent fewer than the 3 elements that this one receives
  %f:2 = coll.batch_p2p_ops %sent, %like peers [%peer, %peer] group @world
      {receives = array<i1: false, true>} : !t, !t -> !f, !f
  %same = coll.wait_tensor %f#0 : !f
  %received = coll.wait_tensor %f#1 : !f
  return %received : !t
}

func.func @tagged(%x: !t {weft.input = "iota sizes [2]"}) -> !f {
  // TAG: point-to-point.mlir:[[@LINE+1]]:{{.*}} the tag 4294967296 is not in [0, 2^31)
  %f = coll.batch_p2p_ops %x peers [0] group @world
      {receives = array<i1: false>, tags = array<i64: 4294967296>} : !t -> !f
  return %f : !f
}
