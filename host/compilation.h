/* One module on its way to an object. */
#ifndef BRAID_HOST_COMPILATION_H
#define BRAID_HOST_COMPILATION_H

#include "bridge/codegen.h"
#include "partition.h"

/* The trace's category for all that is done in LLVM. */
#define LLVM_CATEGORY "llvm"

/* It is constant while the jobs run, but for each one's own object. */
typedef struct Compilation {
  MlirOperation module;
  BraidObjectOptions options; /* with no default left open */
  bool sets_cpu, keeps_layout;
  Symbols symbols;
  Partition partition;
  Text *objects; /* for each part */
} Compilation;

/* Each returns false after emitting an error. */

/* part.c. Any number of tasks may call this at once, for different parts. */
bool braid__compile_part(Compilation *compilation, size_t index);

/* join.c. Leaves the result as the first part's object. */
bool braid__join_parts(Compilation *compilation);

#endif
