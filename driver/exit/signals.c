/* The handlers do their work on the spot, on whichever thread the signal finds, since a pass may
 * not return for minutes. Then they let the signal end the process, so that a shell or make sees
 * the true cause.
 *
 * The cleanups, and the rescue of waiting output, are safe there. What follows them after a crash
 * is not, and may hang on a lock that the crash left held; the watchdog bounds that. */
#include "exit/signals.h"

#include "braid/instrument.h"
#include "bridge/process.h"
#include "exit/thread_dump.h"
#include "exit/watchdog.h"
#include "jobs/job.h"
#include "output/rescue.h"
#include "strand/strand.h"
#include "support/cleanup.h"
#include "support/os.h"
#include "support/problem.h"
#include "support/stack.h"

#include <errno.h>
#include <unistd.h>

/* How long the ending thread may be blocked, in seconds. */
enum {
  PATIENCE = 3,
  SYMBOLIZER_PATIENCE = 10, /* the stack trace waits for a program that reads all the symbols */
};

static const int interruptions[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
static const int crashes[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};

static _Atomic(BraidRunner *) current_runner;
static pid_t own_process;

static atomic_int cause; /* the signal that is ending the process, or 0 */
static atomic_int postponed;
static BRAID_THREAD_LOCAL bool is_ending_it, is_blameless;

static void say(const char *what, int number, const char *where) {
  char line[1024];
  snprintf(line, sizeof line - 1, "%s: %s SIG%s%s", braid__program_name(), what,
           sigabbrev_np(number), where);
  size_t length = strlen(line);
  line[length++] = '\n';
  braid__write_all(STDERR_FILENO, line, length);
}

static void unblock(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  pthread_sigmask(SIG_UNBLOCK, &only, NULL);
}

static _Noreturn void end_by(int number) {
  signal(number, SIG_DFL);
  unblock(number);
  raise(number);
  _exit(128 + number); /* process 1 is immune to its own signals */
}

static _Noreturn void end(void) { end_by(cause); }

/* Returns false if another signal came first. */
static bool begin_ending(int number) {
  if (!atomic_compare_exchange_strong(&cause, &(int){0}, number))
    return false;
  is_ending_it = true;
  braid__watchdog_start(PATIENCE, end);
  return true;
}

/* A thread that comes second leaves the ending to the first. */
static void stop_output(void) {
  BraidRunner *runner = atomic_load(&current_runner);
  while (runner && !braid__rescue_begin(runner->sink))
    pause();
}

/* From here on nothing is harmed if the process is told, again, to stop. */
static void rescue_output(void) {
  for (size_t i = 0; i < BRAID_COUNT(interruptions); i++)
    unblock(interruptions[i]);
  BraidRunner *runner = atomic_load(&current_runner);
  if (runner)
    braid__rescue_finish(runner->sink, is_blameless ? NULL : braid__position_to_blame());
}

static void stop(int number) {
  if (!begin_ending(number))
    return;
  is_blameless = true;
  stop_output();
  braid__thread_dump_collect();
  braid_cleanups_run();
  say("stopped by", number, "");
  braid__thread_dump_print();
  end();
}

static void stop_without_waiting(void) {
  stop(postponed);
  end();
}

/* `timeout` sends its signal twice, so a second one at once must not cut the rescue short. */
static void on_interruption(int number) {
  int saved = errno;
  if (cause) {
    if (braid__watchdog_hurry())
      end();
  } else if (braid__sink_postpone(number)) {
    postponed = number;
    braid__watchdog_start(PATIENCE, stop_without_waiting);
  } else {
    stop(number);
  }
  errno = saved;
}

static void on_crash(int number) {
  braid__job_recover(number);
  if (is_ending_it)
    end();
  while (!begin_ending(number))
    pause();
  braid_cleanups_run();
  char where[768];
  braid_describe_crash(where, sizeof where); /* only now, since the op may be damaged */
  say("error: crashed with", number, where);
  BraidRunner *runner = atomic_load(&current_runner);
  if (runner) {
    braid__rescue_let_others_go(runner->sink);
    braid_runner_report_crash(runner);
  }
  braid__watchdog_start(SYMBOLIZER_PATIENCE, end);
  braid__print_stack_trace();
  end();
}

/* A pass may call exit, as LLVM does after some fatal errors. */
static void on_exit_during_run(void) {
  if (atomic_load(&current_runner) && getpid() == own_process)
    braid_cleanups_run();
}

/* Unlike SIG_IGN, a handler is not passed on to child processes. */
static void on_failed_write(int number) { (void)number; }

static void handle(int number, void (*handler)(int)) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK | SA_RESTART};
  sigfillset(&action.sa_mask);
  sigdelset(&action.sa_mask, SIGALRM);
  sigaction(number, &action, NULL);
}

void braid__handle_signals(void) {
  static void *volatile signal_stack; /* for the rest of the process */
  signal_stack = braid__signal_stack_begin();
  (void)signal_stack;
  braid__deepen_stack();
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
  static const AroundCleanups around = {stop_output, rescue_output};
  braid__cleanups_surround(&around);
  own_process = getpid();
}

/* Once an ending has begun, the runner must outlast it. */
void braid__report_crashes_to(BraidRunner *runner) {
  /* Each call of exit takes a handler off the list, and one that finds none ends the process. */
  for (unsigned i = 0; runner && i <= braid_scheduler_workers(runner->scheduler); i++)
    atexit(on_exit_during_run);
  atomic_store(&current_runner, runner);
  while (cause)
    pause();
}
