/* braid-spin, an instrument: a pass whose cost is known, for studying schedules. */
#include "braid/analysis.h"
#include "passes/builtin.h"
#include "support/os.h"

static void initialize(BraidPass *pass, MlirOperation root, void *data) {
  (void)root, (void)data;
  braid__pass_natural(pass, "us");
  braid__pass_natural(pass, "us-per-op");
}

static void run(BraidPass *pass, MlirOperation op, void *data) {
  (void)op, (void)data;
  /* CPU time, not wall time, so that a worker which is descheduled still does all the work. */
  uint64_t start = braid__thread_cpu_ns();
  double us = (double)braid_pass_int(pass, "us");
  if (braid_pass_int(pass, "us-per-op") > 0)
    us += (double)braid_pass_int(pass, "us-per-op") *
          (double)braid_op_cost(braid_pass_analyses(pass));
  while ((double)(braid__thread_cpu_ns() - start) < 1000 * us)
    for (int i = 0; i < 16; i++)
      braid__cpu_relax();
  braid_pass_preserve_all(pass);
}

const BraidPassDef braid__spin_pass = {
    .name = "braid-spin",
    .description = "Instrument: burn a set CPU time on each op, and change nothing",
    .options =
        (const BraidOptionDef[]){{.name = "us",
                                  .type = BRAID_OPTION_INT,
                                  .description = "Microseconds for each op that the pass runs on",
                                  .default_int = 1000},
                                 {.name = "us-per-op",
                                  .type = BRAID_OPTION_INT,
                                  .description = "Further microseconds for each op nested in it"},
                                 {0}},
    .initialize = initialize,
    .run = run,
};
