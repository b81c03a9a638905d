/* gpu-module-to-binary: a job for each module and target. The jobs only read the IR; it changes
 * after the join, and only if all of them succeeded. */
#include "braid/analysis.h"
#include "braid/dynamic.h"
#include "passes/passes.h"
#include "serialize/job.h"

#include <mlir-c/BuiltinAttributes.h>

enum { OBJECTS, CACHE_HITS };

/* Roughly the microseconds that a job takes, for each op and at the least. */
enum { COST_PER_OP = 50, COST_PER_JOB = 10000 };

/* Two names for each format, in the order of BraidGpuFormat. */
static const char *const formats[] = {"llvm", "offloading", "isa",    "assembly",
                                      "bin",  "binary",     "fatbin", "fatbinary"};

typedef BRAID_ARRAY(BraidGpuJob) Jobs;

/* After this error MLIR's pass goes on, does not fail, and makes binaries. */
static BraidGpuFormat format_of(const BraidPass *pass, MlirOperation op) {
  for (size_t i = 0; i < BRAID_COUNT(formats); i++)
    if (strcmp(formats[i], braid_pass_string(pass, "format")) == 0)
      return (BraidGpuFormat)(i / 2);
  braid__emit_error_at(op, "Invalid format specified.");
  return BRAID_GPU_BINARY;
}

static BraidGpuOptions options_of(const BraidPass *pass, MlirOperation op) {
  return (BraidGpuOptions){.format = format_of(pass, op),
                           .toolkit = braid_pass_string(pass, "toolkit"),
                           .libraries = braid_pass_list(pass, "l"),
                           .tool_arguments = braid_pass_string(pass, "opts"),
                           .section = braid_pass_string(pass, "section")};
}

static MlirLogicalResult run_job(BraidPass *pass, void *data) {
  BraidGpuJob *job = data;
  if (mlirAttributeIsNull(job->attribute)) {
    braid__emit_error_at(job->original, "the module has no target attributes");
    return mlirLogicalResultFailure();
  }
  braid__job_run(job);
  braid_pass_count(pass, CACHE_HITS, job->was_cached);
  return braid__result(!mlirAttributeIsNull(job->result));
}

/* A module with no target gets a job too, so that its error comes in its turn. */
static void add_jobs(Jobs *jobs, JobSet *set, MlirOperation module) {
  MlirAttribute targets = mlirOperationGetAttributeByName(module, braid__ref("targets"));
  BraidGpuJob job = {.set = set, .original = module};
  if (mlirAttributeIsNull(targets))
    BRAID_PUSH(*jobs, job);
  for (intptr_t i = 0; !mlirAttributeIsNull(targets) && i < mlirArrayAttrGetNumElements(targets);
       i++) {
    job.attribute = mlirArrayAttrGetElement(targets, i);
    BRAID_PUSH(*jobs, job);
  }
}

static MlirNamedAttribute named(MlirContext context, const char *name, MlirAttribute value) {
  return mlirNamedAttributeGet(mlirIdentifierGet(context, braid__ref(name)), value);
}

static void replace_module(BraidPass *pass, const BraidGpuJob *jobs, size_t count) {
  MlirOperation module = jobs[0].original;
  MlirContext context = braid_pass_context(pass);
  MlirAttribute *objects = BRAID_NEW_ARRAY(MlirAttribute, count);
  for (size_t i = 0; i < count; i++) {
    assert(jobs[i].original.ptr == module.ptr && !mlirAttributeIsNull(jobs[i].result));
    objects[i] = jobs[i].result;
  }
  MlirAttribute handler = mlirOperationGetAttributeByName(module, braid__ref("offloadingHandler"));
  if (mlirAttributeIsNull(handler))
    handler = mlirAttributeParseGet(context, braid__ref("#gpu.select_object"));
  MlirNamedAttribute attributes[] = {
      named(context, "sym_name", mlirStringAttrGet(context, braid_op_symbol(module))),
      named(context, "offloadingHandler", handler),
      named(context, "objects", mlirArrayAttrGet(context, (intptr_t)count, objects))};
  free(objects);

  MlirOperationState state =
      mlirOperationStateGet(braid__ref("gpu.binary"), mlirOperationGetLocation(module));
  mlirOperationStateAddAttributes(&state, BRAID_COUNT(attributes), attributes);
  mlirBlockInsertOwnedOperationAfter(mlirOperationGetBlock(module), module,
                                     mlirOperationCreate(&state));
  braid_analyses_erase_op(braid_pass_analyses(pass), module);
  braid_pass_count(pass, OBJECTS, count);
}

static bool run_jobs(BraidPass *pass, Jobs *jobs) {
  BraidFork *fork = braid_fork_open(pass);
  BRAID_EACH (job, *jobs) {
    uint64_t ops = braid_op_cost(braid_analyses_nest(braid_pass_analyses(pass), job->original));
    braid_spawn_task(
        fork, run_job, job,
        braid_pass_expected_cost(pass, job->original, COST_PER_JOB + COST_PER_OP * ops));
  }
  return mlirLogicalResultIsSuccess(braid_fork_wait(fork));
}

static void run(BraidPass *pass, MlirOperation op, void *data) {
  (void)data;
  JobSet set = {.options = options_of(pass, op),
                .cache = braid__cache_of(braid_pass_runner(pass)),
                .symbols = braid_symbol_table(braid_pass_analyses(pass)),
                .lock = PTHREAD_MUTEX_INITIALIZER};
  Jobs jobs = {0};
  BRAID_EACH_CHILD (child, op)
    if (braid__ref_is(braid__op_name(child), "gpu.module"))
      add_jobs(&jobs, &set, child);

  bool succeeded = run_jobs(pass, &jobs);
  if (!succeeded)
    braid_pass_fail(pass);
  for (size_t first = 0, end = 0; succeeded && first < jobs.count; first = end) {
    while (end < jobs.count && jobs.items[end].original.ptr == jobs.items[first].original.ptr)
      end++;
    replace_module(pass, &jobs.items[first], end - first);
  }

  BRAID_EACH (tool, set.tools) {
    free(tool->program);
    free(tool->description.data);
  }
  free(set.tools.items);
  free(jobs.items);
}

static void initialize(BraidPass *pass, MlirOperation root, void *data) {
  (void)pass, (void)root, (void)data;
  braid__backends_prepare();
}

const BraidPassDef braid__module_to_binary_pass = {
    .name = "gpu-module-to-binary",
    .options = (const BraidOptionDef[]){{.name = "format", .type = BRAID_OPTION_STRING},
                                        {.name = "toolkit", .type = BRAID_OPTION_STRING},
                                        {.name = "l", .type = BRAID_OPTION_LIST},
                                        {.name = "opts", .type = BRAID_OPTION_STRING},
                                        {.name = "section", .type = BRAID_OPTION_STRING},
                                        {0}},
    .statistics =
        (const BraidStatisticDef[]){[OBJECTS] = {"objects", "Objects made"},
                                    [CACHE_HITS] = {"cache-hits", "Objects from the cache"},
                                    {0}},
    .initialize = initialize,
    .run = run,
};
