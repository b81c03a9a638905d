add_library(braid_driver STATIC
  bridge/command_line.cpp
  compile.c
  driver.c
  history.c
  options.c
  progress.c)
target_include_directories(braid_driver PUBLIC include PRIVATE .)
target_link_libraries(braid_driver PUBLIC braid_gpu)
