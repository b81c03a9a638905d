/* --emit-exe: the system's C compiler links the host code with the runtime. */
#include "host.h"

#include "harness.h"
#include "support/process.h"

#include <dlfcn.h>
#include <llvm-c/Core.h>

typedef struct Link {
  Scratch scratch;
  Names words; /* each for free() */
} Link;

static void add(Link *link, const char *word) {
  braid__names_add(&link->words, braid__format("%s", word));
}

/* The executable looks for the library where it is now, after looking beside itself. */
static void add_library(Link *link, const char *path) {
  char *real = realpath(path, NULL);
  add(link, real ? real : path);
  if (!real)
    return; /* the linker will say so */
  *strrchr(real, '/') = '\0';
  const char *words[] = {"-Xlinker", "-rpath", "-Xlinker", real};
  for (size_t i = 0; i < BRAID_COUNT(words); i++)
    add(link, words[i]);
  free(real);
}

static bool run_linker(Link *link, const Request *request, const char *object,
                       const char *program) {
  Dl_info runtime;
  if (!dladdr((void *)braid_gpu_runtime_open, &runtime))
    braid__fatal("the runtime library is in no file");
  const char *compiler = getenv("CC");
  const char *words[] = {compiler && *compiler ? compiler : "cc", object, "-o", program,
                         "-Wl,-rpath,$ORIGIN"};
  for (size_t i = 0; i < BRAID_COUNT(words); i++)
    add(link, words[i]);
  BRAID_EACH (path, request->libraries)
    add_library(link, *path);
  add_library(link, runtime.dli_fname);
  add(link, "-lm");

  char *log_path = braid__format("%s/log", link->scratch.path);
  int status = 0, error = braid__process_run(link->words.items, log_path, &status);
  Text log = {0};
  braid__text_add_file(&log, log_path);
  if (error)
    braid__complain("cannot run '%s' to link: %s; set CC", words[0], strerror(error));
  else if (status)
    braid__complain("'%s' cannot link the program; name any missing library with --shared-libs\n%s",
                    words[0], braid__text_string(&log));
  free(log.data);
  free(log_path);
  return !error && !status;
}

static bool deliver(const char *program, const char *destination) {
  Text bytes = {0};
  int error = braid__text_add_file(&bytes, program);
  if (error)
    braid__complain("cannot read what the linker made: %s", strerror(error));
  Output *output = error ? NULL : braid__open_file(destination, "executable");
  if (output) {
    braid__output_make_executable(output);
    braid__output_write(output, bytes.data, bytes.length);
  }
  free(bytes.data);
  return output && braid__commit_file(output, destination, "executable");
}

bool host_link(const Request *request, LLVMMemoryBufferRef object) {
  Link link = {0};
  int error = braid__scratch_make(&link.scratch);
  const char *folder = error ? "" : link.scratch.path;
  char *input = braid__format("%s/host.o", folder), *program = braid__format("%s/program", folder);
  if (!error)
    error = braid__output_save(input, LLVMGetBufferStart(object), LLVMGetBufferSize(object));
  if (error)
    braid__complain("cannot write in '%s': %s", braid__scratch_parent(), strerror(error));
  bool linked =
      !error && run_linker(&link, request, input, program) && deliver(program, request->executable);

  braid__scratch_remove(&link.scratch);
  BRAID_EACH (word, link.words)
    free((void *)*word);
  free((void *)link.words.items);
  free(program);
  free(input);
  LLVMDisposeMemoryBuffer(object);
  return linked;
}
