/* The one job that every back end shares. */
#include "serialize/job.h"

#include "braid/instrument.h"
#include "bridge/context.h"
#include "serialize/cache.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <mlir-c/Target/LLVMIR.h>

/* A serializer that Braid knows nothing of, XeVM's among them, may touch LLVM's global state. It
 * holds this exclusively, and every other job holds it shared. */
static pthread_rwlock_t llvm_globals = PTHREAD_RWLOCK_INITIALIZER;

/* For a target that states none. It is also the default of NVVM's and ROCDL's. */
enum { DEFAULT_OPT_LEVEL = 2 };

typedef struct Build {
  BraidGpuJob *job;
  LLVMContextRef context;
  LLVMModuleRef code;
  Compiler *compiler;
  Text assembly;
  BraidScope *step;
} Build;

static void report(Job *job, const char *error) {
  braid_gpu_job_error((BraidGpuJob *)job, "%s", error);
}

void braid__write_bitcode(LLVMModuleRef code, MlirStringCallback write, void *data) {
  LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(code);
  write(mlirStringRefCreate(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)), data);
  LLVMDisposeMemoryBuffer(buffer);
}

static bool lower(Build *build) {
  BraidGpuJob *job = build->job;
  const BraidGpuBackend *backend = job->backend;
  build->code = backend->lower ? backend->lower(job, build->context, backend->data)
                               : braid_gpu_job_translate(job, build->context);
  if (!build->code && !job->has_error)
    braid__job_mlir_error(job, AT_MODULE, "Failed creating the llvm::Module.");
  return build->code != NULL;
}

/* A back end may borrow a vendor's attribute for another machine, which has no use for that
 * vendor's device libraries. */
static TargetKind vendor_of(const BraidGpuTarget *target) {
  TargetKind kind = braid__target_kind(target->attribute);
  const char *prefix = kind == TARGET_NVVM ? "nvptx" : "amdgcn";
  return braid__ref_starts_with(target->triple, prefix) ? kind : TARGET_OTHER;
}

static bool link_libraries(Build *build) {
  BraidGpuJob *job = build->job;
  BraidGpuOptions options = job->set->options;
  BRAID_ARRAY(const char *) libraries = {0};
  for (const char *const *path = options.libraries; *path; path++)
    BRAID_PUSH(libraries, *path);
  BRAID_EACH (path, job->libraries)
    BRAID_PUSH(libraries, *path);
  BRAID_PUSH(libraries, NULL);
  options.libraries = libraries.items;
  build->compiler =
      braid__compiler_create(job->module, &job->target, vendor_of(&job->target), &options);
  free((void *)libraries.items);
  return braid__compiler_link(build->compiler, build->code);
}

static bool look_up(Build *build) {
  BraidGpuJob *job = build->job;
  if (!braid__job_make_key(job, build->code))
    return false;
  job->was_cached = job->key && braid__cache_load(job->set->cache, job->key, &job->object);
  return true;
}

static bool optimize(Build *build) {
  if (!braid__compiler_optimize(build->compiler, build->code))
    return false;
  if (build->job->set->options.format == BRAID_GPU_BITCODE)
    braid__write_bitcode(build->code, braid__collect, &build->job->object);
  return true;
}

static bool generate(Build *build) {
  bool is_last = build->job->set->options.format == BRAID_GPU_ASSEMBLY;
  if (braid__compiler_generate(build->compiler, build->code, braid__collect,
                               is_last ? &build->job->object : &build->assembly))
    return true;
  bool is_amd = vendor_of(&build->job->target) == TARGET_ROCDL;
  braid__job_mlir_error(build->job, AT_MODULE, "%s",
                        is_amd ? "failed translating the module to ISA"
                               : "Failed translating the module to ISA.");
  return false;
}

static bool assemble(Build *build) {
  const BraidGpuBackend *backend = build->job->backend;
  const char *assembly = braid__text_string(&build->assembly);
  return mlirLogicalResultIsSuccess(backend->assemble(
      build->job, mlirStringRefCreate(assembly, build->assembly.length), backend->data));
}

static bool step(Build *build, const char *name, bool (*work)(Build *)) {
  BraidGpuJob *job = build->job;
  assert(!build->step && !job->has_error);
  /* The category is part of the trace format, which calls a step a stage. */
  build->step = braid_scope_open("gpu.stage", name, job->original);
  bool succeeded = work(build) && !job->has_error;
  braid_scope_close(build->step);
  build->step = NULL;
  return succeeded;
}

static bool run_steps(void *data) {
  Build *build = data;
  BraidGpuJob *job = build->job;
  BraidGpuFormat format = job->set->options.format;
  bool caches = job->set->cache && (format < BRAID_GPU_BINARY || job->backend->identify);
  if (!step(build, "lower", lower) || !step(build, "link", link_libraries) ||
      (caches && !step(build, "cache", look_up)))
    return false;
  if (job->was_cached)
    return true;
  if (!step(build, "optimize", optimize) ||
      (format >= BRAID_GPU_ASSEMBLY && !step(build, "generate", generate)) ||
      (format >= BRAID_GPU_BINARY && !step(build, "assemble", assemble)))
    return false;

  Problem problem = braid__job_may_store(job)
                        ? braid__cache_store(job->set->cache, job->key, &job->object)
                        : NULL;
  if (problem)
    braid__job_warning(job, "%s", problem);
  free(problem);
  return true;
}

