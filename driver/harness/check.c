#include "harness/check.h"

#include "bridge/manager.h"
#include "common.h"
#include "support/problem.h"

#include <stdio.h>

bool braid__check_manager(BraidRunner *runner, MlirPassManager manager, MlirOperation op,
                          const BraidDeterminismOptions *options) {
  braid_runner_set_verifier(runner, braid__manager_verifies(manager));
  BraidPipeline *pipeline = braid_pipeline_borrow(mlirPassManagerGetAsOpPassManager(manager));
  bool holds =
      mlirLogicalResultIsSuccess(braid_runner_check_determinism(runner, pipeline, op, options));
  braid_pipeline_destroy(pipeline);
  if (!holds)
    return false;
  Text text = {0};
  braid_determinism_describe(options->report, braid__collect, &text);
  fprintf(stderr, "%s: %s\n", braid__program_name(), braid__text_string(&text));
  free(text.data);
  return true;
}
