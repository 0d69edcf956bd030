# Each target is a libFuzzer program where WEFT_SANITIZE has fuzzer-no-link. In any other build it
# only replays the files that it is given, so that it stays in working order.
function(weft_add_fuzzer name)
  add_executable(fuzz-${name} ${name}.c ${ARGN})
  target_include_directories(fuzz-${name} PRIVATE ../unit)
  target_link_libraries(fuzz-${name} PRIVATE weft)
  set_target_properties(fuzz-${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
  if(WEFT_SANITIZE MATCHES fuzzer-no-link)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz-${name} PRIVATE replay.c)
  endif()
endfunction()

weft_add_fuzzer(ir)
weft_add_fuzzer(pipeline)
weft_add_fuzzer(npy ${PROJECT_SOURCE_DIR}/tools/weft-run/npy.c)
target_include_directories(fuzz-npy PRIVATE ${PROJECT_SOURCE_DIR}/tools/weft-run)
