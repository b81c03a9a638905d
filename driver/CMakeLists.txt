add_library(braid_driver STATIC
  attach/attach.c
  attach/check.c
  attach/environment.c
  attach/timeline.c
  bridge/command_line.cpp
  bridge/observers.cpp
  bridge/process.cpp
  bridge/source.cpp
  exit/signals.c
  exit/streams.c
  exit/thread_dump.c
  exit/watchdog.c
  flags/arguments.c
  flags/file_uses.c
  flags/options.c
  flags/scheduling.c
  flags/shared_build.c
  flags/table.c
  harness/calibrate.c
  harness/check.c
  harness/files.c
  harness/fingerprint.c
  harness/harness.c
  harness/history.c
  harness/uniquer.c
  phases/baseline.c
  phases/compile.c
  phases/driver.c
  phases/progress.c
  setup/setup.c)
target_include_directories(braid_driver PUBLIC include PRIVATE .)
target_link_libraries(braid_driver PUBLIC braid_gpu braid_host)
braid_use_precompiled(precompiled braid_driver)

# For braid-exec, which reads an attached program's flags and must not load MLIR.
add_library(braid_driver_flags STATIC attach/environment.c flags/scheduling.c
  ../core/facts/declarations.c)
target_include_directories(braid_driver_flags PUBLIC include ../core/include . ../core)
target_link_libraries(braid_driver_flags PUBLIC braid_sched mlir_headers)
