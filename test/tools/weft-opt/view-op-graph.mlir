// RUN: weft-opt %s --allow-unregistered-dialect --view-op-graph 2>&1 >/dev/null | FileCheck %s

// CHECK: digraph G {
// CHECK: [[X:n[0-9]+]] [shape=ellipse, label="i32\n"];
// CHECK: [[FIRST:n[0-9]+]] [label="x.\"]; &amp;lt; \\N\ni32\n"];
// CHECK: [[SECOND:n[0-9]+]] [label="x.second\n"];
// CHECK: [[X]] -> [[FIRST]] [style=solid];
// CHECK: [[FIRST]] -> [[SECOND]] [style=dashed];
func.func @names_stay_text(%x: i32) {
  %a = "x.\"]; &lt; \\N"(%x) : (i32) -> i32
  hop.control_deps after(%a : i32) {
    "x.second"() : () -> ()
  }
  return
}
