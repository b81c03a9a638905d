/* A file with no name, for bytes that should wait outside memory. It goes with the process. */
#ifndef BRAID_SUPPORT_SPOOL_H
#define BRAID_SUPPORT_SPOOL_H

#include <stdbool.h>
#include <stddef.h>

/* Zero is empty. One thread at a time may use it. */
typedef struct Spool {
  bool is_open;
  int fd;
  size_t length;
} Spool;

/* Adds at the end, or returns an errno value and adds nothing. */
int braid__spool_add(Spool *spool, const char *bytes, size_t length);

/* Calls `use` once with these bytes, or returns an errno value. Safe in a signal handler. */
int braid__spool_view(const Spool *spool, size_t offset, size_t length,
                      void (*use)(const char *bytes, size_t length, void *data), void *data);

/* Empties it, and gives its space back. */
void braid__spool_clear(Spool *spool);

#endif
