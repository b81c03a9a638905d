/* From a module in the LLVM dialect to an object file, in parallel.
 *
 * The module is cut into parts. Each is translated, optimized and compiled by a job of its own, and
 * ld.lld joins the results. The bytes depend on the module and the options, and not on the workers
 * or the schedule. docs/reference/objects.md has more. */
#ifndef BRAID_OBJECT_H
#define BRAID_OBJECT_H

#include "braid/runner.h"

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum BraidRelocation {
  BRAID_RELOCATION_PIC,
  BRAID_RELOCATION_STATIC,
  BRAID_RELOCATION_DYNAMIC_NO_PIC,
} BraidRelocation;

/* How far apart a program's code and data may lie. */
typedef enum BraidCodeModel {
  BRAID_CODE_MODEL_SMALL,
  BRAID_CODE_MODEL_MEDIUM,
  BRAID_CODE_MODEL_LARGE,
} BraidCodeModel;

enum { BRAID_MAX_PARTS = 1024 };

typedef struct BraidObjectOptions {
  char level;           /* '0' to '3', 's' or 'z', as after -O; default '2' */
  const char *triple;   /* default the module's, or else this machine's */
  const char *cpu;      /* "native" is this machine's; default what each function names */
  const char *features; /* such as "+avx2,-fma", on top of each function's own */
  BraidRelocation relocation;
  unsigned parts; /* at most this many; default by the module's size */

  /* Optional. It may change each part's LLVM IR before that is optimized, on any worker, and fails
   * after emitting an error. The first part has the module's constructors, and `first_symbol`. */
  MlirLogicalResult (*edit)(LLVMModuleRef part, bool is_first, void *data);
  const char *first_symbol;
  void *data;

  BraidCodeModel code_model;
} BraidObjectOptions;

/* Gives `write`, in pieces, the relocatable object for `module`, a valid builtin.module, or fails
 * after emitting an error. The module is only read, and nothing else may be using its context.
 * `options` may be null. The runner's instruments see the phase "object". */
MlirLogicalResult braid_runner_emit_object(BraidRunner *runner, MlirOperation module,
                                           const BraidObjectOptions *options,
                                           MlirStringCallback write, void *data);

#ifdef __cplusplus
}
#endif
#endif
