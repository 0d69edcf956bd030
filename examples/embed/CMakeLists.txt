cmake_minimum_required(VERSION 3.22)
project(weft-embed LANGUAGES C)

find_package(weft REQUIRED)
add_executable(weft-embed embed.c)
target_link_libraries(weft-embed PRIVATE weft::weft-compiler)
