/* Replicas have the same key: their pass's place, their text, and their rank among the managers
 * with that text which the same instance holds. Few initializations say or make anything, so keys
 * are worked out only on demand.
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
  Place place;           /* of the pass that runs it */
  const BraidPass *pass; /* only to compare with */
  uint64_t text;
  bool is_pooled; /* the pass has asked how many threads there are */
  Watchpoint end;

  Origin *older;  /* that the same instance runs */
  Origin *oldest; /* the first that it ran, which stands for the instance */
  _Atomic(Origin *) first_replica;
  Initialization *initialization; /* of a first replica */
  atomic_bool is_brief;           /* it is not kept from one op to the next */
};

/* A strand is on its task's stack. `call` lies just above the pass's frames, which may be another
 * thread's. */
static bool is_on_stack(MlirOpPassManager manager, const Strand *call) {
  enum { SURELY_STACK_BYTES = 64 << 10 };
  uintptr_t address = (uintptr_t)manager.ptr;
  return ((uintptr_t)__builtin_frame_address(0) < address &&
          address < (uintptr_t)braid__strand()) ||
         (uintptr_t)call - address < SURELY_STACK_BYTES;
}

static uint64_t text_of(MlirOpPassManager manager) {
  Text text = {0};
  mlirPrintPassPipeline(manager, braid__collect, &text);
  uint64_t hash = braid__hash_bytes(text.data, text.length);
  free(text.data);
  return hash;
}

/* What is true of one replica's pass is true of the others'. */
static void mark_brief(Origin *origin) {
  Origin *first = atomic_load(&origin->first_replica);
  atomic_store(&origin->is_brief, true);
  if (first)
    atomic_store(&first->is_brief, true);
}

