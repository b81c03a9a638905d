/* Replays of programs that do not do what they did when they were recorded. */
#include "replay/replay.h"
#include "runtime/worker.h"

#include "braid/trace.h"
#include "helpers/test.h"

#include <unistd.h>

typedef struct Program {
  BraidScheduler *scheduler;
  void (*body)(void *program, size_t index);
  size_t outer, inner;
  size_t first_to_lock;
  atomic_int leaves;
  atomic_bool is_locked;
  pthread_mutex_t lock;
} Program;

static void count_leaf(void *data, __attribute__((unused)) size_t index) {
  ((Program *)data)->leaves++;
}

static void run_inner(void *data, __attribute__((unused)) size_t index) {
  Program *program = data;
  braid_loop_run(program->scheduler, &(BraidLoop){program->inner, count_leaf, .data = program});
}

/* Two of these run at once, and take a lock in an order that no schedule decides. */
static void run_inner_under_lock(void *data, size_t index) {
  Program *program = data;
  AWAIT(index == program->first_to_lock || program->is_locked);
  pthread_mutex_lock(&program->lock);
  program->is_locked = true;
  run_inner(program, index);
  pthread_mutex_unlock(&program->lock);
}

static void run(Program *program, BraidScheduler *scheduler) {
  program->scheduler = scheduler;
  pthread_mutex_init(&program->lock, NULL);
  braid_loop_run(scheduler, &(BraidLoop){program->outer, program->body, .data = program});
  braid_scheduler_destroy(scheduler);
  assert_int_equal(program->leaves, program->outer * program->inner);
}

static bool write_to(void *descriptor, const char *bytes, size_t length) {
  return write(*(int *)descriptor, bytes, length) == (ssize_t)length;
}

/* Returns how the second program differed from the first, which it was to replay. */
static Problem replay_as(Program recorded, Program replayed) {
  char path[] = "/tmp/braid-replay-XXXXXX";
  int descriptor = mkstemp(path);
  assert_true(descriptor >= 0);
  BraidTrace *trace = braid_trace_open(&(BraidTraceOptions){write_to, .data = &descriptor});
  run(&recorded, braid_scheduler_create(&(BraidSchedulerOptions){3, .trace = trace}));
  assert_true(braid_trace_close(trace));
  close(descriptor);

  Replay *replay;
  assert_null(braid__replay_open(path, &replay));
  unlink(path);
  run(&replayed, braid__scheduler_create((BraidSchedulerOptions){0}, replay));
  return braid__replay_close(replay);
}

static void assert_astray(Problem problem, const char *reason) {
  assert_non_null(problem);
  assert_contains(problem, reason);
  free(problem);
}

#define NEST(outer_count, inner_count) \
  ((Program){.body = run_inner, .outer = (outer_count), .inner = (inner_count)})

TEST(the_same_program_keeps_to_the_script) { assert_null(replay_as(NEST(40, 9), NEST(40, 9))); }

TEST(more_tasks_are_noticed) {
  assert_astray(replay_as(NEST(40, 9), NEST(40, 10)), "which the trace lacks");
}

TEST(fewer_tasks_are_noticed_on_the_way_and_at_the_end) {
  assert_astray(replay_as(NEST(40, 9), NEST(40, 8)), "which this run did not make");
  assert_astray(replay_as(NEST(40, 9), NEST(0, 0)), "which this run did not make");
}

TEST(a_lock_taken_in_another_order_does_not_hang) {
  Program recorded = {.body = run_inner_under_lock, .outer = 2, .inner = 4};
  Program replayed = {.body = run_inner_under_lock, .outer = 2, .inner = 4, .first_to_lock = 1};
  assert_astray(replay_as(recorded, replayed), "the trace goes on with");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_same_program_keeps_to_the_script),
      cmocka_unit_test(more_tasks_are_noticed),
      cmocka_unit_test(fewer_tasks_are_noticed_on_the_way_and_at_the_end),
      cmocka_unit_test(a_lock_taken_in_another_order_does_not_hang),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
