cmake_minimum_required(VERSION 3.22)
project(seq LANGUAGES C)

find_package(weft REQUIRED)
add_library(seq MODULE seq.c)
target_link_libraries(seq PRIVATE weft::weft)
