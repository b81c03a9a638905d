/* How much cores slow each other down depends on the work: sorting hardly suffers, and parsing one
 * small function again and again suffers far more than a compiler does. So the work here is MLIR's
 * own, on functions that all differ, and that have left the cache by the time they are used. After
 * a run that made an object it is LLVM's, since that is most of such a run and suffers less. */
#include "harness/calibrate.h"

#include "braid/scheduler.h"
#include "common.h"
#include "host/sample.h"
#include "support/hash.h"
#include "trace/calibration.h"

#include <mlir-c/Dialect/Arith.h>
#include <mlir-c/Dialect/Func.h>
#include <mlir-c/Dialect/LLVM.h>
#include <mlir-c/Dialect/Math.h>
#include <mlir-c/Dialect/SCF.h>
#include <stdatomic.h>

enum {
  OPS_PER_FUNCTION = 40,
  /* Together they take a few megabytes, which is more than a core's own caches hold. */
  FUNCTIONS_KEPT = 512,
};

/* Each worker has a context, since --mlir-disable-threading would forbid sharing one. */
typedef struct Workload {
  MlirContext context;
  MlirOperation kept[FUNCTIONS_KEPT];
  uint64_t steps, random;
} Workload;

typedef struct Calibrator {
  MlirDialectRegistry registry;
  Workload *workloads[BRAID_MAX_WORKERS];
  atomic_uint samples;
} Calibrator;

static const char *const binary_ops[] = {"arith.addi",  "arith.subi", "arith.muli", "arith.andi",
                                         "arith.ori",   "arith.xori", "arith.shli", "arith.divsi",
                                         "arith.maxsi", "llvm.add",   "llvm.sub",   "llvm.mul",
                                         "llvm.and",    "llvm.lshr",  "llvm.urem",  "math.ipowi"};

/* Defines the value `%index` from earlier ones. */
static void write_op(Text *text, unsigned index, uint64_t dice) {
  unsigned kind = dice % 32, left = (dice >> 8) % index, right = (dice >> 24) % index;
  unsigned number = dice >> 44;
  if (kind < BRAID_COUNT(binary_ops))
    braid__text_printf(text, "%%%u = %s %%%u, %%%u : i32\n", index, binary_ops[kind], left, right);
  else if (kind < 24)
    braid__text_printf(text, "%%%u = arith.constant %u : i32\n", index, number);
  else if (kind < 28)
    braid__text_printf(text, "%%%u = llvm.load %%p {alignment = %u} : !llvm.ptr -> i32\n", index,
                       1u << number % 8);
  else
    braid__text_printf(text,
                       "%%%u = scf.for %%i = %%%u to %%%u step %%0 iter_args(%%x = %%0) -> i32 "
                       ": i32 {\nscf.yield %%i : i32\n}\n",
                       index, left, right);
}

static MlirOperation parse_new_function(Workload *workload) {
  Text text = {0};
  braid__text_puts(&text, "func.func @f(%0: i32, %p: !llvm.ptr) {\n");
  for (unsigned i = 1; i <= OPS_PER_FUNCTION; i++)
    write_op(&text, i, braid__random(&workload->random));
  braid__text_puts(&text, "return\n}\n");
  braid__text_string(&text);
  MlirOperation op =
      mlirOperationCreateParse(workload->context, braid__text_ref(&text), braid__ref(""));
  assert(!mlirOperationIsNull(op));
  free(text.data);
  return op;
}

static Workload *create_workload(MlirDialectRegistry registry) {
  Workload *workload = BRAID_NEW(Workload);
  workload->context = mlirContextCreateWithRegistry(registry, false);
  workload->random = 1;
  for (size_t i = 0; i < FUNCTIONS_KEPT; i++)
    workload->kept[i] = parse_new_function(workload);
  return workload;
}

static void destroy_workload(Workload *workload) {
  for (size_t i = 0; i < FUNCTIONS_KEPT; i++)
    mlirOperationDestroy(workload->kept[i]);
  mlirContextDestroy(workload->context);
  free(workload);
}

/* Verifies and prints the oldest function, and parses another in its place. A worker's first step
 * spoils one trial, which the median passes over. */
static void replace_function(void *data, unsigned index) {
  Calibrator *calibrator = data;
  if (!calibrator->workloads[index])
    calibrator->workloads[index] = create_workload(calibrator->registry);
  Workload *workload = calibrator->workloads[index];
  MlirOperation *oldest = &workload->kept[workload->steps++ % FUNCTIONS_KEPT];
  Text printed = {0};
  mlirOperationPrint(*oldest, braid__collect, &printed);
  free(printed.data);
  mlirOperationDestroy(*oldest);
  *oldest = parse_new_function(workload);
}

static void compile_sample(void *data, unsigned index) {
  (void)index;
  Calibrator *calibrator = data;
  braid__compile_sample(atomic_fetch_add_explicit(&calibrator->samples, 1, memory_order_relaxed));
}

void braid__calibrate_for(BraidTrace *trace, bool has_emitted_object) {
  Calibrator calibrator = {.registry = mlirDialectRegistryCreate()};
  MlirDialectHandle dialects[] = {mlirGetDialectHandle__arith__(), mlirGetDialectHandle__func__(),
                                  mlirGetDialectHandle__llvm__(), mlirGetDialectHandle__math__(),
                                  mlirGetDialectHandle__scf__()};
  for (size_t i = 0; i < BRAID_COUNT(dialects); i++)
    mlirDialectHandleInsertDialect(dialects[i], calibrator.registry);
  BraidCalibration calibration;
  braid_calibrate(&calibration, has_emitted_object ? compile_sample : replace_function,
                  &calibrator);
  braid__trace_note_calibration(trace, &calibration);
  for (size_t i = 0; i < BRAID_COUNT(calibrator.workloads); i++)
    if (calibrator.workloads[i])
      destroy_workload(calibrator.workloads[i]);
  mlirDialectRegistryDestroy(calibrator.registry);
}
