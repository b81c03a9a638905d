/* Flags that mean the same in every program that has them. Each macro is a row of a table, given
 * the offset of its field, whose type the comment states. Any further arguments are the fields of
 * the row that differ between programs, such as `.help`. */
#ifndef BRAID_DRIVER_FLAGS_SHARED_H
#define BRAID_DRIVER_FLAGS_SHARED_H

#include "braid/policy.h"
#include "support/flags.h"

static inline Problem braid__read_policy(const FlagUse *use) {
  return braid__problem_in(braid_policy_select(use->value, use->field), "--%s", use->name);
}

static inline Problem braid__load_policy(const FlagUse *use) {
  return braid__problem_in(braid_policy_load(use->value), "cannot load policy '%s'", use->value);
}

/* unsigned */
#define BRAID_FLAG_WORKERS(at, ...) \
  {"j", braid__read_unsigned, at, "N", .least = 1, .most = BRAID_MAX_WORKERS, __VA_ARGS__}

/* const BraidPolicy * */
#define BRAID_FLAG_SCHED(at, ...) \
  {"sched", braid__read_policy, at, "steal|fifo|static|...", __VA_ARGS__}

/* It has no field. */
#define BRAID_FLAG_LOAD_POLICY \
  {"load-policy", braid__load_policy, 0, "FILE", "load a policy written in C", .is_early = true}

/* bool, which says to ignore the jobserver */
#define BRAID_FLAG_JOBSERVER(at) \
  {"jobserver", braid__read_either, at, "true|false", .help = "share the slots of make -jN"}

/* const char *, for each of the three */
#define BRAID_FLAG_OUTPUT(at, ...) {"o", braid__read_text, at, "FILE", __VA_ARGS__}
#define BRAID_FLAG_TRACE(at) \
  {"trace", braid__read_text, at, "FILE", .help = "write a trace for Perfetto"}
#define BRAID_FLAG_KERNEL_CACHE(at) \
  {"kernel-cache", braid__read_text, at, "DIR", .help = "keep GPU objects for later runs"}

#endif
