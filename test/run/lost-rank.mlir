// REQUIRES: mpi
// RUN: not %mpirun -n 2 weft-run %s %custom-ops --timeout=5 -i false 2>&1 | FileCheck %s --check-prefix=STUCK
// RUN: not %mpirun -n 2 weft-run %s %custom-ops -i true 2>&1 | FileCheck %s --check-prefix=DEAD

coll.group @world
hop.custom_op @misbehave(rank = index, dies = i1) attributes {target = "test::misbehave"}

func.func @main(%dies: i1, %x: tensor<4xf32>) -> tensor<4xf32> {
  %rank = coll.rank @world
  hop.call ordered @misbehave(rank = %rank, dies = %dies) : (index, i1) -> ()
  // STUCK: [rank 0] error: all_reduce on group 'world' at {{.*}}:[[@LINE+2]]:{{.*}} did not end within 5 s
  // DEAD: [rank 0] error: stopped from outside, {{.*}} all_reduce on group 'world' at {{.*}}:[[@LINE+1]]:
  %f = coll.all_reduce sum %x group @world : tensor<4xf32> -> !coll.future<tensor<4xf32>>
  %y = coll.wait_tensor %f : !coll.future<tensor<4xf32>>
  return %y : tensor<4xf32>
}
