/* No expression here draws twice, since C leaves the order of operands open, and a seed must mean
 * the same trial under every compiler. */
#include "helpers/trial.h"

#include "braid/policy.h"
#include "helpers/test.h"
#include "support/hash.h"
#include "support/text.h"

enum {
  MAX_MODULE_DEPTH = 3,
  MAX_FUNCTIONS = 8, /* in one module */
  MAX_STEPS = 6,     /* in one function */
  MAX_PIPELINE_DEPTH = 4,
  MAX_ELEMENTS = 3, /* in one list */
  MAX_WORKERS = 64,
};

typedef struct Generator {
  uint64_t random;
  Text text;
  unsigned modules; /* so far, which gives each a name of its own */
  bool may_use_braid, may_fail;
  bool is_flat;       /* most of its passes are on modules, where they can be split */
  unsigned used;      /* the traits of all elements so far */
  unsigned enclosing; /* those of the elements around this point */
  bool avoids_cycles;
} Generator;

static unsigned below(Generator *gen, size_t limit) {
  return (unsigned)(braid__random(&gen->random) % limit);
}

static bool one_in(Generator *gen, unsigned odds) { return below(gen, odds) == 0; }

#define PICK(gen, array) (&(array)[below(gen, BRAID_COUNT(array))])
#define ADD(gen, ...) braid__text_printf(&(gen)->text, __VA_ARGS__)

static char *take_text(Generator *gen) {
  char *text = braid__text_string(&gen->text);
  gen->text = (Text){0};
  return text;
}

/* Modules */

/* Defines %v<step> from earlier values. It may call @f0 up to, but not including, @f<callees>. */
static void add_step(Generator *gen, unsigned step, unsigned callees) {
  static const char *const operators[] = {"addi", "muli", "subi", "xori"};
  unsigned last = step - 1, earlier = below(gen, step), kind = below(gen, 16);
  const char *arithmetic = *PICK(gen, operators);
  if (kind < 5 && callees > 0) {
    ADD(gen, "%%v%u = func.call @f%u(%%v%u) : (index) -> index\n", step, below(gen, callees), last);
  } else if (kind < 10) {
    ADD(gen, "%%k%u = arith.constant %u : index\n", step, below(gen, 3));
    ADD(gen, "%%v%u = arith.%s %%v%u, %%k%u : index\n", step, arithmetic, last, step);
  } else if (kind < 13) {
    ADD(gen, "%%v%u = arith.%s %%v%u, %%v%u : index\n", step, arithmetic, last, earlier);
  } else if (kind < 15) {
    ADD(gen, "%%v%u = scf.for %%i = %%v0 to %%v%u step %%one iter_args(%%sum = %%v0) -> index {\n",
        step, last);
    ADD(gen, "%%invariant = arith.%s %%v%u, %%one : index\n", arithmetic, earlier);
    ADD(gen, "%%next = arith.addi %%sum, %%invariant : index\nscf.yield %%next : index\n}\n");
  } else {
    /* A negative modulus verifies, but makes lower-affine fail. Inside another modulus it crashes
     * that pass, so the maximum keeps canonicalize from composing two maps. */
    ADD(gen, "%%r%u = affine.apply affine_map<(d) -> (d mod %d)>(%%v%u)\n", step,
        one_in(gen, 2) ? -3 : 3, last);
    ADD(gen, "%%v%u = arith.maxsi %%r%u, %%v%u : index\n", step, step, last);
  }
}

static void add_function(Generator *gen, const char *dialect, unsigned index, unsigned callees) {
  bool is_private = strcmp(dialect, "func") == 0 && one_in(gen, 2);
  ADD(gen, "%s.func %s@f%u(%%v0: index) -> index ", dialect, is_private ? "private " : "", index);
  if (one_in(gen, 8))
    ADD(gen, "attributes {braid.pipeline = \"canonicalize,cse\"} ");
  ADD(gen, "{\n%%one = arith.constant 1 : index\n");
  unsigned steps = below(gen, MAX_STEPS + 1);
  for (unsigned step = 1; step <= steps; step++)
    add_step(gen, step, callees);
  ADD(gen, "%s.return %%v%u : index\n}\n", dialect, steps);
}

static void add_gpu_module(Generator *gen) {
  ADD(gen, "gpu.module @m%u {\n", gen->modules++);
  unsigned helpers = below(gen, 3), count = helpers + below(gen, 4);
  for (unsigned i = 0; i < count; i++)
    add_function(gen, i < helpers ? "func" : "gpu", i, helpers);
  ADD(gen, "}\n");
}

