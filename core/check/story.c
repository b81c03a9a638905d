#include "check/story.h"

/* A longer schedule did not shrink, and a sentence could not hold it. */
enum { MAX_MOVES_TOLD = 12 };

typedef struct Teller {
  const Trial *trial;
  const Shrinker *shrinker;
  const Schedule *schedule;
} Teller;

/* The passes that a task itself ends: the last before a segment, and the first from there on. */
typedef struct Around {
  const Entry *before, *from;
} Around;

static Around passes_around(const Teller *teller, uint64_t key, uint32_t segment) {
  Around around = {0};
  BRAID_EACH (entry, teller->trial->entries) {
    if (entry->segment.key == key && entry->segment.number < segment)
      around.before = entry;
    else if (entry->segment.key == key && !around.from)
      around.from = entry;
  }
  return around;
}

static const Entry *last_pass(const Teller *teller, uint64_t key) {
  return passes_around(teller, key, TO_END).before;
}

static void name_pipeline(Text *out, const char *part, const Entry *entry) {
  braid__text_printf(out, "%sthe pipeline on ", part);
  braid__name_op(out, &entry->culprit);
}

static void name_task(Text *out, const Teller *teller, uint64_t key) {
  const Census *census = &teller->trial->census;
  const CountedTask *task = braid__census_find(census, key);
  if (last_pass(teller, key))
    name_pipeline(out, "", last_pass(teller, key));
  else
    braid__text_printf(out, "%s (item %zu)", census->summaries.data + task->summary,
                       (size_t)(task - census->tasks.items) - task->first);
}

/* Names the part of a move that takes part in the race. */
static void name_event(Text *out, const Teller *teller, size_t move) {
  uint64_t key = teller->schedule->items[move].key;
  uint32_t segment = last_pass(teller, key)
                         ? braid__racing_segment(teller->shrinker, teller->schedule, move)
                         : TO_END;
  if (segment == TO_END) {
    name_task(out, teller, key);
    return;
  }
  Around around = passes_around(teller, key, segment);
  if (!around.from) {
    name_pipeline(out, "the end of ", around.before);
  } else if (around.from->segment.number > segment && !around.before) {
    name_pipeline(out, "the start of ", around.from);
  } else {
    braid__text_puts(out, around.from->segment.number > segment ? "the code before " : "");
    braid__name_pass(out, &around.from->culprit);
  }
}

static void name_hold(Text *out, const Teller *teller, const Move *move) {
  Around around = passes_around(teller, move->key, move->until);
  bool is_after =
      around.before && (around.before->segment.number + 1 == move->until || !around.from);
  const Entry *near = is_after ? around.before : around.from;
  if (!near) {
    braid__text_printf(out, "at its join number %u", move->until);
    return;
  }
  braid__text_puts(out, is_after ? "after pass '" : "before pass '");
  braid__text_add_printable(out, near->culprit.pass.data, near->culprit.pass.length);
  braid__text_puts(out, "'");
}

/* Returns the index of the task's first move, or of its last. */
static size_t find_move(const Schedule *schedule, uint64_t key, bool is_last) {
  size_t index = 0;
  while (schedule->items[index].key != key || (is_last && schedule->items[index].until != TO_END))
    index++;
  return index;
}

/* A task that is in the schedule only to start others has no part in the sentence. */
static bool has_part(const Teller *teller, size_t move) {
  const Census *census = &teller->trial->census;
  uint64_t key = teller->schedule->items[move].key;
  BRAID_EACH (other, *teller->schedule)
    for (const CountedTask *task = braid__census_find(census, other->key); task->level > 1;) {
      task = &census->tasks.items[task->parent];
      if (task->key == key)
        return false;
    }
  return true;
}

static void tell_steps(Text *out, const Teller *teller) {
  const Schedule *schedule = teller->schedule;
  for (size_t i = 0; i < BRAID_MIN(schedule->count, MAX_MOVES_TOLD); i++) {
    const Move *move = &schedule->items[i];
    bool starts = find_move(schedule, move->key, false) == i;
    name_task(out, teller, move->key);
    if (move->until == TO_END) {
      braid__text_puts(out, !starts               ? " goes on to its end"
                            : has_part(teller, i) ? " runs"
                                                  : " starts");
    } else {
      braid__text_puts(out, starts ? " starts, and is held " : " goes on, and is held ");
      name_hold(out, teller, move);
    }
    braid__text_puts(out, "\n");
  }
}

/* Names the events of the moves from `first` up to `end`, and returns how many those are. */
static size_t name_events(Text *out, const Teller *teller, size_t first, size_t end,
                          const char *opening, const char *joint) {
  size_t count = 0;
  for (size_t i = first; i < end; i++) {
    if (!has_part(teller, i))
      continue;
    braid__text_puts(out, count++ == 0 ? opening : joint);
    name_event(out, teller, i);
  }
  return count;
}

/* Returns the first move of the first task that is held while another runs, or the count. */
static size_t find_held(const Teller *teller) {
  const Schedule *schedule = teller->schedule;
  for (size_t i = 0; i < schedule->count; i++)
    for (size_t j = i + 1; j < find_move(schedule, schedule->items[i].key, true); j++)
      if (has_part(teller, i) && has_part(teller, j))
        return i;
  return schedule->count;
}

static void tell_overlap(Text *out, const Teller *teller, size_t held) {
  const Schedule *schedule = teller->schedule;
  size_t resumed = find_move(schedule, schedule->items[held].key, true);
  name_events(out, teller, held + 1, resumed, "", " and then ");
  braid__text_puts(out, " ran while ");
  name_task(out, teller, schedule->items[held].key);
  braid__text_puts(out, " was under way");
  name_events(out, teller, 0, held, ", after ", " and ");
  name_events(out, teller, resumed + 1, schedule->count, ", and before ", " and ");
}

static void tell_order(Text *out, const Teller *teller) {
  size_t first = 0;
  while (!has_part(teller, first))
    first++;
  name_event(out, teller, first);
  if (!name_events(out, teller, first + 1, teller->schedule->count, " ran before ",
                   ", and that before "))
    braid__text_puts(out, " ran out of its turn");
}

Story braid__tell_story(const Trial *census, const Shrinker *shrinker, const Schedule *schedule) {
  Teller teller = {census, shrinker, schedule};
  Story story = {0};
  size_t held = schedule->count > MAX_MOVES_TOLD ? 0 : find_held(&teller);
  if (schedule->count > MAX_MOVES_TOLD)
    braid__text_printf(&story.sentence, "tasks took %zu steps out of order", schedule->count);
  else if (held < schedule->count)
    tell_overlap(&story.sentence, &teller, held);
  else
    tell_order(&story.sentence, &teller);
  tell_steps(&story.steps, &teller);
  const Entry *entry =
      last_pass(&teller, schedule->items[held < schedule->count ? held + 1 : 0].key);
  story.scene = entry ? &entry->culprit : NULL;
  return story;
}
