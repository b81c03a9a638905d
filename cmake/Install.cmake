# What `cmake --install` and CPack deliver. Every path in it is relative, so the tree can be moved.
include(CMakePackageConfigHelpers)

get_property(programs GLOBAL PROPERTY BRAID_DRIVERS)
list(APPEND programs braid-prof braid-run braid-generate)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib};${LLVM_LIBDIR}")
set_target_properties(braid PROPERTIES INSTALL_RPATH ${LLVM_LIBDIR})
install(TARGETS ${programs})
install(TARGETS braid braid_gpu_runtime braid_uniquer braid_attach EXPORT BraidTargets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Braid)
install(EXPORT BraidTargets NAMESPACE Braid:: DESTINATION ${package_dir})
write_basic_package_version_file(BraidConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/BraidConfig.cmake.in BraidConfig.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/BraidConfig.cmake ${PROJECT_BINARY_DIR}/BraidConfigVersion.cmake
  cmake/BraidLinkOrder.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(file braid.pc braid-uniquer.pc)
  configure_file(cmake/${file}.in ${file} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Braid project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${LLVM_LIBDIR})
# Beyond what dpkg-shlibdeps finds: the headers that Braid's include, the linker of AMD kernels, and
# libLLVM, which it sometimes credits to the package of a link to it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libmlir-22-dev, llvm-22-dev, lld-22, libllvm22")
# For the Python package and braid-sweep, which compares with mlir-opt and plots if it can.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3 (>= 3.11), mlir-22-tools")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3-matplotlib)
include(CPack)
