/* The table of what is known of MLIR's own passes. tests/audit checks their threading against
 * MLIR's object code. */
#include "facts/passes.h"

#include "common.h"

#define NAME(text) {text, sizeof(text) - 1}
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* It can be nested under a function, yet adds declarations or globals to the module around it. */
#define WRITES_PARENT(text) {NAME(text), .threading = BRAID_THREADING_WRITES_PARENT}
/* The same, but from within a gpu.module it does so only for the given `Escapes`. */
#define LEAVES_GPU_MODULE(text, ...)                                                      \
  {                                                                                       \
    NAME(text), .threading = BRAID_THREADING_WRITES_PARENT, .escapes = &(const Escapes) { \
      __VA_ARGS__                                                                         \
    }                                                                                     \
  }
/* It writes no further out than the nearest symbol table. */
#define WRITES_SYMBOL_TABLE(text) LEAVES_GPU_MODULE(text, 0)
/* It writes straight to a stream or a file, which no transcript can put in order. */
#define PRINTS(text) {NAME(text), .threading = BRAID_THREADING_SERIAL}
#define PRINTS_WITH(text, option) \
  {NAME(text), .threading = BRAID_THREADING_SERIAL, .only_with = (option)}

#define SPLITS(text, ...)                                                \
  {                                                                      \
    NAME(text), .split = {.rule = &(const BraidSplitRule){__VA_ARGS__} } \
  }
/* It rewrites ops inside functions, and makes no symbol. */
#define LOCAL(text) SPLITS(text, .keeps_symbols = true)
#define WHOLE(text, reason)                       \
  {                                               \
    NAME(text), .split = {.why_whole = (reason) } \
  }
#define ACROSS_FUNCTIONS {.why_whole = "it looks across functions", .needs_module = true}

static const char *const memref_runtime[] = {
    "malloc", "free", "aligned_alloc", "memrefCopy", "_mlir_memref_to_llvm_*", NULL};

static const char *object_to_func_conversion(MlirOperation module) {
  BRAID_EACH_CHILD (child, module)
    if (braid__ref_starts_with(braid_op_symbol(child), "_mlir_ciface_"))
      return "the name of a C wrapper may be taken";
  return NULL;
}

