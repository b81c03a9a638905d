/* Synthetic modules of a chosen shape. The same shape gives the same bytes on every machine. */
#ifndef BRAID_BENCH_WORKLOADS_GENERATOR_H
#define BRAID_BENCH_WORKLOADS_GENERATOR_H

#include "support/text.h"

typedef enum Sizes {
  SIZES_EQUAL,
  SIZES_UNIFORM, /* evenly spread from nothing to twice the mean */
  SIZES_ZIPF,    /* the k-th largest has 1/k of the largest's ops */
  SIZES_GIANT,   /* one function has half of all ops */
} Sizes;

typedef enum Layout { LAYOUT_SHUFFLED, LAYOUT_ASCENDING, LAYOUT_DESCENDING } Layout;

/* Calls stay within one module. */
typedef enum Calls {
  CALLS_NONE,
  CALLS_CHAIN,  /* each function calls the next */
  CALLS_TREE,   /* a binary tree, with the first function at its root */
  CALLS_DAG,    /* each calls two later ones, at random */
  CALLS_CYCLIC, /* each calls any two, at random */
} Calls;

enum { MODULES_PER_LEVEL = 4 };

typedef struct Shape {
  unsigned seed;
  unsigned functions;
  unsigned ops; /* in the mean function, roughly */
  Sizes sizes;
  Layout layout;
  Calls calls;
  unsigned nesting;         /* levels of modules between the root and the functions */
  unsigned dynamic_percent; /* of functions with a braid.pipeline attribute, for braid-dynamic */
  unsigned gpu_modules;     /* each with one kernel; their sizes are spread as the functions' are */
} Shape;

/* Adds the module's text to `out`. */
void generate(const Shape *shape, Text *out);

#endif