void braid__origin_note_replaced(Origin *origin, const BraidPass *caller) {
  if (!origin)
    return;
  pthread_mutex_lock(&origin->plans->origins_lock);
  if (origin->oldest == caller->first_origin)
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

Origin *braid__origin_create(Plans *plans, MlirOpPassManager manager, BraidPass *caller,
                             const Strand *call) {
  if (is_on_stack(manager, call))
    return NULL;
  uint64_t text = text_of(manager);
  bool is_pooled = braid__strand()->pool_size_reads > 0;
  pthread_mutex_lock(&plans->origins_lock);
  Origin *replica = is_pooled ? next_alike(&caller->origins, text) : NULL, *origin = replica;
  if (!replica) {
    origin = BRAID_NEW(Origin);
    *origin = (Origin){.plans = plans,
                       .next = plans->origins,
                       .place = caller->prototype->place,
                       .pass = caller,
                       .text = text,
                       .is_pooled = is_pooled,
                       .older = caller->origins,
                       .oldest = caller->first_origin ? caller->first_origin : origin};
    caller->first_origin = origin->oldest;
    plans->origins = caller->origins = origin;
  }
  pthread_mutex_unlock(&plans->origins_lock);
  if (!replica)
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
  return braid__child_map_find(&origin->plans->first_replicas, origin->by_key.key) ==
         &origin->by_key;
}

/* Unlike an address, a key is the same in the next run. */
static uint64_t identity_of(Origin *first_replica) {
  return (uintptr_t)(holds_its_key(first_replica) ? first_replica->by_key.key : first_replica);
}

static Origin *first_replica_of(Origin *origin, bool has_turn) {
  Origin *first = atomic_load(&origin->first_replica);
  if (first)
    return first;
  Place place = origin->place;
  uint64_t outer = place.origin ? identity_of(first_replica_of(place.origin, has_turn)) : 0;
  uint64_t key = braid__mix(braid__mix(braid__mix(outer) ^ place.number) ^ origin->text);
  for (Origin *alike = origin; (alike = next_alike(&alike->older, origin->text));)
    key = braid__mix(key);
  origin->by_key.key = (const void *)(uintptr_t)key;
  first = (Origin *)braid__child_map_insert(&origin->plans->first_replicas, &origin->by_key);

  /* Of a pass that may still be running, it is likeliest that a pool lasts for one op. */
  if (atomic_load(&first->is_brief) || first->oldest == origin->oldest ||
      (origin->is_pooled && !has_turn))
    first = origin;
  atomic_store(&origin->first_replica, first);
  return first;
}

Initialization *braid__origin_initialization(Origin *origin, bool has_turn) {
  if (!origin)
    return braid__initialization_create();
  pthread_mutex_lock(&origin->plans->origins_lock);
  Origin *first = first_replica_of(origin, has_turn);
  if (!first->initialization)
    first->initialization = braid__initialization_create();
  Initialization *initialization = braid__initialization_retain(first->initialization);
  pthread_mutex_unlock(&origin->plans->origins_lock);
  return initialization;
}

/* From one run to the next */

/* The first replicas that outlasted the last run of a PassManager, if any said or made anything. */
typedef struct Survivors {
  Watchpoint end; /* of the manager */
  MlirPassManager manager;
  Origin *origins;
  struct Survivors *next;
} Survivors;

static Survivors *all_survivors;
static pthread_mutex_t all_survivors_lock = PTHREAD_MUTEX_INITIALIZER;

static void destroy_list(Origin *origin) {
  for (Origin *next; origin; origin = next) {
    next = origin->next;
    braid__initialization_release(origin->initialization);
    free(origin);
  }
}

static Survivors *unlist_survivors(MlirPassManager manager) {
  pthread_mutex_lock(&all_survivors_lock);
  Survivors **link = &all_survivors;
  while (*link && (*link)->manager.ptr != manager.ptr)
    link = &(*link)->next;
  Survivors *survivors = *link;
  if (survivors)
    *link = survivors->next;
  pthread_mutex_unlock(&all_survivors_lock);
  return survivors;
}

static void drop_survivors(Watchpoint *end) {
  Survivors *survivors = (Survivors *)end;
  unlist_survivors(survivors->manager);
  destroy_list(survivors->origins);
  free(survivors);
}

void braid__origins_inherit(Plans *plans, bool is_wanted) {
  Survivors *survivors = unlist_survivors(plans->root_manager);
  if (!survivors)
    return;
  braid__watchpoint_clear(&survivors->end);
  for (Origin *origin; is_wanted && (origin = survivors->origins);) {
    survivors->origins = origin->next;
    origin->plans = plans;
    origin->next = plans->origins;
    plans->origins = origin;
    braid__child_map_insert(&plans->first_replicas, &origin->by_key);
  }
  destroy_list(survivors->origins);
  free(survivors);
}

static bool outlasts_run(Origin *first_replica) {
  Place place = first_replica->place;
  return holds_its_key(first_replica) && !atomic_load(&first_replica->is_brief) &&
         (place.origin ? outlasts_run(atomic_load(&place.origin->first_replica))
                       : place.number < first_replica->plans->num_root_places);
}

static void leave_survivors(Plans *plans) {
  Origin *kept = NULL;
  for (Origin *origin = plans->origins; origin; origin = origin->next)
    if (origin->initialization && outlasts_run(origin)) {
      Origin *copy = BRAID_NEW(Origin);
      *copy = (Origin){origin->by_key, .next = kept,
                       .initialization = braid__initialization_retain(origin->initialization)};
      kept = copy;
    }
  if (!kept)
    return;
  Survivors *survivors = BRAID_NEW(Survivors);
  pthread_mutex_lock(&all_survivors_lock);
  *survivors = (Survivors){.manager = plans->root_manager, .origins = kept, .next = all_survivors};
  all_survivors = survivors;
  pthread_mutex_unlock(&all_survivors_lock);
  braid__watchpoint_set(&survivors->end, survivors->manager.ptr, drop_survivors);
}

void braid__origins_destroy(Plans *plans) {
  for (Origin *origin = plans->origins; origin; origin = origin->next)
    braid__watchpoint_clear(&origin->end);
  if (plans->root_manager.ptr)
    leave_survivors(plans);
  braid__child_map_drain(&plans->first_replicas, NULL, NULL);
  destroy_list(plans->origins);
}
