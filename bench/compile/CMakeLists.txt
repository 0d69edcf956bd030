if(TARGET weft-compiler)
  add_executable(bench-compile compile.c)
  target_link_libraries(bench-compile PRIVATE weft-compiler)
endif()
