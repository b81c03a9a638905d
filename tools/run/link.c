/* --emit-exe: the system's C compiler links the host code with the runtime. */
#include "host.h"

#include <dlfcn.h>
#include <llvm-c/Core.h>

/* The executable looks for the library where it is now, after looking beside itself. */
static void add_library(StringList *command, const char *path) {
  char *real = realpath(path, NULL);
  braid__list_add(command, real ? real : path);
  if (!real)
    return; /* the linker will say so */
  *strrchr(real, '/') = '\0';
  const char *words[] = {"-Xlinker", "-rpath", "-Xlinker", real};
  for (size_t i = 0; i < BRAID_COUNT(words); i++)
    braid__list_add(command, words[i]);
  free(real);
}

static StringList link_command(const Options *options, const char *object, const char *program) {
  Dl_info runtime;
  if (!dladdr((void *)braid_gpu_runtime_open, &runtime))
    braid__fatal("the runtime library is in no file");
  const char *compiler = getenv("CC");
  const char *words[] = {compiler && *compiler ? compiler : "cc", object, "-o", program,
                         "-Wl,-rpath,$ORIGIN"};
  StringList command = {0};
  for (size_t i = 0; i < BRAID_COUNT(words); i++)
    braid__list_add(&command, words[i]);
  BRAID_EACH (path, options->libraries)
    add_library(&command, *path);
  add_library(&command, runtime.dli_fname);
  braid__list_add(&command, "-lm");
  return command;
}

static Problem run_linker(const StringList *command, const char *log_path) {
  const char *linker = command->items[0];
  int status = 0, error = braid_process_run(braid__list_view(command), log_path, &status);
  if (error)
    return braid__problem("cannot run '%s' to link: %s; set CC", linker, strerror(error));
  if (!status)
    return NULL;
  Text log = {0};
  braid__text_add_file(&log, log_path);
  Problem problem = braid__problem(
      "'%s' cannot link the program; name any missing library with --shared-libs\n%s", linker,
      braid__text_string(&log));
  free(log.data);
  return problem;
}

/* Adds the executable to `bytes`. */
static Problem link_in(const char *folder, const Options *options, const char *object,
                       Text *bytes) {
  char *program = braid__format("%s/program", folder), *log = braid__format("%s/log", folder);
  StringList command = link_command(options, object, program);
  Problem problem = run_linker(&command, log);
  int error = problem ? 0 : braid__text_add_file(bytes, program);
  braid__list_free(&command);
  free(log);
  free(program);
  return error ? braid__problem("cannot read what the linker made: %s", strerror(error)) : problem;
}

/* Returns null if the file cannot be opened. */
static BraidOutput *write_file(const char *path, const char *kind, const char *bytes,
                               size_t length) {
  BraidOutput *output = braid_output_open(path, kind);
  if (output)
    braid_output_write(output, mlirStringRefCreate(bytes, length));
  return output;
}

static bool save_object(const char *path, LLVMMemoryBufferRef object) {
  BraidOutput *output =
      write_file(path, "object", LLVMGetBufferStart(object), LLVMGetBufferSize(object));
  return output && braid_output_commit(output);
}

BraidOutput *host_link(const Options *options, LLVMMemoryBufferRef object) {
  BraidScratch *scratch = braid_scratch_create();
  char *input = scratch ? braid__format("%s/host.o", braid_scratch_path(scratch)) : NULL;
  Text program = {0};
  bool linked = scratch && save_object(input, object) &&
                braid__report(link_in(braid_scratch_path(scratch), options, input, &program));
  BraidOutput *executable =
      linked ? write_file(options->executable, "executable", program.data, program.length) : NULL;
  if (executable)
    braid_output_make_executable(executable);
  free(program.data);
  free(input);
  braid_scratch_destroy(scratch);
  LLVMDisposeMemoryBuffer(object);
  return executable;
}
