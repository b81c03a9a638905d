# braid_find_test_dialect(RESULT) gives the archives of MLIR's `test` dialect and test passes, if they
# are installed, and writes the list that tools/opt/test_dialect.c includes.
#
# No installed header declares the functions that register them, so the list comes from the
# archives' symbols: each function of the namespace mlir, mlir::test or test whose name begins
# "register", which takes nothing or a registry, and which no other part of the archives calls.
option(BRAID_TEST_DIALECT "Give braid-opt MLIR's test dialect and passes, if they are installed" ON)

function(braid_symbols_in archives selection result)
  execute_process(COMMAND ${CMAKE_NM} --extern-only --format=posix ${selection} ${archives}
    OUTPUT_VARIABLE symbols ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL
    "\n_ZN(4mlir|4mlir4test|4test)[0-9]+register[A-Za-z0-9]+E(v|RN4mlir15DialectRegistryE) "
    symbols "${symbols}")
  list(TRANSFORM symbols STRIP)
  set(${result} ${symbols} PARENT_SCOPE)
endfunction()

# Every test pass has "test" in its name. The result holds other strings too.
function(braid_test_pass_names_in archives result)
  find_program(STRINGS NAMES llvm-strings strings HINTS ${LLVM_BINDIR} REQUIRED)
  execute_process(COMMAND ${STRINGS} ${archives}
    COMMAND grep -xE "[a-z0-9-]*(test-|-test)[a-z0-9-]*" OUTPUT_VARIABLE names)
  string(REGEX MATCHALL "[^\n]+" names "${names}")
  list(REMOVE_DUPLICATES names)
  set(${result} ${names} PARENT_SCOPE)
endfunction()

function(braid_find_test_dialect result)
  file(GLOB archives ${MLIR_LIBDIR}/libMLIR*Test*.a)
  # These belong to mlir-translate.
  list(FILTER archives EXCLUDE REGEX "Translation\\.a$")
  set(lines "")
  if(BRAID_TEST_DIALECT AND archives)
    braid_symbols_in("${archives}" --defined-only functions)
    braid_symbols_in("${archives}" --undefined-only called)
    list(REMOVE_ITEM functions ${called})
    foreach(function ${functions})
      if(function MATCHES "Ev$")
        string(APPEND lines "REGISTER_PASSES(${function})\n")
      else()
        string(APPEND lines "REGISTER_DIALECT(${function})\n")
      endif()
    endforeach()
    braid_test_pass_names_in("${archives}" names)
    foreach(name ${names})
      string(APPEND lines "RUN_SERIALLY(\"${name}\")\n")
    endforeach()
    set(${result} ${archives} PARENT_SCOPE)
  endif()
  file(CONFIGURE OUTPUT test_dialect.inc CONTENT "${lines}")
endfunction()
