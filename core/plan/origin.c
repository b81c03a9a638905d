/* Twins have the same key: their pass's place, their text, and their rank among the managers with
 * that text which the same instance holds. Few initializations say or make anything, so keys are
 * worked out only on demand.
 *
 * The plans' `origins_lock` guards all but `is_brief`. It is never held while a watchpoint is set.
 */
#include "plan/origin.h"

#include "analysis/watchpoint.h"
#include "bridge/passes.h"
#include "support/hash.h"

struct Origin {
  /* Constant. */
  ChildEntry by_key;
  Plans *plans;
  Origin *next;          /* in the run */
  Place place;           /* of the pass that lent it */
  const BraidPass *pass; /* only to compare with */
  uint64_t text;
  bool is_pooled; /* the pass has asked how many threads there are */
  Watchpoint end;

  Origin *older;  /* that the same instance lent */
  Origin *oldest; /* the first that it lent, which stands for the instance */
  _Atomic(Origin *) first_twin;
  Once *once;           /* of a first twin */
  atomic_bool is_brief; /* it is not kept from one op to the next */
};

bool braid__manager_is_local(MlirOpPassManager manager) {
  return (uintptr_t)__builtin_frame_address(0) < (uintptr_t)manager.ptr &&
         (uintptr_t)manager.ptr < (uintptr_t)braid__strand();
}

/* `call` lies just above the pass's frames, which may be another thread's. */
static bool is_on_stack(MlirOpPassManager manager, const Strand *call) {
  enum { SURELY_STACK_BYTES = 64 << 10 };
  return braid__manager_is_local(manager) ||
         (uintptr_t)call - (uintptr_t)manager.ptr < SURELY_STACK_BYTES;
}

static uint64_t text_of(MlirOpPassManager manager) {
  Text text = {0};
  mlirPrintPassPipeline(manager, braid__collect, &text);
  uint64_t hash = braid__hash_bytes(text.data, text.length);
  free(text.data);
  return hash;
}

/* What is true of one twin's pass is true of the others'. */
static void mark_brief(Origin *origin) {
  Origin *first = atomic_load(&origin->first_twin);
  atomic_store(&origin->is_brief, true);
  if (first)
    atomic_store(&first->is_brief, true);
}

void braid__origin_note_replaced(Origin *origin, const BraidPass *lender) {
  if (!origin)
    return;
  pthread_mutex_lock(&origin->plans->origins_lock);
  if (origin->oldest == lender->first_lent)
    mark_brief(origin);
  pthread_mutex_unlock(&origin->plans->origins_lock);
}

/* A manager that is kept goes when its pass does: outside any pass, or in an outer one. */
static void notice_end(Watchpoint *end) {
  Origin *origin = (Origin *)((char *)end - offsetof(Origin, end));
  const Strand *strand = braid__strand();
  if (!strand || !strand->run || strand->pass == origin->pass)
    mark_brief(origin);
}

/* Returns the next living origin with this text in a list, which it shortens on the way. */
static Origin *next_alike(Origin **link, uint64_t text) {
  for (Origin *origin; (origin = *link);) {
    if (atomic_load(&origin->is_brief))
      *link = origin->older;
    else if (origin->text == text)
      return origin;
    else
      link = &origin->older;
  }
  return NULL;
}

Origin *braid__origin_create(Plans *plans, MlirOpPassManager manager, BraidPass *lender,
                             const Strand *call) {
  if (is_on_stack(manager, call))
    return NULL;
  uint64_t text = text_of(manager);
  bool is_pooled = braid__strand()->pool_size_reads > 0;
  pthread_mutex_lock(&plans->origins_lock);
  Origin *twin = is_pooled ? next_alike(&lender->lent, text) : NULL, *origin = twin;
  if (!twin) {
    origin = BRAID_NEW(Origin);
    *origin = (Origin){.plans = plans,
                       .next = plans->origins,
                       .place = lender->prototype->place,
                       .pass = lender,
                       .text = text,
                       .is_pooled = is_pooled,
                       .older = lender->lent,
                       .oldest = lender->first_lent ? lender->first_lent : origin};
    lender->first_lent = origin->oldest;
    plans->origins = lender->lent = origin;
  }
  pthread_mutex_unlock(&plans->origins_lock);
  if (!twin)
    braid__watchpoint_set(&origin->end, manager.ptr, notice_end);
  return origin;
}

static void number_passes(Plan *plan, Place *next) {
  BRAID_EACH (step, plan->steps) {
    step->prototype->place = *next;
    next->number++;
    BRAID_EACH (branch, step->branches)
      number_passes(*branch, next);
  }
}

void braid__origin_adopt(Origin *origin, Plan *plan) {
  if (origin)
    number_passes(plan, &(Place){.origin = origin});
}

static bool holds_its_key(Origin *origin) {
  return braid__child_map_find(&origin->plans->first_twins, origin->by_key.key) == &origin->by_key;
}

