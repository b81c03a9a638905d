#include "support/output.h"

#include "support/cleanup.h"
#include "support/os.h"
#include "support/paths.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct Output {
  int fd;
  int error;
  char *target; /* null when written directly */

  /* Where it can be, the temporary file is nameless until the last moment, so that not even SIGKILL
   * leaves it behind. */
  char *temporary; /* the target's directory, and room for a name */
  size_t directory_length;
  bool is_named;
  Cleanup cleanup;
};

enum { NAME_ROOM = 48 };

static void remove_temporary(void *output) { unlink(((Output *)output)->temporary); }

/* Gives the temporary file a fresh name, creating it if it does not exist yet. */
static bool name_temporary(Output *output) {
  static unsigned serial;
  char nameless[NAME_ROOM], *path = output->temporary;
  snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", output->fd);
  bool exists = output->fd >= 0;
  braid__cleanups_lock();
  do {
    snprintf(path + output->directory_length, NAME_ROOM, ".braid-%d-%u.tmp", getpid(), serial++);
    if (!exists)
      output->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    output->is_named = exists ? linkat(AT_FDCWD, nameless, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0
                              : output->fd >= 0;
  } while (!output->is_named && errno == EEXIST);
  if (output->is_named)
    braid__cleanup_add(&output->cleanup, remove_temporary, output);
  else
    output->error = errno;
  braid__cleanups_unlock();
  return output->is_named;
}

/* Renames the temporary file to the target, or else removes it. */
static void drop_name(Output *output, bool replaces) {
  if (!output->is_named)
    return;
  braid__cleanups_lock();
  if (replaces && rename(output->temporary, output->target) != 0)
    output->error = errno;
  if (!replaces || output->error)
    remove_temporary(output);
  braid__cleanup_remove(&output->cleanup);
  braid__cleanups_unlock();
  output->is_named = false;
}

static void open_temporary(Output *output, const struct stat *old) {
  if (old && access(output->target, W_OK) != 0) {
    output->error = errno;
    return;
  }
  char *directory = braid__directory_of(output->target);
  if (access("/proc/self/fd", X_OK) == 0)
    output->fd = open(directory, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  output->directory_length = strlen(directory);
  output->temporary = braid__resize(directory, output->directory_length + NAME_ROOM, 1);
  if ((output->fd >= 0 || name_temporary(output)) && old) {
    /* Only root may give a file away; anyone else just comes to own the new one. */
    (void)!fchown(output->fd, old->st_uid, old->st_gid);
    fchmod(output->fd, old->st_mode & ALLPERMS);
  }
}

/* A second descriptor for the file behind a standard stream would have an offset of its own, and
 * the two would write over each other. */
static int open_directly(const char *path, const struct stat *old) {
  struct stat stream;
  for (int fd = STDOUT_FILENO; old && S_ISREG(old->st_mode) && fd <= STDERR_FILENO; fd++)
    if (fstat(fd, &stream) == 0 && braid__is_same_inode(old, &stream))
      return fcntl(fd, F_DUPFD_CLOEXEC, 0);
  return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

static Output *open_output(const char *path, bool is_in_place) {
  Output *output = BRAID_NEW(Output);
  output->fd = -1;
  struct stat old;
  bool is_stdout = strcmp(path, "-") == 0, exists = !is_stdout && stat(path, &old) == 0;
  bool is_file = !is_stdout && (exists ? S_ISREG(old.st_mode) : errno == ENOENT && *path);
  char *target = is_file ? braid__follow_links(path) : NULL;
  if (target && !is_in_place) {
    output->target = target;
    open_temporary(output, exists ? &old : NULL);
  } else {
    output->fd = is_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                 : target  ? open(target, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)
                           : open_directly(path, exists ? &old : NULL);
    output->error = output->fd < 0 ? errno : 0;
    free(target);
  }
  int error = output->error;
  if (!error)
    return output;
  braid__output_discard(output);
  errno = error;
  return NULL;
}

Output *braid__output_open(const char *path) { return open_output(path, false); }

Output *braid__output_open_in_place(const char *path) { return open_output(path, true); }

bool braid__output_has_failed(const Output *output) { return output->error != 0; }

bool braid__output_write(void *data, const char *bytes, size_t length) {
  Output *output = data;
  if (!output->error)
    output->error = braid__write_all(output->fd, bytes, length);
  return !output->error;
}

bool braid__output_write_unless_ending(void *data, const char *bytes, size_t length) {
  enum { PATIENCE_MS = 1000 };
  Output *output = data;
  while (!output->target && length > 0 && !output->error) {
    size_t piece = BRAID_MIN(length, PIPE_BUF); /* which a ready pipe takes at once */
    if (poll(&(struct pollfd){.fd = output->fd, .events = POLLOUT}, 1, PATIENCE_MS) > 0) {
      braid__output_write(output, bytes, piece);
      bytes += piece;
      length -= piece;
    } else if (braid__is_ending()) {
      output->error = EINTR;
    }
  }
  return braid__output_write(output, bytes, length);
}

void braid__output_make_executable(Output *output) {
  struct stat info;
  if (output->target && fstat(output->fd, &info) == 0)
    fchmod(output->fd, (info.st_mode & ALLPERMS) | (info.st_mode & 0444) >> 2);
}

int braid__output_publish(Output *output) {
  if (output->target && !output->is_named && !output->error)
    name_temporary(output);
  /* Some file systems report a full disk only here. */
  if (close(output->fd) != 0 && !output->error)
    output->error = errno;
  output->fd = -1;
  drop_name(output, !output->error);
  return output->error;
}

int braid__output_commit(Output *output) {
  int error = braid__output_publish(output);
  braid__output_discard(output);
  return error;
}

void braid__output_discard(Output *output) {
  if (!output)
    return;
  if (output->fd >= 0)
    close(output->fd);
  drop_name(output, false);
  free(output->temporary);
  free(output->target);
  free(output);
}

int braid__output_save(const char *path, const char *bytes, size_t length) {
  Output *output = braid__output_open(path);
  if (!output)
    return errno;
  braid__output_write(output, bytes, length);
  return braid__output_commit(output);
}

void braid__make_parent_directories(const char *path) {
  for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
    char *directory = braid__copy_string(path, (size_t)(slash - path) + 1);
    mkdir(directory, 0777);
    free(directory);
  }
}
