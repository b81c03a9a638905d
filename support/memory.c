#include "support/memory.h"

#include "braid/cleanup.h"
#include "support/os.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

void braid__fatal(const char *message) {
  fprintf(stderr, "braid: fatal: %s\n", message);
  abort();
}

void braid__out_of_memory(void) {
  static const char message[] = "braid: error: out of memory\n";
  braid_cleanups_run();
  braid__write_all(STDERR_FILENO, message, sizeof message - 1);
  _exit(EXIT_FAILURE);
}

/* Never zero, so that null always means failure. */
static size_t total_size(size_t count, size_t size) {
  size_t total;
  if (__builtin_mul_overflow(count, size, &total))
    braid__out_of_memory();
  return total ? total : 1;
}

void *braid__allocate(size_t count, size_t size) {
  void *memory = calloc(1, total_size(count, size));
  if (!memory)
    braid__out_of_memory();
  return memory;
}

void *braid__allocate_aligned(size_t count, size_t size) {
  size_t total = total_size(count, size);
  void *memory = NULL;
  if (posix_memalign(&memory, BRAID_CACHE_LINE, total) != 0)
    braid__out_of_memory();
  memset(memory, 0, total);
  return memory;
}

void *braid__resize(void *memory, size_t count, size_t size) {
  void *resized = realloc(memory, total_size(count, size));
  if (!resized)
    braid__out_of_memory();
  return resized;
}

char *braid__copy_string(const char *text, size_t length) {
  char *copy = BRAID_NEW_ARRAY(char, length + 1);
  if (length)
    memcpy(copy, text, length);
  return copy;
}
