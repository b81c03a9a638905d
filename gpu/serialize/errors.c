/* What a job says when it fails.
 *
 * Where MLIR's pass has an error for the same cause, its words are used, since tests that were
 * written for mlir-opt expect them. Braid's own words, which name the module and the chip, are for
 * what MLIR does not check or does not survive, and for the back ends of plugins. */
#include "serialize/job.h"

static void report(BraidGpuJob *job, MlirDiagnosticSeverity severity, const char *format,
                   va_list arguments) {
  Text text = {0};
  braid__text_vprintf(&text, format, arguments);
  while (text.length > 0 && text.data[text.length - 1] == '\n')
    text.length--;
  MlirStringRef chip = job->target.chip;
  braid_emit(mlirOperationGetLocation(job->original), severity, "%s @%.*s%s%.*s: %s",
             severity == MlirDiagnosticError ? "cannot serialize" : "while serializing",
             BRAID_REF_ARGS(braid_op_symbol(job->original)), chip.length ? " for " : "",
             BRAID_REF_ARGS(chip), braid__text_string(&text));
  free(text.data);
  job->has_error |= severity == MlirDiagnosticError;
}

MlirLogicalResult braid_gpu_job_error(BraidGpuJob *job, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(job, MlirDiagnosticError, format, arguments);
  va_end(arguments);
  return mlirLogicalResultFailure();
}

void braid__job_warning(BraidGpuJob *job, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(job, MlirDiagnosticWarning, format, arguments);
  va_end(arguments);
}

void braid__job_mlir_error(BraidGpuJob *job, ErrorSite site, const char *format, ...) {
  Text text = {0};
  va_list arguments;
  va_start(arguments, format);
  braid__text_vprintf(&text, format, arguments);
  va_end(arguments);
  /* MLIR shows the module as serializing has left it. */
  if (site == AT_MODULE)
    braid__emit_error_at(job->module, braid__text_string(&text));
  else
    braid_emit(mlirOperationGetLocation(job->module), MlirDiagnosticError, "%s",
               braid__text_string(&text));
  free(text.data);
  job->has_error = true;
}

MlirLogicalResult braid__job_tool_error(BraidGpuJob *job, ToolError failure) {
  if (job->report_tool_error)
    job->report_tool_error(job, &failure);
  else
    braid_gpu_job_error(job, "%s", braid__job_keep(job, braid__describe_tool_error(&failure)));
  return mlirLogicalResultFailure();
}
