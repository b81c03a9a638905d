/* Stacks that are deep enough for the IR, and for a handler that must report their overflow. */
#ifndef BRAID_SUPPORT_STACK_H
#define BRAID_SUPPORT_STACK_H

#include "braid_config.h"
#include "support/memory.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
  /* MLIR recurses over regions, and a join runs tasks on top of its own frames. Pages that are
   * never touched cost only address space. The frames of an MLIR that GCC built are larger. */
  BRAID_STACK_BYTES = (BRAID_MLIR_IS_FROM_GCC ? 120 : 64) << 20,
  /* The handler of a crash may print IR. */
  BRAID_SIGNAL_STACK_BYTES = 1 << 20,
};

/* Lets the first thread's stack grow as deep as a worker's. Linux leaves it at least 128 MB to grow
 * into, whatever the limit was at exec. */
static inline void braid__deepen_stack(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < BRAID_STACK_BYTES) {
    limit.rlim_cur = BRAID_MIN(limit.rlim_max, BRAID_STACK_BYTES);
    setrlimit(RLIMIT_STACK, &limit);
  }
}

/* As pthread_create, with a stack of that depth. */
static inline int braid__start_deep_thread(pthread_t *thread, void *(*start)(void *), void *data) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, BRAID_STACK_BYTES);
  int error = pthread_create(thread, &attributes, start, data);
  pthread_attr_destroy(&attributes);
  return error;
}

/* Gives this thread a stack for signal handlers, unless it has one or there is no memory. Pass the
 * result to the function below. */
static inline void *braid__signal_stack_begin(void) {
  stack_t stack;
  if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
    return NULL;
  void *memory = malloc(BRAID_SIGNAL_STACK_BYTES);
  if (memory)
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = BRAID_SIGNAL_STACK_BYTES}, NULL);
  return memory;
}

static inline void braid__signal_stack_end(void *memory) {
  if (memory)
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  free(memory);
}

#endif