/* Most calls go to earlier functions, so that there are both deep chains and cycles. MLIR's inliner
 * can take exponential time over a cycle of several functions, so it gets only self-recursion. */
static void add_module(Generator *gen, unsigned depth) {
  ADD(gen, "module @m%u {\n", gen->modules++);
  unsigned count = below(gen, (MAX_FUNCTIONS >> depth / 2) + 1);
  for (unsigned i = 0; i < count; i++) {
    add_function(gen, "func", i, one_in(gen, 4) ? (gen->avoids_cycles ? i + 1 : count) : i);
    if (depth < MAX_MODULE_DEPTH && one_in(gen, 4))
      add_module(gen, depth + 1);
    if (one_in(gen, 8))
      add_gpu_module(gen);
    if (one_in(gen, 16))
      ADD(gen, "memref.global @g%u : memref<1xi8>\n", i);
  }
  ADD(gen, "}\n");
}

/* Pipelines */

/* What is known of the ops that a list of elements will run on. */
typedef enum Target { MODULE, FUNCTION, EITHER, SAME } Target;

typedef enum Trait {
  BRAID = 1,       /* mlir-opt lacks it */
  FOR_MODULES = 2, /* it has nothing to do on a function, or fails there */
  FAILS = 4,       /* on some ops, even of the right kind */
  INLINER = 8,
  /* MLIR finds a fixed point by hashing the addresses of ops. Over a pass that replaces ops with
   * equal ones, whether it converges is up to malloc, in mlir-opt too. So the two never meet. */
  SEEKS_FIXED_POINT = 16,
  REMAKES_OPS = 32,
  STOPS_EARLY = 64,
  CPP = 128,
  FAILS_IN_SHARD = 256,
} Trait;

/* A pass, or else what goes around a list of elements. */
typedef struct Element {
  const char *open, *close;
  Target inner;
  unsigned traits;
} Element;

static const Element passes[] = {
    {.open = "canonicalize"},
    {.open = "cse"},
    {.open = "sccp", .traits = REMAKES_OPS},
    {.open = "loop-invariant-code-motion"},
    {.open = "control-flow-sink"},
    {.open = "convert-scf-to-cf"},
    {.open = "symbol-dce", .traits = FOR_MODULES},
    {.open = "lower-affine", .traits = FAILS | FAILS_IN_SHARD},
    {.open = "canonicalize{max-iterations=1 test-convergence=true}",
     .traits = FAILS | FAILS_IN_SHARD},
    {.open = "braid-spin{us=20}", .traits = BRAID},
    {.open = "name-children", .traits = BRAID},
    {.open = "cpp-say", .traits = CPP},
    {.open = "cpp-say{fail-at=f1,f4}", .traits = CPP | FAILS},
    {.open = "cpp-resource{show}", .traits = CPP | REMAKES_OPS},
    {.open = "cpp-set", .traits = CPP},
    {.open = "cpp-get", .traits = CPP},
};

static const Element nests[] = {
    {"func.func(", ")", FUNCTION, FOR_MODULES},
    {"any(", ")", EITHER, FOR_MODULES},
    {"builtin.module(", ")", MODULE, FOR_MODULES},
    {"builtin.module(any(", "))", EITHER, FOR_MODULES},
    {"gpu.module(", ")", MODULE, FOR_MODULES},
    {"gpu.module(gpu.func(", "))", FUNCTION, FOR_MODULES},
    {"memref.global(", ")", FUNCTION, FOR_MODULES | FAILS},
    {"inline{default-pipeline={", "}}", FUNCTION, FOR_MODULES | INLINER | STOPS_EARLY},
    {"composite-fixed-point-pass{max-iterations=2 pipeline={", "}}", SAME, SEEKS_FIXED_POINT},
    {"braid-dynamic{dynamic-pipeline={", "}}", SAME, BRAID},
    {"braid-dynamic{on=children min-ops=6 else-pipeline=cse dynamic-pipeline={", "}}", EITHER,
     BRAID | FOR_MODULES},
    {"braid-dynamic{on=descendants dynamic-pipeline={", "}}", EITHER, BRAID | FOR_MODULES},
    {"cpp-fan{from=loop pipeline={", "}}", EITHER, CPP | FOR_MODULES},
    {"cpp-fan{from=failable-loop deep copy pipeline={", "}}", FUNCTION,
     CPP | FOR_MODULES | STOPS_EARLY},
    {"cpp-fan{from=threads deep pipeline={", "}}", FUNCTION, CPP | FOR_MODULES},
    {"cpp-fan{from=pool copy pipeline={", "}}", EITHER, CPP | FOR_MODULES},
    {"cpp-keep{pipeline={", "}}", SAME, CPP},
    {"braid-cgscc{pipeline={", "}}", FUNCTION, BRAID | FOR_MODULES},
    {"braid-inline{pipeline={", "}}", FUNCTION, BRAID | FOR_MODULES},
};

