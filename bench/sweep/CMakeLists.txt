# braid-sweep is a launcher and these modules. The one in the build tree runs them from the source,
# so neither launcher needs a build step.

function(braid_sweep_launcher path bin modules)
  file(RELATIVE_PATH bin_to_modules ${bin} ${modules})
  configure_file(launcher.py.in ${path} @ONLY)
endfunction()

# The launcher resolves links in its own path, so the way to the source must start from a real one.
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(REAL_PATH ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} bin)
braid_sweep_launcher(${bin}/braid-sweep ${bin} ${PROJECT_SOURCE_DIR}/bench)
braid_sweep_launcher(braid-sweep ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/braid)

file(GLOB modules CONFIGURE_DEPENDS *.py)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/braid-sweep TYPE BIN)
install(FILES ${modules} DESTINATION ${CMAKE_INSTALL_DATADIR}/braid/sweep)
