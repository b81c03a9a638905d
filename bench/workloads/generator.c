/* A body is a chain of integer ops, each of which uses the one before, so that little of it is
 * dead. Among them are identities, repeated expressions and loops with invariant code, which give
 * canonicalize, cse and loop-invariant-code-motion something to do.
 *
 * C leaves the order of a call's arguments open, so no call draws two random numbers. */
#include "workloads/generator.h"

#include "support/hash.h"

#include <stdbool.h>

typedef struct Generator {
  const Shape *shape;
  Text *out;
  uint64_t random;
  unsigned *sizes;       /* of the functions */
  unsigned dynamic_left; /* how many more get a pipeline of their own */
  unsigned last;         /* the chain so far ends in %v<last> */
} Generator;

#define EMIT(generator, ...) braid__text_printf((generator)->out, __VA_ARGS__)

static unsigned draw(Generator *generator, unsigned bound) {
  return (unsigned)(braid__random(&generator->random) % bound);
}

/* The relative size of the item that has `rank` larger ones. */
static uint64_t weight(Sizes sizes, unsigned rank, unsigned count) {
  switch (sizes) {
  case SIZES_UNIFORM:
    return count - rank;
  case SIZES_ZIPF:
    return (1u << 24) / (rank + 1);
  case SIZES_GIANT:
    return rank == 0 ? BRAID_MAX(count - 1, 1) : 1;
  default:
    return 1;
  }
}

/* Returns the op counts of `count` bodies, in source order, for free(). */
static unsigned *choose_sizes(Generator *generator, unsigned count) {
  const Shape *shape = generator->shape;
  unsigned *sizes = BRAID_NEW_ARRAY(unsigned, count);
  uint64_t total = 0;
  for (unsigned rank = 0; rank < count; rank++)
    total += weight(shape->sizes, rank, count);
  for (unsigned i = 0; i < count; i++) {
    unsigned rank = shape->layout == LAYOUT_ASCENDING ? count - 1 - i : i;
    uint64_t share = (uint64_t)shape->ops * count * weight(shape->sizes, rank, count);
    unsigned place = shape->layout == LAYOUT_SHUFFLED ? draw(generator, i + 1) : i;
    sizes[i] = sizes[place];
    sizes[place] = (unsigned)(share / BRAID_MAX(total, 1));
  }
  return sizes;
}

/* Each step lengthens the chain and returns how many ops it wrote. */

static unsigned emit_binary(Generator *generator) {
  enum { REACH = 8 };
  static const char *const names[] = {"addi", "muli", "xori", "subi"};
  unsigned last = generator->last++, other = last - 1 - draw(generator, BRAID_MIN(last, REACH));
  const char *name = names[draw(generator, BRAID_COUNT(names))];
  EMIT(generator, "  %%v%u = arith.%s %%v%u, %%v%u : i32\n", last + 1, name, last, other);
  return 1;
}

/* One constant in four is zero, which folds away. */
static unsigned emit_offset(Generator *generator) {
  unsigned last = generator->last++;
  EMIT(generator, "  %%k%u = arith.constant %u : i32\n", last, draw(generator, 4));
  EMIT(generator, "  %%v%u = arith.addi %%v%u, %%k%u : i32\n", last + 1, last, last);
  return 2;
}

static unsigned emit_repeat(Generator *generator) {
  unsigned last = generator->last++;
  EMIT(generator, "  %%a%u = arith.addi %%v%u, %%v0 : i32\n", last, last);
  EMIT(generator, "  %%b%u = arith.addi %%v%u, %%v0 : i32\n", last, last);
  EMIT(generator, "  %%v%u = arith.muli %%a%u, %%b%u : i32\n", last + 1, last, last);
  return 3;
}

static unsigned emit_loop(Generator *generator) {
  unsigned last = generator->last++;
  EMIT(generator,
       "  %%v%u = scf.for %%i = %%v0 to %%v1 step %%one iter_args(%%sum = %%v%u) -> i32 : i32 {\n"
       "    %%invariant = arith.muli %%v%u, %%v1 : i32\n"
       "    %%term = arith.xori %%invariant, %%i : i32\n"
       "    %%next = arith.addi %%sum, %%term : i32\n"
       "    scf.yield %%next : i32\n"
       "  }\n",
       last + 1, last, last);
  return 5;
}

