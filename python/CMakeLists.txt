# The package loads the libbraid.so that lies in it: a link here and when installed, and a copy in
# a wheel. PYTHONPATH=build/python uses the package without installing it.
file(GLOB sources CONFIGURE_DEPENDS braid/*.py braid/py.typed)
set(staged ${CMAKE_CURRENT_BINARY_DIR}/braid)
file(MAKE_DIRECTORY ${staged})
foreach(source ${sources} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libbraid.so)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${staged}/${name} SYMBOLIC)
endforeach()

set(BRAID_PYTHON_DIR lib/python3/dist-packages CACHE STRING "For the Python package, under the prefix")
file(RELATIVE_PATH to_library ${CMAKE_INSTALL_PREFIX}/${BRAID_PYTHON_DIR}/braid
  ${CMAKE_INSTALL_FULL_LIBDIR}/libbraid.so.${BRAID_SOVERSION})
file(CREATE_LINK ${to_library} ${CMAKE_CURRENT_BINARY_DIR}/libbraid.so SYMBOLIC)
install(FILES ${sources} ${CMAKE_CURRENT_BINARY_DIR}/libbraid.so DESTINATION ${BRAID_PYTHON_DIR}/braid)
