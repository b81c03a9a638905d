# find_package(Braid) gives the target Braid::braid, with the MLIR and LLVM that it was built for.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/BraidTargets.cmake)
