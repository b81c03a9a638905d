/* The table of passes, with one row for each. tests/audit checks it against MLIR's object code. */
#include "facts/passes.h"

#include "bridge/context.h"
#include "bridge/passes.h"
#include "facts/declared.h"
#include "facts/fast_paths.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* It can be nested under a function, yet adds declarations or globals to the module around it. */
#define WRITES_PARENT .threading = BRAID_THREADING_WRITES_PARENT
/* The same, but from within a gpu.module it does so only for the given `Escapes`. */
#define LEAVES_GPU_MODULE(...) WRITES_PARENT, .escapes = (&(const Escapes){__VA_ARGS__})
/* It writes no further out than the nearest symbol table. */
#define WRITES_SYMBOL_TABLE LEAVES_GPU_MODULE(0)
/* It writes straight to a stream or a file, where Braid cannot put the text in order. */
#define PRINTS .threading = BRAID_THREADING_SERIAL
#define PRINTS_WITH(option) PRINTS, .only_with = (option)

#define SPLITS(...) .split_rule = (&(const BraidSplitRule){__VA_ARGS__})
/* It rewrites ops inside functions, and makes no symbol. */
#define LOCAL SPLITS(.keeps_symbols = true)
#define WHOLE(reason) .why_whole = (reason)
#define ACROSS_FUNCTIONS WHOLE("it looks across functions")
#define ADDS_SYMBOLS WHOLE("it may add symbols, or look them up by name")

#define ADDS_NO_ESCAPES .adds_no_escapes = true
#define TRUSTED .is_trusted = true
#define IN_C .is_in_c = true

static const char *const memref_runtime[] = {
    "malloc", "free", "aligned_alloc", "memrefCopy", "_mlir_memref_to_llvm_*", NULL};

static const char *object_to_func_conversion(MlirOperation module) {
  BRAID_EACH_CHILD (child, module)
    if (braid__ref_starts_with(braid_op_symbol(child), "_mlir_ciface_"))
      return "the name of a C wrapper may be taken";
  return NULL;
}

