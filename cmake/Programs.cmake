# braid_add_driver(NAME OBJECTS ARCHIVES...) makes two programs of an object library whose `main` calls
# braid_opt_main. NAME has MLIR and LLVM linked in, which starts sooner and runs faster. NAME-shared
# uses their shared libraries, as plugins do, and NAME executes it when it must: see driver/flags/shared_build.h.
#
# With BRAID_STATIC off there is only NAME, and it is the shared one.
include(CMakeDependentOption)
# A sanitizer is told to ignore MLIR by the name of its shared library.
cmake_dependent_option(BRAID_STATIC "Link MLIR and LLVM into braid-opt and braid-fir-opt" ON
  "NOT BRAID_SANITIZE" OFF)

if(BRAID_STATIC)
  file(GLOB BRAID_MLIR_ARCHIVES ${LLVM_LIBDIR}/libMLIR*.a ${LLVM_LIBDIR}/libLLVM*.a)
  list(FILTER BRAID_MLIR_ARCHIVES EXCLUDE REGEX "Test[A-Za-z]*\\.a$")
  pkg_check_modules(COMPRESSION REQUIRED IMPORTED_TARGET libzstd zlib) # for LLVM's archives
endif()

# See destructors.c and structs.cpp in core/bridge/private.
set(BRAID_STATIC_REPLACEMENTS LINKER:--defsym=_ZN4mlir9OperationD1Ev=braid__destruct_op
  LINKER:--defsym=_ZN4mlir13OpPassManagerD1Ev=braid__destruct_op_pass_manager
  LINKER:--defsym=_ZN4mlir11PassManagerD1Ev=braid__destruct_pass_manager
  LINKER:--wrap=_ZN4mlir4LLVM14LLVMStructType7setBodyEN4llvm8ArrayRefINS_4TypeEEEb)

function(braid_add_driver name objects)
  set(own_archives ${ARGN})
  set(shared ${name})
  if(BRAID_STATIC)
    set(shared ${name}-shared)
    add_executable(${name} $<TARGET_OBJECTS:${objects}> ${BRAID_OBJECTS}
      ${PROJECT_SOURCE_DIR}/tools/ascii.c)
    target_link_libraries(${name} PRIVATE braid_uniquer braid_static_allocator
      "$<LINK_GROUP:RESCAN,${own_archives};${BRAID_MLIR_ARCHIVES}>" PkgConfig::ELF
      PkgConfig::SCHED_LIBRARIES Threads::Threads ${CMAKE_DL_LIBS} PkgConfig::COMPRESSION)
    # A fixed address spares the loader half a million relocations, and the pages that they dirty.
    target_link_options(${name} PRIVATE -no-pie -static-libstdc++ -static-libgcc
      LINKER:--gc-sections LINKER:--defsym=braid__has_shared_build=main LINKER:--wrap=isalpha)
    target_link_options(${name} PRIVATE ${BRAID_STATIC_REPLACEMENTS})
    # A few archives have debug info of a kind that Valgrind gives up on.
    target_link_options(${name} PRIVATE $<$<CONFIG:Release>:LINKER:--strip-debug>)
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
    add_dependencies(${name} ${shared})
    set_property(GLOBAL APPEND PROPERTY BRAID_DRIVERS ${name})
  endif()

  add_executable(${shared} $<TARGET_OBJECTS:${objects}>)
  target_link_libraries(${shared} PRIVATE braid_uniquer braid_allocator braid
    "$<$<BOOL:${own_archives}>:$<LINK_GROUP:RESCAN,${own_archives}>>" ${MLIR_LIBRARY} ${LLVM_LIBRARY})
  target_link_options(${shared} PRIVATE LINKER:--gc-sections)
  set_target_properties(${shared} PROPERTIES LINKER_LANGUAGE CXX)
  set_property(GLOBAL APPEND PROPERTY BRAID_DRIVERS ${shared})
endfunction()
