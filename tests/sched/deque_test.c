#include "helpers/test.h"
#include "policies/deque.h"

#include <pthread.h>

enum { TASKS = 200000, THIEVES = 3 };

static BraidGroup outer, inner, unrelated;
static BraidTask tasks[TASKS];

static int set_up(__attribute__((unused)) void **state) {
  braid__group_set_parent(&inner, &outer);
  for (int i = 0; i < TASKS; i++)
    tasks[i].group = &inner;
  return 0;
}

TEST(owner_takes_newest_and_thief_oldest_across_growth) {
  Deque deque = {0};
  assert_null(braid__deque_pop(&deque));
  assert_null(braid__deque_steal(&deque, NULL));
  for (int i = 0; i < 1000; i++)
    braid__deque_push(&deque, &tasks[i]);
  for (int i = 0; i < 500; i++) {
    assert_ptr_equal(braid__deque_steal(&deque, NULL), &tasks[i]);
    assert_ptr_equal(braid__deque_pop(&deque), &tasks[999 - i]);
  }
  assert_null(braid__deque_pop(&deque));
  assert_null(braid__deque_steal(&deque, NULL));
  braid__deque_destroy(&deque);
}

TEST(a_joiner_steals_only_descendants) {
  Deque deque = {0};
  braid__deque_push(&deque, &tasks[0]);
  assert_false(braid__deque_holds(&deque, &unrelated));
  assert_null(braid__deque_steal(&deque, &unrelated));
  assert_true(braid__deque_holds(&deque, &outer));
  assert_ptr_equal(braid__deque_steal(&deque, &outer), &tasks[0]);
  braid__deque_destroy(&deque);
}

TEST(a_reused_group_does_not_inherit_descendants) {
  BraidGroup parent = {0}, child = {0};
  braid__group_set_parent(&child, &parent);
  assert_true(braid__group_is_within(&child, &parent));
  assert_false(braid__group_is_within(&parent, &child));
  parent.generation++;
  assert_false(braid__group_is_within(&child, &parent));
}

static Deque contested;
static atomic_int times_taken[TASKS], total_taken;

static void count(BraidTask *task) {
  if (!task)
    return;
  times_taken[task - tasks]++;
  total_taken++;
}

static void *thieve(__attribute__((unused)) void *data) {
  while (total_taken < TASKS)
    count(braid__deque_steal(&contested, &outer));
  return NULL;
}

TEST(each_task_is_taken_once_under_contention) {
  pthread_t thieves[THIEVES];
  for (int i = 0; i < THIEVES; i++)
    assert_int_equal(pthread_create(&thieves[i], NULL, thieve, NULL), 0);
  /* Bursts of every length: short ones fight over the last task, long ones grow the ring. */
  for (int next = 0, burst = 0; next < TASKS; burst++) {
    int length = burst % 97 ? 1 + burst % 3 : 1 + burst % 1000;
    for (int i = 0; i < length && next < TASKS; i++)
      braid__deque_push(&contested, &tasks[next++]);
    for (int i = 0; i < length; i++)
      count(braid__deque_pop(&contested));
  }
  for (int i = 0; i < THIEVES; i++)
    pthread_join(thieves[i], NULL);
  for (int i = 0; i < TASKS; i++)
    assert_int_equal(times_taken[i], 1);
  braid__deque_destroy(&contested);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(owner_takes_newest_and_thief_oldest_across_growth),
      cmocka_unit_test(a_joiner_steals_only_descendants),
      cmocka_unit_test(a_reused_group_does_not_inherit_descendants),
      cmocka_unit_test(each_task_is_taken_once_under_contention),
  };
  return cmocka_run_group_tests(tests, set_up, NULL);
}
