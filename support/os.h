/* The seam to the operating system: clocks, futexes and writing. */
#ifndef BRAID_SUPPORT_OS_H
#define BRAID_SUPPORT_OS_H

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline uint64_t braid__clock_ns(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

static inline uint64_t braid__wall_ns(void) { return braid__clock_ns(CLOCK_MONOTONIC); }

/* A real system call, about ten times the price of braid__wall_ns. */
static inline uint64_t braid__thread_cpu_ns(void) {
  return braid__clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* When the process began, by braid__wall_ns. Call it at once: a process that has only been loading
 * libraries has used about as much CPU time as it is old. */
static inline uint64_t braid__process_started_ns(void) {
  return braid__wall_ns() - braid__thread_cpu_ns();
}

/* Sleeps until `*word` differs from `value`. Acquires what the thread that changed it released. */
static inline void braid__wait_while(atomic_uint *word, unsigned value) {
  while (atomic_load_explicit(word, memory_order_acquire) == value)
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL, NULL, 0);
}

/* Sleeps for `ns`, which is under a second, or until `*word` differs from `value`. A signal may cut
 * it short. */
static inline void braid__nap_while(atomic_uint *word, unsigned value, long ns) {
  syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, &(struct timespec){.tv_nsec = ns}, NULL, 0);
}

/* `ns` is by braid__wall_ns. */
static inline void braid__cond_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock,
                                          uint64_t ns) {
  struct timespec deadline = {(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
  pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &deadline);
}

static inline void braid__wake_waiters(atomic_uint *word) {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

/* Writes all of the bytes, and returns 0 or an errno value. Safe in a signal handler. */
static inline int braid__write_all(int fd, const char *bytes, size_t length) {
  for (ssize_t written; length > 0; bytes += written, length -= (size_t)written)
    if ((written = TEMP_FAILURE_RETRY(write(fd, bytes, length))) < 0)
      return errno;
  return 0;
}

static inline void braid__cpu_relax(void) {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

#endif