const Facts braid__upstream_facts[] = {
    {NAME("composite-fixed-point-pass"), .runs_its_options = true},
    {NAME("inline"), .runs_its_options = true, .split = ACROSS_FUNCTIONS},
    {NAME("llvm-use-default-visibility"), .is_unprintable = true},
    {NAME("vscale-attr"), .is_unprintable = true}, /* Flang's */

    WRITES_PARENT("convert-shard-to-mpi"),
    WRITES_SYMBOL_TABLE("convert-math-to-xevm"),
    WRITES_SYMBOL_TABLE("convert-memref-to-spirv"),
    WRITES_SYMBOL_TABLE("convert-xevm-to-llvm"),
    /* These replace a function, even the one that they run on. */
    WRITES_SYMBOL_TABLE("convert-func-to-spirv"),
    WRITES_SYMBOL_TABLE("convert-to-emitc"),
    LEAVES_GPU_MODULE("convert-gpu-to-llvm-spv", .unranked_results = true),
    /* NVVM has a pattern of its own for cf.assert. */
    LEAVES_GPU_MODULE("convert-gpu-to-nvvm", LIST("memref.copy", "vector.print"),
                      .unranked_results = true),
    LEAVES_GPU_MODULE("convert-gpu-to-rocdl", LIST("cf.assert", "memref.copy", "vector.print"),
                      .unranked_results = true),
    LEAVES_GPU_MODULE("convert-nvgpu-to-nvvm",
                      .ops = LIST("nvgpu.mbarrier.create", "nvgpu.tma.create.descriptor")),
    LEAVES_GPU_MODULE("convert-to-llvm", LIST("cf.assert", "memref.copy", "vector.print"),
                      .unranked_results = true),
    LEAVES_GPU_MODULE("convert-vector-to-llvm", .ops = LIST("vector.print")),

    PRINTS("print-ir"),
    PRINTS("print-op-stats"),
    PRINTS("snapshot-op-locations"),
    PRINTS("test-arm-sme-tile-allocation"),
    PRINTS("test-scf-parallel-loop-collapsing"),
    PRINTS("tosa-attach-target"),
    PRINTS("transform-interpreter"), /* and does whatever else its script says */
    PRINTS("view-op-graph"),
    PRINTS("xegpu-optimize-block-loads"),
    PRINTS_WITH("convert-arm-sme-to-llvm", "dump-tile-live-ranges=true"),
    PRINTS_WITH("xegpu-propagate-layout", "print-analysis-only=true"),
    /* These dump an unsigned op on a narrow integer before they refuse it. */
    PRINTS("convert-arith-to-spirv"),
    PRINTS("convert-gpu-to-spirv"),
    PRINTS("convert-index-to-spirv"),
    PRINTS("convert-scf-to-spirv"),
    PRINTS("convert-tensor-to-spirv"),
    /* It adds to a library that belongs to the context. */
    {NAME("transform-preload-library"), .threading = BRAID_THREADING_SERIAL},

    /* The greedy driver. Its worklist and its constants never cross an isolated op, and
     * split/rounds.h sees to its rounds. A limit on the number of rewrites, though, is shared by
     * the whole module. */
    SPLITS("canonicalize", .keeps_symbols = true, .required_option = "max-num-rewrites=-1"),
    LOCAL("convert-linalg-to-affine-loops"),
    LOCAL("convert-linalg-to-loops"),
    LOCAL("convert-linalg-to-parallel-loops"),
    LOCAL("convert-vector-to-scf"),
    LOCAL("expand-strided-metadata"),
    LOCAL("fold-memref-alias-ops"),
    LOCAL("linalg-fuse-elementwise-ops"),
    LOCAL("linalg-generalize-named-ops"),

    /* Walks that begin afresh in each isolated op, or follow only its own values. */
    LOCAL("control-flow-sink"),
    LOCAL("cse"),
    LOCAL("loop-invariant-code-motion"),
    LOCAL("mem2reg"),
    LOCAL("reconcile-unrealized-casts"),

    /* Dialect conversions. The data layout that some read is among the attributes that a shard
     * has. */
    LOCAL("arith-expand"),
    LOCAL("convert-arith-to-llvm"),
    LOCAL("convert-complex-to-llvm"),
    LOCAL("convert-complex-to-standard"),
    LOCAL("convert-elementwise-to-linalg"),
    LOCAL("convert-index-to-llvm"),
    LOCAL("convert-math-to-llvm"),
    LOCAL("convert-scf-to-cf"),
    LOCAL("convert-ub-to-llvm"),
    LOCAL("lower-affine"),
    LOCAL("memref-expand"),
    /* An assertion's message becomes a global, which is numbered after those before it. */
    SPLITS("convert-cf-to-llvm", .keeps_symbols = true, .unless_ops = LIST("cf.assert")),
    /* These two put the functions that they call at the start of the module. */
    SPLITS("finalize-memref-to-llvm", .declares = memref_runtime, .declared_as = "llvm.func"),
    SPLITS("convert-func-to-llvm", .declares = memref_runtime, .declared_as = "llvm.func",
           .objection = object_to_func_conversion),

    {NAME("one-shot-bufferize"), .split = ACROSS_FUNCTIONS},
    {NAME("remove-dead-values"), .split = ACROSS_FUNCTIONS},
    {NAME("sccp"), .split = ACROSS_FUNCTIONS},
    WHOLE("sroa", "its result depends on the addresses of ops"),
    {NAME("symbol-dce"), .split = ACROSS_FUNCTIONS},
    {NAME("symbol-privatize"), .split = ACROSS_FUNCTIONS},
};

const size_t braid__num_upstream_facts = BRAID_COUNT(braid__upstream_facts);
