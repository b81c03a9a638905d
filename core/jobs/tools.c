/* Outside programs, and the scratch files that they need. */
#include "jobs/job.h"

#include "support/output.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

char *braid__describe_tool_error(const ToolError *failure) {
  const char *path = failure->path, *cause = strerror(failure->error);
  switch (failure->kind) {
  case TOOL_ERROR_DIRECTORY:
    return braid__format("cannot make a directory in '%s': %s", path, cause);
  case TOOL_ERROR_WRITE:
    return braid__format("cannot write '%s' in the temporary directory: %s", path, cause);
  case TOOL_ERROR_READ:
    return braid__format("cannot read '%s', which a tool should have made: %s", path, cause);
  case TOOL_ERROR_START:
    return braid__format("cannot run '%s': %s", path, cause);
  default:
    break;
  }
  bool exited = WIFEXITED(failure->status);
  return braid__format(
      "'%s' %s %d\n%s", path, exited ? "failed with exit status" : "was killed by signal",
      exited ? WEXITSTATUS(failure->status) : WTERMSIG(failure->status), failure->log);
}

bool braid__is_program(const char *path) {
  struct stat info;
  return path && stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

char *braid__find_on_search_path(const char *program) {
  for (const char *rest = getenv("PATH"); rest && *rest;) {
    size_t length = strcspn(rest, ":");
    char *path = braid__format("%.*s/%s", (int)length, rest, program);
    if (length > 0 && braid__is_program(path))
      return path;
    free(path);
    rest = strchr(rest, ':');
    rest = rest ? rest + 1 : NULL;
  }
  return NULL;
}

ToolError braid__job_file(Job *job, const char *name, MlirStringRef contents, char **path) {
  int error = job->directory.path ? 0 : braid__scratch_make(&job->directory);
  *path = error ? NULL : braid__format("%s/%s", job->directory.path, name);
  if (error)
    return (ToolError){TOOL_ERROR_DIRECTORY, braid__scratch_parent(), .error = error};
  error = contents.data ? braid__output_save(*path, contents.data, contents.length) : 0;
  return (ToolError){error ? TOOL_ERROR_WRITE : TOOL_ERROR_NONE, name, .error = error};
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

ToolError braid__job_run_tool(Job *job, const char *const *arguments, Text *output) {
  char *log_path;
  ToolError failure = braid__job_file(job, "log", (MlirStringRef){0}, &log_path);
  int status = 0, error = failure.kind ? 0 : braid__process_run(arguments, log_path, &status);
  if (error) {
    failure = (ToolError){TOOL_ERROR_START, arguments[0], .error = error};
  } else if (!failure.kind) {
    Text log = {0};
    braid__text_add_file(&log, log_path);
    add_without_directory(output, braid__text_string(&log), job->directory.path);
    free(log.data);
    failure = (ToolError){status ? TOOL_ERROR_EXIT : TOOL_ERROR_NONE, arguments[0],
                          .status = status, .log = braid__text_string(output)};
  }
  free(log_path);
  return failure;
}
