add_executable(weft-reduce main.c oracle.c steps.c)
target_link_libraries(weft-reduce PRIVATE weft)