static const PassFacts table[] = {
    {"composite-fixed-point-pass", .runs_its_options = true},
    {"inline", .runs_its_options = true, ACROSS_FUNCTIONS},
    {"llvm-use-default-visibility", .is_unprintable = true},
    {"vscale-attr", .is_unprintable = true}, /* Flang's */

    {"convert-mesh-to-mpi", WRITES_PARENT},
    {"convert-shard-to-mpi", WRITES_PARENT},
    {"convert-math-to-xevm", WRITES_SYMBOL_TABLE, ADDS_NO_ESCAPES},
    {"convert-memref-to-spirv", WRITES_SYMBOL_TABLE},
    {"convert-xevm-to-llvm", WRITES_SYMBOL_TABLE, ADDS_NO_ESCAPES},
    /* These replace a function, even the one that they run on. */
    {"convert-func-to-spirv", WRITES_SYMBOL_TABLE},
    {"convert-to-emitc", WRITES_SYMBOL_TABLE},
    {"convert-gpu-to-llvm-spv", LEAVES_GPU_MODULE(.unranked_results = true), ADDS_NO_ESCAPES},
    /* NVVM has a pattern of its own for cf.assert. */
    {"convert-gpu-to-nvvm",
     LEAVES_GPU_MODULE(LIST("memref.copy", "memref.dealloc", "vector.print"),
                       .unranked_results = true),
     ADDS_NO_ESCAPES},
    {"convert-gpu-to-rocdl",
     LEAVES_GPU_MODULE(LIST("cf.assert", "memref.copy", "memref.dealloc", "vector.print"),
                       .unranked_results = true),
     ADDS_NO_ESCAPES},
    {"convert-nvgpu-to-nvvm",
     LEAVES_GPU_MODULE(.ops = LIST("nvgpu.mbarrier.create", "nvgpu.tma.create.descriptor")),
     ADDS_NO_ESCAPES},
    {"convert-to-llvm",
     LEAVES_GPU_MODULE(LIST("cf.assert", "memref.copy", "memref.dealloc", "vector.print"),
                       .unranked_results = true),
     ADDS_NO_ESCAPES},
    {"convert-vector-to-llvm", LEAVES_GPU_MODULE(.ops = LIST("vector.print")), ADDS_NO_ESCAPES},

    {"print-ir", PRINTS, TRUSTED},
    {"print-op-stats", PRINTS, TRUSTED},
    {"snapshot-op-locations", PRINTS},
    {"test-arm-sme-tile-allocation", PRINTS},
    {"test-scf-parallel-loop-collapsing", PRINTS},
    {"tosa-attach-target", PRINTS},
    {"transform-interpreter", PRINTS}, /* and does whatever else its script says */
    {"view-op-graph", PRINTS, TRUSTED},
    {"xegpu-optimize-block-loads", PRINTS},
    {"convert-arm-sme-to-llvm", PRINTS_WITH("dump-tile-live-ranges=true")},
    {"xegpu-propagate-layout", PRINTS_WITH("print-analysis-only=true"), ADDS_NO_ESCAPES},
    /* These dump an unsigned op on a narrow integer before they refuse it. */
    {"convert-arith-to-spirv", PRINTS},
    {"convert-gpu-to-spirv", PRINTS},
    {"convert-index-to-spirv", PRINTS},
    {"convert-scf-to-spirv", PRINTS},
    {"convert-tensor-to-spirv", PRINTS},
    /* It adds to a library that belongs to the context. */
    {"transform-preload-library", .threading = BRAID_THREADING_SERIAL},

    /* The greedy driver. Its worklist and its constants never cross an isolated op, and
     * split/rounds.h sees to its rounds. A limit on the number of rewrites, though, is shared by
     * the whole module. */
    {"canonicalize", SPLITS(.keeps_symbols = true, .required_option = "max-num-rewrites=-1"),
     ADDS_NO_ESCAPES},
    {"convert-linalg-to-affine-loops", LOCAL, ADDS_NO_ESCAPES},
    {"convert-linalg-to-loops", LOCAL, ADDS_NO_ESCAPES},
    {"convert-linalg-to-parallel-loops", LOCAL},
    {"convert-vector-to-scf", LOCAL, ADDS_NO_ESCAPES}, /* a vector.print comes only of another */
    {"expand-strided-metadata", LOCAL, ADDS_NO_ESCAPES},
    {"fold-memref-alias-ops", LOCAL, ADDS_NO_ESCAPES},
    {"linalg-fuse-elementwise-ops", LOCAL},
    {"linalg-generalize-named-ops", LOCAL},

    /* Walks that begin afresh in each isolated op, or follow only its own values. */
    {"control-flow-sink", LOCAL, ADDS_NO_ESCAPES},
    {"cse", LOCAL, ADDS_NO_ESCAPES, TRUSTED},
    {"loop-invariant-code-motion", LOCAL, ADDS_NO_ESCAPES},
    {"mem2reg", LOCAL, ADDS_NO_ESCAPES, TRUSTED},
    {"reconcile-unrealized-casts", LOCAL, ADDS_NO_ESCAPES},

    /* Dialect conversions. The data layout that some read is among the attributes that a shard
     * has. */
    {"arith-expand", LOCAL, ADDS_NO_ESCAPES},
    {"convert-arith-to-llvm", LOCAL, ADDS_NO_ESCAPES},
    {"convert-complex-to-llvm", LOCAL, ADDS_NO_ESCAPES},
    {"convert-complex-to-standard", LOCAL, ADDS_NO_ESCAPES},
    {"convert-elementwise-to-linalg", LOCAL},
    {"convert-index-to-llvm", LOCAL, ADDS_NO_ESCAPES},
    {"convert-math-to-llvm", LOCAL, ADDS_NO_ESCAPES},
    {"convert-scf-to-cf", LOCAL, ADDS_NO_ESCAPES},
    {"convert-ub-to-llvm", LOCAL, ADDS_NO_ESCAPES},
    {"lower-affine", LOCAL, ADDS_NO_ESCAPES},
    {"memref-expand", LOCAL, ADDS_NO_ESCAPES},
    /* An assertion's message becomes a global, which is numbered after those before it. */
    {"convert-cf-to-llvm", SPLITS(.keeps_symbols = true, .unless_ops = LIST("cf.assert"))},
    /* These two put the functions that they call at the start of the module. */
    {"finalize-memref-to-llvm", SPLITS(.declares = memref_runtime, .declared_as = "llvm.func")},
    {"convert-func-to-llvm", SPLITS(.declares = memref_runtime, .declared_as = "llvm.func",
                                    .objection = object_to_func_conversion)},

    {"convert-complex-to-libm", ADDS_SYMBOLS},
    {"convert-linalg-to-std", ADDS_SYMBOLS},
    {"convert-math-to-funcs", ADDS_SYMBOLS},
    {"convert-math-to-libm", ADDS_SYMBOLS},
    {"gpu-kernel-outlining", ADDS_SYMBOLS},
    {"gpu-to-llvm", ADDS_SYMBOLS},
    {"llvm-add-comdats", ADDS_SYMBOLS},
    {"omp-offload-privatization-prepare", ADDS_SYMBOLS},

    {"buffer-results-to-out-params", ACROSS_FUNCTIONS},
    {"drop-equivalent-buffer-results", ACROSS_FUNCTIONS},
    {"duplicate-function-elimination", ACROSS_FUNCTIONS},
    {"normalize-memrefs", ACROSS_FUNCTIONS},
    {"one-shot-bufferize", ACROSS_FUNCTIONS},
    {"remove-dead-values", ACROSS_FUNCTIONS},
    {"sccp", ACROSS_FUNCTIONS, ADDS_NO_ESCAPES},
    {"sroa", WHOLE("its result depends on the addresses of ops"), ADDS_NO_ESCAPES, TRUSTED},
    {"symbol-dce", ACROSS_FUNCTIONS, ADDS_NO_ESCAPES},
    {"symbol-privatize", ACROSS_FUNCTIONS},

    {"convert-amdgpu-to-rocdl", ADDS_NO_ESCAPES},
    {"convert-arith-to-amdgpu", ADDS_NO_ESCAPES},
    {"convert-nvvm-to-llvm", ADDS_NO_ESCAPES},
    {"convert-vector-to-gpu", ADDS_NO_ESCAPES},
    {"convert-xegpu-to-xevm", ADDS_NO_ESCAPES},
    {"gpu-decompose-memrefs", ADDS_NO_ESCAPES},
    {"gpu-eliminate-barriers", ADDS_NO_ESCAPES},
    {"strip-debuginfo", ADDS_NO_ESCAPES},
    {"xegpu-blocking", ADDS_NO_ESCAPES},
    {"xegpu-subgroup-distribute", ADDS_NO_ESCAPES},
    {"xegpu-vector-linearize", ADDS_NO_ESCAPES},
    {"xegpu-wg-to-sg-distribute", ADDS_NO_ESCAPES},

    {"braid-cgscc", IN_C, TRUSTED},
    {"braid-dynamic", IN_C, TRUSTED},
    {"braid-fail", IN_C, ADDS_NO_ESCAPES, TRUSTED},
    {"braid-fn-attrs", IN_C, ADDS_NO_ESCAPES},
    {"braid-gpu-streams", IN_C, TRUSTED},
    {"braid-outline", IN_C, TRUSTED, ACROSS_FUNCTIONS},
    {"braid-spin", IN_C, ADDS_NO_ESCAPES, TRUSTED},
};

