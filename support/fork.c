/* The child sends the length of its result first, which tells a whole one from a part. Its exit
 * status would not do, since the program may reap its children or ignore them. */
#include "support/fork.h"

#include "support/os.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void leave(void) { _exit(EXIT_SUCCESS); }

static void silence_files(int kept) {
  int null = open("/dev/null", O_RDWR);
  DIR *files = opendir("/proc/self/fd");
  if (null < 0 || !files)
    leave();
  for (const struct dirent *entry; (entry = readdir(files));) {
    int fd = (int)strtol(entry->d_name, NULL, 10);
    if (fd != kept && fd != dirfd(files))
      dup2(null, fd);
  }
  closedir(files);
}

static _Noreturn void be_child(void (*work)(void *, Text *), void *data, int fd) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  for (int number = 1; number < NSIG; number++)
    signal(number, SIG_DFL);
  atexit(leave); /* which then comes first */
  silence_files(fd);
  Text result = {0};
  work(data, &result);
  if (braid__write_all(fd, (const char *)&result.length, sizeof result.length) == 0)
    braid__write_all(fd, result.data, result.length);
  leave();
}

Forked braid__fork_start(void (*work)(void *, Text *), void *data, int (*own_fork)(void)) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return (Forked){.error = errno};
  pid_t child = own_fork ? own_fork() : fork();
  if (child == 0)
    be_child(work, data, ends[1]);
  int error = child < 0 ? BRAID_MAX(errno, 1) : 0;
  close(ends[1]);
  if (error)
    close(ends[0]);
  return (Forked){child, ends[0], error};
}

static void reap(Forked forked) {
  while (waitpid(forked.child, NULL, 0) < 0 && errno == EINTR) {
  }
  close(forked.pipe);
}

void braid__fork_cancel(Forked forked) {
  if (forked.error)
    return;
  kill(forked.child, SIGKILL);
  reap(forked);
}

/* Returns false if the child hangs. Looks are counted, so that time in which both processes were
 * stopped is not. */
static bool await_output(Forked forked, uint64_t usual_ns) {
  enum { LOOK_MS = 100, LEAST_IDLE_LOOKS = 30, LEAST_LOOKS = 600, SLOWDOWN = 50 };
  uint64_t usual_looks = usual_ns / 1000000 / LOOK_MS, cpu_ns = 0, idle_looks = 0;
  clockid_t clock;
  bool has_clock = clock_getcpuclockid(forked.child, &clock) == 0;
  for (uint64_t looks = 0; !usual_ns || (looks < LEAST_LOOKS + SLOWDOWN * usual_looks &&
                                         idle_looks < LEAST_IDLE_LOOKS + 2 * usual_looks);
       looks++) {
    if (poll(&(struct pollfd){forked.pipe, POLLIN, 0}, 1, LOOK_MS) > 0)
      return true;
    uint64_t before_ns = cpu_ns;
    cpu_ns = has_clock ? braid__clock_ns(clock) : cpu_ns + 1;
    idle_looks = cpu_ns == before_ns ? idle_looks + 1 : 0;
  }
  return false;
}

static bool read_all(int fd, char *bytes, size_t length) {
  for (ssize_t got; length > 0; bytes += got, length -= (size_t)got)
    if ((got = TEMP_FAILURE_RETRY(read(fd, bytes, length))) <= 0)
      return false;
  return true;
}

ForkEnd braid__fork_finish(Forked forked, uint64_t usual_ns, Text *result) {
  if (forked.error)
    return FORK_NOT_STARTED;
  if (!await_output(forked, usual_ns)) {
    braid__fork_cancel(forked);
    return FORK_HUNG;
  }
  size_t length;
  bool has_returned = read_all(forked.pipe, (char *)&length, sizeof length) &&
                      read_all(forked.pipe, braid__text_reserve(result, length), length);
  result->length += has_returned ? length : 0;
  reap(forked);
  return has_returned ? FORK_RETURNED : FORK_CRASHED;
}
