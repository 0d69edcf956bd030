// RUN: weft-opt %s --load-dialect-plugin %build/lib/libtesting.so --test-misbehave --canonicalize --split-input-file --verify-diagnostics

// expected-note @+1 {{the pass 'test-misbehave' left this invalid}}
func.func @invalid_ir_names_the_pass() {
  // expected-note @+1 {{operand defined here}}
  %a = test.pure() : () -> i32
  // expected-error @+1 {{does not dominate}}
  test.ordered(%a) {test.do = "move-first"} : (i32) -> ()
  return
}
// -----
// expected-note @+1 {{left this invalid}}
func.func @backward_edge() {
  // expected-note @+1 {{that is this 'test.pure'}}
  %a = test.pure() : () -> i32
  hop.control_deps after(%a : i32) {
    // expected-error @+1 {{is ordered after an op that does not precede it in its block}}
    test.ordered() {test.do = "move-first"} : () -> ()
  }
  return
}
// -----
func.func @patterns_in_a_circle() {
  // expected-error @+1 {{the patterns do not converge}}
  test.flip
  return
}
// -----
// expected-error @unknown {{out of memory}}
func.func @memory_runs_out() {
  test.ordered() {test.do = "exhaust"} : () -> ()
  return
}
// -----
func.func @one_fails() {
  // expected-error @+1 {{was told to fail}}
  test.ordered() {test.do = "fail"} : () -> ()
  return
}
func.func @and_the_others_go_on() {
  // expected-remark @+1 {{in @and_the_others_go_on}}
  test.ordered() {test.do = "remark"} : () -> ()
  return
}
