# Build settings, and the functions that declare layers, libraries and programs.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")

add_compile_definitions(_GNU_SOURCE)
# Contraction is off because folds and the interpreter must round as generated code does.
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers -ffp-contract=off -fno-semantic-interposition
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= $<$<BOOL:${WEFT_WERROR}>:-Werror>)
if(WEFT_SANITIZE)
  add_compile_options(-fsanitize=${WEFT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${WEFT_SANITIZE})
endif()

find_package(Threads REQUIRED)

# Declares the current folder as the layer weft-NAME: all of its C files, with public headers in
# include/. It sees only the public headers of the layers that it USES.
function(weft_add_layer name)
  cmake_parse_arguments(ARG "" "" USES ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(weft-${name} OBJECT ${sources})
  target_include_directories(weft-${name} PUBLIC include PRIVATE .)
  list(TRANSFORM ARG_USES PREPEND weft-)
  target_link_libraries(weft-${name} PUBLIC ${ARG_USES})
endfunction()

# Links LAYERS into a shared library that exports their weft_* names and nothing else.
function(weft_add_library name)
  cmake_parse_arguments(ARG "" "" LAYERS ${ARGN})
  add_library(${name} SHARED)
  foreach(layer ${ARG_LAYERS})
    target_link_libraries(${name} PRIVATE weft-${layer})
    target_include_directories(${name} INTERFACE
                               $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${layer}/include>)
  endforeach()
  target_link_libraries(${name} PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic-functions,--gc-sections
                      LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
endfunction()

# Adds each subfolder that has a CMakeLists.txt.
function(weft_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Writes NAME.inc for TARGET, with a line MACRO(stem) for each path that matches GLOB, so that
# adding a dialect's folder or a pass's file is all that it takes to register it.
function(weft_list_sources target name macro glob)
  file(GLOB paths CONFIGURE_DEPENDS ${glob})
  set(lines "")
  foreach(path ${paths})
    cmake_path(GET path STEM stem)
    string(APPEND lines "${macro}(${stem})\n")
  endforeach()
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "${lines}")
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
