cmake_minimum_required(VERSION 3.20)
project(example C)

find_package(convexd 0.1 REQUIRED)
add_executable(example example.c)
target_link_libraries(example PRIVATE convexd::convexd)
