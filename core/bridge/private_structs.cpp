// MLIR has no hook for the giving of a body to a struct. So this file stands in front of
// LLVMStructType::setBody. The dynamic linker prefers the definition here to MLIR's wherever
// libbraid.so comes first. In a static program MLIR's is the stronger, and --wrap leads here.

#include "bridge/structs.h"

#include "bridge/private.h"

#include <mlir/CAPI/IR.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

#include <atomic>
#include <dlfcn.h>

using namespace mlir;
using LLVM::LLVMStructType;

#define SET_BODY "_ZN4mlir4LLVM14LLVMStructType7setBodyEN4llvm8ArrayRefINS_4TypeEEEb"

using SetBody = LogicalResult(LLVMStructType *, ArrayRef<Type>, bool);
SetBody wrappedSetBody __asm__("__wrap_" SET_BODY);
__attribute__((weak)) SetBody staticSetBody __asm__("__real_" SET_BODY);

namespace {

// In any context. A cycle begins with a body that names a struct which has none yet.
std::atomic<bool> anyCycleBegun, anyTangled;

// The context's own note that it has a tangled struct is to give this one a body.
LLVMStructType noteIn(MLIRContext *context) {
  return LLVMStructType::getIdentified(context, "braid: a struct is tangled");
}

// Calls `enters` once for each type in `body`, and for those inside the ones that it accepts.
void explore(ArrayRef<Type> body, function_ref<bool(Type)> enters) {
  SmallVector<Type> waiting(body);
  llvm::SmallDenseSet<Type, 16> seen;
  while (!waiting.empty()) {
    Type type = waiting.pop_back_val();
    if (!seen.insert(type).second || !enters(type))
      continue;
    if (auto inner = dyn_cast<LLVMStructType>(type))
      llvm::append_range(waiting, inner.getBody());
    else
      type.walkImmediateSubElements([](Attribute) {}, [&](Type part) { waiting.push_back(part); });
  }
}

bool beginsCycle(ArrayRef<Type> body) {
  bool found = false;
  explore(body, [&](Type type) {
    auto inner = dyn_cast<LLVMStructType>(type);
    if (!inner || !inner.isIdentified())
      return isa<LLVM::LLVMDialect>(type.getDialect());
    found |= !inner.isInitialized();
    return false;
  });
  return found;
}

bool isTangled(LLVMStructType outer) {
  bool hasItself = false, hasForeignType = false;
  explore(outer.getBody(), [&](Type type) {
    hasItself |= type == outer;
    if (isa<LLVM::LLVMDialect>(type.getDialect()))
      return true;
    hasForeignType |= !LLVM::isCompatibleType(type);
    return false;
  });
  return hasItself && hasForeignType;
}

LogicalResult watch(SetBody *setBody, LLVMStructType *type, ArrayRef<Type> body, bool isPacked) {
  if (type->isInitialized())
    return setBody(type, body, isPacked);
  if (beginsCycle(body))
    anyCycleBegun = true;
  if (failed(setBody(type, body, isPacked)))
    return failure();
  if (!anyCycleBegun || !isTangled(*type))
    return success();
  anyTangled = true;
  LLVMStructType note = noteIn(type->getContext());
  (void)setBody(&note, {}, false);
  return success();
}

} // namespace

LogicalResult wrappedSetBody(LLVMStructType *type, ArrayRef<Type> body, bool isPacked) {
  return watch(staticSetBody, type, body, isPacked);
}

__attribute__((weak)) LogicalResult LLVMStructType::setBody(ArrayRef<Type> types, bool isPacked) {
  static auto *sharedSetBody = reinterpret_cast<SetBody *>(dlsym(RTLD_NEXT, SET_BODY));
  return watch(sharedSetBody, this, types, isPacked);
}

bool braid__context_has_tangled_struct(MlirContext context) {
  return anyTangled && unwrap(context)->getLoadedDialect<LLVM::LLVMDialect>() &&
         noteIn(unwrap(context)).isInitialized();
}

void braid__context_forget_llvm_types(MlirContext context) {
  auto &caches =
      *unwrap(context)->getLoadedDialect<LLVM::LLVMDialect>()->compatibleTypes.perInstanceState;
  llvm::sys::SmartScopedLock<true> lock(caches.instanceMutex);
  for (auto &cache : caches.instances)
    cache.value->clear();
}
