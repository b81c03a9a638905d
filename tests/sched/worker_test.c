/* Threads: when they start, that they sleep and wake, and doing without them. */
#include "helpers/test.h"
#include "runtime/worker.h"

#include <errno.h>

static atomic_int threads_allowed = INT32_MAX;

/* The linker routes pthread_create here. */
typedef int CreateThread(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
CreateThread __real_pthread_create, __wrap_pthread_create;
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *data) {
  return threads_allowed-- > 0 ? __real_pthread_create(thread, attributes, start, data) : EAGAIN;
}

static void increment(void *counter) { ++*(atomic_int *)counter; }

TEST(threads_start_only_for_work) {
  BraidScheduler *scheduler = braid_scheduler_create(&(BraidSchedulerOptions){.workers = 64});
  BraidGroup *group = braid_group_open(scheduler);
  assert_int_equal(braid_scheduler_threads_started(scheduler), 0);
  atomic_int ran = 0;
  braid_group_spawn(group, increment, &ran);
  assert_int_equal(braid_scheduler_threads_started(scheduler), 1);
  braid_group_join(group);
  braid_scheduler_destroy(scheduler);
}

/* No task can end until all have begun, so every worker must be woken for one. */
static void meet(void *arrived) {
  increment(arrived);
  AWAIT(*(atomic_int *)arrived == 4);
}

TEST(idle_workers_sleep_and_all_wake_again) {
  for (int policy = 0; policy < 2; policy++) {
    BraidScheduler *scheduler = braid_scheduler_create(
        &(BraidSchedulerOptions){.workers = 4, .policy = braid_policy_find(all_policies[policy])});
    for (int round = 0; round < 1000; round++) {
      atomic_int arrived = 0;
      BraidGroup *group = braid_group_open(scheduler);
      for (int i = 0; i < 4; i++)
        braid_group_spawn(group, meet, &arrived);
      braid_group_join(group);
      /* Other rounds catch the workers on their way to sleep. */
      for (int i = 1; round % 4 == 0 && i < 4; i++)
        AWAIT(scheduler->workers[i].state == WORKER_ASLEEP);
    }
    assert_int_equal(braid_scheduler_threads_started(scheduler), 3);
    braid_scheduler_destroy(scheduler);
  }
}

static void meet_all(void *data, __attribute__((unused)) size_t index) {
  atomic_int *absent = data;
  --*absent;
  /* The CPUs are idle at first, and busy while the last two are awaited. */
  while (*absent > 2)
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  AWAIT(*absent == 0);
}

TEST(standby_workers_step_in_when_the_others_stall) {
  unsigned workers = 2 * braid_default_workers() + 3;
  for (int policy = 0; policy < 3; policy++) {
    BraidScheduler *scheduler = braid_scheduler_create(&(BraidSchedulerOptions){
        .workers = workers, .policy = braid_policy_find(all_policies[policy])});
    assert_true(braid__worker_is_standby(&scheduler->workers[workers - 1]));
    for (int round = 0; round < 2; round++) {
      atomic_int absent = (int)workers;
      braid_loop_run(scheduler, &(BraidLoop){.count = workers, .body = meet_all, .data = &absent});
    }
    braid_scheduler_destroy(scheduler);
  }
}

typedef struct Errand {
  BraidScheduler *scheduler;
  atomic_int started, helped;
} Errand;

/* Waits until the joiner sleeps, then needs its help. */
static void call_for_help(void *data) {
  Errand *errand = data;
  errand->started = 1;
  AWAIT(errand->scheduler->workers[0].state == WORKER_ASLEEP);
  BraidGroup *group = braid_group_open(errand->scheduler);
  braid_group_spawn(group, increment, &errand->helped);
  AWAIT(errand->helped);
  braid_group_join(group);
}

TEST(a_sleeping_joiner_wakes_for_a_descendant) {
  Errand errand = {.scheduler = braid_scheduler_create(&(BraidSchedulerOptions){.workers = 2})};
  BraidGroup *group = braid_group_open(errand.scheduler);
  braid_group_spawn(group, call_for_help, &errand);
  AWAIT(errand.started);
  braid_group_join(group);
  assert_int_equal(errand.helped, 1);
  braid_scheduler_destroy(errand.scheduler);
}

static void count_item(void *counter, __attribute__((unused)) size_t index) { increment(counter); }

TEST(work_goes_on_when_threads_cannot_be_created) {
  for (int policy = 0; policy < 3; policy++)
    for (int allowed = 0; allowed < 3; allowed++) {
      threads_allowed = allowed;
      BraidScheduler *scheduler = braid_scheduler_create(&(BraidSchedulerOptions){
          .workers = 8, .policy = braid_policy_find(all_policies[policy])});
      atomic_int ran = 0;
      for (int round = 0; round < 3; round++)
        braid_loop_run(scheduler, &(BraidLoop){.count = 100, .body = count_item, .data = &ran});
      assert_int_equal(ran, 300);
      assert_in_range(braid_scheduler_threads_started(scheduler), 0, allowed);
      assert_int_equal(braid_scheduler_workers(scheduler), 8);
      braid_scheduler_destroy(scheduler);
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(threads_start_only_for_work),
      cmocka_unit_test(idle_workers_sleep_and_all_wake_again),
      cmocka_unit_test(standby_workers_step_in_when_the_others_stall),
      cmocka_unit_test(a_sleeping_joiner_wakes_for_a_descendant),
      cmocka_unit_test(work_goes_on_when_threads_cannot_be_created),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