/* On a release that has not been audited, a row may only hold a pass back. */
static PassFacts cautions_of(PassFacts row) {
  return (PassFacts){row.name,
                     .threading = row.threading,
                     .only_with = row.only_with,
                     .runs_its_options = row.runs_its_options,
                     .is_unprintable = row.is_unprintable,
                     .why_whole = row.why_whole};
}

static PassFacts row_of(MlirStringRef name) {
  for (size_t i = 0; name.length > 0 && i < BRAID_COUNT(table); i++)
    if (table[i].name[0] == name.data[0] && braid__ref_is(name, table[i].name))
      return braid__release_is_audited() || table[i].is_in_c ? table[i] : cautions_of(table[i]);
  return (PassFacts){0};
}

static void apply(const Declaration *declaration, void *data) {
  PassFacts *facts = data;
  facts->threading = BRAID_MAX(facts->threading, declaration->threading);
  /* The program's word holds for every op and every option. */
  if (declaration->threading != BRAID_THREADING_ANY) {
    facts->only_with = NULL;
    facts->escapes = NULL;
  }
  if (declaration->splits || declaration->why_whole) {
    facts->split_rule = declaration->splits ? &declaration->rule : NULL;
    facts->why_whole = declaration->why_whole;
  }
}

static PassFacts with_declarations(PassFacts facts, MlirPass pass) {
  braid__each_declaration(false, braid__mlir_pass_name(pass), apply, &facts);
  braid__each_declaration(false, braid__mlir_pass_title(pass), apply, &facts);
  return facts;
}

PassFacts braid__facts_of_name(MlirStringRef name) {
  PassFacts facts = row_of(name);
  braid__each_declaration(false, name, apply, &facts);
  return facts;
}

PassFacts braid__pass_facts(MlirPass pass) {
  return with_declarations(row_of(braid__mlir_pass_name(pass)), pass);
}

bool braid__pass_has_option(MlirPass pass, const char *option) {
  Text text = {0};
  braid__mlir_pass_print(pass, braid__collect, &text);
  char *rest = strchr(braid__text_string(&text), '{');
  bool found = false;
  while (rest && !found)
    found = strcmp(strsep(&rest, " {}"), option) == 0;
  free(text.data);
  return found;
}

static bool is_any_given(const char *const *flags) {
  while (flags && *flags && !braid__llvm_flag_is_given(*flags))
    flags++;
  return flags && *flags;
}

PassFacts braid__facts_of_instance(MlirPass pass, bool is_in_c) {
  PassFacts facts = row_of(braid__mlir_pass_name(pass));
  if (is_in_c != facts.is_in_c)
    facts = (PassFacts){.threading = facts.threading};
  facts = with_declarations(facts, pass);
  const char *option = facts.split_rule ? facts.split_rule->required_option : NULL;
  if ((option && !braid__pass_has_option(pass, option)) ||
      (facts.split_rule && is_any_given(facts.split_rule->unless_flags))) {
    facts.split_rule = NULL;
    facts.why_whole = "its options tie the functions together";
  }
  return facts;
}
