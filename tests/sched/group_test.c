#include "braid/policy.h"
#include "helpers/test.h"

#include <pthread.h>

static BraidScheduler *scheduler;

/* Runs `body` under every policy, with one worker and with several. */
static void on_every_scheduler(void (*body)(void)) {
  static const unsigned counts[] = {1, 2, 7};
  for (int policy = 0; policy < NUM_POLICIES; policy++)
    for (int i = 0; i < 3; i++) {
      scheduler = braid_scheduler_create(&(BraidSchedulerOptions){
          .workers = counts[i], .policy = braid_policy_find(all_policies[policy])});
      body();
      braid_scheduler_destroy(scheduler);
    }
}

static void fib(void *data) {
  long *n = data;
  if (*n < 2)
    return;
  long a = *n - 1, b = *n - 2;
  BraidGroup *group = braid_group_open(scheduler);
  braid_group_spawn(group, fib, &a);
  fib(&b);
  braid_group_join(group);
  *n = a + b;
}

static void check_fib(void) {
  long n = 18;
  fib(&n);
  CHECK(n == 2584);
}

TEST(nested_fork_join_computes_fib) { on_every_scheduler(check_fib); }

static void increment(void *counter) { ++*(atomic_int *)counter; }

static _Thread_local bool joining_first;

static void unrelated_task(void *counter) {
  CHECK(!joining_first);
  increment(counter);
}

static void join_the_buried_group(void) {
  atomic_int first_ran = 0, second_ran = 0;
  BraidGroup *first = braid_group_open(scheduler), *second = braid_group_open(scheduler);
  for (int i = 0; i < 100; i++) {
    braid_group_spawn(first, increment, &first_ran);
    braid_group_spawn(second, unrelated_task, &second_ran);
  }
  joining_first = true;
  braid_group_join(first);
  joining_first = false;
  assert_int_equal(first_ran, 100);
  braid_group_join(second);
  assert_int_equal(second_ran, 100);
}

TEST(a_join_digs_out_its_own_tasks_and_runs_no_others) {
  on_every_scheduler(join_the_buried_group);
}

static pthread_mutex_t big_lock = PTHREAD_MUTEX_INITIALIZER;

static void fib_under_lock(void *counter) {
  pthread_mutex_lock(&big_lock);
  long n = 8;
  fib(&n);
  *(long *)counter += n;
  pthread_mutex_unlock(&big_lock);
}

static void join_while_holding_a_lock(void) {
  long total = 0;
  BraidGroup *group = braid_group_open(scheduler);
  for (int i = 0; i < 200; i++)
    braid_group_spawn(group, fib_under_lock, &total);
  braid_group_join(group);
  assert_int_equal(total, 200 * 21);
}

TEST(a_joiner_may_hold_a_lock_that_its_siblings_take) {
  on_every_scheduler(join_while_holding_a_lock);
}

static BraidGroup *wanted, *other;
static atomic_bool scattered;

static void take_lock(__attribute__((unused)) void *data) {
  pthread_mutex_lock(&big_lock);
  pthread_mutex_unlock(&big_lock);
}

/* Leaves a task of the joined group between two that will block. */
static void scatter(void *counter) {
  braid_group_spawn(other, take_lock, NULL);
  braid_group_spawn(wanted, increment, counter);
  braid_group_spawn(other, take_lock, NULL);
  scattered = true;
}

TEST(a_task_spawned_into_another_group_buries_nothing) {
  scheduler = braid_scheduler_create(&(BraidSchedulerOptions){.workers = 2});
  atomic_int ran = 0;
  other = braid_group_open(scheduler);
  wanted = braid_group_open(scheduler);
  pthread_mutex_lock(&big_lock);
  braid_group_spawn(wanted, scatter, &ran);
  AWAIT(scattered);
  braid_group_join(wanted);
  pthread_mutex_unlock(&big_lock);
  braid_group_join(other);
  assert_int_equal(ran, 1);
  braid_scheduler_destroy(scheduler);
}

static void *fib_thread(__attribute__((unused)) void *data) {
  for (int i = 0; i < 3; i++)
    check_fib();
  return NULL;
}

static void share_among_threads(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; i++)
    assert_int_equal(pthread_create(&threads[i], NULL, fib_thread, NULL), 0);
  for (int i = 0; i < 4; i++)
    pthread_join(threads[i], NULL);
}

TEST(many_outside_threads_fork_and_join_at_once) { on_every_scheduler(share_among_threads); }

static atomic_int outside_count;

static void *spawn_from_outside(void *group) {
  for (int i = 0; i < 500; i++)
    braid_group_spawn(group, increment, &outside_count);
  return NULL;
}

static void *wait_from_outside(void *group) {
  braid_group_wait(group);
  CHECK(outside_count == 1000);
  return NULL;
}

static void cross_threads(void) {
  outside_count = 0;
  BraidGroup *own = braid_group_open(scheduler), *shared = braid_group_open_shared(scheduler);
  pthread_t threads[2];
  pthread_create(&threads[0], NULL, spawn_from_outside, own);
  pthread_create(&threads[1], NULL, spawn_from_outside, shared);
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
  braid_group_join(own);
  for (int i = 0; i < 2; i++)
    pthread_create(&threads[i], NULL, wait_from_outside, shared);
  for (int i = 0; i < 2; i++)
    pthread_join(threads[i], NULL);
  assert_true(braid_group_is_idle(shared));
  braid_group_join(shared);
}

TEST(threads_that_are_not_workers_spawn_and_wait) { on_every_scheduler(cross_threads); }

TEST(one_thread_uses_two_schedulers_in_any_order) {
  BraidScheduler *a = braid_scheduler_create(&(BraidSchedulerOptions){.workers = 1});
  BraidScheduler *b = braid_scheduler_create(&(BraidSchedulerOptions){.workers = 1});
  atomic_int in_a = 0, in_b = 0;
  BraidGroup *first = braid_group_open(a), *second = braid_group_open(b);
  braid_group_spawn(first, increment, &in_a);
  braid_group_spawn(second, increment, &in_b);
  braid_group_join(first);
  assert_true(in_a == 1 && in_b == 0);
  braid_group_join(second);
  assert_int_equal(in_b, 1);
  braid_scheduler_destroy(a);
  braid_scheduler_destroy(b);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(nested_fork_join_computes_fib),
      cmocka_unit_test(a_join_digs_out_its_own_tasks_and_runs_no_others),
      cmocka_unit_test(a_joiner_may_hold_a_lock_that_its_siblings_take),
      cmocka_unit_test(a_task_spawned_into_another_group_buries_nothing),
      cmocka_unit_test(many_outside_threads_fork_and_join_at_once),
      cmocka_unit_test(threads_that_are_not_workers_spawn_and_wait),
      cmocka_unit_test(one_thread_uses_two_schedulers_in_any_order),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
