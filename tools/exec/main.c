/* braid-exec: runs a command with every MLIR pass manager in it on Braid.
 *
 * It stays as the command's parent, to gather what the processes report. It does not load MLIR. */
#include "preload/programs.h"
#include "session.h"

#include "braid/cleanup.h"
#include "support/text.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The statuses of env and timeout. */
enum { OWN_FAILURE = 125, CANNOT_RUN = 126, NOT_FOUND = 127 };

typedef struct Options {
  Text flags; /* for the environment variable */
  bool has_trace;
  char **command;
} Options;

static Options options;

static void fail_on(Problem problem) {
  if (braid__report(problem))
    return;
  braid_cleanups_run();
  exit(OWN_FAILURE);
}

static void add_quoted(const char *text) {
  braid__text_puts(&options.flags, "'");
  for (; *text; text++)
    braid__text_printf(&options.flags, *text == '\'' ? "'\\%c'" : "%c", *text);
  braid__text_puts(&options.flags, "'");
}

/* Paths are made absolute, since the command may change its folder. */
static Problem pass_on(const FlagUse *use) {
  const Flag *flag = use->flag;
  bool is_path =
      flag->values && (strcmp(flag->values, "FILE") == 0 || strcmp(flag->values, "TRACE") == 0);
  options.has_trace |= strcmp(flag->name, "trace") == 0;
  braid__text_printf(&options.flags, " %s%s=", braid__flag_dashes(flag->name), flag->name);
  if (is_path && *use->value && *use->value != '/' && strcmp(use->value, "-") != 0) {
    char *folder = getcwd(NULL, 0);
    add_quoted(folder ? folder : ".");
    add_quoted("/");
    free(folder);
  }
  add_quoted(use->value);
  return NULL;
}

/* Adds the command line's flags to those of the environment. */
static void read_options(int argc, char **argv) {
  BRAID_ARRAY(Flag) flags = {0};
  Flag *attached = braid__attach_flags();
  for (const Flag *flag = attached; flag->name; flag++) {
    BRAID_PUSH(flags, *flag);
    flags.items[flags.count - 1].read = pass_on;
    flags.items[flags.count - 1].offset = 0;
  }
  BRAID_PUSH(flags,
             (Flag){"command", .offset = offsetof(Options, command), .syntax = FLAG_COMMAND});
  BRAID_PUSH(flags, (Flag){0});
  CommandLine line = {"[options] COMMAND [ARGUMENT...]\n"
                      "Runs a command with its MLIR passes, and those of its children, on Braid.\n",
                      .flags = flags.items};
  const char *inherited = getenv(BRAID_FLAGS_VARIABLE);
  braid__text_puts(&options.flags, inherited ? inherited : "");
  fail_on(braid__flags_parse(&line, argc, argv, &options, NULL));
  if (!*options.command)
    fail_on(braid__problem("there is no command to run; see --help"));
  setenv(BRAID_FLAGS_VARIABLE, braid__text_string(&options.flags), true);
  free(flags.items);
  free(attached);
}

static int execute(char *const *environment, void *unused) {
  (void)unused;
  return execvpe(*options.command, options.command, environment);
}

static _Noreturn void become_command(void) {
  start_program(getenv(BRAID_SESSION_VARIABLE), *options.command, true, environ, execute, NULL);
  int error = errno;
  braid__report(braid__problem("cannot run '%s': %s", *options.command, strerror(error)));
  _exit(error == ENOENT ? NOT_FOUND : CANNOT_RUN);
}

/* Returns its wait status. A signal from a terminal reaches it by itself; others are passed on. */
static int run_command(void) {
  sigset_t watched, before;
  sigemptyset(&watched);
  for (const int *each =
           (int[]){SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, 0};
       *each; each++)
    sigaddset(&watched, *each);
  sigprocmask(SIG_BLOCK, &watched, &before);
  void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);
  pid_t child = fork();
  if (child < 0)
    fail_on(braid__problem("cannot start a process: %s", strerror(errno)));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &before, NULL);
    become_command();
  }
  int status;
  for (siginfo_t info; waitpid(child, &status, WNOHANG) == 0;)
    if (sigwaitinfo(&watched, &info) > 0 && info.si_code <= SI_USER && info.si_pid != child)
      kill(child, info.si_signo);
  return status;
}

static int end_like(int status) {
  if (!WIFSIGNALED(status))
    return WEXITSTATUS(status);
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, WTERMSIG(status));
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  signal(WTERMSIG(status), SIG_DFL);
  raise(WTERMSIG(status));
  sigprocmask(SIG_UNBLOCK, &one, NULL);
  return 128 + WTERMSIG(status);
}

int main(int argc, char **argv) {
  static AttachOptions attached;
  static Session session;
  braid__name_program("braid-exec");
  read_options(argc, argv);
  fail_on(braid__read_attach_flags(&attached));
  if (getenv(BRAID_SESSION_VARIABLE) && !options.has_trace)
    become_command(); /* as a part of the session around it */
  fail_on(session_open(&session, &attached));
  int status = run_command();
  bool is_written = braid__report(session_close(&session));
  return is_written || status != 0 ? end_like(status) : OWN_FAILURE;
}
