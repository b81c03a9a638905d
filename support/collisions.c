/* A file is known by its device and inode, so links and other spellings of a path make no
 * difference. One that does not exist yet is known by the deepest directory on its way that does,
 * and by the rest of the way.
 *
 * Devices and sockets keep nothing that a write could destroy, so they collide with nothing. Nor
 * does a pipe, unless the program is to be at both of its ends. */
#include "support/collisions.h"

#include "support/paths.h"
#include "support/text.h"

#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Place {
  struct stat status; /* all zero if nothing can be learned */
  char *rest;         /* empty if the file exists; otherwise it begins with a slash */
} Place;

typedef struct File {
  const FileUse *use;
  Place place;
  char *resolved; /* its path; null for a standard stream */
  bool is_stream; /* it is written through an open descriptor, and not replaced */
} File;

static Place place_of(const char *resolved) {
  Place place = {0};
  char *existing = braid__format("%s", resolved), *slash;
  while (stat(*existing ? existing : "/", &place.status) != 0 && (slash = strrchr(existing, '/')))
    *slash = '\0';
  place.rest = braid__format("%s", resolved + strlen(existing));
  free(existing);
  return place;
}

static bool is_same_place(const Place *a, const Place *b) {
  return braid__is_same_inode(&a->status, &b->status) && strcmp(a->rest, b->rest) == 0;
}

static Place place_of_descriptor(int fd) {
  Place place = {.rest = braid__format("%s", "")};
  fstat(fd, &place.status);
  return place;
}

static File locate(const FileUse *use) {
  if (strcmp(use->path, "-") == 0 && use->access != FILE_DIRECTORY)
    return (File){use, place_of_descriptor(use->access == FILE_READ ? STDIN_FILENO : STDOUT_FILENO),
                  .is_stream = true};
  char *target = braid__follow_links(use->path);
  File file = {use, .resolved = braid__resolve_path(use->path), .is_stream = !target};
  free(target);
  /* A descriptor may stand for a pipe or a deleted file, which no other path leads to. */
  file.place = place_of(file.is_stream ? use->path : file.resolved);
  return file;
}

static bool can_be_destroyed(const Place *place) {
  return *place->rest || S_ISREG(place->status.st_mode) || S_ISBLK(place->status.st_mode);
}

static bool destroys(const File *writer, const File *other) {
  const FileUse *own = writer->use, *theirs = other->use;
  if (!is_same_place(&writer->place, &other->place) ||
      (own->may_replace && strcmp(own->may_replace, theirs->what) == 0))
    return false;
  if (theirs->access == FILE_READ)
    return can_be_destroyed(&writer->place) || S_ISFIFO(writer->place.status.st_mode);
  bool take_turns = writer->is_stream && other->is_stream && own->access == FILE_WRITTEN &&
                    theirs->access == FILE_WRITTEN;
  return !take_turns && can_be_destroyed(&writer->place);
}

/* Whether the file is to be written where the directory, or one around it, has to be. One that is
 * only read comes to no harm there, since making the directory fails. */
static bool is_in_the_way(const File *directory, const File *file) {
  const char *way = directory->place.rest;
  size_t length = strlen(file->place.rest);
  return file->use->access != FILE_READ && can_be_destroyed(&file->place) &&
         braid__is_same_inode(&directory->place.status, &file->place.status) &&
         strncmp(way, file->place.rest, length) == 0 && (way[length] == '/' || !way[length]);
}

static bool would_be_written_in(const File *directory, const File *file) {
  const char *name = file->resolved ? strrchr(file->resolved, '/') : NULL;
  size_t depth = name && directory->use->depth_of ? directory->use->depth_of(name + 1) : 0;
  if (depth == 0)
    return false;
  char *above = braid__format("%s", file->resolved), *slash;
  for (; depth > 0 && (slash = strrchr(above, '/')); depth--)
    *slash = '\0';
  Place place = place_of(above);
  bool is_inside = depth == 0 && is_same_place(&place, &directory->place);
  free(place.rest);
  free(above);
  return is_inside;
}

static bool collide(const File *file, const File *other) {
  if (file == other || file->use->access == FILE_READ || other->use->access == FILE_DIRECTORY)
    return false;
  if (file->use->access == FILE_DIRECTORY)
    return is_in_the_way(file, other) || would_be_written_in(file, other);
  return destroys(file, other);
}

static Problem describe(const FileUse *writer, const FileUse *other) {
  if (writer->access == FILE_DIRECTORY || strcmp(writer->path, other->path) == 0)
    return braid__problem("%s would replace %s '%s'", writer->what, other->what, other->path);
  return braid__problem("%s would replace %s '%s', which is the same file as '%s'", writer->what,
                        other->what, other->path, writer->path);
}

/* Whatever went to standard error would be lost with the file that is replaced. */
static Problem check_standard_error(const File *file) {
  if (file->is_stream || file->use->access == FILE_READ)
    return NULL;
  Place errors = place_of_descriptor(STDERR_FILENO);
  bool collides = can_be_destroyed(&errors) && is_same_place(&file->place, &errors);
  free(errors.rest);
  return collides ? braid__problem("%s would replace '%s', where standard error goes",
                                   file->use->what, file->use->path)
                  : NULL;
}

typedef BRAID_ARRAY(File) Files;

static Problem check_file(const Files *files, const File *file) {
  BRAID_EACH (other, *files)
    if (collide(file, other))
      return describe(file->use, other->use);
  return check_standard_error(file);
}

/* The program itself has no name here, and the kernel's own library has no file. */
static int add_library(struct dl_phdr_info *library, size_t size, void *data) {
  (void)size;
  FileUses *libraries = data;
  if (strchr(library->dlpi_name, '/'))
    BRAID_PUSH(*libraries,
               (FileUse){"the loaded library", library->dlpi_name, .access = FILE_READ});
  return 0;
}

Problem braid__find_collision(const FileUse *uses, size_t count) {
  Files files = {0};
  for (size_t i = 0; i < count; i++)
    if (uses[i].path && *uses[i].path)
      BRAID_PUSH(files, locate(&uses[i]));
  FileUses libraries = {0};
  dl_iterate_phdr(add_library, &libraries);
  BRAID_EACH (library, libraries)
    BRAID_PUSH(files, (File){library, .place = place_of(library->path)});

  /* Of two that are written, the message blames the later. */
  Problem problem = NULL;
  for (size_t i = files.count; i-- > 0 && !problem;)
    problem = check_file(&files, &files.items[i]);

  BRAID_EACH (file, files) {
    free(file->place.rest);
    free(file->resolved);
  }
  free(files.items);
  free(libraries.items);
  return problem;
}
