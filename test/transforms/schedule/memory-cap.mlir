// Prefetching the second weight hides its gather, at the price of holding two weights of 64 MiB.
// RUN: weft-opt %s --schedule-overlap="report slowdown=1" 2>&1 | FileCheck %s --check-prefix=ROOM
// RUN: weft-opt %s --schedule-overlap="report slowdown=1 extra-mb=0 extra-ratio=0.6" 2>&1 | FileCheck %s --check-prefix=ROOM
// RUN: weft-opt %s --schedule-overlap="report slowdown=1 extra-mb=63" 2>&1 | FileCheck %s --check-prefix=TIGHT
// RUN: weft-opt %s --schedule-overlap="report slowdown=1.5" 2>&1 | FileCheck %s --check-prefix=SHARED
//   ROOM: predicted step 300.0 us (was 400.0, lower bound 300.0), {{.*}} peak 192.0 MiB (was 128.0)
//  TIGHT: predicted step 400.0 us (was 400.0, lower bound 300.0), {{.*}} peak 128.0 MiB (was 128.0)
// SHARED: predicted step 333.3 us

// RUN: weft-opt %s --schedule-overlap="slowdown=1 trace=%t.json" -o /dev/null
// RUN: %python -m json.tool --compact %t.json | FileCheck %s --check-prefix=TRACE
// TRACE-DAG: "tid":1,"name":"thread_name","args":{"name":"g \"\u00e9\""}
// TRACE-DAG: "tid":1,"name":"coll.all_gather_into_tensor {{[^"]*}}","ts":100.0,"dur":100.0
// TRACE-DAG: "tid":0,"name":"layer {{[^"]*}}","ts":100.0,"dur":100.0

// RUN: not weft-opt %s --schedule-overlap="slowdown=0.5" 2>&1 | FileCheck %s --check-prefix=OPTION
// OPTION: error: schedule-overlap needs {{.*}} slowdown of 1 or more
// RUN: sed 's/weft.cost = 100.0}$/weft.cost = "slow"}/' %s | not weft-opt --schedule-overlap 2>&1 | FileCheck %s --check-prefix=COST
// COST: error: 'hop.custom_op' op 'weft.cost' must be a number of microseconds

coll.group @"g \"é\"" {size = 2}
!shard = tensor<8388608xf32>
!weight = tensor<16777216xf32>
hop.custom_op @layer(x = f32, w = !weight) -> f32 attributes {weft.cost = 100.0}

func.func @main(%x: f32, %a: !shard, %b: !shard) -> f32 {
  %f = coll.all_gather_into_tensor %a group @"g \"é\"" {weft.cost = 100.0} : !shard -> !coll.future<!weight>
  %first = coll.wait_tensor %f : !coll.future<!weight>
  %y = hop.call @layer(x = %x, w = %first) : (f32, !weight) -> f32
  %g = coll.all_gather_into_tensor %b group @"g \"é\"" {weft.cost = 100.0} : !shard -> !coll.future<!weight>
  %second = coll.wait_tensor %g : !coll.future<!weight>
  %z = hop.call @layer(x = %y, w = %second) : (f32, !weight) -> f32
  return %z : f32
}
