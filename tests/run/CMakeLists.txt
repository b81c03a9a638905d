add_library(mock_driver MODULE mock_device.c mock_driver.c mock_kernels.c mock_memory.c
  mock_objects.c mock_streams.c mock_tensor_maps.c)
target_link_libraries(mock_driver PRIVATE Threads::Threads)
set_target_properties(mock_driver PROPERTIES PREFIX "")
# Its callers have no header for it, and executables that load it have no sanitizer.
target_compile_options(mock_driver PRIVATE -Wno-missing-prototypes -fno-sanitize=all)
target_link_options(mock_driver PRIVATE -fno-sanitize=all)

# These compare gpu/runtime/calls.h with a vendor's header, and skip if that is not installed.
find_path(CUDA_INCLUDE_DIR cuda.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
foreach(vendor cuda hip)
  set(target run_${vendor}_header_test)
  add_executable(${target} ${vendor}_header_test.c)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/gpu)
  add_test(NAME run/${vendor}_header COMMAND ${target})
  set_tests_properties(run/${vendor}_header PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
if(CUDA_INCLUDE_DIR)
  target_include_directories(run_cuda_header_test SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
endif()
