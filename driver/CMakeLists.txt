add_library(braid_driver STATIC
  arguments.c
  baseline.c
  bridge/command_line.cpp
  bridge/observers.cpp
  calibrate.c
  compile.c
  driver.c
  file_uses.c
  files.c
  flags.c
  harness.c
  fingerprint.c
  history.c
  options.c
  progress.c
  roll_call.c
  signals.c
  streams.c
  twin.c
  uniquing.c
  watchdog.c)
target_include_directories(braid_driver PUBLIC include PRIVATE .)
target_link_libraries(braid_driver PUBLIC braid_gpu)
