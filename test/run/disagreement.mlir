// REQUIRES: mpi
// RUN: not %mpirun -n 1 weft-run %s --entry=sum : -n 1 weft-run %s --entry=max 2>&1 | FileCheck %s --check-prefix=KIND
// KIND: error: collectives differ: this rank would start all_reduce on group 'world' at {{.*}} ({{sum|max}} of 4 x f32), but the group's rank {{[01]}} would start all_reduce

// RUN: not %mpirun -n 1 weft-run %s --entry=sum : -n 1 weft-run %s --entry=sum -i 'iota sizes [5]' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SIZE
// SIZE: error: collectives differ: {{.*}}(sum of 5 x f32)

// RUN: not %mpirun -n 1 weft-run %s --entry=sum : -n 1 weft-run %s --entry=nothing 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: error: collectives differ: {{.*}}would return

// RUN: not %mpirun -n 1 weft-run %s --spmd --entry=sum : -n 1 weft-run %s --spmd --entry=max 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SPMD
// SPMD: error: ranks {{[01]}} and {{[01]}} differ in their programs, which --spmd forbids

coll.group @world

func.func @sum(%x: tensor<?xf32> {weft.input = "iota sizes [4]"}) -> !coll.future<tensor<?xf32>> {
  %f = coll.all_reduce sum %x group @world : tensor<?xf32> -> !coll.future<tensor<?xf32>>
  return %f : !coll.future<tensor<?xf32>>
}

func.func @max(%x: tensor<4xf32>) -> !coll.future<tensor<4xf32>> {
  %f = coll.all_reduce max %x group @world : tensor<4xf32> -> !coll.future<tensor<4xf32>>
  return %f : !coll.future<tensor<4xf32>>
}

func.func @nothing() {
  return
}
