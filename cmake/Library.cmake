# All of Braid, as libbraid.so for a shared MLIR and as libbraid.a for a static one.
set(BRAID_OBJECTS $<TARGET_OBJECTS:braid_stateless>)
set(includes "")
foreach(part support sched core gpu host driver)
  list(APPEND BRAID_OBJECTS $<TARGET_OBJECTS:braid_${part}>)
  list(APPEND includes $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${part}/include>)
endforeach()

# See destructors.c and structs.cpp in core/bridge/private.
set(BRAID_STATIC_REPLACEMENTS LINKER:--defsym=_ZN4mlir9OperationD1Ev=braid__destruct_op
  LINKER:--defsym=_ZN4mlir6RegionD1Ev=braid__destruct_region
  LINKER:--defsym=_ZN4mlir13OpPassManagerD1Ev=braid__destruct_op_pass_manager
  LINKER:--defsym=_ZN4mlir11PassManagerD1Ev=braid__destruct_pass_manager
  LINKER:--wrap=_ZN4mlir4LLVM14LLVMStructType7setBodyEN4llvm8ArrayRefINS_4TypeEEEb)

include(cmake/BraidLinkOrder.cmake)

function(braid_add_library name kind)
  add_library(${name} ${kind} ${BRAID_OBJECTS} ${ARGN})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  target_include_directories(${name} PUBLIC ${includes})
  target_link_libraries(${name} PUBLIC $<BUILD_INTERFACE:mlir_headers> Threads::Threads)
  if(kind STREQUAL SHARED)
    return()
  endif()
  # Options precede every library on a link line, so the archive is searched before MLIR. It is
  # followed by all that Braid needs and the program has not linked.
  target_link_options(${name} INTERFACE ${BRAID_STATIC_REPLACEMENTS}
    LINKER:--undefined=braid__destruct_op,--undefined=braid_runner_create
    "LINKER:$<TARGET_LINKER_FILE:$<TARGET_NAME:${name}>>")
  target_link_libraries(${name} INTERFACE $<BUILD_INTERFACE:${MLIR_ARCHIVE_GROUP}>
    $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/libbraid_attach_needs.a>
    ${CMAKE_DL_LIBS})
endfunction()

if(NOT BRAID_SHARED_MLIR)
  braid_add_library(braid STATIC)
  add_library(Braid::braid ALIAS braid)
  braid_link_last(Braid::braid)
  return()
endif()

# It has MLIR's C API too, which libMLIR.so leaves out; and the profiler, whose internal names have
# no prefix and so must be hidden.
braid_add_library(braid SHARED $<TARGET_OBJECTS:braid_prof>)
target_include_directories(braid PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/prof/include>)
add_library(Braid::braid ALIAS braid)
set_target_properties(braid PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${BRAID_SOVERSION})
target_link_libraries(braid PUBLIC ${MLIR_LIBRARY} ${LLVM_LIBRARY}
  PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${MLIR_C_API_ARCHIVES}>" PkgConfig::ELF
    PkgConfig::SCHED_LIBRARIES)
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(braid PRIVATE LINKER:-Bsymbolic-functions LINKER:--version-script=${exports})
set_property(TARGET braid APPEND PROPERTY LINK_DEPENDS ${exports})

# The loader takes a symbol from the first library that has it, and Braid defines a few of MLIR's.
# Options precede every library on a link line, so this puts libbraid.so before libMLIR.so whatever
# order a project names them in.
target_link_options(braid INTERFACE
  "LINKER:--push-state,--no-as-needed,$<TARGET_LINKER_FILE:$<TARGET_NAME:braid>>,--pop-state")

# For tests and benchmarks of names that libbraid.so hides. braid_static is the parts as archives.
add_library(braid_static INTERFACE)
target_link_libraries(braid_static INTERFACE braid_driver
  "$<LINK_LIBRARY:WHOLE_ARCHIVE,${MLIR_C_API_ARCHIVES}>" ${MLIR_LIBRARY} ${LLVM_LIBRARY})

# braid_internal links all of the parts, and exports them to the plugins that the program loads.
add_library(braid_internal INTERFACE)
target_link_libraries(braid_internal INTERFACE ${BRAID_OBJECTS} braid_static)
target_link_options(braid_internal INTERFACE LINKER:--export-dynamic
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/internal.map)
