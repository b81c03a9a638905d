/* The handlers do their work on the spot, on whichever thread the signal finds, since a pass may
 * not return for minutes. Then they let the signal end the process, so that a shell or make sees
 * the true cause.
 *
 * The cleanups are safe there. What follows them after a crash is not, and may hang on a lock that
 * the crash left held; an alarm bounds that. */
#include "signals.h"

#include "braid/instrument.h"
#include "bridge/command_line.h"
#include "support/cleanup.h"
#include "support/memory.h"
#include "support/problem.h"
#include "support/stack.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Long enough to print a large module, or to symbolize a stack trace. */
enum { PATIENCE_SECONDS = 60 };

static const int interruptions[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
static const int crashes[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};

static _Atomic(BraidRunner *) current_runner;

/* The first thread to get here ends the process; any other just keeps out of its way. */
static void begin_ending(void) {
  static atomic_flag is_ending = ATOMIC_FLAG_INIT;
  while (atomic_flag_test_and_set(&is_ending))
    pause();
  signal(SIGALRM, SIG_DFL);
  alarm(PATIENCE_SECONDS);
}

static void say(const char *what, int number, const char *where) {
  char line[1024];
  snprintf(line, sizeof line - 1, "%s: %s SIG%s%s", braid__program_name(), what,
           sigabbrev_np(number), where);
  size_t length = strlen(line);
  line[length++] = '\n';
  (void)!write(STDERR_FILENO, line, length);
}

static _Noreturn void end_by(int number) {
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, number);
  signal(number, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &own, NULL);
  raise(number);
  _exit(128 + number); /* process 1 is immune to its own signals */
}

static void on_interruption(int number) {
  begin_ending();
  braid_cleanups_run();
  say("stopped by", number, "");
  end_by(number);
}

static void on_crash(int number) {
  begin_ending();
  char where[768];
  braid_describe_crash(where, sizeof where);
  say("error: crashed with", number, where);
  braid_cleanups_run();
  BraidRunner *runner = atomic_load(&current_runner);
  if (runner)
    braid_runner_report_crash(runner);
  braid__print_stack_trace();
  end_by(number);
}

/* Unlike SIG_IGN, a handler is not passed on to child processes. */
static void on_failed_write(int number) { (void)number; }

static void handle(int number, void (*handler)(int)) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK | SA_RESTART};
  sigfillset(&action.sa_mask);
  sigdelset(&action.sa_mask, SIGALRM);
  sigaction(number, &action, NULL);
}

/* Linux leaves the first thread at least 128 MB to grow into, whatever the limit was at exec. */
static void deepen_stack(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < BRAID_STACK_BYTES) {
    limit.rlim_cur = BRAID_MIN(limit.rlim_max, BRAID_STACK_BYTES);
    setrlimit(RLIMIT_STACK, &limit);
  }
}

void braid__handle_signals(void) {
  static void *volatile signal_stack; /* for the rest of the process */
  signal_stack = braid__signal_stack_begin();
  (void)signal_stack;
  deepen_stack();
  for (size_t i = 0; i < BRAID_COUNT(interruptions); i++) {
    struct sigaction
        inherited; /* nohup, and a shell's background jobs, ask for some to be ignored */
    if (sigaction(interruptions[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
      handle(interruptions[i], on_interruption);
  }
  for (size_t i = 0; i < BRAID_COUNT(crashes); i++)
    handle(crashes[i], on_crash);
  handle(SIGPIPE, on_failed_write);
  handle(SIGXFSZ, on_failed_write);
  braid__on_failed_allocation(braid__out_of_memory);
}

void braid__report_crashes_to(BraidRunner *runner) { atomic_store(&current_runner, runner); }
