# Braid::uniquer: Braid's definition of mlir::StorageUniquer, for programs that ask for it. It is no
# part of libbraid.so, which must leave a host's MLIR as it is.

add_library(braid_uniquer STATIC)
add_library(Braid::uniquer ALIAS braid_uniquer)
set_target_properties(braid_uniquer PROPERTIES EXPORT_NAME uniquer)
if(NOT BRAID_HAS_UNIQUER)
  file(CONFIGURE OUTPUT no_uniquer.c CONTENT "typedef int Nothing;")
  target_sources(braid_uniquer PRIVATE ${PROJECT_BINARY_DIR}/no_uniquer.c)
  return()
endif()

# MLIR's own uniquer stays available as the baseline. It is taken from MLIR's archive, and its
# members get names that do not clash with Braid's.
set(locked ${PROJECT_BINARY_DIR}/StorageUniquer.cpp.o)
set(MLIR_SUPPORT_ARCHIVE ${MLIR_LIBDIR}/libMLIRSupport.a)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${MLIR_SUPPORT_ARCHIVE})
execute_process(COMMAND ${CMAKE_AR} x ${MLIR_SUPPORT_ARCHIVE} StorageUniquer.cpp.o
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_NM} --defined-only --format=posix ${locked}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\n_ZN4mlir(14|6detail18)StorageUniquer[^ ]+" symbols "\n${symbols}")
list(TRANSFORM symbols STRIP)
list(FILTER symbols EXCLUDE REGEX "\\.") # GCC's local parts of functions, such as .cold
set(renaming "")
foreach(symbol ${symbols})
  set(name ${symbol})
  if(symbol MATCHES "^_ZN4mlir14StorageUniquer[0-9]*([CD][12]|[a-z][A-DF-Za-z]+)E")
    set(name ${CMAKE_MATCH_1})
  endif()
  list(APPEND renaming --redefine-sym=${symbol}=braid__locked_${name})
endforeach()
add_custom_command(OUTPUT locked_uniquer.o DEPENDS ${MLIR_SUPPORT_ARCHIVE} VERBATIM
  COMMAND ${CMAKE_OBJCOPY} ${renaming} ${locked} locked_uniquer.o
  COMMENT "Renaming MLIR's uniquer")

target_sources(braid_uniquer PRIVATE core/bridge/private/uniquer.cpp core/uniquer/counts.c
  core/uniquer/table.c core/uniquer/uniquer.c ${PROJECT_BINARY_DIR}/locked_uniquer.o)
target_compile_options(braid_uniquer PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-access-control>)
target_include_directories(braid_uniquer PRIVATE . core core/include)
target_link_libraries(braid_uniquer PRIVATE $<BUILD_INTERFACE:mlir_headers>)
# Nothing in a program need name the uniquer, and it must come before MLIR. Options precede every
# library on a link line.
target_link_options(braid_uniquer INTERFACE
  "LINKER:--push-state,--whole-archive,$<TARGET_LINKER_FILE:$<TARGET_NAME:braid_uniquer>>,--pop-state")
