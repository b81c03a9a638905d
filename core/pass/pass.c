#include "pass/pass.h"

#include "bridge/passes.h"
#include "bridge/statistics.h"

#include <assert.h>

static BraidPass *allocate(PassSite *site, MlirPass mlir, const BraidPassDef *def) {
  const BraidStatisticDef *statistics = def ? def->statistics : braid__mlir_pass_statistics(mlir);
  size_t count = 0;
  while (statistics && statistics[count].name)
    count++;
  BraidPass *pass = braid__allocate(1, sizeof(BraidPass) + count * sizeof(uint64_t));
  pass->site = site;
  pass->def = def;
  pass->view =
      (PassView){mlir, .statistics = statistics, .counts = pass->counts, .num_statistics = count};
  pass->location = site->location;
  return pass;
}

BraidPass *braid__pass_create(PassSite *site, MlirPass mlir, const BraidPassDef *def) {
  BraidPass *pass =
      allocate(site, mlir, def ? memcpy(BRAID_NEW(BraidPassDef), def, sizeof *def) : NULL);
  pass->prototype = pass;
  pass->title = braid__mlir_pass_title(mlir);
  pass->name = braid__mlir_pass_name(mlir);
  if (pass->name.length == 0)
    pass->name = pass->title;
  return pass;
}

bool braid__pass_construct(BraidPass *pass, struct Planner *planner, MlirOperation root) {
  const BraidPassDef *def = pass->def;
  pass->planner = planner;
  pass->data = def->data;
  braid__options_read(pass);
  if (def->construct && !atomic_load(&pass->failed)) {
    pass->data = def->construct(pass, def->data);
    pass->owns_data = true;
  }
  if (def->initialize && !atomic_load(&pass->failed))
    def->initialize(pass, root, pass->data);
  pass->planner = NULL;
  return !atomic_load(&pass->failed);
}

BraidPass *braid__pass_instantiate(const BraidPass *prototype, MlirPass mlir) {
  const BraidPassDef *def = prototype->def;
  BraidPass *pass = allocate(prototype->site, mlir, def);
  pass->prototype = prototype;
  pass->name = prototype->name;
  pass->title = prototype->title;
  pass->view.threading = prototype->view.threading;
  pass->owns_mlir = mlir.ptr != prototype->view.mlir.ptr;
  pass->owns_data = def && def->clone;
  pass->data = pass->owns_data ? def->clone(prototype->data) : prototype->data;
  return pass;
}

void braid__pass_destroy(BraidPass *pass) {
  assert(!pass->call || pass->site->has_crashed);
  if (pass->owns_data && pass->def->destruct)
    pass->def->destruct(pass->data);
  if (pass->owns_mlir)
    braid__mlir_pass_destroy(pass->view.mlir);
  braid__options_destroy(pass);
  if (pass->prototype == pass)
    free((void *)pass->def);
  free((void *)pass->declared.items);
  free((void *)pass->preserved.items);
  free(pass);
}

void braid__pass_begin(BraidPass *pass, struct PassCall *call, BraidAnalyses *analyses) {
  assert(!pass->call); /* an instance runs on one op at a time */
  pass->call = call;
  pass->analyses = analyses;
  pass->location = mlirOperationGetLocation(braid_analyses_op(analyses));
  pass->preserved.count = 0;
  pass->preserves_all = pass->only_ran_pipelines = false;
  atomic_store_explicit(&pass->failed, false, memory_order_relaxed);
  for (size_t i = 0; i < pass->view.num_statistics; i++)
    atomic_store_explicit(&pass->counts[i], 0, memory_order_relaxed);
}

void braid__pass_end(BraidPass *pass) { pass->call = NULL; }

MlirContext braid_pass_context(const BraidPass *pass) { return pass->site->context; }

BraidRunner *braid_pass_runner(const BraidPass *pass) { return pass->site->runner; }

void braid_pass_fail(BraidPass *pass) { atomic_store(&pass->failed, true); }

void braid_pass_error(BraidPass *pass, const char *format, ...) {
  Text text = {0};
  va_list arguments;
  va_start(arguments, format);
  braid__text_vprintf(&text, format, arguments);
  va_end(arguments);
  braid_emit(pass->location, MlirDiagnosticError, "%.*s: %s", BRAID_REF_ARGS(pass->name),
             braid__text_string(&text));
  free(text.data);
  braid_pass_fail(pass);
}

void braid_pass_count(BraidPass *pass, size_t index, uint64_t amount) {
  if (index >= pass->view.num_statistics)
    braid__fatal("a pass counted a statistic that its definition does not list");
  atomic_fetch_add_explicit(&pass->counts[index], amount, memory_order_relaxed);
}

void braid__pass_require_running(const BraidPass *pass) {
  if (!pass->call)
    braid__fatal("a pass has analyses, and can run pipelines, only while it runs");
}

BraidAnalyses *braid_pass_analyses(const BraidPass *pass) {
  braid__pass_require_running(pass);
  return pass->analyses;
}

void braid_pass_preserve(BraidPass *pass, const BraidAnalysisDef *analysis) {
  BRAID_PUSH(pass->preserved, analysis);
}

void braid_pass_preserve_all(BraidPass *pass) { pass->preserves_all = true; }

void braid_pass_only_ran_pipelines(BraidPass *pass) { pass->only_ran_pipelines = true; }
