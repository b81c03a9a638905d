# One unchanged compiler, linked in each of the ways that attaching has to deal with.
add_library(compiler_objects OBJECT compiler.cpp)
target_link_libraries(compiler_objects PRIVATE mlir_headers)
braid_use_precompiled(precompiled compiler_objects)

set(static_mlir)
foreach(name Transforms TransformUtils Parser BytecodeReader AsmParser FuncDialect ArithDialect
    UBDialect Dialect Pass Rewrite IR Support)
  list(APPEND static_mlir ${MLIR_LIBDIR}/libMLIR${name}.a)
endforeach()

# The shared MLIR comes through other targets, as in a large project.
add_library(compiler_base INTERFACE)
add_library(compiler_front INTERFACE)
target_link_libraries(compiler_base INTERFACE ${MLIR_LIBRARY} ${LLVM_LIBRARY})
target_link_libraries(compiler_front INTERFACE compiler_base)

function(braid_test_compiler name)
  add_executable(${name} $<TARGET_OBJECTS:compiler_objects>)
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()

braid_test_compiler(compiler compiler_front)
braid_test_compiler(compiler-attached braid_attach compiler_front)
braid_test_compiler(compiler-static ${static_mlir} ${MLIR_ARCHIVE_GROUP})
braid_test_compiler(compiler-static-attached ${static_mlir} braid_attach)
braid_test_plugin(compiler_library $<TARGET_OBJECTS:compiler_objects> compiler_front)
set_target_properties(compiler_library PROPERTIES LINKER_LANGUAGE CXX)

# It has an MLIR of its own, and exports that.
braid_test_plugin(other_mlir $<TARGET_OBJECTS:compiler_objects> ${static_mlir}
  ${MLIR_ARCHIVE_GROUP})
set_target_properties(other_mlir PROPERTIES LINKER_LANGUAGE CXX)
