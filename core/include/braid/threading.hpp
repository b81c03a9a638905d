// Declaring what may not run beside a C++ pass. braid/braid.hpp includes this.
//
// It calls nothing in libbraid.so, so a plugin that uses only this header also loads in mlir-opt,
// which ignores the declaration.
#ifndef BRAID_THREADING_HPP
#define BRAID_THREADING_HPP

#include "braid/pass.h"

#include <mlir/IR/DialectRegistry.h>

namespace braid {
namespace detail {

// A declaration is an extension that does nothing, and is known by its TypeID. MLIR derives that
// from the name of the type, so it is the same in every shared object.
template <BraidThreading> struct Mark {};

inline mlir::TypeID markOf(BraidThreading threading) {
  if (threading == BRAID_THREADING_WRITES_PARENT)
    return mlir::TypeID::get<Mark<BRAID_THREADING_WRITES_PARENT>>();
  return threading == BRAID_THREADING_SERIAL ? mlir::TypeID::get<Mark<BRAID_THREADING_SERIAL>>()
                                             : mlir::TypeID::get<Mark<BRAID_THREADING_CALLER>>();
}

inline bool isMark(mlir::TypeID id) {
  return id == markOf(BRAID_THREADING_WRITES_PARENT) || id == markOf(BRAID_THREADING_SERIAL) ||
         id == markOf(BRAID_THREADING_CALLER);
}

struct InertExtension : mlir::DialectExtensionBase {
  InertExtension() : DialectExtensionBase({}) {}
  void apply(mlir::MLIRContext *, llvm::MutableArrayRef<mlir::Dialect *>) const override {}
  std::unique_ptr<DialectExtensionBase> clone() const override {
    return std::make_unique<InertExtension>();
  }
};

} // namespace detail

// For a pass's getDependentDialects: says that the pass writes its parent or must run serially. A
// pass that asks its own pipelines for their dialects inherits what their passes declare.
inline void declare(mlir::DialectRegistry &registry, BraidThreading threading) {
  if (threading != BRAID_THREADING_ANY)
    registry.addExtension(detail::markOf(threading), std::make_unique<detail::InertExtension>());
}

} // namespace braid

#endif
