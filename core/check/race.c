#include "check/race.h"

#include "check/story.h"
#include "runner/runner.h"
#include "support/os.h"

/* The default budget. */
enum { MIN_SCHEDULES = 6, MAX_SECONDS = 20, MAX_SCHEDULES = 100000 };
static const double wanted_chance = 0.99;

/* A race must show with this many other layouts of the heap, as it will have to in a replay. */
enum { CONFIRMATIONS = 2 };

static unsigned schedules_wanted(const Check *check, const Census *census) {
  if (census->tasks.count < 2)
    return 0;
  unsigned low = MIN_SCHEDULES, high = MAX_SCHEDULES;
  while (!check->options->schedules && low < high) {
    unsigned middle = low + (high - low) / 2;
    if (braid__census_chances(census, middle).of_three < wanted_chance)
      low = middle + 1;
    else
      high = middle;
  }
  return check->options->schedules ? check->options->schedules : low;
}

typedef struct Attempt {
  Schedule schedule;
  Trial trial;
} Attempt;

/* A trial uses one core, so as many run at once as there are. They are judged in order. */
Schedule braid__find_race(Check *check, const Trial *reference, const Trial *census,
                          BraidDeterminismReport *report) {
  unsigned wanted = schedules_wanted(check, &census->census), started = 0, judged = 0;
  unsigned workers = braid_scheduler_workers(check->runner->scheduler);
  unsigned cores = braid_default_workers();
  unsigned width = workers > 1 && cores > 1 ? BRAID_MIN(workers, cores) : 1;
  uint64_t deadline_ns = braid__wall_ns() + MAX_SECONDS * UINT64_C(1000000000);
  Attempt *attempts = BRAID_NEW_ARRAY(Attempt, width);
  Schedule found = {0};
  while (judged < wanted && !found.items) {
    for (; started < BRAID_MIN(wanted, judged + width); started++) {
      Attempt *next = &attempts[started % width];
      next->schedule = braid__schedule_draw(&census->census, started);
      next->trial = braid__trial_start(check, (Setup){.schedule = &next->schedule});
    }
    Attempt *oldest = &attempts[judged++ % width];
    braid__trial_finish(check, &oldest->trial);
    report->waits += oldest->trial.outcome.waits;
    if (braid__trials_agree(reference, &oldest->trial))
      free(oldest->schedule.items);
    else
      found = oldest->schedule;
    braid__trial_destroy(&oldest->trial);
    if (braid__is_cancelled(check->runner) ||
        (!check->options->schedules && started >= MIN_SCHEDULES && braid__wall_ns() > deadline_ns))
      wanted = started;
  }
  for (unsigned i = judged; i < started; i++) {
    braid__fork_cancel(attempts[i % width].trial.forked);
    free(attempts[i % width].schedule.items);
  }
  free(attempts);

  Chances chances = braid__census_chances(&census->census, judged);
  report->explored = judged;
  report->chance_of_two = chances.of_two;
  report->chance_of_three = chances.of_three;
  BRAID_EACH (task, census->census.tasks) {
    report->tasks += task->level > 0;
    report->boundaries += task->boundaries + (task->level > 0); /* its start is one too */
  }
  return found;
}

typedef struct Judge {
  Check *check;
  const Trial *reference;
} Judge;

static bool goes_wrong(const Schedule *schedule, void *data) {
  const Judge *judge = data;
  return !braid__trial_agrees(judge->check, judge->reference, (Setup){.schedule = schedule});
}

static bool repeats(const Judge *judge, const Schedule *schedule) {
  for (unsigned i = 1; i <= CONFIRMATIONS; i++)
    if (braid__trial_agrees(judge->check, judge->reference, (Setup){schedule, .shuffle = i}))
      return false;
  return schedule->count > 0;
}

