#include "support/process.h"

#include "support/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

const char *braid__scratch_parent(void) {
  const char *parent = getenv("TMPDIR");
  return parent && *parent ? parent : P_tmpdir;
}

/* opendir and nftw allocate, which a signal handler must not. */
static void remove_at(int parent, const char *name) {
  if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || unlinkat(parent, name, 0) == 0)
    return;
  int directory = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (directory >= 0) {
    _Alignas(struct dirent64) char entries[4 * sizeof(struct dirent64)];
    for (ssize_t length; (length = getdents64(directory, entries, sizeof entries)) > 0;)
      for (ssize_t at = 0; at < length; at += ((struct dirent64 *)&entries[at])->d_reclen)
        remove_at(directory, ((struct dirent64 *)&entries[at])->d_name);
    close(directory);
  }
  unlinkat(parent, name, AT_REMOVEDIR);
}

static void remove_tree(void *path) { remove_at(AT_FDCWD, path); }

int braid__scratch_make(Scratch *scratch) {
  char *path = braid__format("%s/braid-XXXXXX", braid__scratch_parent());
  braid__cleanups_lock();
  int error = mkdtemp(path) ? 0 : errno;
  if (!error)
    braid__cleanup_add(&scratch->cleanup, remove_tree, scratch->path = path);
  braid__cleanups_unlock();
  if (!scratch->path)
    free(path);
  return error;
}

void braid__scratch_remove(Scratch *scratch) {
  if (!scratch->path)
    return;
  braid__cleanups_lock();
  remove_tree(scratch->path);
  braid__cleanup_remove(&scratch->cleanup);
  braid__cleanups_unlock();
  free(scratch->path);
  scratch->path = NULL;
}

static void stop_child(void *data) {
  pid_t child = *(pid_t *)data;
  kill(-child, SIGKILL);
  waitpid(child, NULL, 0);
}

/* The child leads a process group, so that stopping a wrapper script stops what it has started. */
static int spawn(const char *const *arguments, const char *log, pid_t *child) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  int error =
      posix_spawnp(child, arguments[0], &actions, &attributes, (char *const *)arguments, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

int braid__process_run(const char *const *arguments, const char *log, int *status) {
  pid_t child;
  Cleanup cleanup;
  braid__cleanups_lock();
  int error = spawn(arguments, log, &child);
  if (!error)
    braid__cleanup_add(&cleanup, stop_child, &child);
  braid__cleanups_unlock();
  if (error)
    return error;

  /* Until it is reaped, its number cannot pass to a stranger whom the cleanup would kill. */
  TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED | WNOWAIT));
  braid__cleanups_lock();
  error = waitpid(child, status, 0) < 0 ? errno : 0;
  braid__cleanup_remove(&cleanup);
  braid__cleanups_unlock();
  return error;
}
