// RUN: weft-opt %s --allow-unregistered-dialect --verify-roundtrip --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
// RUN: weft-opt %s --allow-unregistered-dialect --mlir-print-debuginfo \
// RUN:   | weft-opt --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-local-scope \
// RUN:   | FileCheck %s
// RUN: weft-opt %s --allow-unregistered-dialect | FileCheck %s --check-prefix=NONE
// NONE-NOT: loc(

// CHECK: "t.implicit"() : () -> i1 loc("{{.*}}locations.mlir":[[@LINE+1]]:6)
%0 = "t.implicit"() : () -> i1

// CHECK: loc("a":1:2)
"t.position"() : () -> () loc("a":1:2 to 1:2)
// CHECK: loc("a":3:0)
"t.line"() : () -> () loc("a":3)
// CHECK: loc("a":1:2 to :9)
"t.columns"() : () -> () loc("a":1:2 to 1:9)
// CHECK: loc("a":1:2 to 3:4)
"t.range"() : () -> () loc("a":1:2 to 3:4)
// CHECK: loc(callsite("f" at "g"("a":1:1)))
"t.call"() : () -> () loc(callsite("f"(unknown) at "g"("a":1:1)))
// CHECK: loc(fused<"why">["a", "b"])
"t.fused"() : () -> () loc(fused<"why">["a", "b", "a"])

// An alias for the location of an op or an argument may be defined further down.
#early = loc("early")
// CHECK: ^bb0(%{{.*}}: i1 loc("late"("early")), %{{.*}}: i1 loc(unknown)):
// CHECK: loc("late"("early"))
"t.region"() ({
^bb0(%a: i1 loc(#late), %b: i1 loc(unknown)):
}) : () -> () loc(#late)
#late = loc("late"(#early))
