/* Serializing GPU kernels as parallel jobs.
 *
 * A job turns one gpu.module into one object for one target. Every back end's job has the same
 * steps, of which the back end supplies the first and the last:
 *
 *   lower -> link -> optimize -> generate -> assemble
 *
 * The format "llvm" stops after optimize, and "isa" after generate. Jobs run at once, so callbacks
 * must be thread-safe. They report errors with braid_gpu_job_error. */
#ifndef BRAID_GPU_H
#define BRAID_GPU_H

#include "braid/runner.h"

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct BraidGpuJob BraidGpuJob;

typedef enum BraidGpuFormat {
  BRAID_GPU_BITCODE,
  BRAID_GPU_ASSEMBLY,
  BRAID_GPU_BINARY,
  BRAID_GPU_FAT_BINARY,
} BraidGpuFormat;

/* The options of gpu-module-to-binary. Strings are never null. */
typedef struct BraidGpuOptions {
  BraidGpuFormat format;
  const char *toolkit;
  const char *const *libraries; /* bitcode files, then null */
  const char *tool_arguments;
  const char *section;
} BraidGpuOptions;

/* What LLVM is to compile for. The strings must last as long as the context. */
typedef struct BraidGpuTarget {
  MlirAttribute attribute;
  MlirStringRef triple, chip, features;
  int opt_level;
  MlirAttribute flags; /* a dictionary, or null */
} BraidGpuTarget;

/* The back end's LLVM target must have been initialized, once, before any job runs. */
typedef struct BraidGpuBackend {
  const char *name;

  /* Returns whether to compile for the target. For #nvvm.target and #rocdl.target all its fields
   * are filled in, and may be changed; for any other attribute that is left to this callback. */
  bool (*accept)(BraidGpuTarget *target, void *data);

  /* Returns the job's module as a new LLVM module in `context`, or null on failure. Default
   * braid_gpu_job_translate. */
  LLVMModuleRef (*lower)(BraidGpuJob *job, LLVMContextRef context, void *data);

  /* Turns the target's assembly into the object, which it gives to braid_gpu_job_write. */
  MlirLogicalResult (*assemble)(BraidGpuJob *job, MlirStringRef assembly, void *data);

  /* With a cache: gives braid_gpu_job_key whatever shapes `assemble`'s result beyond the code, the
   * target, the options and the files that they name. Without this callback, what `assemble` makes
   * is not cached. */
  MlirLogicalResult (*identify)(BraidGpuJob *job, void *data);

  void *data;
} BraidGpuBackend;

/* The next four are for start-up: nothing may run meanwhile. */

/* Puts Braid's jobs behind gpu-module-to-binary, and registers braid-fn-attrs and
 * braid-gpu-streams; once. From the first job on, LLVM's fatal-error handler is Braid's, which
 * turns a fatal error in a job into that job's failure. What a job's thread writes to llvm::errs()
 * comes out in the job's turn. */
void braid_gpu_register_passes(void);

/* A later back end is asked before an earlier one, and all before Braid's own. Targets that none
 * accepts go to MLIR's serializers. `backend` is copied, and what it points to must last for
 * the rest of the process. */
void braid_gpu_register_backend(const BraidGpuBackend *backend);

/* Makes the runner keep objects in `directory`, which is created if need be; null turns that off.
 * `salt`, which may be null, becomes part of every key: give it any of LLVM's global options that
 * you have set, one on each line, and the files that they name count too. Both are copied. Only
 * this runner must be idle. */
void braid_gpu_set_runner_cache(BraidRunner *runner, const char *directory, const char *salt);

/* The same for every runner that has no setting of its own. */
void braid_gpu_set_cache(const char *directory, const char *salt);

/* What a job with no `toolkit` option would find: whether both ptxas and fatbinary, and the paths
 * of ptxas and of libdevice, for free(), or null. Any thread may ask. */
bool braid_gpu_has_nvidia_tools(void);
char *braid_gpu_find_ptxas(void);
char *braid_gpu_find_libdevice(void);

/* The rest are for a back end's callbacks. */

/* The job's own copy of the gpu.module, which it may change. */
MlirOperation braid_gpu_job_module(const BraidGpuJob *job);
const BraidGpuTarget *braid_gpu_job_target(const BraidGpuJob *job);
const BraidGpuOptions *braid_gpu_job_options(const BraidGpuJob *job);

/* Reports an error at the module, naming it and the chip, and returns failure. When the job ends,
 * MLIR's "An error happened while serializing the module." follows. */
__attribute__((format(printf, 2, 3))) MlirLogicalResult braid_gpu_job_error(BraidGpuJob *job,
                                                                            const char *format,
                                                                            ...);

/* MLIR's translation of the module to LLVM IR; null on failure. */
LLVMModuleRef braid_gpu_job_translate(BraidGpuJob *job, LLVMContextRef context);

/* From `lower`: adds a bitcode file to link. */
void braid_gpu_job_link(BraidGpuJob *job, const char *path);

/* From `assemble`: appends to the object. */
void braid_gpu_job_write(BraidGpuJob *job, MlirStringRef bytes);
MlirLogicalResult braid_gpu_job_write_file(BraidGpuJob *job, const char *path);

/* From `identify`: adds text, or a program's size, age and --version, to the cache key. */
void braid_gpu_job_key(BraidGpuJob *job, MlirStringRef text);
MlirLogicalResult braid_gpu_job_key_tool(BraidGpuJob *job, const char *program);

/* Returns the path of a file in a directory that is removed when the job ends. If `contents` has
 * data, the file is written. Returns null, having reported why, on failure. */
const char *braid_gpu_job_file(BraidGpuJob *job, const char *name, MlirStringRef contents);

/* Runs a program, given by path or found on PATH, and waits for it; so it counts as one of the
 * scheduler's workers. `arguments` begins with the program and ends with null. A failure is
 * reported with the program's own output. */
MlirLogicalResult braid_gpu_job_run(BraidGpuJob *job, const char *const *arguments);

#ifdef __cplusplus
}
#endif
#endif
