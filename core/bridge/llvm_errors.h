/* Taking over LLVM's errors. */
#ifndef BRAID_BRIDGE_LLVM_ERRORS_H
#define BRAID_BRIDGE_LLVM_ERRORS_H

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives the context's errors to `report`. LLVM prints its warnings, notes and remarks as ever. */
void braid__context_take_errors(LLVMContextRef context, void (*report)(const char *, void *data),
                                void *data);

/* LLVM's per-thread list of what it is doing, which a long jump out of LLVM must put back. */
const void *braid__crash_context_save(void);
void braid__crash_context_restore(const void *saved);

#ifdef __cplusplus
}
#endif
#endif
