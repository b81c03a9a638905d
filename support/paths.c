#include "support/paths.h"

#include "support/text.h"

#include <limits.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

/* As many as Linux itself follows. */
enum { MAX_LINKS = 40 };

char *braid__directory_of(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? braid__copy_string(path, (size_t)(slash - path) + 1) : braid__format("./");
}

char *braid__follow_links(const char *path) {
  char *current = braid__format("%s", path), link[PATH_MAX];
  for (int i = 0; i < MAX_LINKS; i++) {
    ssize_t length = readlink(current, link, sizeof link);
    if (length <= 0)
      break;
    char *directory = braid__directory_of(current);
    struct statfs system;
    bool is_descriptor = statfs(directory, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
    free(current);
    current = is_descriptor
                  ? NULL
                  : braid__format("%s%.*s", *link == '/' ? "" : directory, (int)length, link);
    free(directory);
    if (!current)
      break;
  }
  return current;
}

static void drop_last_name(Text *resolved) {
  const char *slash = strrchr(braid__text_string(resolved), '/');
  resolved->length = slash ? (size_t)(slash - resolved->data) : 0;
}

/* Goes along `path` from `resolved`, which has no links in it and is empty for the root. */
static void walk(Text *resolved, const char *path, unsigned *links_left) {
  if (*path == '/')
    resolved->length = 0;
  char *copy = braid__format("%s", path), link[PATH_MAX];
  for (char *rest = copy, *name; (name = strsep(&rest, "/"));) {
    if (strcmp(name, "..") == 0) {
      drop_last_name(resolved);
    } else if (*name && strcmp(name, ".") != 0) {
      braid__text_printf(resolved, "/%s", name);
      ssize_t length = readlink(braid__text_string(resolved), link, sizeof link);
      if (length <= 0 || *links_left == 0)
        continue;
      --*links_left;
      drop_last_name(resolved);
      char *target = braid__copy_string(link, (size_t)length);
      walk(resolved, target, links_left);
      free(target);
    }
  }
  free(copy);
}

char *braid__resolve_path(const char *path) {
  Text resolved = {0};
  char *current = getcwd(NULL, 0);
  if (current && strcmp(current, "/") != 0)
    braid__text_puts(&resolved, current);
  free(current);
  walk(&resolved, path, &(unsigned){MAX_LINKS});
  if (resolved.length == 0)
    braid__text_puts(&resolved, "/");
  return braid__text_string(&resolved);
}
