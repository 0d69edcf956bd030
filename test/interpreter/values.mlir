// RUN: weft-run %s --interpret --split-input-file | FileCheck %s
// RUN: weft-run %s --interpret --split-input-file --order-seed=7 | FileCheck %s

// Rearranging [[0, 1, 2], [3, 4, 5]].
//      CHECK: result 0: dense<{{\[}}[0, 3], [1, 4], [2, 5]]>
// CHECK-NEXT: result 1: dense<{{\[}}[5, 3]]>
// CHECK-NEXT: result 2: dense<[0, 3, 1, 4, 2, 5]>
// CHECK-NEXT: result 3: dense<{{\[}}[5, 1, 3], [3, 4, 5]]>
// CHECK-NEXT: result 4: dense<{{\[}}[5, 3, 9], [9, 9, 9]]>
// CHECK-NEXT: result 5: dense<{{\[}}[5, 3], [0, 3], [1, 4], [2, 5]]>
// CHECK-NEXT: result 6: dense<{{\[}}[5, 3], [5, 3]]>
func.func @main(%x: tensor<2x3xi32> {weft.input = "iota"})
    -> (tensor<3x2xi32>, tensor<1x2xi32>, tensor<6xi32>, tensor<2x3xi32>, tensor<2x3xi32>,
        tensor<4x2xi32>, tensor<2x2xi32>) {
  %nine = arith.constant 9 : i32
  %0 = nd.permute %x [1, 0] : tensor<2x3xi32> -> tensor<3x2xi32>
  %1 = nd.slice %x starts [1, 2] sizes [1, 2] steps [1, -2] : tensor<2x3xi32> -> tensor<1x2xi32>
  %2 = nd.reshape %0 to [6] : tensor<3x2xi32> -> tensor<6xi32>
  %3 = nd.update %x, %1 starts [0, 0] steps [1, 2] : tensor<2x3xi32>, tensor<1x2xi32>
  %4 = nd.pad %1, %nine low [0, 0] high [1, 1] : tensor<1x2xi32> -> tensor<2x3xi32>
  %5 = nd.concat 0 %1, %0 : tensor<1x2xi32>, tensor<3x2xi32> -> tensor<4x2xi32>
  %6 = nd.broadcast %1 [0, 1] to [2, 2] : tensor<1x2xi32> -> tensor<2x2xi32>
  return %0, %1, %2, %3, %4, %5, %6 : tensor<3x2xi32>, tensor<1x2xi32>, tensor<6xi32>,
      tensor<2x3xi32>, tensor<2x3xi32>, tensor<4x2xi32>, tensor<2x2xi32>
}
// -----
// In bf16, 256 + 1 is 256: the sum must be kept wider. The first NaN, else the first tie, wins.
//      CHECK: result 0: dense<258.0>
// CHECK-NEXT: result 1: dense<[256.0, 256.0, 258.0]>
// CHECK-NEXT: result 2: dense<[0, 1]>
// CHECK-NEXT: result 3: dense<-128>
func.func @main() -> (tensor<bf16>, tensor<3xbf16>, tensor<2xi64>, tensor<i8>) {
  %x = arith.constant dense<[256.0, 1.0, 1.0]> : tensor<3xbf16>
  %y = arith.constant dense<[[2.0, 2.0, 1.0], [3.0, 0x7FC00000, 0x7FC00000]]> : tensor<2x3xf32>
  %none = nd.empty [0] : tensor<0xi8>
  %0 = nd.reduce sum %x [0] : tensor<3xbf16> -> tensor<bf16>
  %1 = nd.scan sum %x 0 : tensor<3xbf16>
  %2 = nd.reduce argmax %y [1] : tensor<2x3xf32> -> tensor<2xi64>
  %3 = nd.reduce max %none [0] : tensor<0xi8> -> tensor<i8>
  return %0, %1, %2, %3 : tensor<bf16>, tensor<3xbf16>, tensor<2xi64>, tensor<i8>
}
// -----
//      CHECK: result 0: dense<{{\[}}[2.0, 1.0], [2.0, 3.0]]>
// CHECK-NEXT: result 1: dense<{{\[}}[0.0, 2.0], [4.0, 6.0]]>
// CHECK-NEXT: result 2: dense<{{\[}}[12.0, 23.0], [20.0, 31.0]]>
func.func @main(%x: tensor<2x2xf32> {weft.input = "iota"})
    -> (tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>) {
  %rows = arith.constant dense<[[1, 0], [1, 1]]> : tensor<2x2xi64>
  %bias = arith.constant dense<[10.0, 20.0]> : tensor<2xf32>
  %0 = nd.gather %x [%rows, 1] : tensor<2x2xf32>, tensor<2x2xi64> -> tensor<2x2xf32>
  %1 = nd.scatter add %x [%rows, 1], %x : tensor<2x2xf32>, tensor<2x2xi64>, tensor<2x2xf32>
  %2 = nd.matmul %x, %0 bias %bias : tensor<2x2xf32>, tensor<2x2xf32>, tensor<2xf32> -> tensor<2x2xf32>
  return %0, %1, %2 : tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>
}
// -----
// A read is a snapshot, and a view writes through.
//      CHECK: result 0: dense<[0, 1, 2, 3]>
// CHECK-NEXT: argument 0: dense<[0, 7, 2, 7]>
func.func @main(%m: memref<4xi32> {weft.input = "iota"}) -> tensor<4xi32> {
  %before = nd.read %m : memref<4xi32>
  %odd = nd.view %m offset 1 sizes [2] strides [2] : memref<4xi32> -> memref<2xi32, strided<[2]>>
  %sevens = arith.constant dense<7> : tensor<2xi32>
  nd.write %sevens to %odd : memref<2xi32, strided<[2]>>
  return %before : tensor<4xi32>
}
// -----
// Poison spreads, but not from the arm of a select that is not chosen.
//      CHECK: result 0: dense<[3, poison]>
// CHECK-NEXT: result 1: dense<[3, 0]>
func.func @main() -> (tensor<2xi32>, tensor<2xi32>) {
  %a = arith.constant dense<6> : tensor<2xi32>
  %b = arith.constant dense<[2, 0]> : tensor<2xi32>
  %is_defined = arith.constant dense<[true, false]> : tensor<2xi1>
  %0 = arith.divsi %a, %b : tensor<2xi32>
  %1 = arith.select %is_defined, %0, %b : tensor<2xi1>, tensor<2xi32>
  return %0, %1 : tensor<2xi32>, tensor<2xi32>
}
// -----
// A base is cloned, so the op's writes reach only its new value.
//      CHECK: result 0: dense<[0, 1, 2, 3]>
// CHECK-NEXT: result 1: dense<[0, 2, 4, 3]>
hop.custom_op @double(x = mut %x: memref<2xi32>) {
  %t = nd.read %x : memref<2xi32>
  %twice = arith.addi %t, %t : tensor<2xi32>
  nd.write %twice to %x : memref<2xi32>
  hop.yield
}
func.func @main(%t: tensor<4xi32> {weft.input = "iota"}) -> (tensor<4xi32>, tensor<4xi32>) {
  %new = hop.auto_functionalized_v2 @double(x = base 0 slice 0 from 1 to 3) bases(%t)
      : (tensor<4xi32>) -> tensor<4xi32>
  return %t, %new : tensor<4xi32>, tensor<4xi32>
}
// -----
// Carried values that trade places, recursion and branches.
//      CHECK: result 0: 55 : i32
// CHECK-NEXT: result 1: 120 : i32
func.func private @factorial(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  cf.switch %n : i32, [default: ^more, 0: ^end(%one : i32)]
^more:
  %less = arith.subi %n, %one : i32
  %rest = call @factorial(%less) : (i32) -> i32
  %product = arith.muli %n, %rest : i32
  cf.br ^end(%product : i32)
^end(%result: i32):
  return %result : i32
}
func.func @main() -> (i32, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %five = arith.constant 5 : i32
  %ten = arith.constant 10 : i32
  %fibonacci:2 = scf.for %i = %zero to %ten step %one iter_args(%a = %zero, %b = %one)
      -> (i32, i32) : i32 {
    %sum = arith.addi %a, %b : i32
    scf.yield %b, %sum : i32, i32
  }
  %factorial = call @factorial(%five) : (i32) -> i32
  return %fibonacci#0, %factorial : i32, i32
}
