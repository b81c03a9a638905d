/* The program's host code, from the LLVM dialect to an object file. */
#ifndef BRAID_RUN_HOST_H
#define BRAID_RUN_HOST_H

#include "braid/files.h"
#include "options.h"

#include <llvm-c/Types.h>

/* Makes an object whose `int main(void)` loads the kernels, calls the entry function, and unloads
 * them. Both the JIT and an executable are made of it. Returns null after reporting a failure. */
LLVMMemoryBufferRef host_compile(BraidRunner *runner, const Options *options, MlirOperation module);

/* jit.c. Takes the object. */
BRAID_MUST_USE Problem host_run(const Options *options, LLVMMemoryBufferRef object, int *status);

/* link.c. Takes the object too. It uses braid/files.h, and so like that reports its own failure.
 * Returns the executable, written but not committed, or null. */
BraidOutput *host_link(const Options *options, LLVMMemoryBufferRef object);

#endif
