# Braid::attach: all of Braid that runs pass managers, linked into a program in front of its MLIR,
# whether that is static or shared. driver/attach/definitions.c has the mechanism.
add_library(braid_attach STATIC ${BRAID_OBJECTS} driver/attach/definitions.c)
set_target_properties(braid_attach PROPERTIES EXPORT_NAME attach LINKER_LANGUAGE CXX
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_compile_definitions(braid_attach PRIVATE BRAID_IS_LINKED)
target_include_directories(braid_attach PRIVATE . core ${LLVM_INCLUDEDIR}
  PUBLIC $<BUILD_INTERFACE:$<TARGET_PROPERTY:braid,INTERFACE_INCLUDE_DIRECTORIES>>)

set(wrapped _ZN4mlir11PassManager3runEPNS_9OperationE _ZN4mlir11MLIRContext13getThreadPoolEv
  _ZN4mlir11MLIRContext13getNumThreadsEv _ZN4llvm18report_fatal_errorEPKcb
  _ZN4llvm18report_fatal_errorERKNS_5TwineEb)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
# Options precede every library on a link line, so the archive is searched before MLIR.
target_link_options(braid_attach INTERFACE ${wrapped} ${BRAID_STATIC_REPLACEMENTS}
  LINKER:--undefined=braid__attach_is_linked,--undefined=braid__destruct_op
  LINKER:--export-dynamic-symbol=braid_*
  "LINKER:$<TARGET_LINKER_FILE:$<TARGET_NAME:braid_attach>>")

# What Braid needs and the program has not linked. A linker script makes the archives one group. It
# names other libraries by their sonames, so that their development packages are not needed.
file(GLOB archives ${LLVM_LIBDIR}/libMLIR*.a ${LLVM_LIBDIR}/libLLVM*.a)
list(FILTER archives EXCLUDE REGEX "Test[A-Za-z]*\\.a$")
pkg_check_modules(COMPRESSION REQUIRED IMPORTED_TARGET libzstd zlib)
foreach(library ${SCHED_LIBRARIES_LINK_LIBRARIES} ${ELF_LINK_LIBRARIES} ${COMPRESSION_LINK_LIBRARIES})
  execute_process(COMMAND ${CMAKE_READELF} --dynamic ${library} OUTPUT_VARIABLE header)
  if(header MATCHES "Library soname: \\[([^]]+)")
    string(APPEND shared " -l:${CMAKE_MATCH_1}")
  endif()
endforeach()
list(JOIN archives "\"\n\"" archives)
set(script ${PROJECT_BINARY_DIR}/lib/libbraid_attach_needs.a)
file(CONFIGURE OUTPUT ${script} CONTENT "GROUP(\n\"${archives}\"\nAS_NEEDED(${shared} ))\n")
install(FILES ${script} TYPE LIB)

target_link_libraries(braid_attach INTERFACE braid_uniquer $<BUILD_INTERFACE:${script}>
  $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/libbraid_attach_needs.a>
  Threads::Threads ${CMAKE_DL_LIBS})
include(cmake/BraidLinkOrder.cmake)
braid_link_last(braid_attach)
