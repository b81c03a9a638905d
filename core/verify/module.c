/* Verifying a module in parallel and in silence, but for what its cache vouches for.
 *
 * The parts come in MLIR's order, since a later verifier may crash on what an earlier one rejects:
 * the module, the children that are not isolated, the others, and then symbol uses. Keys are
 * written as the children are reached; any doubt ends the epoch, which voids them. A failure or a
 * diagnostic is a doubt at once, and then no task begins another child. */
#include "bridge/context.h"
#include "bridge/diagnostics.h"
#include "verify/cache.h"

typedef BRAID_ARRAY(MlirOperation) Users;

typedef struct Attempt {
  VerifyCache *cache;
  const ModuleCheck *check;
  Batches batches;
  Users *users; /* for each batch, the ops whose symbol uses are still to be checked */
  atomic_size_t num_checked;
  atomic_bool has_doubt;
} Attempt;

static bool has_doubt(const Attempt *attempt) {
  return atomic_load_explicit(&attempt->has_doubt, memory_order_relaxed);
}

static void require(Attempt *attempt, bool holds) {
  if (!holds)
    atomic_store_explicit(&attempt->has_doubt, true, memory_order_relaxed);
}

static bool takes_digests(const Attempt *attempt) {
  return attempt->check->uses_keys && attempt->cache->interface;
}

static Digest key_of(const Attempt *attempt, Record *record) {
  if (!takes_digests(attempt))
    return 0;
  if (record->is_function)
    braid__record_digest(record);
  return braid__cache_key(attempt->cache, record->contents);
}

static void add_user(MlirOperation user, void *users) { BRAID_PUSH(*(Users *)users, user); }

/* The users are found now, while the child is in the CPU's cache. */
static void check_child(Attempt *attempt, Record *record, Users *users) {
  MlirOperation op = braid__record_op(record);
  Digest key = key_of(attempt, record);
  bool verifies = attempt->check->recursive && (!key || key != record->valid);
  bool checks_uses = !key || key != record->uses_valid;
  if (verifies) {
    require(attempt, braid__op_verify(op, true));
    record->valid = key;
  }
  if (checks_uses) {
    braid__find_symbol_users(op, add_user, users);
    record->uses_valid = key;
  }
  if (attempt->check->recursive ? verifies : checks_uses)
    atomic_fetch_add_explicit(&attempt->num_checked, 1, memory_order_relaxed);
}

static void check_children(Attempt *attempt, size_t index, bool apart) {
  const Batch *batch = &attempt->batches.items[index];
  for (size_t i = 0; i < batch->count && !has_doubt(attempt); i++)
    if (braid__op_is_verified_apart(braid__record_op(batch->records[i])) == apart)
      check_child(attempt, batch->records[i], &attempt->users[index]);
}

static void check_isolated_children(void *attempt, size_t index) {
  check_children(attempt, index, true);
}

static void check_users(void *data, size_t index) {
  Attempt *attempt = data;
  const Users *users = &attempt->users[index];
  if (!has_doubt(attempt))
    require(attempt,
            braid__verify_symbol_users(attempt->cache->symbols, users->items, users->count));
}

static void check_symbols(Attempt *attempt) {
  VerifyCache *cache = attempt->cache;
  if (!cache->symbols)
    cache->symbols = braid__shared_symbols_create(cache->module);
  require(attempt, cache->symbols != NULL);
  size_t num_users = 0;
  for (size_t i = 0; i < attempt->batches.count; i++)
    num_users += attempt->users[i].count;
  if (num_users > 0)
    braid__for_each_batch(attempt->batches.count, check_users, attempt);
}

static void check_module(void *data) {
  Attempt *attempt = data;
  VerifyCache *cache = attempt->cache;
  require(attempt, braid__verify_module_itself(cache->module) && braid__cache_list(cache));
  if (has_doubt(attempt))
    return;
  if (attempt->check->uses_keys)
    braid__cache_update_interface(cache);
  else
    braid__cache_forget(cache);

  attempt->batches = braid__cache_batches(cache);
  size_t count = attempt->batches.count;
  attempt->users = BRAID_NEW_ARRAY(Users, count);
  for (size_t i = 0; i < count; i++)
    check_children(attempt, i, false);
  braid__for_each_batch(count, check_isolated_children, attempt);
  if (!has_doubt(attempt))
    require(attempt, braid__verify_module_isolation(cache->module));
  if (!has_doubt(attempt))
    check_symbols(attempt);

  for (size_t i = 0; i < count; i++)
    free(attempt->users[i].items);
  free(attempt->users);
  free(attempt->batches.items);
}

static void doubt(void *attempt) { require(attempt, false); }

static void discard(MlirDiagnostic diagnostic, void *unused) {
  (void)unused;
  braid__diagnostic_destroy(diagnostic);
}

static uint64_t count_ops(const VerifyCache *cache) {
  uint64_t count = 1;
  BRAID_EACH (record, cache->children)
    count += (*record)->num_ops = (*record)->contents.num_ops;
  return count;
}

bool braid__module_is_surely_valid(VerifyCache *cache, ModuleCheck *check) {
  Attempt attempt = {.cache = cache, .check = check};
  Strand strand = *braid__strand();
  strand.on_diagnostic = doubt;
  strand.on_diagnostic_data = &attempt;
  Sequence *said = braid__run_held(strand, check_module, &attempt);
  braid__sequence_take_diagnostics(said, discard, NULL);
  braid__sequence_commit(said);

  check->num_checked = atomic_load_explicit(&attempt.num_checked, memory_order_relaxed);
  if (has_doubt(&attempt))
    braid__cache_forget(cache);
  else if (takes_digests(&attempt))
    check->num_ops = count_ops(cache);
  return !has_doubt(&attempt);
}
