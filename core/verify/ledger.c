#include "verify/ledger.h"

/* A walk of fewer ops is over before prefetching helps. */
enum { MIN_OPS_IN_TRAIL = 32 };

static void destroy_record(ChildEntry *entry, void *data) {
  (void)data;
  free((void *)((Record *)entry)->trail.ops);
  free(entry);
}

void braid__ledger_close(Ledger *ledger) {
  braid__child_map_drain(&ledger->records, destroy_record, NULL);
  braid__shared_symbols_destroy(ledger->symbols);
  free(ledger->children.items);
}

void braid__ledger_forget(Ledger *ledger) {
  braid__shared_symbols_destroy(ledger->symbols);
  ledger->symbols = NULL;
  ledger->interface = 0;
  ledger->epoch++;
}

Record *braid__ledger_find(Ledger *ledger, MlirOperation child) {
  return (Record *)braid__child_map_find(&ledger->records, child.ptr);
}

Digest braid__ledger_seal(const Ledger *ledger, Contents contents) {
  return contents.holds_mutable || contents.reads_outside
             ? 0
             : braid__digest_add(contents.digest, ledger->epoch);
}

static Record *record_for(Ledger *ledger, MlirOperation child) {
  Record *record = braid__ledger_find(ledger, child);
  if (!record) {
    record = BRAID_NEW(Record);
    record->entry.key = child.ptr;
    braid__child_map_insert(&ledger->records, &record->entry);
  }
  return record;
}

bool braid__ledger_list(Ledger *ledger) {
  size_t num_before = ledger->children.count;
  ledger->children.count = 0;
  BRAID_EACH_CHILD (child, ledger->module) {
    if (mlirOperationGetNumOperands(child) || mlirOperationGetNumResults(child) ||
        mlirOperationGetNumSuccessors(child))
      return false;
    size_t index = ledger->children.count;
    Record *record = index < num_before ? ledger->children.items[index] : NULL;
    if (!record || record->entry.key != child.ptr)
      record = record_for(ledger, child);
    BRAID_PUSH(ledger->children, record);
  }
  return true;
}

void braid__record_digest(Record *record) {
  record->contents = braid__digest_contents(braid__record_op(record), record->trail);
  size_t num_ops = record->contents.num_ops;
  if (num_ops < MIN_OPS_IN_TRAIL || num_ops <= record->trail.capacity)
    return;
  free((void *)record->trail.ops);
  size_t capacity = num_ops + num_ops / 2;
  record->trail = (Trail){BRAID_NEW_ARRAY(const char *, capacity), capacity};
}

bool braid__surface_has_changed(const Record *record) {
  MlirOperation op = braid__record_op(record);
  return record->surface != (record->is_function
                                 ? braid__digest_signature(op).digest
                                 : braid__digest_contents(op, record->trail).digest);
}

static void survey_batch(void *data, size_t index) {
  const Batch *batch = (const Batch *)data + index;
  for (size_t i = 0; i < batch->count; i++) {
    Record *record = batch->records[i];
    MlirOperation op = braid__record_op(record);
    record->is_function = braid__op_is_function(op);
    if (!record->is_function)
      braid__record_digest(record);
    Contents surface = record->is_function ? braid__digest_signature(op) : record->contents;
    record->surface = surface.digest;
    record->surface_is_mutable = surface.holds_mutable;
  }
}

/* Loading a dialect brings its verifier for attributes into play. */
static Contents surroundings_of(MlirOperation op) {
  MlirContext context = mlirOperationGetContext(op);
  Contents all = {.digest =
                      braid__digest_add(0, (uint64_t)mlirContextGetNumLoadedDialects(context))};
  all.digest = braid__digest_add(all.digest, mlirContextGetAllowUnregisteredDialects(context));
  for (; !mlirOperationIsNull(op); op = mlirOperationGetParentOperation(op)) {
    Contents own = braid__digest_signature(op);
    all.digest = braid__digest_add(all.digest, own.digest);
    all.holds_mutable |= own.holds_mutable;
  }
  return all;
}

void braid__ledger_survey(Ledger *ledger) {
  Batches batches = braid__ledger_batches(ledger);
  braid__for_each_batch(batches.count, survey_batch, batches.items);
  free(batches.items);
  Contents interface = surroundings_of(ledger->module);
  BRAID_EACH (record, ledger->children) {
    interface.digest = braid__digest_add(interface.digest, (*record)->surface);
    interface.holds_mutable |= (*record)->surface_is_mutable;
  }
  if (interface.digest != ledger->interface)
    braid__ledger_forget(ledger);
  ledger->interface = interface.holds_mutable ? 0 : interface.digest;
}
