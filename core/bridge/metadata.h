// For the bridges that parse and print files.
#ifndef BRAID_BRIDGE_METADATA_H
#define BRAID_BRIDGE_METADATA_H

#include <mlir/IR/AsmState.h>
#include <mlir/Pass/PassRegistry.h>

struct BraidMetadata {
  mlir::FallbackAsmResourceMap unclaimed;
  std::optional<mlir::PassReproducerOptions> reproducer; // present if one is wanted
};

namespace braid {

inline mlir::FallbackAsmResourceMap *unclaimedIn(BraidMetadata *metadata) {
  return metadata ? &metadata->unclaimed : nullptr;
}

inline mlir::ParserConfig parserConfig(mlir::MLIRContext *context, bool verify,
                                       BraidMetadata *metadata) {
  mlir::ParserConfig config(context, verify, unclaimedIn(metadata));
  if (metadata && metadata->reproducer)
    metadata->reproducer->attachResourceParser(config);
  return config;
}

} // namespace braid

#endif
