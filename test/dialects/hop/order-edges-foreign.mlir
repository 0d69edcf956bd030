// What is printed around ops of other dialects can be read again.
// RUN: weft-opt %s --allow-unregistered-dialect --cse | weft-opt --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func @unknown_terminator_stays_last
//   CHECK-NOT:   hop.control_deps
func.func @unknown_terminator_stays_last(%x: f32) -> f32 {
  %passed = hop.control_deps after() {
    "other.work"() : () -> ()
    hop.yield %x : f32
  } : f32
  "other.jump"(%passed)[^next] : (f32) -> ()
^next:
  return %x : f32
}

// CHECK-LABEL: func @op_that_gives_a_token
//       CHECK:   hop.yield %{{.+}} : !hop.token
func.func @op_that_gives_a_token() {
  %first = "other.work"() : () -> f32
  hop.control_deps after(%first : f32) {
    %token = "other.token"() : () -> !hop.token
  }
  return
}
