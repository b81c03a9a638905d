/* A token is a byte that was read from make's pipe, and the same byte must be written back. A lost
 * token shrinks the whole build, and one written twice grows it.
 *
 * So `held` always lists the tokens that this process owes. A byte moves between the pipe and the
 * list only inside a critical section, where the handler that ends the process cannot find it half
 * way. Nothing in there blocks: the pipe is opened anew, so that it can be non-blocking here
 * without becoming so for make. */
#include "machine/jobserver.h"

#include "support/cleanup.h"
#include "support/critical.h"
#include "support/text.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
  /* Constant once connected. */
  Jobserver state;
  int fd;
  Cleanup cleanup;

  Critical section; /* guards the rest */
  unsigned held[UCHAR_MAX + 1];
  bool has_left;
} server = {.section = BRAID_CRITICAL_INITIALIZER};

/* Returns what follows the last word of `flags` that begins with either prefix, or null. */
static char *last_value(const char *flags, const char *prefix, const char *other_prefix) {
  const char *const options[] = {prefix, other_prefix};
  char *value = NULL;
  for (size_t at = 0, end = strlen(flags); at < end; at++) {
    Text word = {0};
    for (bool is_escaped = false; at < end && (is_escaped || flags[at] != ' '); at++) {
      is_escaped = !is_escaped && flags[at] == '\\';
      braid__text_add(&word, &flags[at], !is_escaped);
    }
    const char *text = braid__text_string(&word);
    if (strcmp(text, "--") == 0)
      at = end; /* the rest are variables */
    for (size_t i = 0; i < BRAID_COUNT(options); i++)
      if (strncmp(text, options[i], strlen(options[i])) == 0) {
        free(value);
        value = braid__format("%s", text + strlen(options[i]));
      }
    free(word.data);
  }
  return value;
}

char *braid__jobserver_address(const char *flags) {
  return last_value(flags, "--jobserver-auth=", "--jobserver-fds=");
}

/* With one job there is no token to share, so make starts no jobserver. */
static bool allows_one_job(const char *flags) {
  char *jobs = last_value(flags, "-j", "--jobs=");
  bool is_one = jobs && strcmp(jobs, "1") == 0;
  free(jobs);
  return is_one;
}

static int open_pipe(const char *path) {
  struct stat info;
  if (stat(path, &info) != 0 || !S_ISFIFO(info.st_mode))
    return -1;
  return open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

/* One that came through exec cannot be close-on-exec. */
static bool is_inherited_end(int fd, int wrong_mode, struct stat *info) {
  return fd > STDERR_FILENO && fcntl(fd, F_GETFD) == 0 &&
         (fcntl(fd, F_GETFL) & O_ACCMODE) != wrong_mode && fstat(fd, info) == 0;
}

/* make closes the two descriptors for most commands but goes on naming them, and their numbers may
 * since have been given to other files. */
static int open_inherited(const char *address) {
  char *comma;
  int reader = (int)strtol(address, &comma, 10);
  int writer = *comma == ',' ? (int)strtol(comma + 1, NULL, 10) : -1;
  struct stat ends[2];
  if (!is_inherited_end(reader, O_WRONLY, &ends[0]) ||
      !is_inherited_end(writer, O_RDONLY, &ends[1]) || ends[0].st_dev != ends[1].st_dev ||
      ends[0].st_ino != ends[1].st_ino)
    return -1;
  char *path = braid__format("/proc/self/fd/%d", reader);
  int fd = open_pipe(path);
  free(path);
  return fd;
}

/* There is room, since the byte came out of this pipe. */
static void write_back(unsigned char token) {
  server.held[token]--;
  (void)!write(server.fd, &token, 1);
}

static void leave(void) {
  braid__critical_enter(&server.section);
  server.has_left = true;
  for (unsigned token = 0; token <= UCHAR_MAX; token++)
    while (server.held[token] > 0)
      write_back((unsigned char)token);
  braid__critical_leave(&server.section);
}

static void leave_abruptly(void *data) {
  (void)data;
  leave();
}

/* A child of fork() inherits the list, but not the debt. */
static void forget_tokens(void) {
  server.section = (Critical)BRAID_CRITICAL_INITIALIZER;
  memset(server.held, 0, sizeof server.held);
}

static void connect_once(void) {
  const char *flags = getenv("MAKEFLAGS");
  if (!flags)
    return;
  char *address = braid__jobserver_address(flags);
  if (!address) {
    server.state = allows_one_job(flags) ? JOBSERVER_WITHHELD : JOBSERVER_NONE;
    return;
  }
  bool is_named = strncmp(address, "fifo:", strlen("fifo:")) == 0;
  server.fd = is_named ? open_pipe(address + strlen("fifo:")) : open_inherited(address);
  server.state = server.fd >= 0 ? JOBSERVER_CONNECTED : JOBSERVER_WITHHELD;
  free(address);
  pthread_atfork(NULL, NULL, forget_tokens);
  atexit(leave);
  braid__cleanup_add(&server.cleanup, leave_abruptly, NULL);
}

Jobserver braid__jobserver_connect(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, connect_once);
  return server.state;
}

int braid__jobserver_take(int interrupt, int timeout_ms) {
  struct pollfd watched[] = {{.fd = interrupt, .events = POLLIN},
                             {.fd = server.fd, .events = POLLIN}};
  if (poll(watched, BRAID_COUNT(watched), timeout_ms) <= 0 || watched[0].revents)
    return NO_TOKEN;
  unsigned char token;
  braid__critical_enter(&server.section);
  /* Another client may have been quicker, and then this fails at once. */
  // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection)
  bool has_left = server.has_left, is_taken = !has_left && read(server.fd, &token, 1) == 1;
  if (is_taken)
    server.held[token]++;
  braid__critical_leave(&server.section);
  if (has_left || !(watched[1].revents & POLLIN)) /* none will come, so do not spin */
    poll(watched, 1, timeout_ms);
  return is_taken ? token : NO_TOKEN;
}

void braid__jobserver_give(int token) {
  braid__critical_enter(&server.section);
  if (!server.has_left)
    write_back((unsigned char)token);
  braid__critical_leave(&server.section);
}
