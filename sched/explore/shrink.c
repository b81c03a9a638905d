/* Delta debugging (Zeller and Hildebrandt, 2002) leaves out tasks, and bisection does the rest. */
#include "explore/shrink.h"

enum {
  /* A failure that needs very many tasks, or that comes and goes, would take quadratic time. */
  MAX_TRIES = 400,
  MAX_LATE_TASKS = 3,
};

static Schedule copy_of(const Schedule *schedule) {
  Schedule copy = {0};
  BRAID_EACH (move, *schedule)
    BRAID_PUSH(copy, *move);
  return copy;
}

/* These two free the candidate, or what it replaces. */
static bool try_out(const Shrinker *shrinker, Schedule candidate) {
  bool goes_wrong = shrinker->goes_wrong(&candidate, shrinker->data);
  free(candidate.items);
  return goes_wrong;
}

static bool try_instead(const Shrinker *shrinker, Schedule *schedule, Schedule candidate) {
  bool goes_wrong = shrinker->goes_wrong(&candidate, shrinker->data);
  free(goes_wrong ? schedule->items : candidate.items);
  if (goes_wrong)
    *schedule = candidate;
  return goes_wrong;
}

static int compare_keys(const void *a, const void *b) {
  return BRAID_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static size_t count_tasks(const Schedule *schedule) {
  size_t count = 0;
  BRAID_EACH (move, *schedule)
    count += move->until == TO_END;
  return count;
}

/* The tasks are numbered in the order of their ends. */
static Schedule without_tasks(const Schedule *schedule, size_t first, size_t count) {
  uint64_t *keys = BRAID_NEW_ARRAY(uint64_t, count);
  size_t number = 0, found = 0;
  BRAID_EACH (move, *schedule)
    if (move->until == TO_END && number++ >= first && found < count)
      keys[found++] = move->key;
  qsort(keys, found, sizeof *keys, compare_keys);
  Schedule rest = {0};
  BRAID_EACH (move, *schedule)
    if (!bsearch(&move->key, keys, found, sizeof *keys, compare_keys))
      BRAID_PUSH(rest, *move);
  free(keys);
  return rest;
}

static void leave_out_tasks(const Shrinker *shrinker, Schedule *schedule) {
  unsigned tries = 0;
  for (size_t chunk = count_tasks(schedule); chunk > 1;) {
    chunk = (BRAID_MIN(chunk, count_tasks(schedule)) + 1) / 2;
    for (size_t first = 0; first < count_tasks(schedule) && tries++ < MAX_TRIES;)
      if (!try_instead(shrinker, schedule, without_tasks(schedule, first, chunk)))
        first += chunk;
  }
}

/* Makes the task run whole, at the time of its move `kept`. */
static Schedule without_hold(const Schedule *schedule, size_t kept) {
  uint64_t key = schedule->items[kept].key;
  Schedule whole = {0};
  for (size_t i = 0; i < schedule->count; i++)
    if (schedule->items[i].key != key || i == kept)
      BRAID_PUSH(whole, i == kept ? (Move){key, TO_END} : schedule->items[i]);
  return whole;
}

static bool is_held(const Schedule *schedule, uint64_t key) {
  BRAID_EACH (move, *schedule)
    if (move->key == key && move->until != TO_END)
      return true;
  return false;
}

static void leave_out_holds(const Shrinker *shrinker, Schedule *schedule) {
  unsigned tries = 0;
  for (size_t i = schedule->count; i-- > 0 && tries < MAX_TRIES;)
    if (is_held(schedule, schedule->items[i].key)) {
      tries++;
      if (try_instead(shrinker, schedule, without_hold(schedule, i)))
        i = schedule->count;
    }
}

static bool is_named(const Schedule *schedule, uint64_t key) {
  BRAID_EACH (move, *schedule)
    if (move->key == key)
      return true;
  return false;
}

/* Returns the schedule with the first `count` tasks of the loop at its start, but for those that it
 * has. */
static Schedule with_early_tasks(const Schedule *schedule, const CountedTask *loop, size_t count) {
  Schedule longer = {0};
  for (size_t i = 0; i < count; i++)
    if (!is_named(schedule, loop[i].key))
      BRAID_PUSH(longer, (Move){loop[i].key, TO_END});
  BRAID_EACH (move, *schedule)
    BRAID_PUSH(longer, *move);
  return longer;
}

/* Returns a task beside `task` that puts things right if it runs first, or null. Those that a
 * serial run has before `task` are tried first. */
static const CountedTask *find_late_task(const Shrinker *shrinker, const Schedule *schedule,
                                         const CountedTask *task) {
  const CountedTask *loop = &shrinker->census->tasks.items[task->first];
  size_t wrong = 0, right = (size_t)(task - loop);
  if (try_out(shrinker, with_early_tasks(schedule, loop, right))) {
    wrong = right;
    right = task->count;
    if (try_out(shrinker, with_early_tasks(schedule, loop, right)))
      return NULL;
  }
  while (right - wrong > 1) {
    size_t middle = wrong + (right - wrong) / 2;
    *(try_out(shrinker, with_early_tasks(schedule, loop, middle)) ? &wrong : &right) = middle;
  }
  return is_named(schedule, loop[wrong].key) ? NULL : &loop[wrong];
}

static void name_late_tasks(const Shrinker *shrinker, Schedule *schedule) {
  for (unsigned i = 0; i < MAX_LATE_TASKS; i++) {
    const CountedTask *last = NULL, *late;
    BRAID_EACH (move, *schedule) {
      const CountedTask *task = braid__census_find(shrinker->census, move->key);
      last = !last || task > last ? task : last;
    }
    if (!last || !(late = find_late_task(shrinker, schedule, last)))
      return;
    Schedule longer = copy_of(schedule);
    BRAID_PUSH(longer, (Move){late->key, TO_END});
    if (!try_instead(shrinker, schedule, longer))
      return;
  }
}

/* Returns a schedule in which the first `count` tasks at the level of a held one run during its
 * hold, and the others after its end. The tasks above them start first. */
static Schedule with_tasks_in_hold(const Census *census, Move hold, size_t count) {
  const CountedTask *held = braid__census_find(census, hold.key);
  Schedule schedule = {0};
  BRAID_EACH (task, census->tasks)
    if (task->level > 0 && task->level < held->level)
      BRAID_PUSH(schedule, (Move){task->key, TO_END});
  BRAID_PUSH(schedule, hold);
  for (size_t i = 0; i <= census->tasks.count; i++) {
    const CountedTask *task = &census->tasks.items[i];
    if (i == count)
      BRAID_PUSH(schedule, (Move){hold.key, TO_END});
    if (i < census->tasks.count && task->level == held->level && task != held)
      BRAID_PUSH(schedule, (Move){task->key, TO_END});
  }
  return schedule;
}

static void add_ancestors(const Census *census, Schedule *schedule, const CountedTask *task) {
  const CountedTask *parent = &census->tasks.items[task->parent];
  if (parent->level == 0 || is_named(schedule, parent->key))
    return;
  add_ancestors(census, schedule, parent);
  BRAID_PUSH(*schedule, (Move){parent->key, TO_END});
}

/* While a task of a nested loop is held, tasks of other such loops may run without being named. So
 * the one that matters may be missing, and one that only lets it run may be there in its place. */
static void name_intruder(const Shrinker *shrinker, Schedule *schedule, Move hold) {
  const Census *census = shrinker->census;
  size_t right = 0, wrong = census->tasks.count;
  if (try_out(shrinker, with_tasks_in_hold(census, hold, right)) ||
      !try_out(shrinker, with_tasks_in_hold(census, hold, wrong)))
    return;
  while (wrong - right > 1) {
    size_t middle = right + (wrong - right) / 2;
    *(try_out(shrinker, with_tasks_in_hold(census, hold, middle)) ? &wrong : &right) = middle;
  }
  const CountedTask *intruder = &census->tasks.items[right];
  Schedule named = {0};
  add_ancestors(census, &named, braid__census_find(census, hold.key));
  add_ancestors(census, &named, intruder);
  BRAID_PUSH(named, hold);
  BRAID_PUSH(named, (Move){intruder->key, TO_END});
  BRAID_PUSH(named, (Move){hold.key, TO_END});
  try_instead(shrinker, schedule, named);
}

static const Move *innermost_hold(const Census *census, const Schedule *schedule) {
  const Move *found = NULL;
  unsigned deepest = 1;
  BRAID_EACH (move, *schedule) {
    unsigned level = braid__census_find(census, move->key)->level;
    if (move->until != TO_END && level > deepest) {
      found = move;
      deepest = level;
    }
  }
  return found;
}

void braid__shrink(const Shrinker *shrinker, Schedule *schedule) {
  leave_out_tasks(shrinker, schedule);
  leave_out_holds(shrinker, schedule);
  leave_out_tasks(shrinker, schedule);
  name_late_tasks(shrinker, schedule);
  const Move *hold = innermost_hold(shrinker->census, schedule);
  if (hold)
    name_intruder(shrinker, schedule, *hold);
}

/* Returns the schedule with the move cut after `until` segments of its task. The last move does the
 * first piece at the start; another does the second piece later. */
static Schedule with_move_cut(const Schedule *schedule, size_t index, uint32_t until) {
  Move move = schedule->items[index];
  bool is_last = index + 1 == schedule->count;
  size_t at = index;
  while (is_last && at > 0 && schedule->items[at - 1].key != move.key)
    at--;
  Schedule cut = {0};
  for (size_t i = 0; i < schedule->count; i++) {
    if (i == at)
      BRAID_PUSH(cut, (Move){move.key, until});
    if (i != index)
      BRAID_PUSH(cut, schedule->items[i]);
  }
  if (is_last || move.until == TO_END)
    BRAID_PUSH(cut, move);
  return cut;
}

uint32_t braid__racing_segment(const Shrinker *shrinker, const Schedule *schedule, size_t index) {
  const Move *move = &schedule->items[index];
  uint32_t first = 0, last = BRAID_MIN(move->until - 1,
                                       braid__census_find(shrinker->census, move->key)->boundaries);
  for (size_t i = 0; i < index; i++)
    if (schedule->items[i].key == move->key)
      first = schedule->items[i].until;
  bool is_last_move = index + 1 == schedule->count;
  if (is_last_move && try_out(shrinker, with_move_cut(schedule, index, last + 1)))
    return TO_END;
  while (first < last) {
    uint32_t middle = first + (last - first) / 2;
    if (try_out(shrinker, with_move_cut(schedule, index, middle + 1)) == is_last_move)
      first = middle + 1;
    else
      last = middle;
  }
  return first;
}
