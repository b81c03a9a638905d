// MLIR 22: serializing and lowering for GPUs.
#ifndef BRAID_RELEASE_GPU_H
#define BRAID_RELEASE_GPU_H

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <mlir/Dialect/Vector/Transforms/LoweringPatterns.h>
#include <mlir/Target/LLVM/ROCDL/Utils.h>

namespace braid::release {

inline llvm::MCSubtargetInfo *createSubtarget(const llvm::Target &target,
                                              const llvm::Triple &triple) {
  return target.createMCSubtargetInfo(triple, "", "");
}

// Both report an error at `op`.
inline std::optional<llvm::SmallString<0>>
generateAssembly(llvm::Module &code, llvm::TargetMachine &machine, mlir::Operation &op) {
  struct Serializer : mlir::LLVM::ModuleToObject {
    using ModuleToObject::translateModuleToISA;
  };
  return Serializer::translateModuleToISA(code, machine, [&] { return op.emitError(); });
}

inline std::optional<llvm::SmallVector<char, 0>>
assembleAmdgpu(mlir::Operation &op, llvm::StringRef assembly, llvm::StringRef triple,
               llvm::StringRef chip, llvm::StringRef features) {
  return mlir::ROCDL::assembleIsa(assembly, triple, chip, features, [&] { return op.emitError(); });
}

// For vector.from_elements and to_elements of several dimensions.
inline void unrollElements(mlir::RewritePatternSet &patterns) {
  mlir::vector::populateVectorFromElementsUnrollPatterns(patterns);
  mlir::vector::populateVectorToElementsUnrollPatterns(patterns);
}

} // namespace braid::release

#endif
