/* Nobody can say how to make a second context like the program's, so the check gets none. */
#include "attach/check.h"

#include "common.h"
#include "harness/check.h"
#include "support/problem.h"

#include <stdatomic.h>
#include <stdio.h>

static atomic_int num_checks;

bool braid__is_checking(void) { return num_checks > 0; }

static MlirLogicalResult write_diagnostic(MlirDiagnostic diagnostic, void *data) {
  (void)data;
  Text text = {0};
  MlirLocation at = mlirDiagnosticGetLocation(diagnostic);
  if (mlirLocationIsAFileLineColRange(at))
    braid__text_printf(
        &text, "%.*s:%d:%d",
        BRAID_REF_ARGS(mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(at))),
        mlirLocationFileLineColRangeGetStartLine(at),
        mlirLocationFileLineColRangeGetStartColumn(at));
  else
    braid__text_puts(&text, braid__program_name());
  bool is_error = mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError;
  braid__text_puts(&text, is_error ? ": error: " : ": warning: ");
  mlirDiagnosticPrint(diagnostic, braid__collect, &text);
  fprintf(stderr, "%s\n", braid__text_string(&text));
  free(text.data);
  return mlirLogicalResultSuccess();
}

bool braid__check_and_run(BraidRunner *runner, MlirPassManager manager, MlirOperation op,
                          unsigned schedules) {
  MlirContext context = mlirOperationGetContext(op);
  BraidDeterminismReport report;
  MlirDiagnosticHandlerID handler =
      mlirContextAttachDiagnosticHandler(context, write_diagnostic, NULL, NULL);
  num_checks++;
  bool holds = braid__check_manager(runner, manager, op,
                                    &(BraidDeterminismOptions){schedules, .report = &report});
  num_checks--;
  mlirContextDetachDiagnosticHandler(context, handler);
  if (!holds)
    return false;
  MlirLogicalResult outcome = braid_runner_run_manager(runner, manager, op);
  handler = mlirContextAttachDiagnosticHandler(context, write_diagnostic, NULL, NULL);
  outcome = braid_determinism_confirm(&report, op, outcome);
  mlirContextDetachDiagnosticHandler(context, handler);
  return mlirLogicalResultIsSuccess(outcome);
}