/* Unlike an address, a key is the same in the next run. */
static uint64_t identity_of(Origin *first_twin) {
  return (uintptr_t)(holds_its_key(first_twin) ? first_twin->by_key.key : first_twin);
}

static Origin *first_twin_of(Origin *origin, bool has_turn) {
  Origin *first = atomic_load(&origin->first_twin);
  if (first)
    return first;
  Place place = origin->place;
  uint64_t outer = place.origin ? identity_of(first_twin_of(place.origin, has_turn)) : 0;
  uint64_t key = braid__mix(braid__mix(braid__mix(outer) ^ place.number) ^ origin->text);
  for (Origin *alike = origin; (alike = next_alike(&alike->older, origin->text));)
    key = braid__mix(key);
  origin->by_key.key = (const void *)(uintptr_t)key;
  first = (Origin *)braid__child_map_insert(&origin->plans->first_twins, &origin->by_key);

  /* Of a pass that may still be running, it is likeliest that a pool lasts for one op. */
  if (atomic_load(&first->is_brief) || first->oldest == origin->oldest ||
      (origin->is_pooled && !has_turn))
    first = origin;
  atomic_store(&origin->first_twin, first);
  return first;
}

Once *braid__origin_once(Origin *origin, bool has_turn) {
  if (!origin)
    return braid__once_create();
  pthread_mutex_lock(&origin->plans->origins_lock);
  Origin *first = first_twin_of(origin, has_turn);
  if (!first->once)
    first->once = braid__once_create();
  Once *once = braid__once_retain(first->once);
  pthread_mutex_unlock(&origin->plans->origins_lock);
  return once;
}

/* From one run to the next */

/* The first twins that outlasted the last run of a PassManager, if any said or made anything. */
typedef struct Legacy {
  Watchpoint end; /* of the manager */
  MlirPassManager manager;
  Origin *origins;
  struct Legacy *next;
} Legacy;

static Legacy *legacies;
static pthread_mutex_t legacies_lock = PTHREAD_MUTEX_INITIALIZER;

static void destroy_list(Origin *origin) {
  for (Origin *next; origin; origin = next) {
    next = origin->next;
    braid__once_release(origin->once);
    free(origin);
  }
}

static Legacy *unlist_legacy(MlirPassManager manager) {
  pthread_mutex_lock(&legacies_lock);
  Legacy **link = &legacies;
  while (*link && (*link)->manager.ptr != manager.ptr)
    link = &(*link)->next;
  Legacy *legacy = *link;
  if (legacy)
    *link = legacy->next;
  pthread_mutex_unlock(&legacies_lock);
  return legacy;
}

static void drop_legacy(Watchpoint *end) {
  Legacy *legacy = (Legacy *)end;
  unlist_legacy(legacy->manager);
  destroy_list(legacy->origins);
  free(legacy);
}

void braid__origins_inherit(Plans *plans, bool is_wanted) {
  Legacy *legacy = unlist_legacy(plans->root_manager);
  if (!legacy)
    return;
  braid__watchpoint_clear(&legacy->end);
  for (Origin *origin; is_wanted && (origin = legacy->origins);) {
    legacy->origins = origin->next;
    origin->plans = plans;
    origin->next = plans->origins;
    plans->origins = origin;
    braid__child_map_insert(&plans->first_twins, &origin->by_key);
  }
  destroy_list(legacy->origins);
  free(legacy);
}

static bool outlasts_run(Origin *first_twin) {
  Place place = first_twin->place;
  return holds_its_key(first_twin) && !atomic_load(&first_twin->is_brief) &&
         (place.origin ? outlasts_run(atomic_load(&place.origin->first_twin))
                       : place.number < first_twin->plans->num_root_places);
}

static void leave_legacy(Plans *plans) {
  Origin *heirs = NULL;
  for (Origin *origin = plans->origins; origin; origin = origin->next)
    if (origin->once && outlasts_run(origin)) {
      Origin *heir = BRAID_NEW(Origin);
      *heir = (Origin){origin->by_key, .next = heirs, .once = braid__once_retain(origin->once)};
      heirs = heir;
    }
  if (!heirs)
    return;
  Legacy *legacy = BRAID_NEW(Legacy);
  pthread_mutex_lock(&legacies_lock);
  *legacy = (Legacy){.manager = plans->root_manager, .origins = heirs, .next = legacies};
  legacies = legacy;
  pthread_mutex_unlock(&legacies_lock);
  braid__watchpoint_set(&legacy->end, legacy->manager.ptr, drop_legacy);
}

void braid__origins_destroy(Plans *plans) {
  for (Origin *origin = plans->origins; origin; origin = origin->next)
    braid__watchpoint_clear(&origin->end);
  if (plans->root_manager.ptr)
    leave_legacy(plans);
  braid__child_map_drain(&plans->first_twins, NULL, NULL);
  destroy_list(plans->origins);
}
