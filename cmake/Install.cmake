# Install rules, the CMake package, the pkg-config files and CPack. The component `toolkit` needs no
# LLVM; `compiler` adds the rest.

if(SKBUILD) # a wheel has its own layout: see python/
  return()
endif()

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
set(pc_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_includedir ${pc_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# Installs a library, the headers of its LAYERS, its TOOLS, and the files by which others find it.
function(weft_install library component)
  cmake_parse_arguments(ARG "" "REQUIRES" "LAYERS;TOOLS" ${ARGN})
  install(TARGETS ${library} EXPORT ${component} COMPONENT ${component}
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  foreach(tool ${ARG_TOOLS})
    if(TARGET ${tool})
      install(TARGETS ${tool} EXPORT ${component} COMPONENT ${component})
    endif()
  endforeach()
  list(TRANSFORM ARG_LAYERS APPEND /include/)
  install(DIRECTORY ${ARG_LAYERS} TYPE INCLUDE COMPONENT ${component})
  install(EXPORT ${component} NAMESPACE weft:: DESTINATION ${package_folder} COMPONENT ${component})
  configure_file(cmake/library.pc.in ${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
          COMPONENT ${component})
endfunction()

weft_install(weft toolkit LAYERS support ir dialects transforms interpreter
             TOOLS weft-opt weft-reduce)
if(WEFT_COMPILER)
  weft_install(weft-compiler compiler REQUIRES weft LAYERS runtime codegen
               TOOLS weft-run weft-translate)
endif()

write_basic_package_version_file(weft-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/weft-config.cmake ${PROJECT_BINARY_DIR}/weft-config-version.cmake
        DESTINATION ${package_folder} COMPONENT toolkit)
install(DIRECTORY docs examples TYPE DOC COMPONENT toolkit)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The weft authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(WEFT_COMPILER) # what no binary names: a header's include, and libraries loaded on first use
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libdlpack-dev, libopenblas0 | libblas.so.3")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
endif()
include(CPack)
