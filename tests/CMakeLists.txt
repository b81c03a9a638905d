set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# When MLIR unlocks a mutex in a tail call, the call seems to come from Braid, while the matching
# lock was ignored; that would be reported as misuse. Races and lock order are still checked.
set(sanitizer_environment "TSAN_OPTIONS=abort_on_error=1 halt_on_error=1 report_mutex_bugs=0 die_after_fork=0 \
suppressions=${CMAKE_CURRENT_SOURCE_DIR}/helpers/tsan.supp")
# A report must abort, since an exit status would satisfy a test that expects an error.
list(APPEND sanitizer_environment ASAN_OPTIONS=abort_on_error=1 UBSAN_OPTIONS=abort_on_error=1)

find_program(PYTHON python3 REQUIRED)
# Some tests have the text of one MLIR's IR or messages, or need the clang of its release.
string(COMPARE EQUAL "${LLVM_VERSION_MAJOR} ${MLIR_COMPILER_ID}" "22 Clang" is_reference)
list(JOIN MLIR_INCLUDES : headers)
# What an installation lacks, such as clang and lit, comes from Debian's LLVM.
set(tools ${LLVM_BINDIR}:${LLVM_BINDIR}/../libexec/llvm:/usr/lib/llvm-22/bin)

# braid_python_test(prof/page) runs prof/page_test.py, with the programs on PATH. Further arguments
# are for add_test.
function(braid_python_test name)
  cmake_path(GET name PARENT_PATH folder)
  cmake_path(GET name FILENAME module)
  add_test(NAME ${name} COMMAND ${PYTHON} -B -m unittest --verbose ${module}_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${ARGN})
  set_property(TEST ${name} PROPERTY ENVIRONMENT "${sanitizer_environment}"
    PYTHONPATH=${PROJECT_BINARY_DIR}/python BRAID_TEST_PLUGINS=${CMAKE_CURRENT_BINARY_DIR}
    BRAID_TEST_SANITIZERS=${BRAID_SANITIZE} BRAID_TEST_CC=${CMAKE_C_COMPILER}
    BRAID_TEST_LLVM_HEADERS=${headers} BRAID_TEST_LLVM_LIBDIR=${MLIR_LIBDIR}
    BRAID_TEST_RELEASE=${LLVM_VERSION_MAJOR} BRAID_TEST_IS_REFERENCE=${is_reference} BRAID_TEST_STATIC=$<BOOL:${BRAID_STATIC}>)
  set_property(TEST ${name} PROPERTY ENVIRONMENT_MODIFICATION
    PATH=path_list_prepend:${tools} PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin)
endfunction()

# scripts/audit runs these. They are all the tests of a build that has no shared MLIR.
foreach(name audit/passes audit/readers differential/serial)
  braid_python_test(${name})
  set_property(TEST ${name} PROPERTY LABELS audit)
endforeach()
set_property(TEST differential/serial APPEND PROPERTY ENVIRONMENT_MODIFICATION
  PYTHONPATH=path_list_append:${CMAKE_CURRENT_SOURCE_DIR}/audit)
if(NOT BRAID_SHARED_MLIR)
  return()
endif()

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# Adds a target to a group, by which CI builds no more than its tests need.
function(braid_add_to_group group target)
  if(NOT TARGET ${group})
    add_custom_target(${group})
  endif()
  add_dependencies(${group} ${target})
endfunction()

# braid_test(sched/deque LIBRARIES...) builds sched/deque_test.c, or .cpp, as the test "sched/deque",
# in the group sched_tests.
function(braid_test name)
  string(REPLACE "/" "_" target ${name}_test)
  file(GLOB source ${name}_test.c ${name}_test.cpp)
  add_executable(${target} ${source})
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE PkgConfig::CMOCKA ${ARGN})
  cmake_path(GET name PARENT_PATH folder)
  braid_add_to_group(${folder}_tests ${target})
  add_test(NAME ${name} COMMAND ${target})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${sanitizer_environment}")
