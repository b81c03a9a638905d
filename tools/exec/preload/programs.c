/* An allocator must be there from a program's first instruction, so its parent has to choose it.
 * The parent reads which libraries the program needs. */
#include "preload/programs.h"

#include "attach/session.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char preload[] = "LD_PRELOAD=";

void report_binary(const char *session, const char *path) {
  char target[PATH_MAX], link[PATH_MAX];
  struct stat info;
  if (stat(path, &info) != 0 || !realpath(path, target))
    return;
  snprintf(link, sizeof link, "%s/" BRAID_SESSION_BINARY "%jx-%jx", session, (uintmax_t)info.st_dev,
           (uintmax_t)info.st_ino);
  (void)!symlink(target, link);
}

typedef struct File {
  const char *bytes;
  size_t size;
} File;

/* Returns null unless all of that lies in the file. */
static const void *part_of(File file, size_t offset, size_t size) {
  return offset <= file.size && size <= file.size - offset ? file.bytes + offset : NULL;
}

typedef struct Needs {
  bool is_native, has_mlir, has_allocator;
} Needs;

static Needs needs_of(File file) {
  const ElfW(Ehdr) *header = part_of(file, 0, sizeof *header);
  if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
      header->e_phentsize != sizeof(ElfW(Phdr)))
    return (Needs){0};
  const ElfW(Phdr) *segments = part_of(file, header->e_phoff, header->e_phnum * sizeof *segments);
  const ElfW(Dyn) *entries = NULL;
  size_t count = 0, strings = 0;
  for (size_t i = 0; segments && !entries && i < header->e_phnum; i++)
    if (segments[i].p_type == PT_DYNAMIC &&
        (entries = part_of(file, segments[i].p_offset, segments[i].p_filesz)))
      count = segments[i].p_filesz / sizeof *entries;
  for (size_t i = 0; i < count; i++)
    for (size_t j = 0; entries[i].d_tag == DT_STRTAB && j < header->e_phnum; j++)
      if (segments[j].p_type == PT_LOAD &&
          entries[i].d_un.d_ptr - segments[j].p_vaddr < segments[j].p_filesz)
        strings = entries[i].d_un.d_ptr - segments[j].p_vaddr + segments[j].p_offset;

  Needs needs = {.is_native = true};
  for (size_t i = 0; i < count; i++) {
    size_t offset = strings + entries[i].d_un.d_val;
    const char *name = entries[i].d_tag == DT_NEEDED ? part_of(file, offset, 1) : NULL;
    if (!name || !memchr(name, '\0', file.size - offset))
      continue;
    needs.has_mlir |= strcmp(name, BRAID_MLIR_SONAME) == 0;
    needs.has_allocator |=
        strstr(name, "alloc") || strstr(name, "san.so") || strstr(name, "clang_rt");
  }
  return needs;
}

/* Returns whether the program should get the allocator. */
static bool inspect(const char *session, const char *path) {
  struct stat info;
  int fd = stat(path, &info) == 0 && S_ISREG(info.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (fd < 0)
    return false;
  void *bytes = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  close(fd);
  if (bytes == MAP_FAILED)
    return false;
  Needs needs = needs_of((File){bytes, (size_t)info.st_size});
  munmap(bytes, (size_t)info.st_size);
  if (needs.is_native && !needs.has_mlir && info.st_size >= MIN_MLIR_BYTES)
    report_binary(session, path); /* a wholly static program cannot do that itself */
  return needs.has_mlir && !needs.has_allocator;
}

static const char *look_up(const char *name, char path[PATH_MAX]) {
  for (const char *folder = getenv("PATH"); folder && !strchr(name, '/');) {
    const char *colon = strchr(folder, ':');
    int length = (int)strcspn(folder, ":");
    snprintf(path, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", name);
    if (access(path, X_OK) == 0)
      return path;
    folder = colon ? colon + 1 : NULL;
  }
  return name;
}

/* Writes a colon and the allocator's name. Returns false if the session has none. */
static bool read_allocator(const char *session, char suffix[NAME_MAX]) {
  char link[PATH_MAX];
  snprintf(link, sizeof link, "%s/" BRAID_SESSION_ALLOCATOR, session);
  memset(suffix, 0, NAME_MAX);
  suffix[0] = ':';
  return readlink(link, suffix + 1, NAME_MAX - 2) > 0;
}

int start_program(const char *session, const char *program, bool searches, char *const *environment,
                  int (*start)(char *const *, void *), void *data) {
  char path[PATH_MAX], suffix[NAME_MAX];
  size_t count = 0;
  const char *preloads = NULL;
  for (; environment && environment[count]; count++)
    if (strncmp(environment[count], preload, strlen(preload)) == 0)
      preloads = environment[count];
  /* Whatever else the user preloads may be an allocator. */
  if (!session || !program || !inspect(session, searches ? look_up(program, path) : program) ||
      !preloads || strpbrk(preloads, ": ") || !read_allocator(session, suffix))
    return start(environment, data);

  char entry[strlen(preloads) + sizeof suffix], *changed[count + 1];
  stpcpy(stpcpy(entry, preloads), suffix);
  for (size_t i = 0; i <= count; i++)
    changed[i] = environment[i] == preloads ? entry : environment[i];
  return start(changed, data);
}

void stop_preloading_allocator(const char *session) {
  char *preloads = getenv("LD_PRELOAD"), suffix[NAME_MAX];
  char *last = preloads ? strrchr(preloads, ':') : NULL;
  if (last && last == strchr(preloads, ':') && read_allocator(session, suffix) &&
      strcmp(last, suffix) == 0)
    *last = '\0';
}
