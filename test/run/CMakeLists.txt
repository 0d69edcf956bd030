if(TARGET weft-compiler)
  add_library(test-custom-ops MODULE Inputs/custom_ops.c)
  target_link_libraries(test-custom-ops PRIVATE weft-compiler)
  set_target_properties(test-custom-ops PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
