#include "verify/cache.h"

/* A walk of fewer ops is over before prefetching helps. */
enum { MIN_OPS_TO_PREFETCH = 32 };

static void destroy_record(ChildEntry *entry, void *data) {
  (void)data;
  free((void *)((Record *)entry)->addresses);
  free(entry);
}

void braid__cache_close(VerifyCache *cache) {
  braid__child_map_drain(&cache->records, destroy_record, NULL);
  braid__shared_symbols_destroy(cache->symbols);
  free(cache->children.items);
}

void braid__cache_forget(VerifyCache *cache) {
  braid__shared_symbols_destroy(cache->symbols);
  cache->symbols = NULL;
  cache->interface = 0;
  cache->epoch++;
}

Record *braid__cache_find(VerifyCache *cache, MlirOperation child) {
  return (Record *)braid__child_map_find(&cache->records, child.ptr);
}

Contents braid__contents_of(MlirOperation op, unsigned parts, const Record *record) {
  DigestScan scan = {braid__op_references, braid__type_references,
                     record ? record->addresses : NULL,
                     .num_addresses = record ? record->num_addresses : 0};
  Digest digest = braid__digest(op, parts, &scan);
  return (Contents){digest, scan.num_ops, scan.references & REFERS_TO_MUTABLE,
                    scan.has_stray_uses || (scan.references & (READS_BODIES | READS_MODULE))};
}

Digest braid__cache_key(const VerifyCache *cache, Contents contents) {
  return contents.holds_mutable || contents.reads_outside
             ? 0
             : braid__digest_add(contents.digest, cache->epoch);
}

static Record *record_for(VerifyCache *cache, MlirOperation child) {
  Record *record = braid__cache_find(cache, child);
  if (!record) {
    record = BRAID_NEW(Record);
    record->entry.key = child.ptr;
    braid__child_map_insert(&cache->records, &record->entry);
  }
  return record;
}

bool braid__cache_list(VerifyCache *cache) {
  size_t num_before = cache->children.count;
  cache->children.count = 0;
  BRAID_EACH_CHILD (child, cache->module) {
    if (mlirOperationGetNumOperands(child) || mlirOperationGetNumResults(child) ||
        mlirOperationGetNumSuccessors(child))
      return false;
    size_t index = cache->children.count;
    Record *record = index < num_before ? cache->children.items[index] : NULL;
    if (!record || record->entry.key != child.ptr)
      record = record_for(cache, child);
    BRAID_PUSH(cache->children, record);
  }
  return true;
}

void braid__record_digest(Record *record) {
  record->contents = braid__contents_of(braid__record_op(record), DIGEST_ALL, record);
  size_t num_ops = record->contents.num_ops;
  if (num_ops < MIN_OPS_TO_PREFETCH || num_ops <= record->num_addresses)
    return;
  free((void *)record->addresses);
  record->num_addresses = num_ops + num_ops / 2;
  record->addresses = BRAID_NEW_ARRAY(const char *, record->num_addresses);
}

bool braid__surface_has_changed(const Record *record) {
  unsigned parts = record->is_function ? DIGEST_DETAILS : DIGEST_ALL;
  return record->surface != braid__digest(braid__record_op(record), parts, NULL);
}

static void digest_surfaces(void *data, size_t index) {
  const Batch *batch = (const Batch *)data + index;
  for (size_t i = 0; i < batch->count; i++) {
    Record *record = batch->records[i];
    MlirOperation op = braid__record_op(record);
    record->is_function = braid__op_is_function(op);
    if (!record->is_function)
      braid__record_digest(record);
    Contents surface =
        record->is_function ? braid__contents_of(op, DIGEST_DETAILS, NULL) : record->contents;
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
    Contents own = braid__contents_of(op, DIGEST_DETAILS, NULL);
    all.digest = braid__digest_add(all.digest, own.digest);
    all.holds_mutable |= own.holds_mutable;
  }
  return all;
}

void braid__cache_update_interface(VerifyCache *cache) {
  Batches batches = braid__cache_batches(cache);
  braid__for_each_batch(batches.count, digest_surfaces, batches.items);
  free(batches.items);
  Contents interface = surroundings_of(cache->module);
  BRAID_EACH (record, cache->children) {
    interface.digest = braid__digest_add(interface.digest, (*record)->surface);
    interface.holds_mutable |= (*record)->surface_is_mutable;
  }
  if (interface.digest != cache->interface)
    braid__cache_forget(cache);
  cache->interface = interface.holds_mutable ? 0 : interface.digest;
}
