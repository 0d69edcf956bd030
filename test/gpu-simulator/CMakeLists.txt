# It makes inputs and compares results as weft-run does, with weft-run's own code.
if(TARGET weft-run)
  find_package(OpenMP REQUIRED COMPONENTS C)
  get_target_property(sources weft-run SOURCES)
  list(FILTER sources EXCLUDE REGEX "/(main|execute)\\.c$")
  add_executable(gpu-simulator main.c machine.c host.c device.c ${sources})
  target_include_directories(gpu-simulator PRIVATE ${PROJECT_SOURCE_DIR}/tools/weft-run)
  get_target_property(libraries weft-run LINK_LIBRARIES)
  target_link_libraries(gpu-simulator PRIVATE ${libraries})
  set_target_properties(gpu-simulator PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
endif()
