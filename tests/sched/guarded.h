/* Structures that end at a page which cannot be touched. */
#ifndef BRAID_TESTS_GUARDED_H
#define BRAID_TESTS_GUARDED_H

#include "helpers/test.h"

#include <sys/mman.h>
#include <unistd.h>

/* Returns a copy of the first `size` bytes, which lasts for the rest of the process. */
static inline void *guarded(const void *bytes, size_t size) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), padded = (size + 7) / 8 * 8;
  char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED && mprotect(memory + page, page, PROT_NONE) == 0);
  memset(memory, 0xA5, page); /* so that padding holds garbage */
  return memcpy(memory + page - padded, bytes, size);
}

#endif
