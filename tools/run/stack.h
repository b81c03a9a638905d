/* Keeping loops from growing the host's stack. */
#ifndef BRAID_RUN_STACK_H
#define BRAID_RUN_STACK_H

#include <llvm-c/Types.h>
#include <stdbool.h>

/* Makes each alloca give the same memory every time that it runs in one call of its function,
 * wherever the program cannot tell. */
void stack_reuse_allocas(LLVMBuilderRef builder, LLVMModuleRef code);

/* lifetime.c. Whether the memory of one run of the alloca may be used after its next run. */
bool alloca_may_outlive_turn(LLVMValueRef site);

#endif
