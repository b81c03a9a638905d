/* What a traced run counts for each thread. The names are those of docs/reference/traces.md. */
#ifndef BRAID_TRACE_COUNTS_H
#define BRAID_TRACE_COUNTS_H

typedef enum WorkerCount {
  COUNT_STEALS,          /* tasks taken from another worker's deque */
  COUNT_FAILED_STEALS,   /* rounds of the other workers' deques that found nothing */
  COUNT_SLEEPS,          /* with nothing to run */
  COUNT_WAKE_UPS,        /* of sleeping workers, by this one */
  COUNT_MAX_QUEUE_DEPTH, /* of any deque or queue, just after this worker added a task */
  COUNT_QUEUE_WAITS,     /* for the lock of a queue */
  COUNT_MAP_INSERTS,     /* entries added to a child map */
  COUNT_MAP_LOST_RACES,  /* another thread took the slot first, or added the same key */
  COUNT_MAP_WAITS,       /* for the lock of a child map that has one */
  NUM_COUNTS,
} WorkerCount;

static inline const char *braid__count_name(WorkerCount count) {
  static const char *const names[NUM_COUNTS] = {"steals",      "failed_steals",   "sleeps",
                                                "wake_ups",    "max_queue_depth", "queue_waits",
                                                "map_inserts", "map_lost_races",  "map_waits"};
  return names[count];
}

#endif
