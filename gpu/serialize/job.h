/* A job's insides. */
#ifndef BRAID_GPU_SERIALIZE_JOB_H
#define BRAID_GPU_SERIALIZE_JOB_H

#include "bridge/compiler.h"
#include "jobs/job.h"
#include "serialize/cache.h"
#include "support/string_list.h"

#include <llvm-c/blake3.h>
#include <pthread.h>

typedef BRAID_ARRAY(char *) Strings;

typedef struct ToolIdentity {
  char *program;
  Text description;
} ToolIdentity;

/* What the jobs of one pass execution share. */
typedef struct JobSet {
  BraidGpuOptions options;
  const Cache *cache;      /* may be null */
  MlirSymbolTable symbols; /* built before any job starts */
  pthread_mutex_t lock;    /* guards `tools` */
  BRAID_ARRAY(ToolIdentity) tools;
} JobSet;

struct BraidGpuJob {
  Job base;

  /* Set by whoever makes the job. */
  JobSet *set;
  MlirOperation original;
  MlirAttribute attribute;

  /* The job's own, while it runs. */
  const BraidGpuBackend *backend; /* null for one of MLIR's serializers */
  BraidGpuTarget target;
  MlirOperation module;
  Strings libraries;
  Strings strings;          /* freed when the job ends */
  llvm_blake3_hasher *key;  /* null unless the object may be cached */
  StringList key_arguments; /* of its tools, which may name files */
  Text named_files;         /* as they were when the key was made */
  Text object;
  bool has_error;
  void (*report_tool_error)(BraidGpuJob *job,
                            const ToolError *failure); /* null for Braid's own words */

  /* Its result. */
  MlirAttribute result; /* a #gpu.object, or null */
  bool was_cached;
};

/* Runs the job to its end, reporting any failure, and frees all but its result. */
void braid__job_run(BraidGpuJob *job);

/* Hands a string from malloc to the job, to be freed when it ends, and returns it. */
const char *braid__job_keep(BraidGpuJob *job, char *string);
void braid__job_free_strings(BraidGpuJob *job);

void braid__write_bitcode(LLVMModuleRef code, MlirStringCallback write, void *data);

/* key.c */

/* Sets the job's key, if it may have one. Returns false if the back end fails to identify itself.
 */
bool braid__job_make_key(BraidGpuJob *job, LLVMModuleRef code);
bool braid__job_may_store(const BraidGpuJob *job);
void braid__job_free_key(BraidGpuJob *job);

/* From `identify`, with the job as `data`: makes the key cover the files that a tool's argument
 * names. It covers those of `opts` already. */
void braid__job_key_argument(MlirStringRef argument, void *data);

/* errors.c */

__attribute__((format(printf, 2, 3))) void braid__job_warning(BraidGpuJob *job, const char *format,
                                                              ...);

/* Only an error at the module has a note that shows it. */
typedef enum ErrorSite { AT_MODULE, AT_LOCATION } ErrorSite;

/* Reports an error that MLIR's pass also gives, with nothing added to its words. */
__attribute__((format(printf, 3, 4))) void braid__job_mlir_error(BraidGpuJob *job, ErrorSite site,
                                                                 const char *format, ...);

/* Reports the error, and returns failure. */
MlirLogicalResult braid__job_tool_error(BraidGpuJob *job, ToolError failure);

/* backends/registry.c */

/* Initializes the LLVM targets of Braid's own back ends, once. */
void braid__backends_prepare(void);

/* Returns the first back end that accepts the target, or null. */
const BraidGpuBackend *braid__backend_for(BraidGpuTarget *target);

/* tools.c */

/* Returns the first of the paths, of which any may be null, that is a program; or null. */
const char *braid__first_program(const char *const *paths, size_t count);

/* Each returns a string that the job keeps, or null if there is no such place. */
const char *braid__path_under(BraidGpuJob *job, const char *directory, const char *relative);
const char *braid__path_on_search_path(BraidGpuJob *job, const char *program);

/* Like braid_gpu_job_run, but if the program succeeds, what it printed goes to standard error. */
MlirLogicalResult braid__job_run_and_print(BraidGpuJob *job, const char *const *arguments);

/* The value of the first of the variables that is set, or null. */
const char *braid__first_variable(const char *const *names);

#endif
