// MLIR has no hook for the giving of a body to a struct. So this file stands in front of
// LLVMStructType::setBody. The dynamic linker prefers the definition here to MLIR's wherever
// libbraid.so comes first. In a static program MLIR's is the stronger, and --wrap leads here.

#include "bridge/structs.h"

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

// The context's own note that it has a struct of either kind is to give one of these a body.
constexpr StringLiteral mixedNote = "braid: a struct is mixed";
constexpr StringLiteral recursiveNote = "braid: a mixed struct is recursive";

bool hasNote(MLIRContext *context, StringRef note) {
  return isAnyMixed && context->getLoadedDialect<LLVM::LLVMDialect>() &&
         LLVMStructType::getIdentified(context, note).isInitialized();
}

struct Members {
  bool hasItself = false, hasForeignType = false;
};

// Without `isDeep` it leaves out other named structs, which are seen when they get their bodies.
Members membersOf(LLVMStructType outer, bool isDeep) {
  Members members;
  SmallVector<Type> waiting(outer.getBody());
  llvm::SmallDenseSet<Type, 16> seen;
  while (!waiting.empty()) {
    Type type = waiting.pop_back_val();
    members.hasItself |= type == outer;
    if (!seen.insert(type).second)
      continue;
    if (auto inner = dyn_cast<LLVMStructType>(type)) {
      if (isDeep || !inner.isIdentified())
        llvm::append_range(waiting, inner.getBody());
    } else if (isa<LLVM::LLVMDialect>(type.getDialect())) {
      type.walkImmediateSubElements([](Attribute) {}, [&](Type part) { waiting.push_back(part); });
    } else {
      members.hasForeignType |= !LLVM::isCompatibleType(type);
    }
  }
  return members;
}

LogicalResult watch(SetBody *setBody, LLVMStructType *type, ArrayRef<Type> body, bool isPacked) {
  bool hadBody = type->isInitialized();
  if (LogicalResult result = setBody(type, body, isPacked); hadBody || failed(result))
    return result;
  auto note = [&](StringRef name) {
    auto marker = LLVMStructType::getIdentified(type->getContext(), name);
    (void)setBody(&marker, {}, false);
  };
  if (membersOf(*type, false).hasForeignType) {
    isAnyMixed = true;
    note(mixedNote);
  }
  Members all = hasNote(type->getContext(), mixedNote) ? membersOf(*type, true) : Members();
  if (all.hasItself && all.hasForeignType)
    note(recursiveNote);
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

bool braid__context_has_mixed_struct(MlirContext context) {
  return hasNote(unwrap(context), mixedNote);
}

bool braid__context_has_recursive_mixed_struct(MlirContext context) {
  return hasNote(unwrap(context), recursiveNote);
}

void braid__context_forget_llvm_types(MlirContext context) {
  auto &caches =
      *unwrap(context)->getLoadedDialect<LLVM::LLVMDialect>()->compatibleTypes.perInstanceState;
  llvm::sys::SmartScopedLock<true> lock(caches.instanceMutex);
  for (auto &cache : caches.instances)
    cache.value->clear();
}
