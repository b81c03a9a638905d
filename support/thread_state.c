#include "support/thread_state.h"

#include "support/os.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

/* Locks, condition variables and semaphores sleep on a private futex; joins and futures on a shared
 * one. */
ThreadState braid__thread_state(pid_t thread) {
  char path[64], line[256] = "";
  snprintf(path, sizeof path, "/proc/self/task/%d/syscall", thread);
  int fd = open(path, O_RDONLY | O_CLOEXEC); /* a FILE would take locks that the thread may want */
  if (fd < 0)
    return THREAD_UNKNOWN;
  char *next = read(fd, line, sizeof line - 1) > 0 ? line : NULL;
  close(fd);
  enum { CALL, ADDRESS, OPERATION, VALUE, TIMEOUT, FIELDS };
  unsigned long long fields[FIELDS] = {0};
  for (int i = 0; next && i < FIELDS; i++)
    fields[i] = strtoull(next, &next, 0);
  if (fields[CALL] != SYS_futex)
    return THREAD_GOES_ON;
  return fields[OPERATION] & FUTEX_PRIVATE_FLAG && !fields[TIMEOUT] ? THREAD_LOCKED : THREAD_WAITS;
}
