/* Outside programs, and the scratch files that they need. */
#include "serialize/job.h"

#include <sys/stat.h>

const char *braid__first_program(const char *const *paths, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (braid__is_program(paths[i]))
      return paths[i];
  return NULL;
}

const char *braid__path_under(BraidGpuJob *job, const char *directory, const char *relative) {
  if (!directory || !*directory)
    return NULL;
  return braid__job_keep(job, braid__format("%s/%s", directory, relative));
}

const char *braid__path_on_search_path(BraidGpuJob *job, const char *program) {
  return braid__job_keep(job, braid__find_on_search_path(program));
}

const char *braid__first_variable(const char *const *names) {
  while (*names && !getenv(*names))
    names++;
  return *names ? getenv(*names) : NULL;
}

const char *braid_gpu_job_file(BraidGpuJob *job, const char *name, MlirStringRef contents) {
  char *path = NULL;
  ToolError failure = braid__job_file(&job->base, name, contents, &path);
  braid__job_keep(job, path);
  if (failure.kind)
    braid__job_tool_error(job, failure);
  return failure.kind ? NULL : path;
}

MlirLogicalResult braid_gpu_job_write_file(BraidGpuJob *job, const char *path) {
  int error = braid__text_add_file(&job->object, path);
  if (error)
    return braid__job_tool_error(job, (ToolError){TOOL_ERROR_READ, basename(path), .error = error});
  return mlirLogicalResultSuccess();
}

static MlirLogicalResult run_and_read(BraidGpuJob *job, const char *const *arguments,
                                      Text *output) {
  ToolError failure = braid__job_run_tool(&job->base, arguments, output);
  return failure.kind ? braid__job_tool_error(job, failure) : mlirLogicalResultSuccess();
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
    braid__job_print(&job->base, braid__text_ref(&output));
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
