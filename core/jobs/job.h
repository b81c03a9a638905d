/* What all work in LLVM and its tools needs when it runs as one of many tasks: messages in order,
 * errors that do not end the process, and child processes. */
#ifndef BRAID_JOBS_JOB_H
#define BRAID_JOBS_JOB_H

#include "common.h"
#include "support/problem.h"
#include "support/process.h"

#include <llvm-c/Types.h>

typedef struct Job {
  void (*report)(struct Job *job, const char *error); /* emits it as a diagnostic */
  bool
      survives_crashes; /* a crash in braid__job_survive counts as a fatal error, given a harness */

  Scratch directory; /* made on first use, for the owner to remove */
  bool has_messages;
} Job;

/* messages.c. What LLVM and the tools say goes out unchanged, but in the job's turn. */

/* Writes to standard error. */
void braid__job_print(Job *job, MlirStringRef text);

/* Each returns what its function does, and holds what that writes to llvm::errs(), or to
 * llvm::outs(). Jobs pass through the second one at a time. Both need braid__streams_prepare. */
bool braid__job_order_errors(Job *job, bool (*build)(void *), void *data);
bool braid__job_order_output(Job *job, bool (*print)(void *), void *data);

/* Returns a new context, whose errors are the job's. Left to itself, LLVM would exit. */
LLVMContextRef braid__job_create_context(Job *job);

/* fatal.c */

/* Returns what `work` does. If LLVM meets a fatal error inside it, reports that, sets `*abandoned`
 * and returns false; what `work` was using must then be left alone. */
bool braid__job_survive(Job *job, bool (*work)(void *), void *data, bool *abandoned);

/* For the handler of a crash. It returns unless the thread is in a job that survives those. */
void braid__job_recover(int signal);

/* tools.c */

/* What went wrong with a tool, or with one of its files. */
typedef struct ToolError {
  enum {
    TOOL_ERROR_NONE,
    TOOL_ERROR_DIRECTORY,
    TOOL_ERROR_WRITE,
    TOOL_ERROR_READ,
    TOOL_ERROR_START,
    TOOL_ERROR_EXIT
  } kind;
  const char *path; /* of the program or the directory; or a file's name in the job's directory */
  int error;        /* an errno value, but for TOOL_ERROR_EXIT */
  int status;       /* for that, the wait status */
  const char *log;  /* and the tool's output */
} ToolError;

/* Returns words for it, for free(). */
char *braid__describe_tool_error(const ToolError *failure);

bool braid__is_program(const char *path);

/* Returns the path, for free(), of a program on PATH; or null. */
char *braid__find_on_search_path(const char *program);

/* Sets `*path`, for free(), to that of a file in the job's directory. The file is written unless
 * `contents.data` is null. */
BRAID_MUST_USE ToolError braid__job_file(Job *job, const char *name, MlirStringRef contents,
                                         char **path);

/* Runs a program, and adds what it prints to `output`. */
BRAID_MUST_USE ToolError braid__job_run_tool(Job *job, const char *const *arguments, Text *output);

#endif
