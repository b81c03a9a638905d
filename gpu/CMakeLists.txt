add_library(braid_gpu STATIC
  backends/amd.c
  backends/nvidia.c
  backends/registry.c
  bridge/compiler.cpp
  passes/fn_attrs.c
  passes/module_to_binary.c
  passes/passes.c
  serialize/cache.c
  serialize/fatal.c
  serialize/job.c
  serialize/tools.c)
target_include_directories(braid_gpu PUBLIC include PRIVATE .)
target_compile_definitions(braid_gpu PRIVATE BRAID_LLVM_BINDIR="${LLVM_BINDIR}")
target_link_libraries(braid_gpu PUBLIC braid_core)
