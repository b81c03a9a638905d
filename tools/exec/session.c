#include "session.h"

#include "support/text.h"
#include "trace/merge.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns the link's path, for free(). */
static char *make_link(const Session *session, const char *name, const char *target) {
  char *path = braid__format("%s/%s", session->folder.path, name);
  (void)!symlink(target, path);
  return path;
}

/* LD_PRELOAD cannot hold a path that has a space or a colon, so such a one is reached by a link. */
static Problem preload_library(const Session *session) {
  char *program = realpath("/proc/self/exe", NULL);
  if (!program)
    return braid__problem("cannot find this program in /proc: %s", strerror(errno));
  char *beside =
      braid__format("%.*s/" BRAID_PRELOAD_LIBRARY, (int)(strrchr(program, '/') - program), program);
  char *library = realpath(beside, NULL);
  Problem problem =
      library ? NULL : braid__problem("cannot find '%s': %s", beside, strerror(errno));
  if (library && strpbrk(library, ": ")) {
    char *link = make_link(session, "preload.so", library);
    free(library);
    if (strpbrk(library = link, ": "))
      problem = braid__problem("the paths of both Braid and TMPDIR have a space or a colon, which "
                               "LD_PRELOAD cannot hold; set TMPDIR to another folder");
  }
  const char *others = getenv("LD_PRELOAD");
  if (!problem && !(others && strstr(others, library))) {
    char *all =
        others && *others ? braid__format("%s:%s", others, library) : braid__format("%s", library);
    setenv("LD_PRELOAD", all, true);
    free(all);
  }
  free(library);
  free(beside);
  free(program);
  return problem;
}

/* Every process reads the declarations for itself. */
static Problem check_declaration_files(const Settings *settings) {
  struct stat file, trace;
  bool has_trace = settings->harness.trace && stat(settings->harness.trace, &trace) == 0;
  BRAID_EACH (path, settings->declaration_files) {
    if (stat(*path, &file) != 0 || !S_ISREG(file.st_mode))
      return braid__problem("the declarations in '%s' can be read only once; save them in a file",
                            *path);
    if (has_trace && file.st_dev == trace.st_dev && file.st_ino == trace.st_ino)
      return braid__problem("the trace would replace the declarations in '%s'", *path);
  }
  return NULL;
}

Problem session_open(Session *session, const AttachOptions *options) {
  const char *trace = options->settings.harness.trace;
  const char *earlier[] = {options->settings.harness.replay, options->settings.harness.order_from};
  *session = (Session){.options = options};
  Problem problem = check_declaration_files(&options->settings);
  if (problem)
    return problem;
  for (size_t i = 0; i < BRAID_COUNT(earlier); i++)
    if (earlier[i] && access(earlier[i], R_OK) != 0)
      return braid__problem("cannot open '%s': %s", earlier[i], strerror(errno));
  if (trace && !(session->trace = braid__output_open(trace)))
    return braid__problem("cannot open the trace file '%s': %s", trace, strerror(errno));
  int error = braid__scratch_make(&session->folder);
  if (error)
    return braid__problem("cannot make a folder in '%s': %s", braid__scratch_parent(),
                          strerror(error));
  char *folder = realpath(session->folder.path, NULL);
  if (!folder)
    return braid__problem("cannot find '%s': %s", session->folder.path, strerror(errno));
  setenv(BRAID_SESSION_VARIABLE, folder, true);
  free(folder);
  if (!options->keeps_allocator)
    free(make_link(session, BRAID_SESSION_ALLOCATOR, BRAID_ALLOCATOR_SONAME));
  return preload_library(session);
}

/* The files with this prefix, sorted, for globfree. */
static glob_t files_of(const Session *session, const char *prefix) {
  Text pattern = {0};
  for (const char *next = session->folder.path; *next; next++)
    braid__text_printf(&pattern, *next == '/' ? "%c" : "\\%c", *next);
  braid__text_printf(&pattern, "/%s*", prefix);
  glob_t found = {0};
  glob(braid__text_string(&pattern), 0, NULL, &found);
  free(pattern.data);
  return found;
}

/* Every MLIR has the first of these messages, and every Braid the second. */
static bool holds_mlir_without_braid(const char *path) {
  static const char mlir[] = "' pass manager on '", braid[] = "the one Braid was built for";
  struct stat info;
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  size_t size = fd >= 0 && fstat(fd, &info) == 0 ? (size_t)info.st_size : 0;
  void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
  bool holds = bytes != MAP_FAILED && memmem(bytes, size, mlir, strlen(mlir)) &&
               !memmem(bytes, size, braid, strlen(braid));
  munmap(bytes, size);
  close(fd);
  return holds;
}

static void explain_if_unattached(const char *link) {
  char *path = realpath(link, NULL);
  if (path && holds_mlir_without_braid(path)) {
    bool is_shared = strstr(path, "/libMLIR.so") || strstr(path, "/libMLIRPass.so");
    fprintf(stderr, "%s: warning: '%s' ran without Braid, since %s\n", braid__program_name(), path,
            is_shared ? "it is not the build of MLIR " BRAID_MLIR_VERSION
                        " that Braid was built for; build Braid against it"
                      : "it has MLIR linked in; link it with Braid::attach");
  }
  free(path);
}

static void warn_of_unknown_names(const Session *session) {
  glob_t links = files_of(session, BRAID_SESSION_UNKNOWN);
  for (size_t i = 0; i < links.gl_pathc; i++) {
    const char *key = strrchr(links.gl_pathv[i], '/') + strlen("/" BRAID_SESSION_UNKNOWN);
    char *known = braid__format("%s/" BRAID_SESSION_KNOWN "%s", session->folder.path, key);
    char warning[PATH_MAX] = {0};
    if (lstat(known, &(struct stat){0}) != 0 &&
        readlink(links.gl_pathv[i], warning, sizeof warning - 1) > 0)
      fprintf(stderr, "%s: warning: %s\n", braid__program_name(), warning);
    free(known);
  }
  globfree(&links);
}

static Problem write_trace(Session *session) {
  const BraidHarnessOptions *options = &session->options->settings.harness;
  glob_t parts = files_of(session, BRAID_SESSION_TRACE);
  if (parts.gl_pathc == 0)
    fprintf(stderr, "%s: warning: no MLIR pass ran on Braid, so there is no trace\n",
            braid__program_name());
  else
    braid__traces_merge((const char *const *)parts.gl_pathv, parts.gl_pathc,
                        &(BraidTraceOptions){braid__output_write, session->trace,
                                             .max_bytes = options->max_trace_bytes});
  int error = 0;
  if (parts.gl_pathc == 0)
    braid__output_discard(session->trace);
  else
    error = braid__output_commit(session->trace);
  globfree(&parts);
  return error ? braid__problem("cannot write the trace file '%s': %s", options->trace,
                                strerror(error))
               : NULL;
}

Problem session_close(Session *session) {
  glob_t binaries = files_of(session, BRAID_SESSION_BINARY);
  for (size_t i = 0; i < binaries.gl_pathc; i++)
    explain_if_unattached(binaries.gl_pathv[i]);
  globfree(&binaries);
  warn_of_unknown_names(session);
  Problem problem = session->trace ? write_trace(session) : NULL;
  braid__scratch_remove(&session->folder);
  return problem;
}
