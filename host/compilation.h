/* One module on its way to an object. */
#ifndef BRAID_HOST_COMPILATION_H
#define BRAID_HOST_COMPILATION_H

#include "bridge/codegen.h"
#include "partition.h"

#include <llvm-c/Core.h>

/* The trace's category for all that is done in LLVM. */
#define LLVM_CATEGORY "llvm"

/* It is constant while the jobs run, but for each one's own object. */
typedef struct Compilation {
  MlirOperation module;
  BraidObjectOptions options; /* with no default left open */
  bool sets_cpu, keeps_layout;
  bool has_data;         /* the target's byte order is that of MLIR's attributes */
  bool has_placeholders; /* and its objects are 64-bit ELF */
  bool has_far_data;     /* its code model reaches large variables in another way than the rest */
  Symbols symbols;
  Partition partition;
  Text *objects; /* for each part */
} Compilation;

/* Each returns false after emitting an error. */

/* part.c. Any number of tasks may call this at once, for different parts. */
bool braid__compile_part(Compilation *compilation, size_t index);

/* join.c. Leaves the result as the first part's object. */
bool braid__join_parts(Compilation *compilation);

/* placeholders.c, which cannot fail. */

typedef struct Placeholder {
  const Symbol *symbol;
  LLVMLinkage linkage; /* what it gets back after the optimizer */
} Placeholder;

typedef BRAID_ARRAY(Placeholder) Placeholders;

/* Gives a value to the translation of a global that is data: a placeholder, or else its bytes. */
void braid__placeholder_make(const Compilation *compilation, const Symbol *symbol,
                             LLVMValueRef global, Placeholders *placeholders);

/* Between the optimizer and code generation. */
void braid__placeholders_settle(const Compilation *compilation, LLVMModuleRef code,
                                const Placeholders *placeholders);

/* Gives `write` the joined object, whose headers it changes, and then the data. */
void braid__placeholders_fill(const Compilation *compilation, Text *object,
                              MlirStringCallback write, void *data);

#endif