/* Left to itself, LLVM would print a warning and compile for some other chip. */
static bool check_chip(BraidGpuJob *job) {
  if (braid__target_support(&job->target) != TARGET_NO_CHIP)
    return true;
  braid_gpu_job_error(job, "LLVM knows no such chip for '%.*s'",
                      BRAID_REF_ARGS(job->target.triple));
  return false;
}

/* They are there for a SPIR-V target of the same module. */
static void drop_spirv_modules(MlirOperation module) {
  for (MlirOperation op = braid_op_first_child(module), next; !mlirOperationIsNull(op); op = next) {
    next = braid_op_next_child(op);
    if (braid__ref_is(braid__op_name(op), "spirv.module"))
      mlirOperationDestroy(op);
  }
}

static bool build_with_backend(BraidGpuJob *job) {
  if (!check_chip(job))
    return false;
  drop_spirv_modules(job->module);
  Build build = {.job = job, .context = braid__job_create_context(&job->base)};
  bool abandoned = false, succeeded = braid__job_survive(&job->base, run_steps, &build, &abandoned);
  braid_scope_close(build.step);
  if (!abandoned) {
    braid__compiler_destroy(build.compiler);
    LLVMContextDispose(build.context); /* and the module in it */
  }
  free(build.assembly.data);
  return succeeded;
}

static bool build_with_mlir(BraidGpuJob *job) {
  return braid__target_serialize(job->attribute, job->module, &job->set->options, job->set->symbols,
                                 braid__collect, &job->object);
}

/* Whether MLIR's serializer for the target is known to leave LLVM's global state alone. */
static bool is_thread_safe(MlirAttribute target) {
  return braid__ref_is(mlirDialectGetNamespace(mlirAttributeGetDialect(target)), "spirv");
}

static bool build_either_way(void *data) {
  BraidGpuJob *job = data;
  return job->backend ? build_with_backend(job) : build_with_mlir(job);
}

static void build_object(BraidGpuJob *job) {
  if (job->backend || is_thread_safe(job->attribute))
    pthread_rwlock_rdlock(&llvm_globals);
  else
    pthread_rwlock_wrlock(&llvm_globals);
  bool built = braid__job_order_errors(&job->base, build_either_way, job);
  pthread_rwlock_unlock(&llvm_globals);
  if (!built) {
    braid__job_mlir_error(job, AT_MODULE, "An error happened while serializing the module.");
    return;
  }
  job->result = braid__target_object(job->attribute, job->module, &job->set->options,
                                     braid__text_ref(&job->object));
  if (mlirAttributeIsNull(job->result))
    braid__job_mlir_error(job, AT_MODULE, "An error happened while creating the object.");
}

void braid__job_run(BraidGpuJob *job) {
  assert(mlirOperationIsNull(job->module) && mlirAttributeIsNull(job->result));
  job->base.report = report;
  MlirStringRef none = braid__ref("");
  job->target = (BraidGpuTarget){job->attribute, none, none, none, DEFAULT_OPT_LEVEL, {NULL}};
  braid__target_describe(&job->target);
  job->backend = braid__backend_for(&job->target);
  BraidScope *scope =
      braid_scope_open("gpu", job->backend ? job->backend->name : "serialize", job->original);
  /* The copy may ask its parent for a data layout. */
  MlirOperation parent = braid__op_clone_empty(mlirOperationGetParentOperation(job->original));
  job->module = braid__module_copy(job->original);
  mlirBlockAppendOwnedOperation(braid__body_of(parent), job->module);
  build_object(job);
  mlirOperationDestroy(parent);
  braid__scratch_remove(&job->base.directory);

  Text target = {0};
  if (scope)
    mlirAttributePrint(job->attribute, braid__collect, &target);
  braid_scope_annotate(scope, (BraidTraceArg){"target", target.data, target.length, 0});
  braid_scope_annotate(scope,
                       (BraidTraceArg){.key = "size", .number = (int64_t)job->object.length});
  braid_scope_annotate(scope, (BraidTraceArg){.key = "cached", .number = job->was_cached});
  braid_scope_close(scope);

  free(target.data);
  braid__job_free_strings(job);
  free((void *)job->libraries.items);
  braid__job_free_key(job);
  free(job->object.data);
}

const char *braid__job_keep(BraidGpuJob *job, char *string) {
  BRAID_PUSH(job->strings, string);
  return string;
}

void braid__job_free_strings(BraidGpuJob *job) {
  BRAID_EACH (string, job->strings)
    free(*string);
  free((void *)job->strings.items);
}

MlirOperation braid_gpu_job_module(const BraidGpuJob *job) { return job->module; }

const BraidGpuTarget *braid_gpu_job_target(const BraidGpuJob *job) { return &job->target; }

const BraidGpuOptions *braid_gpu_job_options(const BraidGpuJob *job) { return &job->set->options; }

LLVMModuleRef braid_gpu_job_translate(BraidGpuJob *job, LLVMContextRef context) {
  return mlirTranslateModuleToLLVMIR(job->module, context);
}

void braid_gpu_job_link(BraidGpuJob *job, const char *path) {
  BRAID_PUSH(job->libraries, (char *)braid__job_keep(job, braid__format("%s", path)));
}

void braid_gpu_job_write(BraidGpuJob *job, MlirStringRef bytes) {
  braid__collect(bytes, &job->object);
}
