/* An alarm rings once a second. */
#include "exit/watchdog.h"

#include "output/sink.h"
#include "support/os.h"

#include <pthread.h>
#include <signal.h>

enum {
  /* Long enough to print a large module. */
  MAX_SECONDS = 60,
  /* Less than this in a second may be only the alarm's own handler. */
  BUSY_NS = 1000 * 1000,
};

static _Atomic(void (*)(void)) on_expiry;
static _Atomic clockid_t watched_clock;
static _Atomic uint64_t used_ns;
static atomic_uint patience, seconds_stalled, seconds_without_output, last_progress;
static atomic_bool is_hurried, has_rung;

static void on_alarm(int number) {
  (void)number;
  alarm(1);
  has_rung = true;
  unsigned progress = braid__sink_progress();
  if (atomic_exchange(&last_progress, progress) != progress) {
    seconds_stalled = seconds_without_output = 0;
    return;
  }
  uint64_t now_ns = braid__clock_ns(watched_clock);
  bool is_busy = now_ns - atomic_exchange(&used_ns, now_ns) >= BUSY_NS;
  seconds_stalled = is_busy ? 0 : seconds_stalled + 1;
  if (++seconds_without_output >= MAX_SECONDS || seconds_stalled >= (is_hurried ? 1 : patience))
    atomic_load (&on_expiry)();
}

void braid__watchdog_start(unsigned seconds, void (*give_up)(void)) {
  clockid_t clock = CLOCK_PROCESS_CPUTIME_ID;
  pthread_getcpuclockid(pthread_self(), &clock);
  watched_clock = clock;
  used_ns = braid__clock_ns(clock);
  patience = seconds;
  seconds_stalled = 0;
  on_expiry = give_up;
  sigaction(
      SIGALRM,
      &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_ONSTACK | SA_RESTART | SA_NODEFER},
      NULL);
  alarm(1);
}

bool braid__watchdog_hurry(void) {
  is_hurried = true;
  return has_rung;
}
