# Most of the time that a C++ file takes to compile goes to MLIR's headers, so they are precompiled.

# braid_add_precompiled(NAME OPTIONS...) precompiles them with these compiler options.
function(braid_add_precompiled name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE mlir_headers)
  target_compile_options(${name} PRIVATE ${ARGN})
  target_precompile_headers(${name} PRIVATE <mlir/CAPI/IR.h> <mlir/CAPI/Pass.h> <mlir/CAPI/Support.h>
    <mlir/IR/BuiltinOps.h> <mlir/IR/DialectImplementation.h> <mlir/Pass/Pass.h>)
endfunction()

# braid_use_precompiled(NAME TARGETS...), for the C++ files of targets that have the same options.
function(braid_use_precompiled name)
  foreach(target ${ARGN})
    target_precompile_headers(${target} REUSE_FROM ${name})
    get_target_property(c_files ${target} SOURCES)
    list(FILTER c_files INCLUDE REGEX "\\.c$")
    set_property(SOURCE ${c_files} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
    # A program would otherwise get -fPIE.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fPIC>)
  endforeach()
endfunction()

braid_add_precompiled(precompiled)
