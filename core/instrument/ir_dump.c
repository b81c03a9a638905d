/* The instrument behind --mlir-print-ir-*. A dump is printed to memory on the spot and written out
 * in its turn. The headers are MLIR's. */
#include "braid/instrument.h"
#include "braid/io.h"
#include "bridge/context.h"
#include "bridge/digest.h"
#include "instrument/dump_tree.h"

typedef struct Dumper {
  BraidDumpOptions options;
  DumpTree tree;
} Dumper;

static void print_op(Text *text, MlirOperation op, bool module_scope) {
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  if (module_scope) {
    MlirStringRef symbol = braid_op_symbol(op);
    braid__text_printf(text, " ('%.*s' operation", BRAID_REF_ARGS(braid__op_name(op)));
    if (symbol.data)
      braid__text_printf(text, ": @%.*s", BRAID_REF_ARGS(symbol));
    braid__text_puts(text, ")");
    while (!mlirOperationIsNull(mlirOperationGetParentOperation(op)))
      op = mlirOperationGetParentOperation(op);
  } else if (!mlirBlockIsNull(mlirOperationGetBlock(op))) {
    mlirOpPrintingFlagsUseLocalScope(flags);
  }
  braid__text_puts(text, " //----- //\n");
  braid_op_print(op, flags, braid__collect, text);
  braid__text_puts(text, "\n\n");
  mlirOpPrintingFlagsDestroy(flags);
}

static void dump_ir(Dumper *dumper, const BraidScope *scope, const char *when) {
  MlirOperation op = braid_scope_op(scope);
  MlirStringRef name = braid_scope_name(scope);
  Text text = {0};
  braid__text_printf(&text, "// -----// IR Dump %s %.*s%s (%.*s)", when,
                     BRAID_REF_ARGS(braid_scope_title(scope)),
                     braid_scope_failed(scope) ? " Failed" : "", BRAID_REF_ARGS(name));
  print_op(&text, op, dumper->options.module_scope);
  if (dumper->tree.root)
    braid__dump_tree_add(&dumper->tree, op, name, braid__text_ref(&text));
  else
    braid_print_in_order(braid__text_ref(&text), dumper->options.stream);
  free(text.data);
}

/* Alone, only_on_failure stands for every pass. */
static bool dumps_after(const BraidDumpOptions *options, const BraidScope *scope) {
  return options->after_all || options->only_on_failure ||
         braid__ref_in(braid_scope_name(scope), options->after);
}

static void before_pass(const BraidScope *scope, BraidScopeState *state, void *data) {
  Dumper *dumper = data;
  if (dumper->options.only_on_change && dumps_after(&dumper->options, scope))
    state->numbers[0] = braid__digest(braid_scope_op(scope), DIGEST_LIKE_MLIR, NULL);
  if (dumper->options.before_all || braid__ref_in(braid_scope_name(scope), dumper->options.before))
    dump_ir(dumper, scope, "Before");
}

static void after_pass(const BraidScope *scope, BraidScopeState *state, void *data) {
  Dumper *dumper = data;
  const BraidDumpOptions *options = &dumper->options;
  if (!dumps_after(options, scope))
    return;
  if (!braid_scope_failed(scope) &&
      (options->only_on_failure ||
       (options->only_on_change &&
        state->numbers[0] == braid__digest(braid_scope_op(scope), DIGEST_LIKE_MLIR, NULL))))
    return;
  dump_ir(dumper, scope, "After");
}

static bool is_outermost(const BraidScope *pipeline) {
  const BraidScope *outer = braid_scope_parent(pipeline);
  while (outer && braid_scope_kind(outer) != BRAID_SCOPE_PIPELINE)
    outer = braid_scope_parent(outer);
  return !outer;
}

static void before_pipeline(const BraidScope *scope, BraidScopeState *state, void *data) {
  (void)state;
  DumpTree *tree = &((Dumper *)data)->tree;
  if (tree->root && is_outermost(scope))
    braid__dump_tree_begin_run(tree);
}

static void after_pipeline(const BraidScope *scope, BraidScopeState *state, void *data) {
  (void)state;
  DumpTree *tree = &((Dumper *)data)->tree;
  if (tree->root && is_outermost(scope))
    braid__dump_tree_end_run(tree);
}

MlirLogicalResult braid_runner_dump_ir(BraidRunner *runner, const BraidDumpOptions *options) {
  Dumper *dumper = BRAID_NEW(Dumper);
  dumper->options = BRAID_OR_ZERO(options);
  if (!dumper->options.stream)
    dumper->options.stream = stderr;
  dumper->tree = (DumpTree){dumper->options.directory, dumper->options.has_lost_file,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
  return braid_runner_instrument(runner,
                                 &(BraidInstrument){.before_pipeline = before_pipeline,
                                                    .after_pipeline = after_pipeline,
                                                    .before_pass = before_pass,
                                                    .after_pass = after_pass,
                                                    .after_pass_failed = after_pass,
                                                    .destroy = free,
                                                    .data = dumper,
                                                    .needs_serial = dumper->options.module_scope,
                                                    .reads_failed_ir = true});
}
