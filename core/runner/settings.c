/* A runner's settings. */
#include "runner/runner.h"

BraidScheduler *braid_runner_scheduler(const BraidRunner *runner) { return runner->scheduler; }

void braid_runner_set_verifier(BraidRunner *runner, bool enabled) {
  runner->skips_verifier = !enabled;
}

void braid_runner_set_incremental_verifier(BraidRunner *runner, bool enabled) {
  runner->verifies_everything = !enabled;
}

void braid_runner_set_provisional_names(BraidRunner *runner, bool enabled) {
  runner->skips_turns = enabled;
}

void braid_runner_cancel(BraidRunner *runner) {
  atomic_store_explicit(&runner->is_cancelled, true, memory_order_relaxed);
}

MlirLogicalResult braid_runner_instrument(BraidRunner *runner, const BraidInstrument *instrument) {
  if (runner->num_instruments == BRAID_MAX_INSTRUMENTS) {
    if (instrument->destroy)
      instrument->destroy(instrument->data);
    return mlirLogicalResultFailure();
  }
  runner->instruments[runner->num_instruments++] = *instrument;
  runner->reads_failed_ir |= instrument->reads_failed_ir;
  runner->needs_serial |= instrument->needs_serial;
  return mlirLogicalResultSuccess();
}

static RunnerData *find_data(const BraidRunner *runner, const void *key) {
  BRAID_EACH (kept, runner->data)
    if (kept->key == key)
      return kept;
  return NULL;
}

void braid_runner_set_data(BraidRunner *runner, const void *key, void *value,
                           void (*destroy)(void *)) {
  RunnerData fresh = {key, value, destroy}, *kept = find_data(runner, key);
  if (kept && kept->destroy)
    kept->destroy(kept->value);
  if (kept)
    *kept = fresh;
  else
    BRAID_PUSH(runner->data, fresh);
}

void *braid_runner_data(const BraidRunner *runner, const void *key) {
  const RunnerData *kept = find_data(runner, key);
  return kept ? kept->value : NULL;
}

void braid_runner_set_splitting(BraidRunner *runner, BraidSplitting splitting) {
  runner->splitting = splitting;
}

BraidSplitting braid_runner_splitting(const BraidRunner *runner) { return runner->splitting; }
