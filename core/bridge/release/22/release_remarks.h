// MLIR 22: the remarks that mlir-opt's flags ask for.
#ifndef BRAID_RELEASE_REMARKS_H
#define BRAID_RELEASE_REMARKS_H

#include <llvm/Remarks/RemarkSerializer.h>
#include <mlir/IR/Remarks.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>

namespace braid::release {

using Flags = mlir::MlirOptMainConfig;

inline bool hasRemarks(const Flags &flags) { return flags.shouldEmitRemarks(); }
inline bool holdsRemarks(const Flags &flags) {
  return flags.getRemarkPolicy() == mlir::RemarkPolicy::REMARK_POLICY_FINAL;
}
inline std::string remarksFile(const Flags &flags) { return flags.getRemarksOutputFile(); }

// Nothing, if they become diagnostics.
inline std::optional<llvm::remarks::Format> remarksFormat(const Flags &flags) {
  if (flags.getRemarkFormat() == mlir::RemarkFormat::REMARK_FORMAT_STDOUT)
    return std::nullopt;
  return flags.getRemarkFormat() == mlir::RemarkFormat::REMARK_FORMAT_YAML
             ? llvm::remarks::Format::YAML
             : llvm::remarks::Format::Bitstream;
}

class RemarkWriter : public mlir::remark::detail::MLIRRemarkStreamerBase {
public:
  RemarkWriter(llvm::remarks::Format format, std::unique_ptr<llvm::raw_ostream> file)
      : stream(std::move(file)),
        serializer(llvm::cantFail(llvm::remarks::createRemarkSerializer(format, *stream))) {}

  void streamOptimizationRemark(const mlir::remark::detail::Remark &remark) override {
    serializer->emit(remark.generateRemark());
    stream->flush();
  }

private:
  std::unique_ptr<llvm::raw_ostream> stream;
  std::unique_ptr<llvm::remarks::RemarkSerializer> serializer; // finishes the file as it goes
};

// `file` is null if they become diagnostics.
inline bool beginRemarks(mlir::MLIRContext &context, const Flags &flags,
                         std::unique_ptr<llvm::raw_ostream> file) {
  namespace remark = mlir::remark;
  remark::RemarkCategories wanted{flags.getRemarksAllFilter(), flags.getRemarksPassedFilter(),
                                  flags.getRemarksMissedFilter(), flags.getRemarksAnalyseFilter(),
                                  flags.getRemarksFailedFilter()};
  std::unique_ptr<remark::detail::RemarkEmittingPolicyBase> policy;
  if (holdsRemarks(flags))
    policy = std::make_unique<remark::RemarkEmittingPolicyFinal>();
  else
    policy = std::make_unique<remark::RemarkEmittingPolicyAll>();
  std::optional<llvm::remarks::Format> format = remarksFormat(flags);
  auto writer = file && format ? std::make_unique<RemarkWriter>(*format, std::move(file)) : nullptr;
  bool areDiagnostics = !writer;
  return mlir::succeeded(remark::enableOptimizationRemarks(
      context, std::move(writer), std::move(policy), wanted, areDiagnostics));
}

inline void emitHeldRemarks(mlir::MLIRContext &context) {
  context.getRemarkEngine()->getRemarkEmittingPolicy()->finalize();
}

inline void endRemarks(mlir::MLIRContext &context) { context.setRemarkEngine(nullptr); }

} // namespace braid::release

#endif
