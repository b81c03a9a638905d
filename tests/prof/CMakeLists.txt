find_program(PYTHON python3 REQUIRED)
foreach(name commands page reader timing trace)
  add_test(NAME prof/${name} COMMAND ${PYTHON} -B -m unittest --verbose ${name}_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(prof/${name} PROPERTIES ENVIRONMENT "${sanitizer_environment}"
    ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin)
endforeach()
set_tests_properties(prof/page PROPERTIES SKIP_REGULAR_EXPRESSION "skipped 'needs Chromium'")