endfunction()

braid_test(support/flags braid_support)
braid_test(support/json_writer braid_support PkgConfig::JANSSON)

braid_test(sched/deque braid_sched)
braid_test(sched/group braid_sched)
braid_test(sched/loop braid_sched)
braid_test(sched/machine braid_sched)
braid_test(sched/replay braid_sched)
braid_test(sched/simulator braid_sched)
braid_test(sched/stress braid_sched)
braid_test(sched/trace braid_sched PkgConfig::JANSSON)
braid_test(sched/worker braid_sched)
target_link_options(sched_worker_test PRIVATE LINKER:--wrap=pthread_create)

add_library(test_fixture STATIC helpers/fixture.c)
target_include_directories(test_fixture PRIVATE .)
target_link_libraries(test_fixture PUBLIC braid_internal PkgConfig::CMOCKA)
foreach(name analysis checkpoint deadlock dynamic embed instrument io pass property)
  braid_test(core/${name} test_fixture)
endforeach()
target_sources(core_property_test PRIVATE helpers/trial.c)

add_library(cpp_pass_objects OBJECT plugins/cpp_passes.cpp)
target_link_libraries(cpp_pass_objects PRIVATE braid_core)
braid_test(core/cpp braid_internal cpp_pass_objects)
target_link_libraries(core_property_test PRIVATE cpp_pass_objects)
target_compile_definitions(core_property_test PRIVATE MLIR_OPT="${LLVM_BINDIR}/mlir-opt"
  CPP_PASSES="$<TARGET_FILE:cpp_passes>")
add_dependencies(core_property_test cpp_passes)

add_library(counting_bridge OBJECT ${PROJECT_SOURCE_DIR}/core/bridge/statistics.cpp)
target_include_directories(counting_bridge PRIVATE $<TARGET_PROPERTY:braid_core,INCLUDE_DIRECTORIES>)
target_include_directories(counting_bridge SYSTEM PRIVATE ${MLIR_INCLUDES})
target_compile_options(counting_bridge PRIVATE -UNDEBUG)
braid_test(core/assertions counting_bridge braid_static)

braid_test(core/print_hooks braid)
target_include_directories(core_print_hooks_test PRIVATE ${PROJECT_SOURCE_DIR})

if(BRAID_HAS_UNIQUER)
  foreach(name unique_table uniquer)
    braid_test(core/${name} braid_uniquer braid_core ${MLIR_LIBRARY} ${LLVM_LIBRARY})
  endforeach()
endif()
set_source_files_properties(core/assertions_test.cpp PROPERTIES COMPILE_OPTIONS -fno-access-control)
braid_use_precompiled(precompiled cpp_pass_objects core_assertions_test core_cpp_test core_print_hooks_test)

add_subdirectory(models)

function(braid_test_plugin name source)
  add_library(${name} MODULE ${source})
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_link_libraries(${name} PRIVATE ${ARGN})
  braid_add_to_group(test_plugins ${name})
endfunction()

braid_test_plugin(by_loops ${PROJECT_SOURCE_DIR}/docs/examples/by_loops.c braid)
braid_test_plugin(labels ${PROJECT_SOURCE_DIR}/docs/examples/labels.c braid)
braid_test_plugin(riscv_backend ${PROJECT_SOURCE_DIR}/docs/examples/riscv_backend.c braid)
add_executable(my-opt ${PROJECT_SOURCE_DIR}/docs/examples/embed/my_opt.cpp)
target_link_libraries(my-opt PRIVATE braid)
add_executable(embed ${PROJECT_SOURCE_DIR}/docs/examples/embed/embed.c)
target_link_libraries(embed PRIVATE braid)
add_library(my_compiler OBJECT ${PROJECT_SOURCE_DIR}/docs/examples/attach/my_compiler.cpp)
target_link_libraries(my_compiler PRIVATE mlir_headers)
braid_use_precompiled(precompiled my_compiler)
add_executable(toyc ${PROJECT_SOURCE_DIR}/docs/examples/toy/toyc.cpp)
target_link_libraries(toyc PRIVATE mlir_headers ${MLIR_LIBRARY} ${LLVM_LIBRARY})
add_executable(toy-opt ${PROJECT_SOURCE_DIR}/docs/examples/toy/toy_opt.cpp)
target_link_libraries(toy-opt PRIVATE braid)
braid_test_plugin(crowd plugins/crowd.c braid)
braid_test_plugin(jam plugins/jam.c braid)
braid_test_plugin(journal plugins/journal.c braid)
braid_test_plugin(misbehave plugins/misbehave.c braid)
braid_test_plugin(misspelled plugins/misspelled.c braid)
braid_test_plugin(races plugins/races.c braid)
braid_test_plugin(splittable plugins/splittable.c braid)
braid_test_plugin(no_threads plugins/no_threads.c)
braid_test_plugin(count_diagnostics plugins/count_diagnostics.c)

