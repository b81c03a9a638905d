/* tests/audit checks these lists against MLIR's object code. */
#include "facts/gpu_escapes.h"

#include <mlir-c/BuiltinTypes.h>

/* Any dialect may bring patterns of its own to a conversion to LLVM, or to canonicalize. Those of
 * these dialects escape only at the ops that upstream.c lists, and make none of those ops. */
static const char *const vetted_dialects[] = {
    "llvm.",   "arith.", "memref.", "gpu.",    "scf.",     "cf.",      "math.", "vector.",
    "nvvm.",   "rocdl.", "affine.", "amdgpu.", "builtin.", "complex.", "func.", "index.",
    "linalg.", "nvgpu.", "ptr.",    "spirv.",  "ub.",      "xegpu.",   "xevm.", NULL};

static const char *const vetted_passes[] = {
    "arith-expand",
    "canonicalize",
    "control-flow-sink",
    "convert-amdgpu-to-rocdl",
    "convert-arith-to-amdgpu",
    "convert-arith-to-llvm",
    "convert-complex-to-llvm",
    "convert-complex-to-standard",
    "convert-gpu-to-llvm-spv",
    "convert-gpu-to-nvvm",
    "convert-gpu-to-rocdl",
    "convert-index-to-llvm",
    "convert-linalg-to-affine-loops",
    "convert-linalg-to-loops",
    "convert-math-to-llvm",
    "convert-math-to-xevm",
    "convert-nvgpu-to-nvvm",
    "convert-nvvm-to-llvm",
    "convert-scf-to-cf",
    "convert-to-llvm",
    "convert-ub-to-llvm",
    "convert-vector-to-gpu",
    "convert-vector-to-llvm",
    "convert-vector-to-scf", /* it makes a vector.print only of another */
    "convert-xegpu-to-xevm",
    "convert-xevm-to-llvm",
    "cse",
    "expand-strided-metadata",
    "fold-memref-alias-ops",
    "gpu-decompose-memrefs",
    "gpu-eliminate-barriers",
    "loop-invariant-code-motion",
    "lower-affine",
    "mem2reg",
    "memref-expand",
    "reconcile-unrealized-casts",
    "sccp",
    "sroa",
    "strip-debuginfo",
    "symbol-dce",
    "xegpu-blocking",
    "xegpu-propagate-layout",
    "xegpu-subgroup-distribute",
    "xegpu-vector-linearize",
    "xegpu-wg-to-sg-distribute",
    NULL};

static const char *const vetted_passes_in_c[] = {"braid-fail", "braid-fn-attrs", "braid-spin",
                                                 NULL};

bool braid__adds_no_escapes(MlirStringRef name, bool is_in_c) {
  return braid__ref_in(name, is_in_c ? vetted_passes_in_c : vetted_passes);
}

bool braid__can_escape(const Escapes *escapes) { return escapes->ops || escapes->unranked_results; }

static bool has_vetted_dialect(MlirStringRef name) {
  for (const char *const *prefix = vetted_dialects; *prefix; prefix++)
    if (braid__ref_starts_with(name, *prefix))
      return true;
  return false;
}

static bool is_unranked(MlirValue value) {
  return mlirTypeIsAUnrankedMemRef(mlirValueGetType(value));
}

static bool returns_unranked(MlirOperation op, MlirStringRef name) {
  if (braid__ref_is(name, "func.return") || braid__ref_is(name, "gpu.return"))
    for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++)
      if (is_unranked(mlirOperationGetOperand(op, i)))
        return true;
  if (braid__ref_is(name, "func.call") || braid__ref_is(name, "func.call_indirect"))
    for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
      if (is_unranked(mlirOperationGetResult(op, i)))
        return true;
  return false;
}

typedef struct Search {
  const Escapes *escapes;
  bool found;
} Search;

static MlirWalkResult look_at(MlirOperation op, void *data) {
  Search *search = data;
  MlirStringRef name = braid__op_name(op);
  search->found = braid__ref_in(name, search->escapes->ops) || !has_vetted_dialect(name) ||
                  (search->escapes->unranked_results && returns_unranked(op, name));
  return search->found ? MlirWalkResultInterrupt : MlirWalkResultAdvance;
}

bool braid__holds_escape(const Escapes *escapes, MlirOperation module) {
  Search search = {escapes, false};
  mlirOperationWalk(module, look_at, &search, MlirWalkPreOrder);
  return search.found;
}
