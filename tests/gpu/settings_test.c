/* What an embedder sets for GPU jobs, through libbraid.so: caches, and back ends. */
#include "braid/driver.h"
#include "braid/files.h"
#include "braid/gpu.h"
#include "braid/ir.h"
#include "helpers/test.h"

#include <glob.h>
#include <limits.h>
#include <pthread.h>

static MlirDialectRegistry registry;
static BraidScheduler *scheduler;
static BraidScratch *scratch;

typedef struct Path {
  char text[PATH_MAX];
} Path;

static Path path_of(const char *folder, const char *file) {
  Path path;
  snprintf(path.text, sizeof path.text, "%s/%s%s", braid_scratch_path(scratch), folder, file);
  return path;
}

static size_t entries_in(const char *folder) {
  glob_t found;
  size_t count = glob(path_of(folder, "/*.kernel").text, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
  globfree(&found);
  return count;
}

static void serialize(BraidRunner *runner, const char *chip, const char *format) {
  char source[256], pipeline[128];
  snprintf(source, sizeof source,
           "gpu.module @m [#nvvm.target<chip = \"%s\">] { llvm.func @f() { llvm.return } }", chip);
  snprintf(pipeline, sizeof pipeline, "builtin.module(gpu-module-to-binary{format=%s})", format);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  braid_runner_attach(runner, context);
  MlirOperation module = braid_module_parse(context, mlirStringRefCreateFromCString(source),
                                            mlirStringRefCreateFromCString("in.mlir"));
  CHECK(!mlirOperationIsNull(module));
  CHECK(mlirLogicalResultIsSuccess(
      braid_runner_run_text(runner, mlirStringRefCreateFromCString(pipeline), module)));
  mlirOperationDestroy(module);
  mlirContextDestroy(context);
}

static void *serialize_twice(void *runner) {
  serialize(runner, "sm_70", "isa");
  serialize(runner, "sm_75", "isa");
  return NULL;
}

TEST(each_runner_has_its_own_cache_or_the_default) {
  enum { FIRST, SECOND, UNSET, OFF, NUM_RUNNERS };
  BraidRunner *runners[NUM_RUNNERS];
  for (int i = 0; i < NUM_RUNNERS; i++)
    runners[i] = braid_runner_create(scheduler, NULL);
  braid_gpu_set_runner_cache(runners[FIRST], path_of("replaced", "").text, NULL);
  braid_gpu_set_runner_cache(runners[FIRST], path_of("first", "").text, NULL);
  braid_gpu_set_runner_cache(runners[SECOND], path_of("second", "").text, "salt");
  braid_gpu_set_runner_cache(runners[OFF], NULL, NULL);
  braid_gpu_set_cache(path_of("default", "").text, NULL);

  pthread_t other;
  assert_int_equal(pthread_create(&other, NULL, serialize_twice, runners[FIRST]), 0);
  serialize(runners[SECOND], "sm_70", "isa");
  serialize(runners[OFF], "sm_70", "isa");
  pthread_join(other, NULL);
  assert_int_equal(entries_in("first"), 2);
  assert_int_equal(entries_in("second"), 1);
  assert_int_equal(entries_in("replaced") + entries_in("default"), 0);

  serialize(runners[UNSET], "sm_70", "isa");
  assert_int_equal(entries_in("default"), 1);
  braid_gpu_set_cache(NULL, NULL);
  for (int i = 0; i < NUM_RUNNERS; i++)
    braid_runner_destroy(runners[i]);
}

static atomic_int assembled;
static void *_Atomic last_data;

static bool accept_sm_60(BraidGpuTarget *target, void *data) {
  (void)data;
  return mlirStringRefEqual(target->chip, mlirStringRefCreateFromCString("sm_60"));
}

static MlirLogicalResult assemble(BraidGpuJob *job, MlirStringRef assembly, void *data) {
  braid_gpu_job_write(job, assembly);
  last_data = data;
  assembled++;
  return mlirLogicalResultSuccess();
}

TEST(a_back_end_is_copied_and_given_its_data) {
  BraidGpuBackend backend = {"mine", accept_sm_60, .assemble = assemble, .data = &assembled};
  BraidRunner *runner = braid_runner_create(scheduler, NULL);
  braid_gpu_register_backend(&backend);
  backend.data = NULL;
  serialize(runner, "sm_60", "bin");
  assert_int_equal(assembled, 1);
  assert_ptr_equal(last_data, &assembled);
  braid_runner_destroy(runner);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_runner_has_its_own_cache_or_the_default),
      cmocka_unit_test(a_back_end_is_copied_and_given_its_data),
  };
  registry = mlirDialectRegistryCreate();
  braid_register_everything(registry);
  scheduler = braid_scheduler_create(&(BraidSchedulerOptions){.workers = 3});
  CHECK((scratch = braid_scratch_create()));
  int failures = cmocka_run_group_tests(tests, NULL, NULL);
  braid_scratch_destroy(scratch);
  braid_scheduler_destroy(scheduler);
  mlirDialectRegistryDestroy(registry);
  return failures;
}