# mlir-opt loads these too, and is not built with sanitizers.
set(mlir_plugin_options -fno-sanitize=all -O1)
braid_add_precompiled(precompiled_for_plugins ${mlir_plugin_options})
function(braid_mlir_plugin name source)
  braid_test_plugin(${name} ${source} mlir_headers ${MLIR_LIBRARY} ${LLVM_LIBRARY})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/core/include
    ${PROJECT_SOURCE_DIR}/sched/include)
  target_compile_options(${name} PRIVATE ${mlir_plugin_options})
  target_link_options(${name} PRIVATE -fno-sanitize=all)
endfunction()

braid_mlir_plugin(vetted plugins/vetted.cpp)
braid_mlir_plugin(cpp_passes plugins/cpp_passes.cpp)
braid_mlir_plugin(each_function ${PROJECT_SOURCE_DIR}/docs/examples/each_function.cpp)
braid_mlir_plugin(alias_dialect plugins/alias_dialect.cpp)
braid_mlir_plugin(damage plugins/damage.cpp)
# It keeps some ops for ever, which would count as leaks once LLVM had unloaded it.
target_link_options(damage PRIVATE LINKER:-z,nodelete)
braid_mlir_plugin(mlir_plugin plugins/mlir_plugin.cpp)
braid_mlir_plugin(roaming_dialect plugins/roaming_dialect.cpp)
braid_mlir_plugin(stranger plugins/stranger.cpp)
braid_mlir_plugin(touchy_dialect plugins/touchy_dialect.cpp)
braid_use_precompiled(precompiled_for_plugins alias_dialect cpp_passes damage mlir_plugin
  roaming_dialect stranger touchy_dialect vetted)

# A policy links nothing. It finds the braid_* functions in the program that loads it.
braid_test_plugin(critical_path ${PROJECT_SOURCE_DIR}/docs/examples/critical_path.c)
target_include_directories(critical_path PRIVATE ${PROJECT_SOURCE_DIR}/sched/include)
braid_test(sched/policy braid_sched)
set_target_properties(sched_policy_test PROPERTIES ENABLE_EXPORTS ON)
target_compile_definitions(sched_policy_test PRIVATE EXAMPLE_PLUGIN="$<TARGET_FILE:critical_path>")
add_dependencies(sched_policy_test critical_path)
target_compile_definitions(sched_policy_test PRIVATE PLUGINS="${CMAKE_CURRENT_BINARY_DIR}")

braid_test(gpu/settings braid)
braid_test(gpu/cache_key braid_static)
target_include_directories(gpu_cache_key_test PRIVATE ${PROJECT_SOURCE_DIR}/gpu)
target_link_options(gpu_cache_key_test PRIVATE LINKER:--wrap=LLVMGetVersion)

# It names MLIR before Braid, as a project that adopts Braid might.
add_executable(hooked-opt process/hooked_opt.c)
target_link_libraries(hooked-opt PRIVATE ${MLIR_LIBRARY} braid)

