# Helpers that keep no state, so a program may link a copy of its own beside libbraid.so. They call
# only public functions of the scheduler.
add_library(braid_support STATIC
  support/collisions.c
  support/flag_values.c
  support/flags.c
  support/json.c
  support/json_writer.c
  support/memory.c
  support/paths.c
  support/problem.c
  support/put.c
  support/shared_flags.c
  support/text.c)
target_include_directories(braid_support PUBLIC include .)

add_library(braid_sched STATIC
  $<TARGET_OBJECTS:braid_support>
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
  release_0_1.c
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
  simulator/agenda.c
  simulator/graph.c
  simulator/simulation.c
  support/cleanup.c
  support/output.c
  support/plugin.c
  support/process.c
  support/spool.c
  trace/calibration.c
  trace/clock.c
  trace/events.c
  trace/reader.c
  trace/recorder.c
  trace/salvage.c)
target_include_directories(braid_sched PUBLIC include .)
target_link_libraries(braid_sched PUBLIC Threads::Threads PkgConfig::HWLOC ${CMAKE_DL_LIBS})
