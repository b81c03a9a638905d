# braid_add_driver(NAME OBJECTS ARCHIVES...) makes two programs of an object library whose `main` calls
# braid_opt_main. NAME has MLIR and LLVM linked in, which starts sooner and runs faster. NAME-shared
# uses their shared libraries, as plugins do, and NAME executes it when it must: see driver/flags/shared_build.h.
#
# With BRAID_STATIC off there is only NAME, and it is the shared one. Without a shared MLIR there is
# only NAME too, and it exports its own MLIR to plugins, as mlir-opt then does.

# A sanitizer is told to ignore MLIR by the name of its shared library.
cmake_dependent_option(BRAID_STATIC "Link MLIR and LLVM into braid-opt and braid-fir-opt" ON
  "NOT BRAID_SANITIZE;MLIR_ARCHIVES" OFF)

function(braid_add_driver name objects)
  set(own_archives ${ARGN})
  set(shared ${name})
  if(BRAID_STATIC OR NOT BRAID_SHARED_MLIR)
    set(shared ${name}-shared)
    add_executable(${name} $<TARGET_OBJECTS:${objects}> ${BRAID_OBJECTS}
      ${PROJECT_SOURCE_DIR}/tools/ascii.c)
    target_link_libraries(${name} PRIVATE braid_uniquer braid_static_allocator
      "$<LINK_GROUP:RESCAN,${own_archives};${MLIR_ARCHIVES}>" PkgConfig::ELF
      PkgConfig::SCHED_LIBRARIES Threads::Threads ${CMAKE_DL_LIBS} ${ZSTD_LIBRARY})
    # A fixed address spares the loader half a million relocations, and the pages that they dirty.
    target_link_options(${name} PRIVATE -no-pie LINKER:--gc-sections,--wrap=isalpha
      ${BRAID_STATIC_REPLACEMENTS})
    # A few archives have debug info of a kind that Valgrind gives up on.
    target_link_options(${name} PRIVATE $<$<CONFIG:Release>:LINKER:--strip-debug>)
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
    set_property(GLOBAL APPEND PROPERTY BRAID_DRIVERS ${name})
    if(NOT BRAID_SHARED_MLIR)
      target_link_options(${name} PRIVATE LINKER:--export-dynamic)
      return()
    endif()
    target_link_options(${name} PRIVATE LINKER:--defsym=braid__has_shared_build=main
      "$<$<NOT:$<BOOL:${MLIR_CXX_LIBRARY}>>:-static-libstdc++;-static-libgcc>")
    add_dependencies(${name} ${shared})
  endif()

  add_executable(${shared} $<TARGET_OBJECTS:${objects}>)
  target_link_libraries(${shared} PRIVATE braid_uniquer braid_allocator braid
    "$<$<BOOL:${own_archives}>:$<LINK_GROUP:RESCAN,${own_archives}>>" ${MLIR_LIBRARY} ${LLVM_LIBRARY})
  target_link_options(${shared} PRIVATE LINKER:--gc-sections)
  set_target_properties(${shared} PROPERTIES LINKER_LANGUAGE CXX)
  set_property(GLOBAL APPEND PROPERTY BRAID_DRIVERS ${shared})
endfunction()
