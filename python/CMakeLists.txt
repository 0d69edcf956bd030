# The package behind torch.compile(backend="weft"). In the build tree it is python/weft, whose
# sources are links; a wheel holds it together with the libraries that it needs.
if(NOT TARGET weft-compiler OR WEFT_SANITIZE)
  return()
endif()
find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(STATUS "No Python headers: leaving out the PyTorch backend")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS extension/*.c)
add_library(weft-python MODULE ${sources})
target_link_libraries(weft-python PRIVATE weft-compiler Python::Module)
target_compile_definitions(weft-python PRIVATE Py_LIMITED_API=0x030a0000)
set_target_properties(weft-python PROPERTIES
                      PREFIX "" OUTPUT_NAME _C SUFFIX .abi3.so C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/weft)

if(SKBUILD)
  install(TARGETS weft-python weft weft-compiler LIBRARY DESTINATION weft NAMELINK_SKIP
          COMPONENT wheel)
  return()
endif()

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/weft)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} weft/*.py weft/ops)
foreach(entry ${entries})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${entry} ${CMAKE_CURRENT_BINARY_DIR}/${entry} SYMBOLIC)
endforeach()

# What an installer would write, so that PyTorch finds the backend on PYTHONPATH.
set(metadata weft-${PROJECT_VERSION}.dist-info)
file(CONFIGURE OUTPUT ${metadata}/METADATA
     CONTENT "Metadata-Version: 2.1\nName: weft\nVersion: ${PROJECT_VERSION}\n")
file(CONFIGURE OUTPUT ${metadata}/entry_points.txt
     CONTENT "[torch_dynamo_backends]\nweft = weft:backend\n")
