cmake_minimum_required(VERSION 3.25)
project(Braid VERSION 0.1.0 LANGUAGES C CXX)

set(BRAID_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=; they replace jemalloc")
option(BRAID_WERROR "Treat warnings as errors" OFF)

include(CTest)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(sched)
add_subdirectory(core)
add_subdirectory(gpu)
include(cmake/Library.cmake)
add_subdirectory(tools)
add_subdirectory(bench)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
