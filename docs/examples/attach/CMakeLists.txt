cmake_minimum_required(VERSION 3.19)
project(MyCompiler CXX)
set(CMAKE_CXX_STANDARD 17)

# The compiler as it was, with a shared MLIR or a static one.
set(MLIR_KIND SHARED CACHE STRING "SHARED or STATIC")
set(llvm /usr/lib/llvm-22)
add_executable(my-compiler my_compiler.cpp)
target_include_directories(my-compiler SYSTEM PRIVATE ${llvm}/include)
target_compile_definitions(my-compiler PRIVATE NDEBUG)
if(MLIR_KIND STREQUAL SHARED)
  target_link_libraries(my-compiler PRIVATE ${llvm}/lib/libMLIR.so ${llvm}/lib/libLLVM.so)
else()
  file(GLOB archives ${llvm}/lib/libMLIR*.a ${llvm}/lib/libLLVM*.a)
  target_link_libraries(my-compiler PRIVATE -Wl,--start-group ${archives} -Wl,--end-group z)
endif()

# All that Braid needs.
find_package(Braid REQUIRED)
target_link_libraries(my-compiler PRIVATE Braid::attach)
