// RUN: weft-opt %s --load-dialect-plugin %build/lib/libtesting.so --split-input-file --verify-diagnostics --test-widen | FileCheck %s --check-prefixes=CHECK,CASTS
// RUN: weft-opt %s --load-dialect-plugin %build/lib/libtesting.so --split-input-file --verify-diagnostics --test-widen="full materialize" | FileCheck %s --check-prefixes=CHECK,REAL
// RUN: not weft-opt %s --load-dialect-plugin %build/lib/libtesting.so --split-input-file --test-widen=full 2>&1 | FileCheck %s --check-prefix=FULL

// CHECK-LABEL: func @signatures_and_branches(%{{.*}}: i32, %{{.*}}: f32) -> i32
//   CHECK-NOT:   i16
//       CHECK:   ^bb1(%{{.*}}: i32)
//   CHECK-NOT:   i16
//       CHECK:   return %{{.*}} : i32
func.func @signatures_and_branches(%a: i16, %f: f32) -> i16 {
  %b = arith.addi %a, %a : i16
  cf.br ^next(%b : i16)
^next(%c: i16):
  %d = call @signatures_and_branches(%c, %f) : (i16, f32) -> i16
  return %d : i16
}
// -----
// CHECK-LABEL: func @legal_op_keeps_its_types
//  CASTS-NEXT:   unrealized_conversion_cast %{{.*}} : i32 to i16
//   REAL-NEXT:   arith.trunci
//  CHECK-NEXT:   test.pure(%{{.*}}) : (i16) -> i16
//  CASTS-NEXT:   unrealized_conversion_cast %{{.*}} : i16 to i32
//   REAL-NEXT:   arith.extsi
// FULL: error: nothing converts this i32 to the i16 that its users need
func.func @legal_op_keeps_its_types(%a: i16) -> i16 {
  %b = test.pure(%a) : (i16) -> i16
  return %b : i16
}
// -----
func.func @no_rule() {
  // expected-error @+1 {{'test.flip' op is illegal here, and no rule converts it}}
  test.flip
  return
}
