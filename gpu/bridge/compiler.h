/* The steps of MLIR's ModuleToObject, one call each, and the GPU dialect's target interface. */
#ifndef BRAID_GPU_BRIDGE_COMPILER_H
#define BRAID_GPU_BRIDGE_COMPILER_H

#include "braid/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum TargetKind { TARGET_OTHER, TARGET_NVVM, TARGET_ROCDL } TargetKind;

TargetKind braid__target_kind(MlirAttribute attribute);

/* Fills in the other fields from `attribute`, unless its kind is TARGET_OTHER. */
void braid__target_describe(BraidGpuTarget *target);

typedef enum TargetSupport { TARGET_SUPPORTED, TARGET_NO_TRIPLE, TARGET_NO_CHIP } TargetSupport;
TargetSupport braid__target_support(const BraidGpuTarget *target);

/* Returns a copy of `module` in which uses keep their order, since that shows in what a translation
 * makes. */
MlirOperation braid__module_copy(MlirOperation module);

/* Emits an error that, if the context says so, shows the op. Its name is not added to the words. */
void braid__emit_error_at(MlirOperation op, const char *message);

/* Splits tool arguments as MLIR does. */
void braid__split_arguments(const char *text, MlirStringCallback each, void *data);

/* These two go through the target's own interface. The first may change the module, and gives the
 * object to `write`; `symbols` is the table around the original. The second may return null. */
bool braid__target_serialize(MlirAttribute target, MlirOperation module,
                             const BraidGpuOptions *options, MlirSymbolTable symbols,
                             MlirStringCallback write, void *data);
MlirAttribute braid__target_object(MlirAttribute target, MlirOperation module,
                                   const BraidGpuOptions *options, MlirStringRef object);

/* `vendor` picks whose device libraries are linked; it must be the attribute's kind, or
 * TARGET_OTHER for none. Each step reports its errors at `module`. */
typedef struct Compiler Compiler;
Compiler *braid__compiler_create(MlirOperation module, const BraidGpuTarget *target,
                                 TargetKind vendor, const BraidGpuOptions *options);
void braid__compiler_destroy(Compiler *compiler);
bool braid__compiler_link(Compiler *compiler, LLVMModuleRef module);
bool braid__compiler_optimize(Compiler *compiler, LLVMModuleRef module);
bool braid__compiler_generate(Compiler *compiler, LLVMModuleRef module, MlirStringCallback write,
                              void *data);

/* Assembles AMD assembly to a relocatable object, in this process. */
bool braid__assemble_amdgpu(MlirOperation module, const BraidGpuTarget *target,
                            MlirStringRef assembly, MlirStringCallback write, void *data);

#ifdef __cplusplus
}
#endif
#endif