const char *braid__describe_end(const Trial *trial) {
  static const char *const ends[] = {[FORK_RETURNED] = "the result differed from a serial run's",
                                     [FORK_CRASHED] = "the passes crashed",
                                     [FORK_HUNG] = "the passes hung",
                                     [FORK_NOT_STARTED] = "the process could not be forked"};
  return ends[trial->end];
}

static void note_text(BraidTrace *trace, const char *key, Text *text) {
  braid_trace_note(trace, (BraidTraceArg){key, braid__text_string(text), .length = text->length});
}

static void note_in_trace(BraidTrace *trace, const Check *check, const Schedule *schedule,
                          Story *story) {
  Text moves = {0};
  braid__schedule_print(schedule, &moves);
  note_text(trace, "race", &story->sentence);
  note_text(trace, "race_steps", &story->steps);
  note_text(trace, "race_schedule", &moves);
  braid_trace_note(
      trace, (BraidTraceArg){.key = "race_run", .number = atomic_load(&check->runner->num_runs)});
  free(moves.data);
}

static void add_steps(Text *message, Text *steps) {
  unsigned number = 0;
  for (const char *line = braid__text_string(steps), *end; *line; line = end + 1) {
    end = strchr(line, '\n');
    braid__text_printf(message, "\n  %u. %.*s", ++number, (int)(end - line), line);
  }
}

/* Any two ops that overlap get different instances, so the passes that the schedule happens to
 * name have no part in such a race. */
static void blame_kept_state(Check *check, const Trial *reference, const Culprit *first,
                             Text *sentence) {
  Trial fresh = braid__trial_run(check, (Setup){.uses_new_instances = true, .is_detailed = true});
  const Culprit *keeper = braid__first_difference(reference, &fresh);
  if (keeper && mlirStringRefEqual(keeper->pass, first->pass)) {
    sentence->length = 0;
    braid__name_pass(sentence, first);
    braid__text_puts(sentence, " met state that its instance had kept from other ops");
  }
  braid__trial_destroy(&fresh);
}

void braid__report_race(Check *check, const Trial *reference, const Trial *census,
                        Schedule *schedule) {
  Judge judge = {check, reference};
  Shrinker shrinker = {&census->census, goes_wrong, &judge};
  if (repeats(&judge, schedule))
    braid__shrink(&shrinker, schedule);
  if (!repeats(&judge, schedule) || check->lacks_forks) {
    braid_emit(mlirOperationGetLocation(check->op), MlirDiagnosticError, "%s",
               check->lacks_forks
                   ? "cannot check determinism: the process could not be forked"
                   : "one schedule gave another result than a serial run, but does not do so each "
                     "time; so a pass depends on addresses, on time, or on threads of its own");
    return;
  }
  Story story = braid__tell_story(census, &shrinker, schedule);
  Trial wrong = braid__trial_run(check, (Setup){schedule, .is_detailed = true});
  const Culprit *first = braid__first_difference(reference, &wrong);
  if (first)
    blame_kept_state(check, reference, first, &story.sentence);
  braid__text_printf(&story.sentence, ", and %s", braid__describe_end(&wrong));
  Text message = {0};
  braid__text_printf(&message, "a race: %s", braid__text_string(&story.sentence));
  add_steps(&message, &story.steps);
  if (first) {
    braid__text_puts(&message, "\n  The difference first shows after ");
    braid__name_pass(&message, first);
    braid__text_puts(&message, ".");
  }
  BraidTrace *trace = braid_scheduler_trace(check->runner->scheduler);
  if (trace)
    note_in_trace(trace, check, schedule, &story);
  braid__text_puts(&message, trace ? "\n  To repeat it, give the trace to --replay."
                                   : "\n  To keep this schedule for --replay, add --trace=FILE.");
  braid_emit(braid__culprit_location(story.scene, check->op), MlirDiagnosticError, "%s",
             braid__text_string(&message));
  free(message.data);
  free(story.sentence.data);
  free(story.steps.data);
  braid__trial_destroy(&wrong);
}
