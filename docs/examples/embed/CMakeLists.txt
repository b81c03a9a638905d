cmake_minimum_required(VERSION 3.25)
project(Downstream LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(Braid 0.1 REQUIRED)

add_executable(embed embed.c)
target_link_libraries(embed PRIVATE Braid::braid)

add_executable(my-opt my_opt.cpp)
target_link_libraries(my-opt PRIVATE Braid::braid Braid::uniquer) # the second is optional
