#include "braid/setup.h"

#include "facts/declared.h"
#include "flags/scheduling.h"

struct BraidSetup {
  StringList words; /* which the settings point into */
  Settings settings;
  BraidHarness *harness;
  Problem problem;
};

static Problem read_flag(const Flag *table, const char *name, char *value, Settings *settings) {
  for (const Flag *flag = table; flag->name; flag++)
    if (strcmp(flag->name, name) == 0 && strcmp(name, "trace") != 0)
      return braid__flag_apply(flag, name, value, settings);
  return braid__problem("there is no scheduling flag '%s'", name);
}

static Problem read_flags(BraidSetup *setup) {
  Flag *table = braid__scheduling_flags_and(&(Flag){0});
  char **words = setup->words.items;
  Problem problem = setup->words.count % 2 ? braid__problem("a flag has no value") : NULL;
  for (size_t i = 0; i < setup->words.count && !problem; i += 2)
    problem = read_flag(table, words[i], words[i + 1], &setup->settings);
  free(table);
  return problem ? problem : braid__settings_finish(&setup->settings);
}

char *braid_setup_open(const char *const *flags, BraidTrace *trace, BraidSetup **result) {
  BraidSetup *setup = BRAID_NEW(BraidSetup);
  for (; *flags; flags++)
    braid__list_add(&setup->words, *flags);
  setup->settings.scheduler.trace = trace;
  setup->harness = braid__harness_create_quiet(&setup->problem);
  setup->problem = read_flags(setup);
  if (!setup->problem && setup->settings.declarations)
    braid__declare(setup->settings.declarations);
  bool is_open = !setup->problem && braid__harness_open_with(setup->harness, &setup->settings);
  *result = is_open ? setup : NULL;
  return is_open ? NULL : braid_setup_close(setup, false);
}

BraidRunner *braid_setup_runner(const BraidSetup *setup) {
  return braid_harness_runner(setup->harness);
}

MlirLogicalResult braid_setup_run(BraidSetup *setup, BraidPipeline *pipeline, MlirOperation op,
                                  int (*fork)(void), MlirStringCallback write, void *data) {
  BraidRunner *runner = braid_setup_runner(setup);
  BraidDeterminismReport report = {0};
  if (setup->settings.checks_determinism) {
    BraidDeterminismOptions options = {setup->settings.schedules_to_check, .report = &report,
                                       .fork = fork};
    if (mlirLogicalResultIsFailure(braid_runner_check_determinism(runner, pipeline, op, &options)))
      return mlirLogicalResultFailure();
    braid_determinism_describe(&report, write, data);
  }
  return braid_determinism_confirm(&report, op, braid_runner_run(runner, pipeline, op));
}

char *braid_setup_close(BraidSetup *setup, bool succeeded) {
  braid_harness_close(setup->harness, succeeded);
  Problem problem = setup->problem;
  braid__settings_free(&setup->settings);
  braid__list_free(&setup->words);
  free(setup);
  return problem;
}
