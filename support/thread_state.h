/* What Linux says that a thread of this process is doing. */
#ifndef BRAID_SUPPORT_THREAD_STATE_H
#define BRAID_SUPPORT_THREAD_STATE_H

#include <sys/types.h>

typedef enum ThreadState {
  THREAD_UNKNOWN, /* it is gone, or there is no /proc */
  THREAD_GOES_ON, /* it runs, naps, or waits for a file or a process */
  THREAD_WAITS,   /* for another thread: in a join, on a future, or with a time limit */
  THREAD_LOCKED,  /* on a lock, a condition variable or a semaphore, with no time limit */
} ThreadState;

ThreadState braid__thread_state(pid_t thread);

#endif
