// RUN: weft-opt %s --allow-unregistered-dialect --verify-roundtrip --split-input-file | FileCheck %s

// CHECK:      a = dense_resource<weights> : tensor<2xi8>, b = dense_resource<"a b"> : tensor<1xi8>, c = dense_resource<missing> : tensor<?xi8>
// CHECK:      {-#
// CHECK-NEXT:   dialect_resources: {
// CHECK-NEXT:     builtin: {
// CHECK-NEXT:       weights: "0x100000000AFF",
// CHECK-NEXT:       "a b": "0x0100000001"
// CHECK-NEXT:     }
// CHECK-NEXT:   },
// CHECK-NEXT:   external_resources: {
// CHECK-NEXT:     tool: {
// CHECK-NEXT:       flag: true,
// CHECK-NEXT:       text: "hello"
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT: #-}
"t.weights"() {a = dense_resource<weights> : tensor<2xi8>, b = dense_resource<"a b"> : tensor<1xi8>, c = dense_resource<missing> : tensor<?xi8>} : () -> ()
{-#
  dialect_resources: {builtin: {unused: "0x0100000000", "a b": "0x0100000001", weights: "0x100000000aff"}},
  external_resources: {tool: {flag: true, text: "hello"}}
#-}

// -----

// What only an opaque body or another dialect uses is kept too.
// CHECK:      builtin: {
// CHECK-NEXT:   hidden: "0x0100000007"
// CHECK-NEXT: },
// CHECK-NEXT: t: {
// CHECK-NEXT:   blob: "0x0100000008"
"t.opaque"() {a = #t.wrap<dense_resource<hidden> : tensor<1xi8>>} : () -> ()
{-# dialect_resources: {builtin: {hidden: "0x0100000007"}, t: {blob: "0x0100000008"}} #-}
