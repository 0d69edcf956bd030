if(TARGET weft-compiler)
  add_executable(bench-runtime calls.c)
  target_link_libraries(bench-runtime PRIVATE weft-compiler)
endif()
