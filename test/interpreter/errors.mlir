// RUN: not weft-run %s --interpret --split-input-file 2>&1 | FileCheck %s

func.func @main() {
  %m = nd.alloc [1] strides [1] : memref<1xi1>
  %flag = nd.item %m : memref<1xi1>
  // CHECK: :[[@LINE+1]]:{{.*}} depends on poison
  scf.if %flag {}
  return
}
// -----
func.func @main(%m: memref<4xf32>) -> tensor<2xf32> {
  %half = nd.view %m offset 0 sizes [2] strides [1] : memref<4xf32> -> memref<2xf32>
  nd.release %m : memref<4xf32>
  // CHECK: :[[@LINE+1]]:{{.*}} uses a memref that was released
  %t = nd.read %half : memref<2xf32>
  return %t : tensor<2xf32>
}
// -----
coll.group @world
func.func @main(%x: memref<4xf32>, %y: memref<4xf32>, %c: i1) -> tensor<4xf32> {
  %alias = arith.select %c, %y, %y : memref<4xf32>
  %f = coll.all_reduce sum %x into(%y) group @world : memref<4xf32> -> !coll.future<memref<4xf32>>
  %input = nd.read %x : memref<4xf32>
  // CHECK: :[[@LINE+1]]:{{.*}} reads memory that a collective in flight is writing
  %t = nd.read %alias : memref<4xf32>
  %done = coll.wait_tensor %f : !coll.future<memref<4xf32>>
  return %t : tensor<4xf32>
}
// -----
coll.group @world
func.func @main(%x: memref<4xf32>, %y: memref<4xf32>, %t: tensor<4xf32>, %c: i1) {
  %alias = arith.select %c, %x, %x : memref<4xf32>
  %f = coll.all_reduce sum %x into(%y) group @world : memref<4xf32> -> !coll.future<memref<4xf32>>
  // CHECK: :[[@LINE+1]]:{{.*}} writes memory that a collective in flight is using
  nd.write %t to %alias : memref<4xf32>
  %done = coll.wait_tensor %f : !coll.future<memref<4xf32>>
  return
}
// -----
func.func @main(%m: memref<4xf32>, %offset: index {weft.input = 3 : index}) {
  // CHECK: :[[@LINE+1]]:{{.*}} views 8 bytes from element 3 of a memref that spans 16
  %v = nd.view %m offset %offset sizes [2] strides [1] : memref<4xf32> -> memref<2xf32>
  return
}
// -----
func.func @main(%t: tensor<4xf32>, %start: index {weft.input = 3 : index}) {
  // CHECK: :[[@LINE+1]]:{{.*}} takes 2 elements from 3 in steps of 1, where axis 0 has 4
  %s = nd.slice %t starts [%start] sizes [2] steps [1] : tensor<4xf32> -> tensor<2xf32>
  return
}
// -----
func.func @main(%t: tensor<4xf32>, %ids: tensor<1xi64> {weft.input = dense<-1> : tensor<1xi64>}) {
  // CHECK: :[[@LINE+1]]:{{.*}} index -1 is out of range for axis 0, of size 4
  %g = nd.gather %t [%ids] : tensor<4xf32>, tensor<1xi64> -> tensor<1xf32>
  return
}
// -----
func.func @main(%a: tensor<?xf32> {weft.input = "random sizes [2]"},
                %b: tensor<?xf32> {weft.input = "random sizes [3]"}) {
  // CHECK: :[[@LINE+1]]:{{.*}} needs the sizes [2], but has [3]
  %sum = arith.addf %a, %b : tensor<?xf32>
  return
}
// -----
func.func @main(%m: memref<2x2xf32>) {
  // CHECK: :[[@LINE+1]]:{{.*}} stores result #0 over input #0, which it still reads
  kernel.fused (%m) into (%m : memref<2x2xf32>) : (memref<2x2xf32>) -> () {
  ^bb0(%t: tensor<2x2xf32>):
    %transposed = nd.permute %t [1, 0] : tensor<2x2xf32> -> tensor<2x2xf32>
    kernel.yield %transposed : tensor<2x2xf32>
  }
  return
}
// -----
func.func @main() {
  %false = arith.constant false
  // CHECK: :[[@LINE+1]]:{{.*}} failed: the sizes differ
  cf.assert %false, "the sizes differ"
  return
}
// -----
func.func @main() {
  // CHECK: :[[@LINE+1]]:{{.*}} nests calls and regions over 2000 deep
  call @main() : () -> ()
  return
}
