#include "loop/deadlock.h"

#include "support/memory.h"
#include "support/os.h"
#include "support/thread_state.h"

#include <pthread.h>
#include <sys/queue.h>
#include <sys/wait.h>

enum {
  LOOK_NS = 500 * 1000 * 1000,
  /* The process is idle if it uses less between two looks. Threads that only watch use some. */
  IDLE_CPU_NS = LOOK_NS / 20,
  /* One look is no snapshot: a thread may wake another that has been looked at. */
  LOOKS_AT_LOCKS = 2,
  /* A thread that naps, or joins another, is more likely to go on than to be waiting for a lock. */
  LOOKS_AT_OTHER_SLEEPS = 120,
};

/* Listed from its first work until it exits. */
typedef struct Thread {
  LIST_ENTRY(Thread) link;
  pid_t id;
  atomic_uint changes; /* odd while it is needed */
} Thread;

static BRAID_THREAD_LOCAL Thread self;
static LIST_HEAD(, Thread) threads;
static pthread_mutex_t threads_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t at_exit;

static void unlist(void *thread) {
  pthread_mutex_lock(&threads_lock);
  LIST_REMOVE((Thread *)thread, link);
  pthread_mutex_unlock(&threads_lock);
}

/* In a forked child the other threads are gone, and their memory will be used again. */
static void forget_threads(void) {
  LIST_INIT(&threads);
  pthread_mutex_init(&threads_lock, NULL);
  pthread_setspecific(at_exit, NULL);
  self.id = 0;
}

__attribute__((constructor)) static void prepare(void) {
  pthread_key_create(&at_exit, unlist);
  pthread_atfork(NULL, NULL, forget_threads);
}

bool braid__set_thread_needed(bool is_needed) {
  if (BRAID_UNLIKELY(!self.id)) {
    self.id = gettid();
    pthread_setspecific(at_exit, &self);
    pthread_mutex_lock(&threads_lock);
    LIST_INSERT_HEAD(&threads, &self, link);
    pthread_mutex_unlock(&threads_lock);
  }
  unsigned changes = atomic_load_explicit(&self.changes, memory_order_relaxed);
  atomic_store_explicit(&self.changes, (changes | 1) + 1 + is_needed, memory_order_relaxed);
  return changes & 1;
}

/* How many looks must find the thread like this before it counts as stuck. */
static unsigned looks_needed(pid_t thread) {
  ThreadState state = braid__thread_state(thread);
  if (state == THREAD_LOCKED || state == THREAD_UNKNOWN)
    return LOOKS_AT_LOCKS;
  bool has_child = waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
  return has_child ? UINT_MAX : LOOKS_AT_OTHER_SLEEPS;
}

bool braid__is_deadlocked(DeadlockWatch *watch) {
  uint64_t now_ns = braid__wall_ns();
  if (now_ns < watch->next_look_ns)
    return false;
  uint64_t cpu_ns = braid__clock_ns(CLOCK_PROCESS_CPUTIME_ID);
  unsigned looks = LOOKS_AT_LOCKS, changes = 0;
  pthread_mutex_lock(&threads_lock);
  for (Thread *each = LIST_FIRST(&threads); each; each = LIST_NEXT(each, link)) {
    unsigned own = atomic_load_explicit(&each->changes, memory_order_relaxed);
    unsigned own_looks = own & 1 ? looks_needed(each->id) : 0;
    looks = BRAID_MAX(looks, own_looks);
    changes += own;
  }
  pthread_mutex_unlock(&threads_lock);
  bool is_stuck = changes == watch->changes && cpu_ns - watch->cpu_ns < IDLE_CPU_NS;
  *watch =
      (DeadlockWatch){now_ns + LOOK_NS, cpu_ns, changes, is_stuck ? watch->stuck_looks + 1 : 0};
  return watch->stuck_looks >= looks;
}
