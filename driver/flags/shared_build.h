/* A program that has MLIR linked in cannot load a plugin, which would bring a second MLIR. It hands
 * such a command line to its shared build: the same program with "-shared" after its name, which
 * uses MLIR's shared library.
 *
 * Each of these executes the shared build with `argv`, or returns. They do nothing in a program
 * that is shared itself. */
#ifndef BRAID_DRIVER_FLAGS_SHARED_BUILD_H
#define BRAID_DRIVER_FLAGS_SHARED_BUILD_H

/* A response file that is a pipe can be read only once, so only the shared build may read it. */
void braid__use_shared_build_for_pipes(char **argv);

/* `words` is `argv` with its response files expanded, and ends with null. Exits if one of them
 * needs the shared build, and that is missing. */
void braid__use_shared_build_for_flags(char **argv, const char *const *words);

#endif
