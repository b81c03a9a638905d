add_executable(braid-generate workloads/generator.c workloads/main.c)
target_include_directories(braid-generate PRIVATE .)
target_link_libraries(braid-generate PRIVATE braid_support)

add_subdirectory(sweep)

# For scripts/bundle, which puts it beside the runtime.
add_executable(braid-gpu-probe bundle/probe.c)
target_link_libraries(braid-gpu-probe PRIVATE braid_gpu_runtime)
set_target_properties(braid-gpu-probe PROPERTIES BUILD_RPATH $ORIGIN
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Under a sanitizer the times would mean nothing, and the rivals are not instrumented. The
# benchmarks also need a shared MLIR, and the uniquer.
if(BRAID_SANITIZE OR NOT BRAID_SHARED_MLIR OR NOT BRAID_HAS_UNIQUER)
  return()
endif()

pkg_check_modules(BENCH IMPORTED_TARGET benchmark tbb liburcu-cds liburcu-qsbr)
if(NOT BENCH_FOUND)
  message(WARNING "braid-bench is left out: it needs Google Benchmark, oneTBB and liburcu")
  return()
endif()

add_executable(braid-bench
  main.c
  micro/fork_join.c
  micro/latency.c
  micro/map.c
  micro/runtime.c
  micro/trace_event.c
  micro/uniquer.c
  pipeline/dynamic_call.c
  pipeline/engine.c
  pipeline/pipelines.c
  rivals/llvm.cpp
  rivals/tbb.cpp
  rivals/urcu.c
  shim/bench.cpp
  workloads/generator.c)
target_include_directories(braid-bench PRIVATE .)
# Not braid_internal, which would hide the uniquer from libMLIR.so.
target_link_libraries(braid-bench PRIVATE braid_uniquer braid_allocator ${BRAID_OBJECTS} braid_static
  PkgConfig::BENCH)
target_link_options(braid-bench PRIVATE LINKER:--export-dynamic)
