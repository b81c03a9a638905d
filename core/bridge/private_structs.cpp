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

std::atomic<bool> isAnyMixed; // in any context

// The context's own note that it has a mixed struct is to give this one a body.
LLVMStructType noteIn(MLIRContext *context) {
  return LLVMStructType::getIdentified(context, "braid: a struct is mixed");
}

// A named struct inside is looked at when it gets its own body.
bool isMixed(ArrayRef<Type> body) {
  SmallVector<Type> waiting(body);
  llvm::SmallDenseSet<Type, 16> seen;
  while (!waiting.empty()) {
    Type type = waiting.pop_back_val();
    auto inner = dyn_cast<LLVMStructType>(type);
    if ((inner && inner.isIdentified()) || !seen.insert(type).second)
      continue;
    if (isa<LLVM::LLVMDialect>(type.getDialect()))
      type.walkImmediateSubElements([](Attribute) {}, [&](Type part) { waiting.push_back(part); });
    else if (!LLVM::isCompatibleType(type))
      return true;
  }
  return false;
}

LogicalResult watch(SetBody *setBody, LLVMStructType *type, ArrayRef<Type> body, bool isPacked) {
  if (!type->isInitialized() && isMixed(body)) {
    isAnyMixed = true;
    LLVMStructType note = noteIn(type->getContext());
    (void)setBody(&note, {}, false);
  }
  return setBody(type, body, isPacked);
}

} // namespace

LogicalResult wrappedSetBody(LLVMStructType *type, ArrayRef<Type> body, bool isPacked) {
  return watch(staticSetBody, type, body, isPacked);
}

__attribute__((weak)) LogicalResult LLVMStructType::setBody(ArrayRef<Type> types, bool isPacked) {
  static auto *sharedSetBody = reinterpret_cast<SetBody *>(dlsym(RTLD_NEXT, SET_BODY));
  return watch(sharedSetBody, this, types, isPacked);
}

bool braid__context_has_mixed_struct(MlirContext context) {
  return isAnyMixed && unwrap(context)->getLoadedDialect<LLVM::LLVMDialect>() &&
         noteIn(unwrap(context)).isInitialized();
}

void braid__context_forget_llvm_types(MlirContext context) {
  auto &caches =
      *unwrap(context)->getLoadedDialect<LLVM::LLVMDialect>()->compatibleTypes.perInstanceState;
  llvm::sys::SmartScopedLock<true> lock(caches.instanceMutex);
  for (auto &cache : caches.instances)
    cache.value->clear();
}
