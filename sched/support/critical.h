/* A lock that a signal handler may take too.
 *
 * Its holder has signals blocked, so a handler never waits for the thread that it interrupted. The
 * signals of faults stay open, since the kernel would otherwise kill the process unannounced. Each
 * call costs a system call. Zero is unlocked. */
#ifndef BRAID_SUPPORT_CRITICAL_H
#define BRAID_SUPPORT_CRITICAL_H

#include <pthread.h>
#include <signal.h>

typedef struct Critical {
  pthread_mutex_t lock;
  sigset_t outer_mask; /* the holder's */
} Critical;

static inline void braid__critical_enter(Critical *section) {
  sigset_t blocked, outer;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGBUS);
  sigdelset(&blocked, SIGFPE);
  sigdelset(&blocked, SIGILL);
  sigdelset(&blocked, SIGSEGV);
  pthread_sigmask(SIG_BLOCK, &blocked, &outer);
  pthread_mutex_lock(&section->lock);
  section->outer_mask = outer;
}

static inline void braid__critical_leave(Critical *section) {
  sigset_t outer = section->outer_mask;
  pthread_mutex_unlock(&section->lock);
  pthread_sigmask(SIG_SETMASK, &outer, NULL);
}

#endif
