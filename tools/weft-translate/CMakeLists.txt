if(TARGET weft-compiler)
  add_executable(weft-translate main.c)
  target_link_libraries(weft-translate PRIVATE weft-compiler)
endif()
