/* The child ends its result with a byte of its own. Its exit status would not do, since the program
 * may reap its children or ignore them. */
#include "support/fork.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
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
  FILE *file = fdopen(fd, "w");
  if (file && fwrite(braid__text_string(&result), 1, result.length + 1, file) == result.length + 1)
    fflush(file);
  leave();
}

bool braid__work_in_fork(void (*work)(void *, Text *), void *data, Text *result) {
  int fd = memfd_create("result", MFD_CLOEXEC);
  pid_t child = fd < 0 ? -1 : fork();
  if (child == 0)
    be_child(work, data, fd);
  while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR) {
  }
  char *path = braid__format("/proc/self/fd/%d", fd);
  size_t before = result->length;
  bool has_returned = braid__text_add_file(result, path) == 0 && result->length > before;
  result->length -= has_returned;
  free(path);
  close(fd);
  return has_returned;
}
