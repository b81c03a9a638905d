/* How much cores slow each other down depends on the work: sorting hardly suffers, and parsing one
 * small function again and again suffers far more than a compiler does. So the work here is MLIR's
 * own, on functions that all differ, and that have left the cache by the time they are used. */
#include "harness/calibrate.h"

#include "braid/scheduler.h"
#include "bridge/command_line.h"
#include "common.h"
#include "support/hash.h"
#include "trace/calibration.h"

enum {
  OPS_PER_FUNCTION = 40,
  /* Together they take a few megabytes, which is more than a core's own caches hold. */
  FUNCTIONS_KEPT = 512,
};

/* Each worker has a context, since --mlir-disable-threading would forbid sharing one. */
typedef struct Desk {
  MlirContext context;
  MlirOperation kept[FUNCTIONS_KEPT];
  uint64_t steps, random;
} Desk;

typedef struct Workshop {
  MlirDialectRegistry registry;
  Desk *desks[BRAID_MAX_WORKERS];
} Workshop;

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

static MlirOperation parse_new_function(Desk *desk) {
  Text text = {0};
  braid__text_puts(&text, "func.func @f(%0: i32, %p: !llvm.ptr) {\n");
  for (unsigned i = 1; i <= OPS_PER_FUNCTION; i++)
    write_op(&text, i, braid__random(&desk->random));
  braid__text_puts(&text, "return\n}\n");
  braid__text_string(&text);
  MlirOperation op =
      mlirOperationCreateParse(desk->context, braid__text_ref(&text), braid__ref(""));
  assert(!mlirOperationIsNull(op));
  free(text.data);
  return op;
}

static Desk *create_desk(MlirDialectRegistry registry) {
  Desk *desk = BRAID_NEW(Desk);
  desk->context = mlirContextCreateWithRegistry(registry, false);
  desk->random = 1;
  for (size_t i = 0; i < FUNCTIONS_KEPT; i++)
    desk->kept[i] = parse_new_function(desk);
  return desk;
}

static void destroy_desk(Desk *desk) {
  for (size_t i = 0; i < FUNCTIONS_KEPT; i++)
    mlirOperationDestroy(desk->kept[i]);
  mlirContextDestroy(desk->context);
  free(desk);
}

/* Verifies and prints the oldest function, and parses another in its place. A worker's first step
 * spoils one trial, which the median passes over. */
static void replace_function(void *data, unsigned index) {
  Workshop *workshop = data;
  if (!workshop->desks[index])
    workshop->desks[index] = create_desk(workshop->registry);
  Desk *desk = workshop->desks[index];
  MlirOperation *oldest = &desk->kept[desk->steps++ % FUNCTIONS_KEPT];
  Text printed = {0};
  mlirOperationPrint(*oldest, braid__collect, &printed);
  free(printed.data);
  mlirOperationDestroy(*oldest);
  *oldest = parse_new_function(desk);
}

void braid__calibrate_for(BraidTrace *trace) {
  Workshop workshop = {.registry = mlirDialectRegistryCreate()};
  braid__register_upstream_dialects(workshop.registry);
  BraidCalibration calibration;
  braid_calibrate(&calibration, replace_function, &workshop);
  braid__trace_note_calibration(trace, &calibration);
  for (size_t i = 0; i < BRAID_COUNT(workshop.desks); i++)
    if (workshop.desks[i])
      destroy_desk(workshop.desks[i]);
  mlirDialectRegistryDestroy(workshop.registry);
}
