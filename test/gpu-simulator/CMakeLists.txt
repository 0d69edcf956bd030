# It makes inputs and compares results as weft-run does, with weft-run's own code.
if(TARGET weft-run)
  find_package(OpenMP REQUIRED COMPONENTS C)
  get_target_property(sources weft-run SOURCES)
  list(FILTER sources EXCLUDE REGEX "/(main|execute)\\.c$")
  add_executable(gpu-simulator main.c machine.c host.c device.c ${sources})
  target_include_directories(gpu-simulator PRIVATE ${PROJECT_SOURCE_DIR}/tools/weft-run)
  foreach(property LINK_LIBRARIES LINK_OPTIONS)
    get_target_property(value weft-run ${property})
    set_target_properties(gpu-simulator PROPERTIES ${property} "${value}")
  endforeach()
  set_target_properties(gpu-simulator PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
endif()
