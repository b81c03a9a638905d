/* Telling a deadlock from a slow task.
 *
 * A task that waits for its turn may hold a lock that an earlier task needs. Braid cannot see a
 * pass's locks, but Linux says where each thread sleeps. It is a deadlock if the process is idle,
 * no work begins or ends, and every thread that is needed for progress sleeps on a lock. A thread
 * that sleeps in another way is given a minute, or as long as a child process runs. */
#ifndef BRAID_LOOP_DEADLOCK_H
#define BRAID_LOOP_DEADLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* Says whether the calling thread is running work that others may wait for. Returns what held
 * before. */
bool braid__set_thread_needed(bool is_needed);

/* For one wait. It starts as zero. */
typedef struct DeadlockWatch {
  uint64_t next_look_ns; /* by braid__wall_ns; a call before then returns false at once */
  uint64_t cpu_ns;
  unsigned changes, stuck_looks;
} DeadlockWatch;

bool braid__is_deadlocked(DeadlockWatch *watch);

#endif
