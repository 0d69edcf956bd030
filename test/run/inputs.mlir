// RUN: weft-run %s --check | FileCheck %s --check-prefix=DEFAULT
// DEFAULT:      result 0: dense<{{\[\[}}0, 1], [2, 3]]> : tensor<2x2xi32>
// DEFAULT-NEXT: result 1: 2.5 : f32
// DEFAULT-NEXT: result 2: 12 : index
// DEFAULT-NEXT: result 3: true

// RUN: weft-run %s --check -i 'dense<[[7, -8]]> : tensor<1x2xi32>' -i 3 -i default -i false \
// RUN:   --next -i 'dense<[[1, 2], [3, 4]]> sizes [2, 2] strides [1, 5] offset 3' -i 0.1 \
// RUN:   --next -i '9 sizes [3, 2]' --next -i 'random sizes [0, 2]' | FileCheck %s --check-prefix=GIVEN
// GIVEN:      result 0: dense<{{\[\[}}7, -8]]> : tensor<1x2xi32>
// GIVEN-NEXT: result 1: 3.0 : f32
// GIVEN-NEXT: result 2: 12 : index
// GIVEN-NEXT: result 3: false
// GIVEN-NEXT: result 0: dense<{{\[\[}}1, 2], [3, 4]]>
// GIVEN-NEXT: result 1: 0.1 : f32
// GIVEN:      result 0: dense<{{\[\[}}9, 9], [9, 9], [9, 9]]>
// GIVEN:      result 0: dense<> : tensor<0x2xi32>

// RUN: weft-run %s -i 'random sizes [20, 2] range [-3, -1]' > %t.first
// RUN: weft-run %s -i 'random sizes [20, 2] range [-3, -1]' --interpret | diff - %t.first
// RUN: weft-run %s -i 'random sizes [20, 2] range [-3, -1]' --seed=1 | not diff - %t.first
// RUN: FileCheck %s --check-prefix=RANDOM < %t.first
// RANDOM: result 0: dense<{{([][, ]|-2|-3)+}}> : tensor<20x2xi32>

// RUN: not weft-run %s -i random 2>&1 | FileCheck %s --check-prefix=SIZES
// SIZES: error: argument 0: memref<?x2xi32, strided<[?, ?]>> needs sizes
// RUN: not weft-run %s -i 'iota sizes [2, 3]' 2>&1 | FileCheck %s --check-prefix=SHAPE
// SHAPE: error: argument 0: sizes [2, 3] do not fit
// RUN: not weft-run %s -i 'iota sizes [4000000000000000000, 2]' 2>&1 | FileCheck %s --check-prefix=HUGE
// HUGE: error: argument 0: its size overflows
// RUN: not weft-run %s -i 'iota sizes 2' 2>&1 | FileCheck %s --check-prefix=MODIFIER
// MODIFIER: error: argument 0: cannot read 'sizes 2'
// RUN: not weft-run %s -i '1.5 sizes [1, 2]' 2>&1 | FileCheck %s --check-prefix=NUMBER
// NUMBER: error: argument 0: 1.5{{.*}} is not a value of i32
// RUN: not weft-run %s -i 1 -i 1 -i 1 -i 1 -i 1 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: error: the function takes 4 arguments, but got 5

!strided = memref<?x2xi32, strided<[?, ?]>>

func.func @main(%m: !strided {weft.input = "iota sizes [2, 2]"}, %f: f32 {weft.input = 2.5 : f32},
                %n: index {weft.size_hint = array<i64: 12>}, %p: i1 {weft.input = true})
    -> (tensor<?x2xi32>, f32, index, i1) {
  %t = nd.read %m : !strided
  return %t, %f, %n, %p : tensor<?x2xi32>, f32, index, i1
}
