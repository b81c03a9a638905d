#include "explore/census.h"

#include "support/hash.h"

/* Each open task has a thread. In a loop that is wider, only some tasks are held. */
enum { MAX_OPEN_TASKS = 1024 };

void braid__census_destroy(Census *census) {
  free(census->tasks.items);
  free(census->summaries.data);
}

const CountedTask *braid__census_find(const Census *census, uint64_t key) {
  BRAID_EACH (task, census->tasks)
    if (task->key == key)
      return task;
  return NULL;
}

static unsigned count_levels(const Census *census) {
  unsigned levels = 0;
  BRAID_EACH (task, census->tasks)
    levels = BRAID_MAX(levels, task->level);
  return levels;
}

/* The chance that the task is held at all. */
static double share_held(const Census *census, const CountedTask *task) {
  double share = MAX_OPEN_TASKS;
  for (; task->level > 0; task = &census->tasks.items[task->parent])
    share /= (double)task->count;
  return BRAID_MIN(share, 1);
}

typedef struct Times {
  double start, resume;
  uint32_t held_at;
} Times;

typedef struct TimedMove {
  Move move;
  double time;
  size_t order;
} TimedMove;

static int compare_times(const void *left, const void *right) {
  const TimedMove *a = left, *b = right;
  return a->time != b->time ? BRAID_COMPARE(a->time, b->time) : BRAID_COMPARE(a->order, b->order);
}

static double draw_between(uint64_t *random, double low, double high) {
  return low + (high - low) * (double)(braid__random(random) >> 11) * 0x1p-53;
}

static Times draw_times(const Census *census, const CountedTask *task, const Times *parent,
                        uint64_t *random) {
  double forked = task->forked_in < parent->held_at ? parent->start : parent->resume;
  double one = draw_between(random, forked, 1), other = draw_between(random, forked, 1);
  if (task->boundaries == 0 || draw_between(random, 0, 1) >= share_held(census, task))
    return (Times){one, one, TO_END};
  return (Times){BRAID_MIN(one, other), BRAID_MAX(one, other),
                 1 + (uint32_t)(braid__random(random) % task->boundaries)};
}

Schedule braid__schedule_draw(const Census *census, unsigned number) {
  unsigned level = 1 + number % BRAID_MAX(count_levels(census), 1);
  uint64_t random = braid__mix(number + 1);
  Times *times = BRAID_NEW_ARRAY(Times, census->tasks.count);
  BRAID_ARRAY(TimedMove) moves = {0};
  for (size_t i = 1; i < census->tasks.count; i++) {
    const CountedTask *task = &census->tasks.items[i];
    if (task->level > level)
      continue;
    times[i] = draw_times(census, task, &times[task->parent], &random);
    BRAID_PUSH(moves, (TimedMove){{task->key, times[i].held_at}, times[i].start, moves.count});
    if (times[i].held_at != TO_END)
      BRAID_PUSH(moves, (TimedMove){{task->key, TO_END}, times[i].resume, moves.count});
  }
  BRAID_SORT(moves, compare_times);
  Schedule schedule = {0};
  BRAID_EACH (each, moves)
    BRAID_PUSH(schedule, each->move);
  free(moves.items);
  free(times);
  return schedule;
}

static double in_some_of(unsigned tries, double chance) {
  double missed = 1;
  while (tries-- > 0)
    missed *= 1 - chance;
  return 1 - missed;
}

Chances braid__census_chances(const Census *census, unsigned count) {
  unsigned levels = count_levels(census);
  double of_three = 1.0 / 30;
  BRAID_EACH (task, census->tasks)
    if (task->level > 0 && task->boundaries > 0)
      of_three = BRAID_MIN(of_three, share_held(census, task) / (3.0 * task->boundaries));
  if (levels == 0)
    return (Chances){1, 1};
  return (Chances){in_some_of(count / levels, 1.0 / 6), in_some_of(count / levels, of_three)};
}
