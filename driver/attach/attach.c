/* A context is never changed to use Braid's workers, since another thread may be using it. Its
 * getThreadPool answers with the runner's pool instead, and so follows the runner across a fork. */
#include "braid/attach.h"

#include "attach/check.h"
#include "attach/environment.h"
#include "attach/timeline.h"
#include "braid/cleanup.h"
#include "bridge/context.h"
#include "bridge/process.h"
#include "exec/actions.h"
#include "facts/declared.h"
#include "facts/names.h"
#include "harness/uniquer.h"
#include "loop/turns.h"
#include "output/rescue.h"
#include "pool/pool.h"
#include "support/os.h"

#include <signal.h>

/* What one process has. A forked child starts afresh, and leaks its parent's. */
typedef struct Process {
  uint64_t started_ns;
  bool is_forked;
  _Atomic(pid_t) id; /* 0 until the harness is open */

  pthread_mutex_t lock; /* guards the rest */
  BraidHarness *harness;
  _Atomic(BraidRunner *) runner; /* may be read without the lock */
  Timeline timeline;
  BRAID_ARRAY(MlirContext) running;
  bool has_failed, has_ended;
} Process;

static Process process = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
static AttachOptions options;
static char *const *command;
static char *session_of_names;

static void forget_parent(void) {
  process = (Process){braid__wall_ns(), true, .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
}

/* A link is made whole or not at all, and the first stays unless a later one has more to say. */
static void report_name(uint64_t key, const char *warning, bool has_suggestion) {
  char *path =
      braid__format("%s/%s%016llx", session_of_names,
                    warning ? BRAID_SESSION_UNKNOWN : BRAID_SESSION_KNOWN, (unsigned long long)key);
  if (warning && has_suggestion)
    unlink(path);
  (void)!symlink(warning ? warning : "-", path);
  free(path);
}

static void declare(void) {
  const char *session = getenv(BRAID_SESSION_VARIABLE);
  if (session) {
    session_of_names = braid__format("%s", session);
    braid__names_set_listener(report_name);
  }
  braid__declare(options.settings.declarations);
}

void braid_attach_begin(char *const *argv, uint64_t started_ns) {
  command = argv;
  process.started_ns = started_ns ? started_ns : braid__process_started_ns();
  braid__exit_on(braid__problem_in(braid__read_attach_flags(&options), BRAID_FLAGS_VARIABLE));
  braid__exit_on(braid__select_uniquer(options.uniquer));
  declare();
  pthread_atfork(NULL, NULL, forget_parent);
}

/* Ending */

static void await_idleness(void) {
  enum { NAP_NS = 20 * 1000 * 1000, MAX_NAPS = 500 };
  for (int naps = 0; naps < MAX_NAPS; naps++) {
    uint64_t before_ns = braid__clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    if (braid__clock_ns(CLOCK_PROCESS_CPUTIME_ID) - before_ns < NAP_NS / 20)
      return;
  }
}

/* An earlier task may end the process first, as it would in a serial run. The later ones are left
 * to finish their passes, since static destructors are about to run. */
void braid_attach_flush(void) {
  const Strand *strand = braid__strand();
  if (!strand || !strand->position)
    return;
  braid__await_turn(strand, NULL);
  if (braid__rescue_diagnostics(strand->position)) {
    braid_runner_cancel(strand->runner);
    await_idleness();
  }
}

void braid_attach_abandon(void) {
  if (atomic_compare_exchange_strong(&process.id, &(pid_t){getpid()}, 0))
    braid_cleanups_run();
}

static void on_crash(void *unused) {
  (void)unused;
  if (braid__strand() && braid__strand()->position)
    braid__rescue_diagnostics(braid__strand()->position);
  braid_attach_abandon();
}

/* Only a trace or a replay makes it worth stopping the workers, which another thread may be using.
 */
static void on_normal_exit(void) {
  braid_attach_flush();
  pthread_mutex_lock(&process.lock);
  BraidHarness *harness = process.harness;
  if (harness && process.running.count > 0) {
    braid_attach_abandon();
  } else if (harness && (process.timeline.trace || options.settings.harness.replay)) {
    process.has_ended = true;
    process.harness = NULL;
    process.runner = NULL;
    process.id = 0;
    braid__timeline_end(&process.timeline);
    braid_harness_close(harness, !process.has_failed);
  }
  pthread_mutex_unlock(&process.lock);
}

/* LLVM's handler of crashes takes callbacks, but adding one would install it. */
static void watch_ending(void) {
  enum { LLVMS_FLAGS = SA_NODEFER | SA_RESETHAND | SA_ONSTACK };
  struct sigaction action;
  sigaction(SIGABRT, NULL, &action);
  if ((action.sa_flags & LLVMS_FLAGS) == LLVMS_FLAGS)
    braid__call_on_crash(on_crash, NULL);
  atexit(on_normal_exit);
}

/* Running */

/* In a session each process has a trace of its own. Otherwise only the first has one. */
static void open_harness(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  Settings settings = options.settings;
  const char *session = getenv(BRAID_SESSION_VARIABLE);
  char *path = NULL;
  if (settings.harness.trace && session && access(session, W_OK) == 0)
    settings.harness.trace = path = braid__format("%s/" BRAID_SESSION_TRACE "%020llu-%d", session,
                                                  (unsigned long long)process.started_ns, getpid());
  else if (session || process.is_forked)
    settings.harness.trace = NULL;
  process.harness = braid__harness_create_attached(command, process.started_ns, path != NULL);
  if (!braid__harness_open_with(process.harness, &settings))
    _exit(EXIT_FAILURE);
  free(path);
  braid__timeline_begin(&process.timeline, braid_harness_scheduler(process.harness),
                        process.started_ns);
  process.runner = braid_harness_runner(process.harness);
  process.id = getpid();
  pthread_once(&once, watch_ending);
}

/* Returns null once the process has begun to exit, and in the forks of a check. */
static BraidRunner *own_runner(void) {
  if (!process.runner && !braid__is_checking()) {
    pthread_mutex_lock(&process.lock);
    if (!process.harness && !process.has_ended)
      open_harness();
    pthread_mutex_unlock(&process.lock);
  }
  return process.runner;
}

/* Returns false if the context has a run already: the caller is then a pass's own thread, or the
 * program's second on that context. */
static bool begin_run(MlirContext context, MlirOperation op) {
  bool is_first = true;
  pthread_mutex_lock(&process.lock);
  BRAID_EACH (each, process.running)
    is_first &= !mlirContextEqual(*each, context);
  if (is_first) {
    BRAID_PUSH(process.running, context);
    braid__timeline_begin_passes(&process.timeline, op);
  }
  pthread_mutex_unlock(&process.lock);
  return is_first;
}

static void end_run(MlirContext context, bool succeeded) {
  pthread_mutex_lock(&process.lock);
  BRAID_EACH (each, process.running)
    if (mlirContextEqual(*each, context)) {
      *each = process.running.items[--process.running.count];
      break;
    }
  process.has_failed |= !succeeded;
  braid__timeline_end_passes(&process.timeline);
  pthread_mutex_unlock(&process.lock);
}

bool braid_attach_run(MlirPassManager manager, MlirOperation op,
                      bool (*mlirs_run)(MlirPassManager, MlirOperation)) {
  MlirContext context = mlirOperationGetContext(op);
  BraidRunner *runner = braid__strand() ? NULL : own_runner();
  if (!runner)
    return mlirs_run(manager, op);

  /* Braid's handler of actions must outlast every run on the context that may be calling it. */
  bool is_hooked = !braid__has_host_actions(context), succeeded;
  if (is_hooked)
    braid__action_hooks_retain(context);
  if (begin_run(context, op)) {
    succeeded = options.settings.checks_determinism
                    ? braid__check_and_run(runner, manager, op, options.settings.schedules_to_check)
                    : mlirLogicalResultIsSuccess(braid_runner_run_manager(runner, manager, op));
    end_run(context, succeeded);
  } else {
    succeeded = mlirs_run(manager, op);
  }
  if (is_hooked)
    braid__action_hooks_release(context);
  return succeeded;
}

MlirLlvmThreadPool braid_attach_thread_pool(MlirLlvmThreadPool own) {
  BraidRunner *runner = braid__thread_pool_is_braids(own) ? NULL : own_runner();
  return runner ? braid__pool_interface(runner->pool) : own;
}

unsigned braid_attach_num_threads(MlirContext context) {
  return braid__context_is_multithreaded(context)
             ? braid__thread_pool_size(mlirContextGetThreadPool(context))
             : 1;
}
