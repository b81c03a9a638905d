/* Only a thread itself can safely look at the op that it is changing, so each is sent a signal, and
 * answers from its handler. It claims a line by a counter, and marks the line when it is written.
 */
#include "exit/thread_dump.h"

#include "braid/instrument.h"
#include "runtime/worker.h"
#include "support/os.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>

enum {
  /* Nothing else here uses it, and by default it is ignored. */
  QUESTION = SIGURG,
  /* A thread may have signals blocked, or wait long for a CPU. */
  PATIENCE_MS = 1000,
  MAX_LINES = BRAID_MAX_WORKERS + 64,
  LINE_BYTES = 768,
};

typedef struct Line {
  atomic_bool is_written;
  int worker; /* negative for another thread */
  char text[LINE_BYTES];
} Line;

static Line lines[MAX_LINES];
static atomic_uint num_claimed, num_answers;

static void answer(void) {
  char doing[LINE_BYTES - sizeof "  worker 1024 was\n"];
  braid_describe_crash(doing, sizeof doing);
  unsigned index = *doing ? atomic_fetch_add(&num_claimed, 1) : MAX_LINES;
  if (index < MAX_LINES) {
    Line *line = &lines[index];
    line->worker = braid__this_worker ? braid__this_worker->index : -1;
    if (line->worker >= 0 && line->worker < BRAID_MAX_WORKERS)
      snprintf(line->text, LINE_BYTES, "  worker %d was%s\n", line->worker, doing);
    else
      snprintf(line->text, LINE_BYTES, "  a thread was%s\n", doing);
    line->is_written = true;
  }
  num_answers++;
}

/* A thread that went on would find its sleep cut short, and might get past the very hang that is
 * being reported. What is left to do takes no lock that a thread holds with signals open. */
static void answer_and_halt(int number) {
  (void)number;
  answer();
  for (;;)
    pause();
}

/* Returns how many were asked. opendir would allocate. */
static unsigned ask_other_threads(void) {
  int directory = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  unsigned asked = 0;
  _Alignas(struct dirent64) char entries[16 * sizeof(struct dirent64)];
  for (ssize_t length; (length = getdents64(directory, entries, sizeof entries)) > 0;)
    for (const char *at = entries; at < entries + length;) {
      const struct dirent64 *entry = (const struct dirent64 *)at;
      pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
      asked += thread > 0 && thread != gettid() && tgkill(getpid(), thread, QUESTION) == 0;
      at += entry->d_reclen;
    }
  close(directory);
  return asked;
}

void braid__thread_dump_collect(void) {
  struct sigaction action = {.sa_handler = answer_and_halt, .sa_flags = SA_ONSTACK | SA_RESTART};
  sigaction(QUESTION, &action, NULL);
  unsigned expected = ask_other_threads();
  for (unsigned waited = 0; num_answers < expected && waited < PATIENCE_MS; waited++)
    nanosleep(&(struct timespec){.tv_nsec = 1000L * 1000}, NULL);
}

void braid__thread_dump_print(void) {
  answer();
  for (;;) {
    Line *first = NULL;
    for (Line *line = lines; line < lines + BRAID_MIN(num_claimed, MAX_LINES); line++)
      if (line->is_written && (!first || (unsigned)line->worker < (unsigned)first->worker))
        first = line;
    if (!first)
      return;
    first->is_written = false;
    braid__write_all(STDERR_FILENO, first->text, strlen(first->text));
  }
}
