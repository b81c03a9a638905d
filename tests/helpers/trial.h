/* Random inputs for the property test. A seed decides everything in a trial. */
#ifndef BRAID_TESTS_HELPERS_TRIAL_H
#define BRAID_TESTS_HELPERS_TRIAL_H

#include "braid/runner.h"

typedef struct Trial {
  char *source;   /* a builtin.module that verifies */
  char *elements; /* the pipeline, without the "builtin.module(...)" around it */
  bool has_only_mlir_passes;
  bool has_cpp_plugin; /* a pass of plugins/cpp_passes.cpp */
  bool stops_early;    /* how far the other functions get after a failure depends on the schedule */
  bool splits;         /* every module that can be */
  bool dumps_ir;       /* after every pass */

  BraidSchedulerOptions scheduling;
  BraidChildMap child_map;
} Trial;

Trial trial_draw(uint64_t seed);
void trial_destroy(Trial *trial);

#endif
