/* A recursive lock that a signal handler may take too.
 *
 * Its holder has signals blocked, so a handler never finds its own thread half way through. The
 * signals of faults stay open, since the kernel would otherwise kill the process unannounced.
 * Entering and leaving each cost a system call. */
#ifndef BRAID_SUPPORT_CRITICAL_H
#define BRAID_SUPPORT_CRITICAL_H

#include <pthread.h>
#include <signal.h>

typedef struct Critical {
  pthread_mutex_t lock;
  unsigned depth;
  sigset_t outer_mask; /* the holder's */
} Critical;

#define BRAID_CRITICAL_INITIALIZER {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP}

static inline void braid__critical_enter(Critical *section) {
  sigset_t blocked, outer;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGBUS);
  sigdelset(&blocked, SIGFPE);
  sigdelset(&blocked, SIGILL);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGALRM); /* which ends a handler that hangs */
  pthread_sigmask(SIG_BLOCK, &blocked, &outer);
  pthread_mutex_lock(&section->lock);
  if (section->depth++ == 0)
    section->outer_mask = outer;
}

static inline void braid__critical_leave(Critical *section) {
  sigset_t outer = section->outer_mask;
  int is_outermost = --section->depth == 0;
  pthread_mutex_unlock(&section->lock);
  if (is_outermost)
    pthread_sigmask(SIG_SETMASK, &outer, NULL);
}

#endif
