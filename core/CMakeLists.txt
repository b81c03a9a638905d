add_library(braid_core STATIC
  analysis/call_graph.c
  analysis/call_graph_walk.c
  analysis/child_map.c
  analysis/cost.c
  analysis/manager.c
  analysis/results.c
  analysis/symbol_table.c
  bridge/context.cpp
  bridge/ir.cpp
  bridge/mlir_internals.cpp
  bridge/passes.cpp
  bridge/stand_in.cpp
  exec/claim.c
  exec/dynamic.c
  exec/execute.c
  exec/native.c
  exec/pool.c
  exec/runner.c
  exec/stage.c
  exec/transcript.c
  instrument/ir_dump.c
  instrument/scope.c
  instrument/statistics.c
  instrument/tally.c
  instrument/timing.c
  instrument/tracing.c
  io/bridge/source.cpp
  io/roundtrip.c
  pass/ir.c
  pass/options.c
  pass/pass.c
  pass/registry.c
  passes/builtin.c
  passes/cgscc.c
  passes/dynamic.c
  passes/fail.c
  passes/inline.c
  passes/spin.c
  plan/fuse.c
  plan/instances.c
  plan/known_passes.c
  plan/pipeline.c
  plan/planner.c)
set_source_files_properties(bridge/mlir_internals.cpp PROPERTIES COMPILE_OPTIONS -fno-access-control)
target_include_directories(braid_core PUBLIC include .)
target_link_libraries(braid_core PUBLIC braid_sched mlir_headers)
