#include "backends/builtin.h"

#include "support/memory.h"
#include <llvm-c/Target.h>

static BRAID_ARRAY(BraidGpuBackend) registered;

void braid_gpu_register_backend(const BraidGpuBackend *backend) {
  if (!backend->name || !backend->accept || !backend->assemble)
    braid__fatal("a GPU back end needs a name, `accept` and `assemble`");
  BRAID_PUSH(registered, *backend);
}

static void initialize_targets(void) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
}

void braid__backends_prepare(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, initialize_targets);
}

/* A back end that declines may have scribbled on the target. */
static bool offer(const BraidGpuBackend *backend, BraidGpuTarget *target) {
  BraidGpuTarget copy = *target;
  if (!backend->accept(&copy, backend->data))
    return false;
  *target = copy;
  return true;
}

const BraidGpuBackend *braid__backend_for(BraidGpuTarget *target) {
  for (size_t i = registered.count; i-- > 0;)
    if (offer(&registered.items[i], target))
      return &registered.items[i];
  if (offer(&braid__nvidia_backend, target))
    return &braid__nvidia_backend;
  return offer(&braid__amd_backend, target) ? &braid__amd_backend : NULL;
}
