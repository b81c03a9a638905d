/* The program's host code, from the LLVM dialect to an object file. */
#ifndef BRAID_RUN_HOST_H
#define BRAID_RUN_HOST_H

#include "request.h"

#include <llvm-c/Types.h>

/* Returns an object whose `int main(void)` loads the kernels, calls the request's entry, and
 * unloads them; or null, having complained. Both the JIT and an executable are made of it. */
LLVMMemoryBufferRef host_compile(const Request *request, MlirOperation module);

/* These two have complained if they return false. */

/* jit.c. Takes the object. */
bool host_run(const Request *request, LLVMMemoryBufferRef object, int *status);

/* link.c. Takes the object too. */
bool host_link(const Request *request, LLVMMemoryBufferRef object);

#endif
