# weft-difftest runs generated programs in the interpreter, after each pass, and once compiled.
if(TARGET weft-compiler)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_executable(weft-difftest ${sources})
  target_link_libraries(weft-difftest PRIVATE weft-compiler m)
  set_target_properties(weft-difftest PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
endif()
