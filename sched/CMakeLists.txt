add_library(braid_sched STATIC
  machine/calibration.c
  machine/cpu_limit.c
  machine/jobserver.c
  machine/placement.c
  machine/topology.c
  policies/deque.c
  policies/fifo.c
  policies/locality.c
  policies/options.c
  policies/queue.c
  policies/registry.c
  policies/static.c
  policies/steal.c
  replay/replay.c
  replay/script.c
  runtime/group.c
  runtime/loop.c
  runtime/observed.c
  runtime/scheduler.c
  runtime/sleep.c
  runtime/standby.c
  runtime/task.c
  runtime/token.c
  runtime/worker.c
  simulator/event_queue.c
  simulator/graph.c
  simulator/simulation.c
  trace/calibration.c
  trace/clock.c
  trace/events.c
  trace/merge.c
  trace/reader.c
  trace/recorder.c
  trace/salvage.c)
target_include_directories(braid_sched PUBLIC include .)
target_link_libraries(braid_sched PUBLIC braid_support PkgConfig::SCHED_LIBRARIES)
