# What keeps no state, so that a program may link a copy of its own beside libbraid.so.
add_library(braid_stateless STATIC
  collisions.c
  flag_values.c
  flags.c
  fork.c
  json_writer.c
  memory.c
  paths.c
  problem.c
  put.c
  text.c
  thread_state.c
  trimmer.c)
target_include_directories(braid_stateless PUBLIC include ${PROJECT_SOURCE_DIR})

add_library(braid_support STATIC
  $<TARGET_OBJECTS:braid_stateless>
  cleanup.c
  output.c
  plugin.c
  process.c
  spool.c)
target_include_directories(braid_support PUBLIC include ${PROJECT_SOURCE_DIR})
target_link_libraries(braid_support PUBLIC PkgConfig::ELF Threads::Threads ${CMAKE_DL_LIBS})
string(MAKE_C_IDENTIFIER braid_built_for_${BRAID_SOVERSION} mark)
set_source_files_properties(plugin.c PROPERTIES COMPILE_DEFINITIONS
  "BRAID_VERSION_MARK=\"${mark}\";BRAID_SONAME=\"libbraid.so.${BRAID_SOVERSION}\"")
