/* A client of GNU make's jobserver. A process may run one thread for free, and one more for each
 * token that it holds. */
#ifndef BRAID_MACHINE_JOBSERVER_H
#define BRAID_MACHINE_JOBSERVER_H

#include <stdbool.h>

typedef enum Jobserver {
  JOBSERVER_NONE,
  JOBSERVER_CONNECTED,
  JOBSERVER_WITHHELD, /* MAKEFLAGS names one that this process cannot reach */
} Jobserver;

enum { NO_TOKEN = -1 };

/* Reads MAKEFLAGS on the first call; the answer then stands for the whole process. */
Jobserver braid__jobserver_connect(void);

/* Returns a token, or NO_TOKEN if none came within `timeout_ms` or `interrupt`, a descriptor,
 * became readable. Any number of threads may take and give at once. */
int braid__jobserver_take(int interrupt, int timeout_ms);
void braid__jobserver_give(int token);

/* For a process that is about to end: gives back every token that any thread holds, and takes no
 * more. A normal exit does this by itself. Safe in a signal handler. */
void braid__jobserver_leave(void);

#endif
