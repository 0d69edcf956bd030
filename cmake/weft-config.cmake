# Defines weft::weft and, if the compiler is installed, weft::weft-compiler, and their tools.
include(${CMAKE_CURRENT_LIST_DIR}/toolkit.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/compiler.cmake OPTIONAL)
