# An MLIR project with a dialect of its own and a static MLIR, which builds Braid as part of itself.
cmake_minimum_required(VERSION 3.25)
project(Toy C CXX)
set(CMAKE_CXX_STANDARD 17)

include(FetchContent)
set(BRAID_SHARED_MLIR OFF CACHE BOOL "")
FetchContent_Declare(Braid SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/../../..) # or GIT_REPOSITORY
FetchContent_MakeAvailable(Braid)

# The compiler as it was, which Braid attaches to; and a driver for its dialect.
add_executable(toyc toyc.cpp)
target_link_libraries(toyc PRIVATE Braid::attach)
add_executable(toy-opt toy_opt.cpp)
target_link_libraries(toy-opt PRIVATE Braid::braid Braid::uniquer)
