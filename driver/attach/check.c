/* Nobody can say how to make a second context like the program's, and its passes may hold types of
 * the first. So each trial is a fork. So is the check around them, whose diagnostics must not reach
 * the program's handlers. */
#include "attach/check.h"

#include "bridge/actions.h"
#include "bridge/manager.h"
#include "common.h"
#include "exec/actions.h"
#include "support/fork.h"
#include "support/problem.h"

#include <stdio.h>

typedef struct Request {
  BraidRunner *runner;
  MlirPassManager manager;
  MlirOperation op;
  unsigned schedules;
} Request;

static bool is_checking;

bool braid__is_checking(void) { return is_checking; }

static MlirLogicalResult write_diagnostic(MlirDiagnostic diagnostic, void *report) {
  MlirLocation at = mlirDiagnosticGetLocation(diagnostic);
  if (mlirLocationIsAFileLineColRange(at))
    braid__text_printf(
        report, "%.*s:%d:%d",
        BRAID_REF_ARGS(mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(at))),
        mlirLocationFileLineColRangeGetStartLine(at),
        mlirLocationFileLineColRangeGetStartColumn(at));
  else
    braid__text_puts(report, braid__program_name());
  bool is_error = mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError;
  braid__text_puts(report, is_error ? ": error: " : ": warning: ");
  mlirDiagnosticPrint(diagnostic, braid__collect, report);
  braid__text_puts(report, "\n");
  return mlirLogicalResultSuccess();
}

/* The report is what to print, and then a byte that says whether the check holds. */
static void check(void *data, Text *report) {
  const Request *request = data;
  is_checking = true;
  MlirContext context = mlirOperationGetContext(request->op);
  if (braid__has_host_actions(context))
    braid__context_set_action_hooks(context, NULL);
  mlirContextAttachDiagnosticHandler(context, write_diagnostic, report, NULL);
  braid_runner_set_verifier(request->runner, braid__manager_verifies(request->manager));
  BraidPipeline *pipeline =
      braid_pipeline_borrow(mlirPassManagerGetAsOpPassManager(request->manager));
  bool holds = mlirLogicalResultIsSuccess(
      braid_runner_check_determinism(request->runner, pipeline, request->op,
                                     &(BraidDeterminismOptions){.schedules = request->schedules}));
  if (holds)
    braid__text_printf(report, "%s: %u perturbed schedule%s gave the result of a serial run\n",
                       braid__program_name(), request->schedules,
                       request->schedules == 1 ? "" : "s");
  braid__text_add(report, &(char){(char)holds}, 1);
}

bool braid__check_run(BraidRunner *runner, MlirPassManager manager, MlirOperation op,
                      unsigned schedules) {
  Text report = {0};
  bool holds = braid__work_in_fork(check, &(Request){runner, manager, op, schedules}, &report);
  if (holds) {
    holds = report.data[--report.length];
    fputs(braid__text_string(&report), stderr);
  } else {
    braid__report(braid__problem("cannot check determinism: a copy of the process failed"));
  }
  free(report.data);
  return holds;
}
