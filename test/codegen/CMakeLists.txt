if(TARGET weft-compiler)
  add_executable(example-embed ${PROJECT_SOURCE_DIR}/examples/embed/embed.c)
  target_link_libraries(example-embed PRIVATE weft-compiler)
  set_target_properties(example-embed PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
endif()
