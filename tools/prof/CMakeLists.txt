add_executable(braid-prof critical_path.c format.c main.c names.c options.c predict.c profile.c
  simulate.c tree.c)
target_link_libraries(braid-prof PRIVATE braid_sched)
