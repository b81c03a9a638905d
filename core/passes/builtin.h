/* Braid's own passes. They use only Braid's public interface and its bridges. */
#ifndef BRAID_PASSES_BUILTIN_H
#define BRAID_PASSES_BUILTIN_H

#include "braid/pass.h"
#include "common.h"

extern const BraidPassDef braid__spin_pass;
extern const BraidPassDef braid__fail_pass;
extern const BraidPassDef braid__dynamic_pass;
extern const BraidPassDef braid__cgscc_pass;
extern const BraidPassDef braid__inline_pass;
extern const BraidPassDef braid__outline_pass;

/* What an `op-name` option means: the op's symbol, or the name of its kind, is in the list. */
static inline bool braid__op_is_named(MlirOperation op, const char *const *names) {
  return braid__ref_in(braid_op_symbol(op), names) || braid__ref_in(braid__op_name(op), names);
}

/* Reads an integer option, and fails the pass if it is negative. */
static inline uint64_t braid__pass_natural(BraidPass *pass, const char *option) {
  int64_t value = braid_pass_int(pass, option);
  if (value < 0)
    braid_pass_error(pass, "option '%s' cannot be negative", option);
  return (uint64_t)value;
}

#endif