/* The arguments %v0 and %v1 begin the chain. */
static void emit_body(Generator *generator, unsigned ops) {
  static unsigned (*const steps[])(Generator *) = {emit_binary, emit_binary, emit_binary,
                                                   emit_binary, emit_offset, emit_offset,
                                                   emit_repeat, emit_loop};
  generator->last = 1;
  EMIT(generator, "  %%one = arith.constant 1 : i32\n");
  for (unsigned written = 1; written < ops;)
    written += steps[draw(generator, BRAID_COUNT(steps))](generator);
}

/* The functions first <= i < end of one module. */
typedef struct Range {
  unsigned first, end;
} Range;

/* Returns a function's first or second callee. One that is out of range stands for none. */
static unsigned choose_callee(Generator *generator, Range range, unsigned caller, unsigned which) {
  unsigned later = range.end - caller - 1;
  switch (generator->shape->calls) {
  case CALLS_CHAIN:
    return which == 0 ? caller + 1 : range.end;
  case CALLS_TREE:
    return range.first + 2 * (caller - range.first) + 1 + which;
  case CALLS_DAG:
    return later ? caller + 1 + draw(generator, later) : range.end;
  case CALLS_CYCLIC:
    return range.first + draw(generator, range.end - range.first);
  default:
    return range.end;
  }
}

static void emit_function(Generator *generator, Range range, unsigned index) {
  static const char *const pipelines[] = {"cse", "canonicalize,cse",
                                          "loop-invariant-code-motion,sccp,canonicalize"};
  EMIT(generator, "func.func @f%u(%%v0: i32, %%v1: i32) -> i32 ", index);
  if (draw(generator, generator->shape->functions - index) < generator->dynamic_left) {
    generator->dynamic_left--;
    EMIT(generator, "attributes {braid.pipeline = \"%s\"} ",
         pipelines[draw(generator, BRAID_COUNT(pipelines))]);
  }
  EMIT(generator, "{\n");
  emit_body(generator, generator->sizes[index]);
  for (unsigned which = 0; which < 2; which++) {
    unsigned callee = choose_callee(generator, range, index, which);
    if (callee >= range.end)
      continue;
    unsigned last = generator->last++;
    EMIT(generator, "  %%v%u = func.call @f%u(%%v%u, %%v0) : (i32, i32) -> i32\n", last + 1, callee,
         last);
  }
  EMIT(generator, "  return %%v%u : i32\n}\n", generator->last);
}

static void emit_functions(Generator *generator, Range range, unsigned nesting) {
  if (nesting == 0) {
    for (unsigned i = range.first; i < range.end; i++)
      emit_function(generator, range, i);
    return;
  }
  unsigned count = range.end - range.first;
  for (unsigned i = 0; i < MODULES_PER_LEVEL; i++) {
    Range part = {range.first + count * i / MODULES_PER_LEVEL,
                  range.first + count * (i + 1) / MODULES_PER_LEVEL};
    if (part.first == part.end)
      continue;
    EMIT(generator, "module @m%u {\n", i);
    emit_functions(generator, part, nesting - 1);
    EMIT(generator, "}\n");
  }
}

static void emit_gpu_modules(Generator *generator) {
  unsigned *sizes = choose_sizes(generator, generator->shape->gpu_modules);
  for (unsigned i = 0; i < generator->shape->gpu_modules; i++) {
    EMIT(generator, "gpu.module @g%u [#nvvm.target<chip = \"sm_80\">] {\n", i);
    EMIT(generator, "gpu.func @kernel(%%v0: i32, %%v1: i32, %%out: !llvm.ptr) kernel {\n");
    emit_body(generator, sizes[i]);
    EMIT(generator, "  llvm.store %%v%u, %%out : i32, !llvm.ptr\n", generator->last);
    EMIT(generator, "  gpu.return\n}\n}\n");
  }
  free(sizes);
}

void generate(const Shape *shape, Text *out) {
  Generator generator = {.shape = shape,
                         .out = out,
                         .random = braid__mix(shape->seed),
                         .dynamic_left = shape->functions * shape->dynamic_percent / 100};
  generator.sizes = choose_sizes(&generator, shape->functions);
  EMIT(&generator, "module %s{\n", shape->gpu_modules ? "attributes {gpu.container_module} " : "");
  emit_functions(&generator, (Range){0, shape->functions}, shape->nesting);
  emit_gpu_modules(&generator);
  EMIT(&generator, "}\n");
  free(generator.sizes);
}
