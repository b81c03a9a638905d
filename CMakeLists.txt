cmake_minimum_required(VERSION 3.25)

# Debian builds MLIR with Clang, and Dependencies.cmake says why Braid must follow it.
if(NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-22 clang++ c++)
endif()
project(Braid VERSION 0.2.0 LANGUAGES C CXX
  DESCRIPTION "Runs MLIR pass pipelines on a work-stealing scheduler")
# What is built for one of these must be rebuilt for the next. braid/version.h spells it too.
set(BRAID_SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(BRAID_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=; they replace jemalloc")
option(BRAID_WERROR "Treat warnings as errors" OFF)
option(BRAID_LIBRARY_ONLY "Build no programs, benchmarks or tests" OFF)

include(CTest)
include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Precompiled.cmake)
include(cmake/TestDialect.cmake)

add_subdirectory(support)
add_subdirectory(sched)
add_subdirectory(core)
add_subdirectory(gpu)
add_subdirectory(host)
add_subdirectory(driver)
include(cmake/Library.cmake)
if(BRAID_LIBRARY_ONLY)
  return()
endif()

include(cmake/Uniquer.cmake)
include(cmake/Programs.cmake)
include(cmake/Attach.cmake)
add_subdirectory(tools)
add_subdirectory(python)
add_subdirectory(bench)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
include(cmake/Install.cmake)
