pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(sanitizer_environment
  "TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/tsan.supp halt_on_error=1")

# braid_test(sched/deque LIBRARIES...) builds sched/deque_test.c as the test "sched/deque".
function(braid_test name)
  string(REPLACE "/" "_" target ${name}_test)
  add_executable(${target} ${name}_test.c)
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE PkgConfig::CMOCKA ${ARGN})
  add_test(NAME ${name} COMMAND ${target})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${sanitizer_environment}")
endfunction()

braid_test(sched/deque braid_sched)
braid_test(sched/group braid_sched)
braid_test(sched/loop braid_sched)
braid_test(sched/machine braid_sched)
braid_test(sched/stress braid_sched)
braid_test(sched/trace braid_sched PkgConfig::JANSSON)
braid_test(sched/worker braid_sched)
target_link_options(sched_worker_test PRIVATE LINKER:--wrap=pthread_create)