static bool suits(Generator *gen, const Element *element, Target target) {
  if ((element->traits & BRAID) && !gen->may_use_braid)
    return false;
  if ((element->traits & FAILS) && !gen->may_fail)
    return false;
  if ((element->traits & REMAKES_OPS) && (gen->enclosing & SEEKS_FIXED_POINT))
    return false;
  if (!(element->traits & FOR_MODULES) || target == MODULE)
    return true;
  /* A stage is harmless on any op. A pass for modules is one more way to fail. */
  bool is_stage = element->close && element->close[0] == ')';
  return is_stage ? target == EITHER : gen->may_fail && one_in(gen, 4);
}

static void add_elements(Generator *gen, Target target, unsigned depth);

static void add_element(Generator *gen, Target target, unsigned depth) {
  unsigned odds = target != MODULE || gen->is_flat ? 1 : 5;
  bool nests_more = depth < MAX_PIPELINE_DEPTH && below(gen, 6) < odds;
  if (!nests_more && gen->may_fail && gen->may_use_braid && one_in(gen, 6)) {
    ADD(gen, "braid-fail{op-name=f%u", below(gen, MAX_FUNCTIONS));
    ADD(gen, ",f%u}", below(gen, MAX_FUNCTIONS));
    gen->used |= BRAID;
    return;
  }
  const Element *element;
  do
    element = nests_more ? PICK(gen, nests) : PICK(gen, passes);
  while (!suits(gen, element, target));
  gen->used |= element->traits;
  ADD(gen, "%s", element->open);
  if (nests_more) {
    unsigned outer = gen->enclosing;
    gen->enclosing |= element->traits;
    add_elements(gen, element->inner == SAME ? target : element->inner, depth + 1);
    gen->enclosing = outer;
    ADD(gen, "%s", element->close);
  }
}

static void add_elements(Generator *gen, Target target, unsigned depth) {
  unsigned count = 1 + below(gen, gen->is_flat && depth == 0 ? 3 * MAX_ELEMENTS : MAX_ELEMENTS);
  for (unsigned i = 0; i < count; i++) {
    ADD(gen, "%s", i ? "," : "");
    add_element(gen, target, depth);
  }
}

/* Schedules */

static BraidSchedulerOptions draw_scheduling(Generator *gen) {
  BraidSchedulerOptions options = {.ignores_jobserver = true};
  options.workers = 1 + below(gen, one_in(gen, 4) ? MAX_WORKERS : 8);
  options.policy = braid_policy_find(*PICK(gen, all_policies));
  /* The serial policy has one worker whatever is asked, so it gets a smaller share. */
  if (options.policy->max_workers == 1)
    options.policy = braid_policy_find(*PICK(gen, all_policies));
  options.order = one_in(gen, 2) ? BRAID_ORDER_COST : BRAID_ORDER_SOURCE;
  options.seed = one_in(gen, 3) ? 0 : 1 + below(gen, 1000000);
  return options;
}

Trial trial_draw(uint64_t seed) {
  Generator gen = {.random = braid__mix(seed)};
  gen.may_use_braid = !one_in(&gen, 3);
  gen.may_fail = !one_in(&gen, 3);
  gen.is_flat = one_in(&gen, 3);

  Trial trial = {0};
  add_elements(&gen, MODULE, 0);
  trial.elements = take_text(&gen);
  gen.avoids_cycles = gen.used & INLINER;
  add_module(&gen, 0);
  trial.source = take_text(&gen);
  trial.has_only_mlir_passes = !(gen.used & BRAID);
  trial.has_cpp_plugin = gen.used & CPP;
  trial.dumps_ir = !gen.is_flat && one_in(&gen, 2);
  trial.splits = !trial.dumps_ir && !one_in(&gen, 8);
  trial.stops_early = gen.used & (STOPS_EARLY | (trial.splits ? FAILS_IN_SHARD : 0));
  trial.scheduling = draw_scheduling(&gen);
  trial.child_map = one_in(&gen, 2) ? BRAID_CHILD_MAP_MUTEX : BRAID_CHILD_MAP_LOCK_FREE;
  return trial;
}

void trial_destroy(Trial *trial) {
  free(trial->source);
  free(trial->elements);
}
