add_executable(braid-opt opt/bridge/command_line.cpp opt/compile.c opt/history.c opt/main.c
  opt/options.c opt/progress.c)
target_include_directories(braid-opt PRIVATE opt)
target_link_libraries(braid-opt PRIVATE braid_allocator braid_internal)
add_subdirectory(prof)
