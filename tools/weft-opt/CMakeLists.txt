add_executable(weft-opt main.c)
target_link_libraries(weft-opt PRIVATE weft)
