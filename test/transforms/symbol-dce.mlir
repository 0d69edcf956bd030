// RUN: weft-opt %s --symbol-dce --allow-unregistered-dialect | FileCheck %s --implicit-check-not=dead

// CHECK: func private @reached_through_another
func.func private @reached_through_another()

// CHECK: func private @in_an_attribute
func.func private @in_an_attribute() {
  call @reached_through_another() : () -> ()
  return
}

func.func private @dead_ping() {
  call @dead_pong() : () -> ()
  return
}

func.func private @dead_pong() {
  call @dead_ping() : () -> ()
  return
}

// CHECK: module @inner
module @inner attributes {sym_visibility = "private"} {
  // CHECK: func nested @by_path
  func.func nested @by_path()
  func.func private @dead_neighbour()
}

module @dead_module attributes {sym_visibility = "private"} {
  func.func @dead_though_public() {
    return
  }
}

// CHECK: func @public
func.func @public() {
  "x.op"() {deep = [{ref = @in_an_attribute}], path = @inner::@by_path} : () -> ()
  return
}
