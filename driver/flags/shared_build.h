/* A program that has MLIR linked in cannot load a plugin, which would bring a second MLIR. It hands
 * such a command line to its twin: the same program with "-shared" after its name, which uses
 * MLIR's shared library.
 *
 * Each of these executes the twin with `argv`, or returns. They do nothing in a program that is
 * shared itself. `words` is `argv` with its response files expanded, and ends with null. */
#ifndef BRAID_DRIVER_FLAGS_SHARED_BUILD_H
#define BRAID_DRIVER_FLAGS_SHARED_BUILD_H

/* A response file that is a pipe can be read only once, so only the twin may read it. */
void braid__use_twin_for_pipes(char **argv);

/* Exits if a plugin is named and there is no twin. */
void braid__use_twin_for_plugins(char **argv, const char *const *words);

/* The shared LLVM has parts that nothing here links, such as Polly, and their flags with them. Call
 * it once every flag is registered. */
void braid__use_twin_for_unknown_flags(char **argv, const char *const *words);

#endif
