// RUN: weft-opt %s --allow-unregistered-dialect --verify-roundtrip | FileCheck %s

!pair = tuple<i1, i1>
!signature = () -> !pair
#three = 3 : i8
#list = [#three, !pair]
#swap = affine_map<(i, j) -> (j, i)>
#unused = affine_map<(i) -> (i * 2)>
#map1 = "named in an opaque body"
!string = !t.string

// The printer's own aliases avoid the names in opaque bodies, whether those are defined or not.
// CHECK:      #map1 = "named in an opaque body"
// CHECK-NEXT: !string = !t.string
// CHECK-NEXT: #map = affine_map<(d0, d1) -> (d1, d0)>
// CHECK-NEXT: #map2 = affine_map<(d0) -> (d0 + 1)>
// CHECK-NEXT: #set1 = affine_set<(d0) : (d0 >= 0)>
// CHECK-NEXT: module

// CHECK: "t.expanded"() {a = [3 : i8, tuple<i1, i1>]} : () -> tuple<i1, i1>
"t.expanded"() {a = #list} : !signature

// CHECK: {a = #map, b = #map2, c = #set1} : () -> memref<2x2xf32, #map>
"t.shared"() {a = #swap, b = affine_map<(i) -> (i + 1)>, c = affine_set<(i) : (i >= 0)>} : () -> memref<2x2xf32, #swap>

// CHECK: #t.wrap<#map1, !string, #set>
"t.opaque"() {a = #t.wrap<#map1, !string, #set>} : () -> ()
