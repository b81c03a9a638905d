/* The steps from the LLVM dialect to machine code that the C APIs lack, as clang takes them. */
#ifndef BRAID_HOST_BRIDGE_CODEGEN_H
#define BRAID_HOST_BRIDGE_CODEGEN_H

#include "braid/object.h"

#include <llvm-c/TargetMachine.h>

#ifdef __cplusplus
extern "C" {
#endif

MlirOperation braid__op_clone_without_regions(MlirOperation op);

/* For an array, a vector, or a struct of two equal numbers, returns how many of `*inner` it has.
 * Otherwise returns 0. */
uint64_t braid__type_repeats(MlirType type, MlirType *inner);

/* Returns IR that has not been verified, or null after a diagnostic. It may change the module. */
LLVMModuleRef braid__translate(MlirOperation module, LLVMContextRef context);

/* Returns the function, variable, alias or ifunc of this name, or null. */
LLVMValueRef braid__find_global(LLVMModuleRef code, MlirStringRef name);

/* Returns a declaration that stands for the same symbol. It may be a new value. */
LLVMValueRef braid__make_declaration(LLVMValueRef global);

/* Gives a variable these bytes, and the type of an array of them, keeping its alignment. */
void braid__set_bytes(LLVMValueRef global, MlirStringRef bytes);

/* Has code reach the variable by a 64-bit offset. */
void braid__place_far(LLVMValueRef global);

/* The triple must be one that LLVM has a back end for. The options' strings may not be null. With
 * a medium or large code model, a variable of more than `near_bytes` is far. */
LLVMTargetMachineRef braid__machine_create(const BraidObjectOptions *options, uint64_t near_bytes);
bool braid__machine_knows_cpu(LLVMTargetMachineRef machine, const char *cpu);
bool braid__machine_knows_feature(LLVMTargetMachineRef machine, MlirStringRef feature);
bool braid__machine_makes_elf(LLVMTargetMachineRef machine);

/* `begin` is given a pass and the function that it is about to work on, which is empty for the
 * whole module. These nest. Code generation reports itself as one pass on each function. */
typedef struct PassWatcher {
  void (*begin)(MlirStringRef pass, MlirStringRef function, void *data);
  void (*end)(void *data);
  void *data;
} PassWatcher;

void braid__optimize(LLVMModuleRef code, LLVMTargetMachineRef machine, char level,
                     PassWatcher watcher);

/* Returns false if the machine has no object files. */
bool braid__generate(LLVMModuleRef code, LLVMTargetMachineRef machine, PassWatcher watcher,
                     MlirStringCallback write, void *data);

/* Gives `write` an ELF object in which these symbols are local; or returns false, and gives it the
 * reason. */
bool braid__localize(MlirStringRef object, const MlirStringRef *symbols, size_t count,
                     MlirStringCallback write, void *data);

#ifdef __cplusplus
}
#endif
#endif
