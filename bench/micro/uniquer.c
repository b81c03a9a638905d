/* Braid's uniquer beside MLIR's. In an iteration each worker asks one context for KEYS locations,
 * as a parser does. The serial baseline of each benchmark is its run with one worker. */
#include "braid/uniquer.h"

#include "common.h"
#include "suite.h"

/* About as many as a parse of 30,000 lines makes. */
enum { KEYS = 1 << 15 };

typedef struct UniquerTest {
  const char *name;
  bool are_keys_new;    /* each iteration has a new context */
  bool are_keys_shared; /* all workers ask for the same keys, in the same order */
} UniquerTest;

typedef struct Asker {
  _Alignas(BRAID_CACHE_LINE) MlirContext context;
  unsigned line;
  MlirLocation *answers;
} Asker;

static void ask(void *data) {
  Asker *asker = data;
  for (unsigned column = 0; column < KEYS; column++)
    asker->answers[column] =
        mlirLocationFileLineColGet(asker->context, braid__ref("in.mlir"), asker->line, column);
}

static void ask_all(BraidScheduler *scheduler, Asker *askers, MlirContext context) {
  BraidGroup *group = braid_group_open(scheduler);
  for (unsigned i = 0; i < braid_scheduler_workers(scheduler); i++) {
    askers[i].context = context;
    braid_group_spawn(group, ask, &askers[i]);
  }
  braid_group_join(group);
}

/* Whether each answer has its key, and is the instance that the first asker got for that key. */
static bool is_right(const Asker *asker, const Asker *first) {
  bool right = true;
  for (unsigned column = 0; column < KEYS; column++) {
    MlirLocation answer = asker->answers[column];
    right &= mlirLocationFileLineColRangeGetStartColumn(answer) == (int)column &&
             mlirLocationEqual(answer, first->answers[column]) == (asker->line == first->line);
  }
  return right;
}

static void run(BenchState *state) {
  const UniquerTest *test = bench_definition(state)->test_data;
  unsigned workers = (unsigned)bench_definition(state)->argument;
  BraidUniquer usual = braid_uniquer_selected();
  braid_uniquer_select(*(const BraidUniquer *)bench_definition(state)->subject_data);
  BraidScheduler *scheduler = create_scheduler(workers);
  Asker *askers = BRAID_NEW_ALIGNED(Asker, workers);
  for (unsigned i = 0; i < workers; i++)
    askers[i] = (Asker){.line = test->are_keys_shared ? 0 : i,
                        .answers = BRAID_NEW_ALIGNED(MlirLocation, KEYS)};
  MlirContext context = mlirContextCreate();
  ask_all(scheduler, askers, context);
  while (bench_next(state)) {
    if (test->are_keys_new) {
      bench_pause(state);
      mlirContextDestroy(context);
      context = mlirContextCreate();
      bench_resume(state);
    }
    ask_all(scheduler, askers, context);
  }
  for (unsigned i = workers; i-- > 0;) {
    bench_check(state, is_right(&askers[i], askers), "the uniquer mixed up two locations");
    free(askers[i].answers);
  }
  bench_check(state, braid_uniquer_is_in_place(), "MLIR does not call Braid's uniquer");
  report_items(state, KEYS, "locations");
  mlirContextDestroy(context);
  free(askers);
  braid_scheduler_destroy(scheduler);
  braid_uniquer_select(usual);
}

void register_uniquers(void) {
  static const UniquerTest tests[] = {
      {"unique_lookup", false, true}, {"unique_insert", true, false}, {"unique_race", true, true}};
  static const BraidUniquer own = BRAID_UNIQUER_BRAID, locked = BRAID_UNIQUER_LOCKED;
  for (const UniquerTest *test = tests; test < tests + BRAID_COUNT(tests); test++) {
    unsigned least = test->are_keys_new && test->are_keys_shared ? 2 : 1;
    register_for_workers((Benchmark){test->name, "braid", run, test, &own, 0, 0}, least);
    register_for_workers((Benchmark){test->name, "locked", run, test, &locked, 0, 0}, least);
  }
}
