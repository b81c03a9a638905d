/* The entry points that programs built with release 0.1 call, with the sizes that its structures
 * had. The parentheses keep each name from expanding as a macro. */
#include "braid/instrument.h"
#include "support/sized.h"

enum {
  PASS_DEF_SIZE = BRAID_SIZE_THROUGH(BraidPassDef, title),
  REPORT_OPTIONS_SIZE = BRAID_SIZE_THROUGH(BraidReportOptions, stream),
};

MlirPass(braid_pass_create)(const BraidPassDef *def) {
  return braid_pass_create_sized(def, PASS_DEF_SIZE);
}

MlirLogicalResult(braid_pass_register)(const BraidPassDef *def) {
  return braid_pass_register_sized(def, PASS_DEF_SIZE);
}

MlirLogicalResult(braid_pass_replace)(const BraidPassDef *def) {
  return braid_pass_replace_sized(def, PASS_DEF_SIZE);
}

BraidRunner *(braid_runner_create)(BraidScheduler * scheduler, const BraidRunnerOptions *options) {
  return braid_runner_create_sized(scheduler, options,
                                   BRAID_SIZE_THROUGH(BraidRunnerOptions, known_cost_data));
}

MlirLogicalResult(braid_runner_check_determinism)(BraidRunner *runner, BraidPipeline *pipeline,
                                                  MlirOperation op,
                                                  const BraidDeterminismOptions *options) {
  return braid_runner_check_determinism_sized(runner, pipeline, op, options,
                                              BRAID_SIZE_THROUGH(BraidDeterminismOptions, data));
}

MlirLogicalResult(braid_runner_instrument)(BraidRunner *runner, const BraidInstrument *instrument) {
  return braid_runner_instrument_sized(runner, instrument,
                                       BRAID_SIZE_THROUGH(BraidInstrument, on_crash));
}

MlirLogicalResult(braid_runner_dump_ir)(BraidRunner *runner, const BraidDumpOptions *options) {
  return braid_runner_dump_ir_sized(runner, options, BRAID_SIZE_THROUGH(BraidDumpOptions, stream));
}

MlirLogicalResult(braid_runner_report_timing)(BraidRunner *runner,
                                              const BraidReportOptions *options) {
  return braid_runner_report_timing_sized(runner, options, REPORT_OPTIONS_SIZE);
}

MlirLogicalResult(braid_runner_report_statistics)(BraidRunner *runner,
                                                  const BraidReportOptions *options) {
  return braid_runner_report_statistics_sized(runner, options, REPORT_OPTIONS_SIZE);
}
