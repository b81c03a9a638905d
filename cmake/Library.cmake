# libbraid.so: all of Braid, and MLIR's C API, which Debian ships only as static archives.
add_library(braid SHARED)
set(BRAID_OBJECTS $<TARGET_OBJECTS:braid_stateless>)
foreach(part support sched core gpu host driver)
  list(APPEND BRAID_OBJECTS $<TARGET_OBJECTS:braid_${part}>)
  target_include_directories(braid INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${part}/include>)
  install(DIRECTORY ${part}/include/braid TYPE INCLUDE)
endforeach()
target_sources(braid PRIVATE ${BRAID_OBJECTS})
set_target_properties(braid PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${BRAID_SOVERSION}
  LINKER_LANGUAGE CXX)
target_include_directories(braid SYSTEM INTERFACE ${LLVM_INCLUDEDIR})
target_link_libraries(braid
  PUBLIC $<BUILD_INTERFACE:mlir_headers> Threads::Threads ${MLIR_LIBRARY} ${LLVM_LIBRARY}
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
