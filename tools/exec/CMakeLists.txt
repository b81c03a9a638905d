# braid-exec, the library that it preloads everywhere, and the one which that loads in turn.
# They lie in the same places in the build tree and in an installation.
execute_process(COMMAND ${CMAKE_READELF} --notes --dynamic ${MLIR_LIBRARY}
  OUTPUT_VARIABLE mlir_header COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${MLIR_LIBRARY})
if(NOT mlir_header MATCHES "Build ID: ([0-9a-f]+)")
  message(STATUS "Leaving out braid-exec, since ${MLIR_LIBRARY} has no build ID to know it by")
  return()
endif()
string(REGEX REPLACE "(..)" "0x\\1," build_id ${CMAKE_MATCH_1})
string(REGEX MATCH "Library soname: \\[([^]]+)" soname "${mlir_header}")
set(soname ${CMAKE_MATCH_1})

add_library(braid_attached MODULE ${PROJECT_SOURCE_DIR}/driver/attach/definitions.c)
target_link_libraries(braid_attached PRIVATE braid_uniquer braid)

add_library(braid_preload MODULE preload/calls.c preload/process.c preload/programs.c)
target_link_options(braid_preload PRIVATE LINKER:-z,now)
target_link_libraries(braid_preload PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(braid_preload PROPERTIES C_VISIBILITY_PRESET hidden)

add_executable(braid-exec main.c preload/programs.c session.c)
target_link_libraries(braid-exec PRIVATE braid_driver_flags)
target_link_options(braid-exec PRIVATE LINKER:--export-dynamic) # for policies
add_dependencies(braid-exec braid_attached braid_preload)

set(folder ${CMAKE_INSTALL_LIBDIR}/braid)
foreach(name attached preload)
  set_target_properties(braid_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
endforeach()
set_target_properties(braid_attached PROPERTIES INSTALL_RPATH "$ORIGIN/..;${LLVM_LIBDIR}")
install(TARGETS braid_attached braid_preload DESTINATION ${folder})
install(TARGETS braid-exec)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
include_directories(. ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core ${PROJECT_SOURCE_DIR}/driver)
add_compile_definitions(BRAID_MLIR_BUILD_ID=${build_id} BRAID_MLIR_SONAME="${soname}"
  BRAID_MLIR_VERSION="${LLVM_VERSION}" BRAID_ALLOCATOR_SONAME="libjemalloc.so.2"
  BRAID_ATTACH_LIBRARY="attached.so" BRAID_PRELOAD_LIBRARY="${bin_to_lib}/braid/preload.so")
