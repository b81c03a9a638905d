#include "plan/initialization.h"

#include "bridge/diagnostics.h"
#include "loop/turns.h"

typedef BRAID_ARRAY(MlirDiagnostic) Diagnostics;

struct Initialization {
  atomic_size_t references;
  atomic_bool is_shown, has_failed_call;

  pthread_mutex_t lock; /* guards the rest */
  NewResources resources;
  Diagnostics diagnostics; /* constant once there are any */
};

typedef struct Recording {
  const Initializer *initializer;
  const Strand *strand; /* the tasks that it starts inherit the pointer, but are not recorded */
  Initialization *chosen;
  size_t num_resources;
  bool is_kept;
} Recording;

Initialization *braid__initialization_create(void) {
  Initialization *initialization = BRAID_NEW(Initialization);
  *initialization = (Initialization){1, .lock = PTHREAD_MUTEX_INITIALIZER};
  return initialization;
}

Initialization *braid__initialization_retain(Initialization *initialization) {
  if (initialization)
    atomic_fetch_add_explicit(&initialization->references, 1, memory_order_relaxed);
  return initialization;
}

static void destroy_diagnostics(Diagnostics *diagnostics) {
  BRAID_EACH (diagnostic, *diagnostics)
    braid__diagnostic_destroy(*diagnostic);
  free(diagnostics->items);
}

void braid__initialization_release(Initialization *initialization) {
  if (!initialization || atomic_fetch_sub(&initialization->references, 1) > 1)
    return;
  BRAID_EACH (made, initialization->resources)
    braid__new_resource_release(*made);
  free((void *)initialization->resources.items);
  destroy_diagnostics(&initialization->diagnostics);
  pthread_mutex_destroy(&initialization->lock);
  free(initialization);
}

static Initialization *chosen_by(Recording *recording, bool makes_resource) {
  if (!recording->chosen)
    recording->chosen =
        recording->initializer->choose(recording->initializer->data, makes_resource);
  return recording->chosen;
}

Resource *braid__initialization_make_resource(const ResourceRequest *request) {
  Recording *recording = braid__strand()->recording;
  if (!recording || recording->strand != braid__strand())
    return NULL;
  Initialization *initialization = chosen_by(recording, true);
  size_t index = recording->num_resources++;
  pthread_mutex_lock(&initialization->lock);
  if (index == initialization->resources.count)
    BRAID_PUSH(initialization->resources, braid__new_resource_make(request));
  const NewResource *made = initialization->resources.items[index];
  pthread_mutex_unlock(&initialization->lock);
  bool answers =
      made->table == request->table && mlirStringRefEqual(made->wanted_name, request->wanted_name);
  return answers ? made->resource : NULL;
}

static void record_work(void *data) {
  Recording *recording = data;
  Strand *strand = braid__strand();
  strand->recording = recording;
  strand->awaits_turns = NULL;
  recording->strand = strand;
  recording->is_kept = recording->initializer->work(recording->initializer->data);
}

static void list_diagnostic(MlirDiagnostic diagnostic, void *diagnostics) {
  BRAID_PUSH(*(Diagnostics *)diagnostics, diagnostic);
}

Initialization *braid__initialization_record(const Initializer *initializer, Sequence **rest) {
  Recording recording = {.initializer = initializer};
  Diagnostics said = {0};
  *rest = braid__run_held(*braid__strand(), record_work, &recording);
  if (recording.is_kept)
    braid__sequence_take_diagnostics(*rest, list_diagnostic, &said);
  if (said.count == 0)
    return recording.chosen;
  Initialization *initialization = chosen_by(&recording, false);
  pthread_mutex_lock(&initialization->lock);
  if (initialization->diagnostics.count == 0)
    initialization->diagnostics = said;
  else
    destroy_diagnostics(&said);
  pthread_mutex_unlock(&initialization->lock);
  return initialization;
}

static void show(void *data, bool wanted) {
  Initialization *initialization = data;
  if (wanted && !atomic_exchange(&initialization->is_shown, true))
    BRAID_EACH (diagnostic, initialization->diagnostics)
      braid__diagnostic_emit(braid__diagnostic_copy(*diagnostic));
  braid__initialization_release(initialization);
}

void braid__initialization_offer(Initialization *initialization) {
  if (BRAID_LIKELY(!initialization))
    return;
  pthread_mutex_lock(&initialization->lock);
  BRAID_EACH (made, initialization->resources)
    if (!atomic_load(&(*made)->has_final_name))
      braid__position_add_resource(braid__strand()->position, braid__new_resource_retain(*made));
  bool has_said = initialization->diagnostics.count > 0;
  pthread_mutex_unlock(&initialization->lock);
  if (has_said && !atomic_load(&initialization->is_shown))
    braid_emit_in_order(show, braid__initialization_retain(initialization));
}

/* A shard's call may be undone, and then the failure is for the next one. */
static void confirm_failure(void *data, bool wanted) {
  Initialization *initialization = data;
  atomic_store(&initialization->has_failed_call, wanted);
  braid__initialization_release(initialization);
}

bool braid__initialization_fails_call(Initialization *initialization) {
  braid__await_turn(braid__strand(), &initialization->has_failed_call);
  if (atomic_exchange(&initialization->has_failed_call, true))
    return false;
  braid_emit_in_order(confirm_failure, braid__initialization_retain(initialization));
  return true;
}
