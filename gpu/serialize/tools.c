/* Outside programs, and the scratch files that they need. */
#include "serialize/job.h"
#include "support/output.h"

#include <sys/stat.h>
#include <unistd.h>

static bool is_program(const char *path) {
  struct stat info;
  return path && stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

const char *braid__first_program(const char *const *paths, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (is_program(paths[i]))
      return paths[i];
  return NULL;
}

const char *braid__path_under(BraidGpuJob *job, const char *directory, const char *relative) {
  if (!directory || !*directory)
    return NULL;
  return braid__job_keep(job, braid__format("%s/%s", directory, relative));
}

const char *braid__path_on_search_path(BraidGpuJob *job, const char *program) {
  for (const char *rest = getenv("PATH"); rest && *rest;) {
    size_t length = strcspn(rest, ":");
    char *path = braid__format("%.*s/%s", (int)length, rest, program);
    if (length > 0 && is_program(path))
      return braid__job_keep(job, path);
    free(path);
    rest = strchr(rest, ':');
    rest = rest ? rest + 1 : NULL;
  }
  return NULL;
}

const char *braid__first_variable(const char *const *names) {
  while (*names && !getenv(*names))
    names++;
  return *names ? getenv(*names) : NULL;
}

const char *braid_gpu_job_file(BraidGpuJob *job, const char *name, MlirStringRef contents) {
  int error = job->directory.path ? 0 : braid__scratch_make(&job->directory);
  if (error) {
    braid__job_tool_error(
        job, (ToolError){TOOL_ERROR_DIRECTORY, braid__scratch_parent(), .error = error});
    return NULL;
  }
  const char *path = braid__path_under(job, job->directory.path, name);
  error = contents.data ? braid__output_save(path, contents.data, contents.length) : 0;
  if (!error)
    return path;
  braid__job_tool_error(job, (ToolError){TOOL_ERROR_WRITE, name, .error = error});
  return NULL;
}

MlirLogicalResult braid_gpu_job_write_file(BraidGpuJob *job, const char *path) {
  int error = braid__text_add_file(&job->object, path);
  if (error)
    return braid__job_tool_error(job, (ToolError){TOOL_ERROR_READ, basename(path), .error = error});
  return mlirLogicalResultSuccess();
}

/* The directory's name is random, and a message should be the same from run to run. */
static void add_without_directory(Text *text, const char *log, const char *directory) {
  for (const char *found; (found = strstr(log, directory));) {
    braid__text_add(text, log, (size_t)(found - log));
    log = found + strlen(directory);
    log += *log == '/';
  }
  braid__text_puts(text, log);
}

static MlirLogicalResult run_and_read(BraidGpuJob *job, const char *const *arguments,
                                      Text *output) {
  const char *log_path = braid_gpu_job_file(job, "log", (MlirStringRef){0});
  if (!log_path)
    return mlirLogicalResultFailure();
  int status = 0, error = braid__process_run(arguments, log_path, &status);
  if (error)
    return braid__job_tool_error(job, (ToolError){TOOL_ERROR_START, arguments[0], .error = error});
  Text log = {0};
  braid__text_add_file(&log, log_path);
  add_without_directory(output, braid__text_string(&log), job->directory.path);
  free(log.data);
  if (status == 0)
    return mlirLogicalResultSuccess();
  return braid__job_tool_error(job, (ToolError){TOOL_ERROR_EXIT, arguments[0], .status = status,
                                                .log = braid__text_string(output)});
}

MlirLogicalResult braid_gpu_job_run(BraidGpuJob *job, const char *const *arguments) {
  Text output = {0};
  MlirLogicalResult result = run_and_read(job, arguments, &output);
  free(output.data);
  return result;
}

MlirLogicalResult braid__job_run_and_print(BraidGpuJob *job, const char *const *arguments) {
  Text output = {0};
  MlirLogicalResult result = run_and_read(job, arguments, &output);
  if (mlirLogicalResultIsSuccess(result))
    braid__job_print(job, braid__text_ref(&output));
  free(output.data);
  return result;
}

/* A failure is not remembered, so that every job reports it, whichever came first. */
static const ToolIdentity *identity_of(BraidGpuJob *job, const char *program) {
  JobSet *set = job->set;
  BRAID_EACH (tool, set->tools)
    if (strcmp(tool->program, program) == 0)
      return tool;
  Text description = {0};
  if (mlirLogicalResultIsFailure(
          run_and_read(job, (const char *const[]){program, "--version", NULL}, &description))) {
    free(description.data);
    return NULL;
  }
  const char *path = strchr(program, '/') ? program : braid__path_on_search_path(job, program);
  struct stat info;
  if (path && stat(path, &info) == 0)
    braid__text_printf(&description, "%lld %lld.%ld", (long long)info.st_size,
                       (long long)info.st_mtim.tv_sec, info.st_mtim.tv_nsec);
  BRAID_PUSH(set->tools, (ToolIdentity){braid__format("%s", program), description});
  return &set->tools.items[set->tools.count - 1];
}

MlirLogicalResult braid_gpu_job_key_tool(BraidGpuJob *job, const char *program) {
  pthread_mutex_lock(&job->set->lock);
  const ToolIdentity *tool = identity_of(job, program);
  if (tool)
    braid_gpu_job_key(job, braid__text_ref(&tool->description));
  pthread_mutex_unlock(&job->set->lock);
  return braid__result(tool != NULL);
}
