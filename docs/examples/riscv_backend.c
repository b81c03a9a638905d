/* A plugin that serializes gpu.modules for RISC-V. C cannot define an MLIR attribute, so it borrows
 * one: #rocdl.target<triple = "riscv64", chip = "generic-rv64", features = "+m">. */
#include <braid/gpu.h>
#include <braid/pass.h>

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <string.h>

static bool accept_riscv(BraidGpuTarget *target, void *data) {
  (void)data;
  return mlirStringRefEqual(target->triple, mlirStringRefCreateFromCString("riscv64"));
}

static LLVMModuleRef lower(BraidGpuJob *job, LLVMContextRef context, void *data) {
  (void)data;
  LLVMModuleRef code = braid_gpu_job_translate(job, context);
  for (LLVMValueRef fn = code ? LLVMGetFirstFunction(code) : NULL; fn;
       fn = LLVMGetNextFunction(fn)) {
    size_t length;
    const char *name = LLVMGetValueName2(fn, &length);
    if (strstr(name, "llvm.amdgcn.") == name) {
      braid_gpu_job_error(job, "RISC-V has no '%s'", name);
      return NULL; /* the module goes with its context */
    }
  }
  return code;
}

static MlirLogicalResult assemble(BraidGpuJob *job, MlirStringRef assembly, void *data) {
  (void)data;
  const char *source = braid_gpu_job_file(job, "kernel.s", assembly);
  const char *object = source ? braid_gpu_job_file(job, "kernel.o", (MlirStringRef){0}) : NULL;
  const char *command[] = {"llvm-mc", "-triple=riscv64", "-filetype=obj", source, "-o", object,
                           NULL};
  if (!object || mlirLogicalResultIsFailure(braid_gpu_job_run(job, command)))
    return mlirLogicalResultFailure();
  return braid_gpu_job_write_file(job, object);
}

static MlirLogicalResult identify(BraidGpuJob *job, void *data) {
  (void)data;
  return braid_gpu_job_key_tool(job, "llvm-mc");
}

BRAID_PLUGIN() {
  static const BraidGpuBackend riscv = {"riscv", accept_riscv, lower, assemble, identify, NULL};
  LLVMInitializeRISCVTargetInfo();
  LLVMInitializeRISCVTarget();
  LLVMInitializeRISCVTargetMC();
  LLVMInitializeRISCVAsmPrinter();
  braid_gpu_register_backend(&riscv);
  return mlirLogicalResultSuccess();
}
