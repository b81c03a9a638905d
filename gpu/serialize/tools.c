/* Outside programs, and the scratch files that they need. */
#include "serialize/job.h"
#include "support/output.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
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

static bool make_directory(BraidGpuJob *job) {
  const char *parent = getenv("TMPDIR");
  if (!parent || !*parent)
    parent = P_tmpdir;
  job->directory = braid__format("%s/braid-XXXXXX", parent);
  if (mkdtemp(job->directory))
    return true;
  braid_gpu_job_error(job, "cannot make a directory in '%s': %s", parent, strerror(errno));
  free(job->directory);
  job->directory = NULL;
  return false;
}

const char *braid_gpu_job_file(BraidGpuJob *job, const char *name, MlirStringRef contents) {
  if (!job->directory && !make_directory(job))
    return NULL;
  const char *path = braid__path_under(job, job->directory, name);
  int error = contents.data ? braid__output_save(path, contents.data, contents.length) : 0;
  if (!error)
    return path;
  braid_gpu_job_error(job, "cannot write '%s' in the temporary directory: %s", name,
                      strerror(error));
  return NULL;
}

MlirLogicalResult braid_gpu_job_write_file(BraidGpuJob *job, const char *path) {
  int error = braid__text_add_file(&job->object, path);
  if (error)
    return braid_gpu_job_error(job, "cannot read '%s', which a tool should have made: %s",
                               basename(path), strerror(error));
  return mlirLogicalResultSuccess();
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk) {
  (void)info, (void)type, (void)walk;
  remove(path);
  return 0;
}

void braid__job_remove_files(BraidGpuJob *job) {
  enum { MAX_OPEN_DIRECTORIES = 2 };
  if (job->directory)
    nftw(job->directory, remove_entry, MAX_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
  free(job->directory);
}

/* Returns 0, or an errno value if the program did not start. */
static int spawn_and_wait(const char *const *arguments, const char *log, int *status) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child;
  int error = posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (!error && TEMP_FAILURE_RETRY(waitpid(child, status, 0)) < 0)
    error = errno;
  return error;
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
  int status = 0, error = spawn_and_wait(arguments, log_path, &status);
  if (error)
    return braid_gpu_job_error(job, "cannot run '%s': %s", arguments[0], strerror(error));
  Text log = {0};
  braid__text_add_file(&log, log_path);
  add_without_directory(output, braid__text_string(&log), job->directory);
  free(log.data);
  if (status == 0)
    return mlirLogicalResultSuccess();
  bool exited = WIFEXITED(status);
  return braid_gpu_job_error(job, "'%s' %s %d\n%s", arguments[0],
                             exited ? "failed with exit status" : "was killed by signal",
                             exited ? WEXITSTATUS(status) : WTERMSIG(status),
                             braid__text_string(output));
}

MlirLogicalResult braid_gpu_job_run(BraidGpuJob *job, const char *const *arguments) {
  Text output = {0};
  MlirLogicalResult result = run_and_read(job, arguments, &output);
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
