#include "support/trimmer.h"

#include "support/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* A shorter pause keeps fewer pages, and has more of them mapped twice. */
enum { MIN_BYTES = 64 << 20, PAUSE_MICROSECONDS = 5000 };

struct Trimmer {
  char *pages;
  size_t length;
  pthread_t thread;
  atomic_bool is_stopping;
};

static void *trim(void *data) {
  Trimmer *trimmer = data;
  while (!atomic_load(&trimmer->is_stopping)) {
    usleep(PAUSE_MICROSECONDS);
    madvise(trimmer->pages, trimmer->length, MADV_DONTNEED);
  }
  return NULL;
}

Trimmer *braid__trimmer_start(const char *bytes, size_t length) {
  if (length < MIN_BYTES)
    return NULL;
  size_t before = (uintptr_t)bytes % (size_t)getpagesize();
  Trimmer *trimmer = BRAID_NEW(Trimmer);
  *trimmer = (Trimmer){(char *)bytes - before, .length = before + length};
  if (pthread_create(&trimmer->thread, NULL, trim, trimmer) == 0)
    return trimmer;
  free(trimmer);
  return NULL;
}

void braid__trimmer_stop(Trimmer *trimmer) {
  if (!trimmer)
    return;
  atomic_store(&trimmer->is_stopping, true);
  pthread_join(trimmer->thread, NULL);
  free(trimmer);
}
