/* Where paths lead, whether or not a file is there yet. Each string that is returned is for free().
 */
#ifndef BRAID_SUPPORT_PATHS_H
#define BRAID_SUPPORT_PATHS_H

#include <stdbool.h>
#include <sys/stat.h>

/* The result ends with a slash. */
char *braid__directory_of(const char *path);

/* Returns `path`, or what it leads to if it names a symbolic link. Returns null for a link in
 * /proc, as behind /dev/stdout: that stands for a descriptor, not a name. */
char *braid__follow_links(const char *path);

/* Like realpath, but any part of the way may be missing. */
char *braid__resolve_path(const char *path);

static inline bool braid__is_same_inode(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
