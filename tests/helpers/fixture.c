#include "helpers/fixture.h"

#include <mlir-c/RegisterEverything.h>

void (*test_body)(BraidPass *pass, MlirOperation op);

static void run_body(BraidPass *pass, MlirOperation op, __attribute__((unused)) void *data) {
  test_body(pass, op);
}

void register_passes(void) {
  static const BraidPassDef body = {.name = "test-body", .run = run_body};
  mlirRegisterAllPasses();
  braid_register_passes();
  CHECK(succeeded(braid_pass_register(&body)));
}

static MlirLogicalResult keep_diagnostic(MlirDiagnostic diagnostic, void *text) {
  MlirLocation location = mlirDiagnosticGetLocation(diagnostic);
  braid__text_printf(text, "%d: ",
                     mlirLocationIsAFileLineColRange(location)
                         ? mlirLocationFileLineColRangeGetStartLine(location)
                         : 0);
  mlirDiagnosticPrint(diagnostic, braid__collect, text);
  braid__text_puts(text, "\n");
  return mlirLogicalResultSuccess();
}

void fixture_open(Fixture *fixture, BraidSchedulerOptions scheduling, BraidChildMap child_map,
                  const char *source) {
  *fixture = (Fixture){.scheduler = braid_scheduler_create(&scheduling)};
  fixture->runner =
      braid_runner_create(fixture->scheduler, &(BraidRunnerOptions){.child_map = child_map});
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  fixture->context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  mlirContextSetAllowUnregisteredDialects(fixture->context, true);
  fixture->module =
      mlirOperationCreateParse(fixture->context, braid__ref(source), braid__ref("in"));
  CHECK(!mlirOperationIsNull(fixture->module));
  braid_runner_attach(fixture->runner, fixture->context);
  mlirContextAttachDiagnosticHandler(fixture->context, keep_diagnostic, &fixture->diagnostics,
                                     NULL);
}

void fixture_open_default(Fixture *fixture, const char *source) {
  fixture_open(fixture, (BraidSchedulerOptions){.workers = 4}, BRAID_CHILD_MAP_LOCK_FREE, source);
}

void fixture_close(Fixture *fixture) {
  mlirOperationDestroy(fixture->module);
  mlirContextDestroy(fixture->context);
  braid_runner_destroy(fixture->runner);
  braid_scheduler_destroy(fixture->scheduler);
  free(fixture->diagnostics.data);
  free(fixture->printed.data);
}

bool fixture_run(Fixture *fixture, const char *elements) {
  char *text = braid__format("builtin.module(%s)", elements);
  BraidPipeline *pipeline = braid_pipeline_parse(braid__ref(text), NULL, NULL);
  free(text);
  CHECK(pipeline);
  bool result = succeeded(braid_runner_run(fixture->runner, pipeline, fixture->module));
  braid_pipeline_destroy(pipeline);
  return result;
}

bool fixture_run_body(Fixture *fixture, const char *elements,
                      void (*body)(BraidPass *, MlirOperation)) {
  test_body = body;
  return fixture_run(fixture, elements);
}

const char *fixture_diagnostics(Fixture *fixture) {
  return braid__text_string(&fixture->diagnostics);
}

const char *fixture_print(Fixture *fixture) {
  fixture->printed.length = 0;
  mlirOperationPrint(fixture->module, braid__collect, &fixture->printed);
  return braid__text_string(&fixture->printed);
}

static MlirOperation search(MlirOperation root, const char *symbol) {
  BRAID_EACH_CHILD (op, root) {
    MlirOperation found = braid__ref_is(braid_op_symbol(op), symbol) ? op : search(op, symbol);
    if (!mlirOperationIsNull(found))
      return found;
  }
  return (MlirOperation){NULL};
}

MlirOperation find_symbol(MlirOperation root, const char *symbol) {
  MlirOperation found = search(root, symbol);
  CHECK(!mlirOperationIsNull(found));
  return found;
}
