/* Listing an op's attributes costs more than most passes spend on the op, but few ops differ in
 * them. So each thread keeps a small cache of answers, by the digest of what it looked at. */
#include "analysis/references.h"

#include "common.h"

#include <pthread.h>
#include <stdatomic.h>

/* An entry is a key whose lowest bits have given way to the answer. */
enum { LOG_OF_ENTRIES = 14, ANSWER_BITS = 31 };

static _Atomic(uint64_t) generation;
static BRAID_THREAD_LOCAL uint64_t *entries;
static pthread_key_t owner; /* frees them when the thread ends */

static uint64_t now(void) { return atomic_load_explicit(&generation, memory_order_relaxed); }

void braid__references_forget(void) {
  atomic_fetch_add_explicit(&generation, 1, memory_order_relaxed);
}

__attribute__((constructor)) static void create_owner(void) { pthread_key_create(&owner, free); }

__attribute__((noinline)) static unsigned remember(Digest key, unsigned answer) {
  if (!entries)
    pthread_setspecific(owner, entries = BRAID_NEW_ARRAY(uint64_t, 1 << LOG_OF_ENTRIES));
  entries[key >> (64 - LOG_OF_ENTRIES)] = (key & ~(uint64_t)ANSWER_BITS) | answer;
  return answer;
}

static inline unsigned look_up(uint64_t word, unsigned (*search)(void *), void *subject) {
  Digest key = braid__digest_add(word, now());
  uint64_t entry = entries ? entries[key >> (64 - LOG_OF_ENTRIES)] : 0;
  return (entry ^ key) <= ANSWER_BITS ? entry & ANSWER_BITS : remember(key, search(subject));
}

static unsigned search_type(void *type) { return braid__search_type((MlirType){type}, now()); }

static unsigned search_name(void *op) {
  return braid__op_facts(braid__op_name((MlirOperation){op}));
}

static unsigned search_op(void *op) {
  return search_name(op) | braid__search_op((MlirOperation){op}, now());
}

unsigned braid__type_references(MlirType type) {
  return look_up((uintptr_t)type.ptr, search_type, (void *)type.ptr);
}

unsigned braid__op_references(MlirOperation op, Digest terms) {
  return look_up(terms, search_op, op.ptr);
}

unsigned braid__op_visit_references(MlirOperation op, ReferenceFn visit, void *data) {
  unsigned references = braid__op_references(op, braid__digest_terms(op));
  if (references & REFERS_TO_SYMBOL)
    braid__search_symbols(op, now(), visit, data);
  return references;
}

/* Clears the name at a reference to any other. */
static void expect_symbol(Reference reference, void *name) {
  if (reference.root.data != *(const char **)name)
    *(const char **)name = NULL;
}

bool braid__op_is_tie(MlirOperation op) {
  unsigned facts = look_up((uintptr_t)mlirOperationGetName(op).ptr, search_name, op.ptr);
  if (facts != READS_BODIES)
    return facts != 0;
  const char *home = NULL;
  for (MlirOperation outer = op; !home && (outer = mlirOperationGetParentOperation(outer)).ptr;)
    home = braid_op_symbol(outer).data;
  braid__op_visit_references(op, expect_symbol, (void *)&home);
  return !home;
}
