// MLIR 21: serializing and lowering for GPUs.
#ifndef BRAID_RELEASE_GPU_H
#define BRAID_RELEASE_GPU_H

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <mlir/Dialect/Vector/Transforms/LoweringPatterns.h>
#include <mlir/Target/LLVM/ROCDL/Utils.h>

namespace braid::release {

inline llvm::MCSubtargetInfo *createSubtarget(const llvm::Target &target,
                                              const llvm::Triple &triple) {
  return target.createMCSubtargetInfo(triple.str(), "", "");
}

inline std::optional<llvm::SmallString<0>>
generateAssembly(llvm::Module &code, llvm::TargetMachine &machine, mlir::Operation &op) {
  struct Serializer : mlir::LLVM::ModuleToObject {
    using ModuleToObject::translateToISA;
  };
  if (std::optional<std::string> text = Serializer::translateToISA(code, machine))
    return llvm::SmallString<0>(*text);
  op.emitError("Failed translating the module to ISA.");
  return std::nullopt;
}

// The assembler is a protected member of the serializer.
inline std::optional<llvm::SmallVector<char, 0>>
assembleAmdgpu(mlir::Operation &op, llvm::StringRef assembly, llvm::StringRef triple,
               llvm::StringRef chip, llvm::StringRef features) {
  struct Assembler : mlir::ROCDL::SerializeGPUModuleBase {
    using SerializeGPUModuleBase::assembleIsa;
    using SerializeGPUModuleBase::SerializeGPUModuleBase;
  };
  auto target = mlir::ROCDL::ROCDLTargetAttr::get(op.getContext(), 2, triple, chip, features);
  return Assembler(op, target).assembleIsa(assembly);
}

// This release has no such patterns.
inline void unrollElements(mlir::RewritePatternSet &) {}

} // namespace braid::release

#endif
