// RUN: weft-opt %s --split-input-file --verify-roundtrip | FileCheck %s

// CHECK-LABEL: func @constants
func.func @constants() {
  // CHECK: %true = arith.constant true
  %0 = arith.constant 1 : i1
  // CHECK: %c-1_i8 = arith.constant -1 : i8
  %1 = arith.constant 255 : i8
  // CHECK: %c7 = arith.constant 7 : index
  %2 = arith.constant 7 : index
  // CHECK: %cst = arith.constant {note} 5.000000e-01 : f32
  %3 = arith.constant {note} 0.5 : f32
  // CHECK: arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %4 = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  return
}
// -----
// CHECK-LABEL: func @integers
func.func @integers(%a: i32, %b: tensor<?xindex>) {
  // CHECK: arith.addi %arg0, %arg0 overflow<nsw, nuw> : i32
  %0 = arith.addi %a, %a overflow<nuw, nsw> : i32
  // CHECK: arith.shli %arg0, %arg0 : i32
  %1 = arith.shli %a, %a overflow<none> : i32
  // CHECK: arith.divsi %arg1, %arg1 exact : tensor<?xindex>
  %2 = arith.divsi %b, %b exact : tensor<?xindex>
  // CHECK: arith.maxui %arg0, %0 : i32
  %3 = arith.maxui %a, %0 : i32
  return
}
// -----
// CHECK-LABEL: func @extended
func.func @extended(%a: vector<4xi32>, %b: i64) {
  // CHECK: arith.addui_extended %arg0, %arg0 : vector<4xi32>, vector<4xi1>
  %0:2 = arith.addui_extended %a, %a : vector<4xi32>, vector<4xi1>
  // CHECK: arith.mulsi_extended %arg1, %arg1 : i64
  %1:2 = arith.mulsi_extended %b, %b : i64
  return
}
// -----
// CHECK-LABEL: func @floats
func.func @floats(%a: f32, %b: vector<[4]xf16>) {
  // CHECK: arith.addf %arg0, %arg0 fastmath<nnan,nsz> : f32
  %0 = arith.addf %a, %a fastmath<nsz, nnan> : f32
  // CHECK: arith.negf %arg1 fastmath<fast> : vector<[4]xf16>
  %1 = arith.negf %b fastmath<reassoc,nnan,ninf,nsz,arcp,contract,afn> : vector<[4]xf16>
  return
}
// -----
// CHECK-LABEL: func @integer_casts
func.func @integer_casts(%a: i8, %b: tensor<4xi64>) {
  // CHECK: arith.extsi %arg0 : i8 to i32
  %0 = arith.extsi %a : i8 to i32
  // CHECK: arith.trunci %arg1 overflow<nsw> : tensor<4xi64> to tensor<4xi32>
  %1 = arith.trunci %b overflow<nsw> : tensor<4xi64> to tensor<4xi32>
  return
}
// -----
// CHECK-LABEL: func @float_casts
func.func @float_casts(%a: f32, %b: vector<4xf16>) {
  // CHECK: arith.truncf %arg0 upward fastmath<contract> : f32 to bf16
  %0 = arith.truncf %a upward fastmath<contract> : f32 to bf16
  // CHECK: arith.extf %arg1 fastmath<none> : vector<4xf16> to vector<4xf64>
  %1 = arith.extf %b fastmath<none> : vector<4xf16> to vector<4xf64>
  return
}
// -----
// CHECK-LABEL: func @scaling_casts
func.func @scaling_casts(%a: f4E2M1FN, %b: tensor<4xf32>, %s: f8E8M0FNU, %t: tensor<4xf16>) {
  // CHECK: arith.scaling_extf %arg0, %arg2 : f4E2M1FN, f8E8M0FNU to f32
  %0 = arith.scaling_extf %a, %s : f4E2M1FN, f8E8M0FNU to f32
  // CHECK: arith.scaling_truncf %arg1, %arg3 toward_zero : tensor<4xf32>, tensor<4xf16> to
  %1 = arith.scaling_truncf %b, %t toward_zero : tensor<4xf32>, tensor<4xf16> to tensor<4xf8E5M2>
  return
}
// -----
// CHECK-LABEL: func @conversions
func.func @conversions(%a: i64, %b: tensor<?xf32>) {
  // CHECK: arith.uitofp %arg0 : i64 to f16
  %0 = arith.uitofp %a : i64 to f16
  // CHECK: arith.fptosi %arg1 : tensor<?xf32> to tensor<?xi32>
  %1 = arith.fptosi %b : tensor<?xf32> to tensor<?xi32>
  return
}
// -----
// CHECK-LABEL: func @reinterpretations
func.func @reinterpretations(%a: i32, %b: memref<4xindex>, %c: vector<4xf32>) {
  // CHECK: arith.index_castui %arg0 : i32 to index
  %0 = arith.index_castui %a : i32 to index
  // CHECK: arith.index_cast %arg1 : memref<4xindex> to memref<4xi64>
  %1 = arith.index_cast %b : memref<4xindex> to memref<4xi64>
  // CHECK: arith.bitcast %arg2 : vector<4xf32> to vector<4xi32>
  %2 = arith.bitcast %c : vector<4xf32> to vector<4xi32>
  return
}
// -----
// CHECK-LABEL: func @comparisons
func.func @comparisons(%a: index, %b: tensor<4xf32>) -> (i1, tensor<4xi1>) {
  // CHECK: arith.cmpi ule, %arg0, %arg0 : index
  %0 = arith.cmpi ule, %a, %a : index
  // CHECK: arith.cmpf true, %arg1, %arg1 fastmath<ninf> : tensor<4xf32>
  %1 = arith.cmpf true, %b, %b fastmath<ninf> : tensor<4xf32>
  return %0, %1 : i1, tensor<4xi1>
}
// -----
// CHECK-LABEL: func @selects
func.func @selects(%c: i1, %mask: tensor<4xi1>, %a: tensor<4xf32>, %m: memref<4xi32>) {
  // CHECK: arith.select %arg0, %arg3, %arg3 : memref<4xi32>
  %0 = arith.select %c, %m, %m : memref<4xi32>
  // CHECK: arith.select %arg1, %arg2, %arg2 : tensor<4xi1>, tensor<4xf32>
  %1 = arith.select %mask, %a, %a : tensor<4xi1>, tensor<4xf32>
  return
}
