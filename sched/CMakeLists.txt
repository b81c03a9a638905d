add_library(braid_sched STATIC
  machine/cpu_limit.c
  machine/jobserver.c
  machine/placement.c
  machine/topology.c
  policies/deque.c
  policies/fifo.c
  policies/queue.c
  policies/registry.c
  policies/static.c
  policies/steal.c
  runtime/group.c
  runtime/loop.c
  runtime/scheduler.c
  runtime/sleep.c
  runtime/standby.c
  runtime/task.c
  runtime/token.c
  runtime/worker.c
  simulator/graph.c
  simulator/replay.c
  support/cleanup.c
  support/json.c
  support/memory.c
  support/output.c
  support/process.c
  support/text.c
  trace/events.c
  trace/reader.c
  trace/recorder.c
  trace/salvage.c)
target_include_directories(braid_sched PUBLIC include .)
target_link_libraries(braid_sched PUBLIC Threads::Threads PkgConfig::HWLOC ${CMAKE_DL_LIBS})
