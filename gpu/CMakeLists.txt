add_library(braid_gpu STATIC
  backends/amd.c
  backends/nvidia.c
  backends/registry.c
  bridge/compiler.cpp
  passes/fn_attrs.c
  passes/module_to_binary.c
  passes/passes.c
  passes/streams.c
  serialize/cache.c
  serialize/errors.c
  serialize/job.c
  serialize/key.c
  serialize/named_files.c
  serialize/tools.c)
target_include_directories(braid_gpu PUBLIC include PRIVATE .)
target_compile_definitions(braid_gpu PRIVATE BRAID_LLVM_BINDIR="${LLVM_BINDIR}")
target_link_libraries(braid_gpu PUBLIC braid_core)
braid_use_precompiled(precompiled braid_gpu)

# It goes to machines that have no LLVM, and into programs that have no sanitizer. Its soname
# is its own, since compiled programs need only the calls that MLIR defines.
add_library(braid_gpu_runtime SHARED
  runtime/cuda.c
  runtime/driver.c
  runtime/handles.c
  runtime/hip.c
  runtime/host_memory.c
  runtime/kernels.c
  runtime/streams.c
  runtime/tensor_maps.c)
set_target_properties(braid_gpu_runtime PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
  C_VISIBILITY_PRESET hidden EXPORT_NAME gpu_runtime)
target_include_directories(braid_gpu_runtime PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_options(braid_gpu_runtime PRIVATE -fno-sanitize=all)
target_link_options(braid_gpu_runtime PRIVATE -fno-sanitize=all)
target_link_libraries(braid_gpu_runtime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
