/* A client of GNU make's jobserver. A process may run one thread for free, and one more for each
 * token that it holds. */
#ifndef BRAID_MACHINE_JOBSERVER_H
#define BRAID_MACHINE_JOBSERVER_H

#include <stdbool.h>

typedef enum Jobserver {
  JOBSERVER_NONE,
  JOBSERVER_CONNECTED,
  JOBSERVER_WITHHELD, /* MAKEFLAGS names one that this process cannot reach, or says -j1 */
} Jobserver;

enum { NO_TOKEN = -1 };

/* Reads MAKEFLAGS on the first call; the answer then stands for the whole process. */
Jobserver braid__jobserver_connect(void);

/* Returns a token, or NO_TOKEN if none came within `timeout_ms` or `interrupt`, a descriptor,
 * became readable. Any number of threads may take and give at once. Tokens that are still held go
 * back at exit, or with the cleanups. */
int braid__jobserver_take(int interrupt, int timeout_ms);
void braid__jobserver_give(int token);

/* Returns the value of the last option in `flags` that names a jobserver, for free(), or null. */
char *braid__jobserver_address(const char *flags);

#endif
