cmake_minimum_required(VERSION 3.22)
project(weft VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "An MLIR-style IR toolkit in C, and a tensor compiler built on it")

option(WEFT_COMPILER "Build codegen/, runtime/ and the tools that need them (needs LLVM)" ON)
option(WEFT_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_WERROR "Treat compiler warnings as errors" OFF)
set(WEFT_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

include(GNUInstallDirs)
include(cmake/Layers.cmake)

add_subdirectory(support)
add_subdirectory(ir)
add_subdirectory(dialects)
add_subdirectory(transforms)
add_subdirectory(interpreter)
weft_add_library(weft LAYERS support ir dialects transforms interpreter)

if(WEFT_COMPILER)
  add_subdirectory(runtime)
  add_subdirectory(codegen)
  weft_add_library(weft-compiler LAYERS runtime codegen)
  target_link_libraries(weft-compiler PUBLIC weft)
endif()

add_subdirectory(tools)
add_subdirectory(python)
include(cmake/Install.cmake)

if(WEFT_TESTS)
  enable_testing()
  add_subdirectory(test)
  add_subdirectory(bench)
endif()
