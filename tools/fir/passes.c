/* Flang's other passes either run whole on the module, or change only their own op and print
 * nothing. tests/audit checks that against Flang's object code. */
#include "passes.h"

#include <braid/pass.h>
#include <braid/split.h>

#include <stdlib.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define COUNT(array) (sizeof(array) / sizeof *(array))

static const struct {
  const char *name;
  BraidThreading threading;
} in_turn[] = {
    /* Declares the runtime's functions that it calls to copy an array of a derived type. */
    {"array-value-copy", BRAID_THREADING_WRITES_PARENT},
    /* These give the module a data layout if it has none. The second prints if its analysis fails.
     */
    {"loop-versioning", BRAID_THREADING_WRITES_PARENT},
    {"stack-arrays", BRAID_THREADING_SERIAL},
};

#define LOCAL {.keeps_symbols = true}
#define LOCAL_UNLESS(...) {.keeps_symbols = true, .unless_ops = LIST(__VA_ARGS__)}

/* A dialect conversion that calls the runtime. It appends the declaration, and the name of the
 * source file as a global that is named after its text. For a derived type it would also look up
 * whether there is a finalizer. */
#define CALLS_RUNTIME                   \
  {.unless_ops = LIST("fir.type_info"), \
   .declares = LIST("_Fortran*"),       \
   .declared_as = "func.func",          \
   .constants = LIST("_QQcl*"),         \
   .appends = true}

static const struct {
  const char *name;
  BraidSplitRule rule;
} vetted[] = {
    {"bufferize-hlfir", CALLS_RUNTIME},
    {"convert-hlfir-to-fir", CALLS_RUNTIME},

    /* Each rewrites an op from what its own function holds. */
    {"cg-rewrite", LOCAL},
    {"flang-algebraic-simplification", LOCAL},
    {"simplify-region-lite", LOCAL},

    /* Greedy rewrites, so the order in which they would declare the runtime's functions follows no
     * simple rule. They are split if they have no op for which they would declare or look up one.
     */
    {"fir-assumed-rank-op", LOCAL_UNLESS("fir.rebox_assumed_rank", "fir.is_assumed_size")},
    {"lower-hlfir-intrinsics",
     LOCAL_UNLESS("hlfir.all", "hlfir.any", "hlfir.char_trim", "hlfir.cmpchar", "hlfir.count",
                  "hlfir.cshift", "hlfir.dot_product", "hlfir.eoshift", "hlfir.index",
                  "hlfir.matmul", "hlfir.matmul_transpose", "hlfir.maxloc", "hlfir.maxval",
                  "hlfir.minloc", "hlfir.minval", "hlfir.product", "hlfir.reshape", "hlfir.sum",
                  "hlfir.transpose")},
    {"lower-repack-arrays", LOCAL_UNLESS("fir.pack_array", "fir.unpack_array")},
    {"simplify-fir-operations",
     LOCAL_UNLESS("fir.is_contiguous_box", "fir.box_total_elements", "fir.do_concurrent")},
};

void declare_flang_passes(void) {
  bool are_known = true;
  for (size_t i = 0; i < COUNT(in_turn); i++)
    are_known &=
        mlirLogicalResultIsSuccess(braid_pass_set_threading(in_turn[i].name, in_turn[i].threading));
  for (size_t i = 0; i < COUNT(vetted); i++)
    are_known &=
        mlirLogicalResultIsSuccess(braid_pass_allow_split(vetted[i].name, &vetted[i].rule));
  if (!are_known)
    abort(); /* Flang has renamed one */
}