find_program(LIT lit HINTS ${LLVM_BINDIR} /usr/lib/llvm-22/bin REQUIRED)
foreach(suite bench driver dynamic fir gpu instrument io passes plans run split verify)
  add_test(NAME lit/${suite}
    COMMAND ${LIT} --succinct --verbose --show-unsupported -Dbuild=${PROJECT_BINARY_DIR}
      -Dllvm=${tools} -Dllvm_version=${LLVM_VERSION} -Dreference=${is_reference}
      -Dsanitizers=${BRAID_SANITIZE} -Dstatic=$<BOOL:${BRAID_STATIC}>
      -Dtest_dialect=$<BOOL:$<TARGET_PROPERTY:braid-opt,BRAID_HAS_TEST_DIALECT>>
      ${CMAKE_CURRENT_SOURCE_DIR}/lit/${suite})
  set_tests_properties(lit/${suite} PROPERTIES ENVIRONMENT "${sanitizer_environment}")
  # lit succeeds when it has run nothing. Only Flang may be missing.
  set(verdict FAIL)
  if(suite STREQUAL fir)
    set(verdict SKIP)
  endif()
  set_tests_properties(lit/${suite} PROPERTIES
    ${verdict}_REGULAR_EXPRESSION "Unsupported *: +[0-9]+ .100.00%")
endforeach()

add_subdirectory(fuzz)
add_subdirectory(run)

foreach(name advice build calibration commands ops optimum page page_views reader replay timing trace)
  braid_python_test(prof/${name})
endforeach()
set_tests_properties(prof/page prof/page_views PROPERTIES
  SKIP_REGULAR_EXPRESSION "skipped 'needs Chromium'")
braid_python_test(check/races)
braid_python_test(docs/code)
braid_python_test(docs/links)
braid_python_test(helpers/harness)
# The manual's commands name build/, and one of the README's builds there.
if(PROJECT_BINARY_DIR STREQUAL "${PROJECT_SOURCE_DIR}/build" AND NOT BRAID_SANITIZE)
  braid_python_test(docs/readme)
  set_tests_properties(docs/readme PROPERTIES RUN_SERIAL ON TIMEOUT 1800 COST 1000)
  braid_python_test(docs/walkthroughs CONFIGURATIONS full) # only with `ctest -C full`
  set_tests_properties(docs/walkthroughs PROPERTIES COST 100)
endif()
foreach(name ending input io_cost jobserver layers library rescue shared_build version writes)
  braid_python_test(process/${name})
endforeach()

add_executable(crash-in-part host/crash_in_part.c)
target_link_libraries(crash-in-part PRIVATE braid)
foreach(name data errors outline)
  braid_python_test(host/${name})
endforeach()
if(is_reference)
  foreach(name features flags random)
    braid_python_test(host/${name})
  endforeach()
endif()

if(TARGET braid-exec)
  add_subdirectory(exec)
  foreach(name attach declare session)
    braid_python_test(exec/${name})
  endforeach()
endif()

# The interpreter is not built with sanitizers, so it cannot load a library that is.
if(NOT BRAID_SANITIZE)
  foreach(name buffer edit ir lifetime object plugin run study)
    braid_python_test(python/${name})
  endforeach()
endif()

# The long tests that use one core at most start first, so that none is left running alone.
set_tests_properties(check/races process/input process/rescue PROPERTIES COST 100)

# Tests choose their own worker counts, even under `make -jN test`.
get_property(all_tests DIRECTORY PROPERTY TESTS)
set_property(TEST ${all_tests} APPEND PROPERTY ENVIRONMENT_MODIFICATION MAKEFLAGS=unset:)

# These check that a fast path is taken, so the preset `plain` leaves them out.
get_property(tests DIRECTORY PROPERTY TESTS)
list(FILTER tests INCLUDE REGEX "^(audit/|core/(cpp|io|property)|exec/(attach|declare)|lit/split|\
process/(io_cost|rescue|shared_build)|prof/(advice|ops|replay))")
set_property(TEST ${tests} APPEND PROPERTY LABELS fast-paths)
