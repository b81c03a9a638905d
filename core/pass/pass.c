#include "pass/pass.h"

static BraidPass *allocate(const BraidPassDef *def, Run *run) {
  size_t num_statistics = 0;
  while (def->statistics && def->statistics[num_statistics].name)
    num_statistics++;
  BraidPass *pass = braid__allocate(1, sizeof(BraidPass) + num_statistics * sizeof(uint64_t));
  pass->def = def;
  pass->prototype = pass;
  pass->run = run;
  pass->location = run->location;
  pass->num_statistics = num_statistics;
  return pass;
}

BraidPass *braid__pass_create(const BraidPassDef *def, MlirPass source, Run *run, Planner *planner,
                              MlirOperation root) {
  BraidPass *pass = allocate(def, run);
  pass->planner = planner;
  pass->source = source;
  pass->data = def->data;
  braid__options_read(pass, source);
  if (def->construct && !atomic_load(&pass->failed)) {
    pass->data = def->construct(pass, def->data);
    pass->owns_data = true;
  }
  if (def->initialize && !atomic_load(&pass->failed))
    def->initialize(pass, root, pass->data);
  pass->planner = NULL;
  return pass;
}

BraidPass *braid__pass_clone(const BraidPass *prototype) {
  const BraidPassDef *def = prototype->def;
  BraidPass *pass = allocate(def, prototype->run);
  pass->prototype = prototype;
  pass->owns_data = def->clone != NULL;
  pass->data = def->clone ? def->clone(prototype->data) : prototype->data;
  return pass;
}

void braid__pass_destroy(BraidPass *pass) {
  if (!pass)
    return;
  if (pass->owns_data && pass->def->destruct)
    pass->def->destruct(pass->data);
  braid__options_destroy(pass);
  free((void *)pass->declared.items);
  free((void *)pass->preserved.items);
  free(pass);
}

void braid__pass_run(BraidPass *pass, const Frame *frame) {
  pass->frame = frame;
  pass->location = mlirOperationGetLocation(frame->op);
  pass->origin = *braid__strand();
  pass->preserved.count = 0;
  pass->preserves_all = pass->only_ran_pipelines = false;
  atomic_store_explicit(&pass->failed, false, memory_order_relaxed);
  atomic_store_explicit(&pass->skipped_a_level, false, memory_order_relaxed);
  atomic_store_explicit(&frame->analyses->stale, false, memory_order_relaxed);
  for (size_t i = 0; i < pass->num_statistics; i++)
    atomic_store_explicit(&pass->counts[i], 0, memory_order_relaxed);
  pass->def->run(pass, frame->op, pass->data);
  pass->frame = NULL;
}

MlirContext braid_pass_context(const BraidPass *pass) { return pass->run->context; }

BraidRunner *braid_pass_runner(const BraidPass *pass) { return pass->run->runner; }

void braid_pass_fail(BraidPass *pass) { atomic_store(&pass->failed, true); }

void braid_pass_error(BraidPass *pass, const char *format, ...) {
  Text text = {0};
  va_list arguments;
  va_start(arguments, format);
  braid__text_vprintf(&text, format, arguments);
  va_end(arguments);
  braid_emit(pass->location, MlirDiagnosticError, "%s: %s", pass->def->name,
             braid__text_string(&text));
  free(text.data);
  braid_pass_fail(pass);
}

void braid_pass_count(BraidPass *pass, size_t index, uint64_t amount) {
  if (index >= pass->num_statistics)
    braid__fatal("a pass counted a statistic that its definition does not list");
  atomic_fetch_add_explicit(&pass->counts[index], amount, memory_order_relaxed);
}

void braid__pass_require_running(const BraidPass *pass) {
  if (!pass->frame)
    braid__fatal("a pass has analyses, and can run pipelines, only while it runs");
}

BraidAnalyses *braid_pass_analyses(const BraidPass *pass) {
  braid__pass_require_running(pass);
  return pass->frame->analyses;
}

void braid_pass_preserve(BraidPass *pass, const BraidAnalysisDef *analysis) {
  BRAID_PUSH(pass->preserved, analysis);
}

void braid_pass_preserve_all(BraidPass *pass) { pass->preserves_all = true; }

void braid_pass_only_ran_pipelines(BraidPass *pass) { pass->only_ran_pipelines = true; }
