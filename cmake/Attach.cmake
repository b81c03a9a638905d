# Braid::attach: all of Braid that runs pass managers, linked into a program in front of its MLIR,
# whether that is static or shared. driver/attach/definitions.c has the mechanism.
if(NOT MLIR_ARCHIVES)
  return()
endif()
braid_add_library(braid_attach STATIC driver/attach/definitions.c)
add_library(Braid::attach ALIAS braid_attach)
set_target_properties(braid_attach PROPERTIES EXPORT_NAME attach EXCLUDE_FROM_ALL ${BRAID_LIBRARY_ONLY})
target_compile_definitions(braid_attach PRIVATE BRAID_IS_LINKED)
target_include_directories(braid_attach PRIVATE . core)
target_link_libraries(braid_attach INTERFACE braid_uniquer)

set(wrapped _ZN4mlir11PassManager3runEPNS_9OperationE _ZN4mlir11MLIRContext13getThreadPoolEv
  _ZN4mlir11MLIRContext13getNumThreadsEv _ZN4llvm18report_fatal_errorEPKcb
  _ZN4llvm18report_fatal_errorERKNS_5TwineEb)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_options(braid_attach BEFORE INTERFACE ${wrapped} LINKER:--undefined=braid__attach_is_linked
  LINKER:--export-dynamic-symbol=braid_*)

braid_link_last(braid_attach)
braid_link_last(Braid::attach)
