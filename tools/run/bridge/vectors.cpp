#include "vectors.h"

#include "release_gpu.h"

#include <mlir/CAPI/IR.h>
#include <mlir/Dialect/Vector/Transforms/LoweringPatterns.h>
#include <mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

using namespace mlir;
using namespace mlir::vector;

void vectors_lower_masks_and_reductions(MlirOperation op) {
  RewritePatternSet patterns(unwrap(op)->getContext());
  populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  populateVectorMultiReductionLoweringPatterns(patterns,
                                               VectorMultiReductionLowering::InnerParallel);
  populateVectorScanLoweringPatterns(patterns);
  (void)applyPatternsGreedily(unwrap(op), std::move(patterns));
}

void vectors_lower_dimensions(MlirOperation op) {
  RewritePatternSet patterns(unwrap(op)->getContext());
  populateVectorBitCastLoweringPatterns(patterns);
  populateVectorBroadcastLoweringPatterns(patterns);
  populateVectorContractLoweringPatterns(patterns, VectorContractLowering::Dot);
  populateVectorGatherLoweringPatterns(patterns);
  populateVectorInsertExtractStridedSliceTransforms(patterns);
  populateVectorInterleaveLoweringPatterns(patterns);
  populateVectorMaskMaterializationPatterns(patterns, /*force32BitVectorIndices=*/false);
  populateVectorMaskOpLoweringPatterns(patterns);
  populateVectorRankReducingFMAPattern(patterns);
  populateVectorShapeCastLoweringPatterns(patterns);
  populateVectorStepLoweringPatterns(patterns);
  braid::release::unrollElements(patterns);
  populateVectorTransferLoweringPatterns(patterns, /*maxTransferRank=*/1);
  populateVectorTransposeLoweringPatterns(patterns, VectorTransposeLowering::EltWise);
  (void)applyPatternsGreedily(unwrap(op), std::move(patterns));
}
