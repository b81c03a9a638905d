add_executable(braid-opt opt/main.c)
target_link_libraries(braid-opt PRIVATE braid_allocator braid)
add_subdirectory(prof)
