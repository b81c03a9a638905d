#include "commands/run.h"

#include "commands/selection.h"

#include <inttypes.h>

static void warn_if_incomplete(Text *warnings, const char *path, const Profile *profiles,
                               size_t count) {
  uint64_t dropped_events = 0;
  size_t num_cut_off = 0;
  for (size_t i = 0; i < count; i++) {
    dropped_events += profiles[i].dropped_events;
    num_cut_off += profiles[i].is_cut_off;
  }
  if (dropped_events)
    braid__text_printf(warnings,
                       "braid-prof: warning: '%s' reached its size limit and dropped %" PRIu64
                       " events, so these figures are incomplete\n",
                       path, dropped_events);
  if (num_cut_off)
    braid__text_printf(warnings,
                       "braid-prof: warning: %s'%s' is cut off, so these figures are incomplete\n",
                       count > 1 ? "a compile of " : "", path);
}

static Problem read_calibration(const char *path, BraidCalibration *calibration) {
  Build lender;
  Problem problem = build_load(&lender, path);
  if (!problem)
    *calibration = lender.items[0].calibration;
  if (!problem && !calibration->cores)
    problem = braid__problem("'%s' has no calibration; record it with --calibrate", path);
  build_destroy(&lender);
  return problem;
}

static Problem check_same_compile(const Options *options, const Profile *const *profiles) {
  const Profile *first = profiles[0];
  for (size_t i = 1; i < options->num_traces; i++) {
    const Profile *other = profiles[i];
    if (strcmp(profile_text(first, first->input), profile_text(other, other->input)) != 0 ||
        strcmp(profile_text(first, first->pipeline), profile_text(other, other->pipeline)) != 0)
      return braid__problem("'%s' and '%s' have different inputs or pipelines, so they cannot be "
                            "combined",
                            options->traces[0], options->traces[i]);
  }
  return NULL;
}

/* Of traces that are combined, one without a calibration gets the first that another has. */
static Problem run_combined(const Options *options, const Profile **profiles, Text *out) {
  BraidCalibration lent = {0};
  Problem problem = check_same_compile(options, profiles);
  if (!problem && options->calibration)
    problem = read_calibration(options->calibration, &lent);
  if (problem)
    return problem;
  for (size_t i = 0; i < options->num_traces && !lent.cores; i++)
    lent = profiles[i]->calibration;
  Profile *copies = BRAID_NEW_ARRAY(Profile, options->num_traces);
  for (size_t i = 0; i < options->num_traces; i++)
    if (options->calibration || !profiles[i]->calibration.cores) {
      copies[i] = profile_calibrated(profiles[i], &lent);
      profiles[i] = &copies[i];
    }
  problem = options->command(options, profiles, out);
  for (size_t i = 0; i < options->num_traces; i++)
    free(copies[i].pace.items);
  free(copies);
  return problem;
}

static Problem run_on_compiles(const Options *options, const Build *builds, Text *out,
                               Text *warnings) {
  const Profile **profiles = BRAID_NEW_ARRAY(const Profile *, options->num_traces);
  Problem problem = select_compiles(options, builds, profiles);
  for (size_t i = 0; i < options->num_traces && !problem; i++)
    warn_if_incomplete(warnings, options->traces[i], profiles[i], 1);
  if (!problem)
    problem = options->combines_traces ? run_combined(options, profiles, out)
                                       : options->command(options, profiles, out);
  free((void *)profiles);
  return problem;
}

Problem run_command(const Options *options, const Build *builds, Text *out, Text *warnings) {
  Problem problem = NULL;
  if (builds->count > 1 && !options->compile && options->build_command) {
    warn_if_incomplete(warnings, options->traces[0], builds->items, builds->count);
    options->build_command(options, builds, out);
  } else {
    problem = run_on_compiles(options, builds, out, warnings);
  }
  if (options->as_json)
    braid__text_puts(out, "\n");
  Problem of_policy = predict_take_problem();
  if (problem)
    free(of_policy);
  return problem ? problem : of_policy;
}
