/* Digests add up, so that of everything outside an op is the root's less the op's, and a pass must
 * leave it as it was. Checking that costs two walks of the whole IR for each pass on each op, which
 * is quadratic. So it is done only until a budget is spent.
 *
 * Beyond the budget, each pass's change to its own op is added to what the root's digest should be.
 * That is linear, and shows at the end whether anyone strayed, though not who. It cannot see a
 * dynamic pipeline that stays within the op of the pass that ran it. */
#include "check/stray_writes.h"

#include "bridge/context.h"
#include "bridge/digest.h"

enum { OWN, OUTSIDE, IS_CHECKED };

static Digest digest_of(MlirOperation op) { return braid__digest(op, DIGEST_ALL, NULL); }

static Digest digest_of_root(Watch *watch) {
  watch->walked += braid__op_count(watch->root);
  return digest_of(watch->root);
}

static void before(const BraidScope *scope, BraidScopeState *state, void *data) {
  Watch *watch = data;
  MlirOperation op = braid_scope_op(scope);
  watch->depth++;
  state->numbers[OWN] = digest_of(op);
  state->numbers[IS_CHECKED] =
      op.ptr != watch->root.ptr && watch->walked < watch->budget && !watch->undeclared.pass.data;
  if (state->numbers[IS_CHECKED])
    state->numbers[OUTSIDE] = digest_of_root(watch) - state->numbers[OWN];
}

static void after(const BraidScope *scope, BraidScopeState *state, void *data) {
  Watch *watch = data;
  uint64_t own = digest_of(braid_scope_op(scope)), stray = 0;
  if (state->numbers[IS_CHECKED])
    stray = digest_of_root(watch) - own - state->numbers[OUTSIDE];
  if (--watch->depth == 0)
    watch->expected += own - state->numbers[OWN] + stray;
  if (!stray)
    return;
  bool is_declared = braid_scope_threading(scope) != BRAID_THREADING_ANY;
  Culprit *first = is_declared ? &watch->declared : &watch->undeclared;
  if (!first->pass.data)
    *first = braid__culprit_of(scope);
}

void braid__watch_begin(Watch *watch, BraidRunner *runner, MlirOperation root) {
  watch->root = root;
  watch->expected = digest_of(watch->root);
  braid_runner_instrument(runner, &(BraidInstrument){.before_pass = before,
                                                     .after_pass = after,
                                                     .after_pass_failed = after,
                                                     .data = watch});
}

void braid__watch_end(Watch *watch) {
  watch->has_missed = !watch->undeclared.pass.data && watch->walked >= watch->budget &&
                      watch->expected != digest_of(watch->root);
}
