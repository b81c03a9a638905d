#include "plan/initialization.h"

#include "braid/instrument.h"
#include "bridge/diagnostics.h"

typedef struct Made {
  NewResource resource;
  bool is_placed;
} Made;

struct Once {
  atomic_size_t references;
  pthread_mutex_t lock; /* guards the rest */
  BRAID_ARRAY(Made) resources;
  BRAID_ARRAY(MlirDiagnostic) diagnostics; /* constant once the first recording has ended */
  bool is_recorded, is_shown;
};

typedef struct Recording {
  const Initialization *initialization;
  const Strand *strand; /* the tasks that it starts inherit the pointer, but are not recorded */
  Once *once;
  size_t num_resources;
  bool is_kept;
  BRAID_ARRAY(MlirDiagnostic) diagnostics;
} Recording;

Once *braid__once_create(void) {
  Once *once = BRAID_NEW(Once);
  *once = (Once){1, .lock = PTHREAD_MUTEX_INITIALIZER};
  return once;
}

Once *braid__once_retain(Once *once) {
  atomic_fetch_add_explicit(&once->references, 1, memory_order_relaxed);
  return once;
}

void braid__once_release(Once *once) {
  if (!once || atomic_fetch_sub(&once->references, 1) > 1)
    return;
  BRAID_EACH (made, once->resources)
    free(made->resource.wanted_name);
  free(once->resources.items);
  BRAID_EACH (diagnostic, once->diagnostics)
    braid__diagnostic_destroy(*diagnostic);
  free(once->diagnostics.items);
  pthread_mutex_destroy(&once->lock);
  free(once);
}

static Once *chosen_by(Recording *recording) {
  if (!recording->once)
    recording->once = recording->initialization->choose(recording->initialization->data);
  return recording->once;
}

static bool answers(const NewResource *made, const ResourceRequest *request) {
  return made->table == request->table &&
         mlirStringRefEqual(mlirStringRefCreate(made->wanted_name, made->wanted_length),
                            request->wanted_name);
}

Resource *braid__once_make_resource(const ResourceRequest *request) {
  Recording *recording = braid__strand()->recording;
  if (!recording || recording->strand != braid__strand())
    return NULL;
  Once *once = chosen_by(recording);
  size_t index = recording->num_resources++;
  pthread_mutex_lock(&once->lock);
  if (index == once->resources.count) {
    BRAID_PUSH(once->resources, (Made){.resource = braid__resource_make(request)});
    once->resources.items[index].resource.once = once;
  }
  const NewResource *made = &once->resources.items[index].resource;
  Resource *resource = answers(made, request) ? made->resource : NULL;
  pthread_mutex_unlock(&once->lock);
  return resource;
}

static void record_work(void *data, size_t index) {
  (void)index;
  Recording *recording = data;
  Strand *strand = braid__strand();
  strand->recording = recording;
  strand->awaits_turns = NULL;
  recording->strand = strand;
  recording->is_kept = recording->initialization->work(recording->initialization->data);
}

static void note_diagnostic(MlirDiagnostic diagnostic, void *recording) {
  BRAID_PUSH(((Recording *)recording)->diagnostics, diagnostic);
}

static void keep_diagnostics(Recording *recording, Once *once) {
  pthread_mutex_lock(&once->lock);
  BRAID_EACH (diagnostic, recording->diagnostics) {
    if (once->is_recorded)
      braid__diagnostic_destroy(*diagnostic);
    else
      BRAID_PUSH(once->diagnostics, *diagnostic);
  }
  once->is_recorded = true;
  pthread_mutex_unlock(&once->lock);
}

Once *braid__once_record(const Initialization *initialization, Transcript *output) {
  Recording recording = {.initialization = initialization};
  Handover handover = {.parent = *braid__strand()};
  braid__handover_collect(&handover);
  braid__handover_run(&handover, output, record_work, &recording, 0);
  braid__handover_stop_collecting(&handover);
  if (recording.is_kept)
    braid__transcript_extract_diagnostics(output, note_diagnostic, &recording);
  if (recording.diagnostics.count > 0)
    keep_diagnostics(&recording, chosen_by(&recording));
  free(recording.diagnostics.items);
  return recording.once;
}

bool braid__once_place(const NewResource *offered) {
  Once *once = offered->once;
  pthread_mutex_lock(&once->lock);
  bool is_first = !once->resources.items[offered->index].is_placed;
  once->resources.items[offered->index].is_placed = true;
  pthread_mutex_unlock(&once->lock);
  return is_first;
}

static void show(void *data, bool wanted) {
  Once *once = data;
  pthread_mutex_lock(&once->lock);
  bool is_first = wanted && !once->is_shown;
  once->is_shown |= wanted;
  pthread_mutex_unlock(&once->lock);
  for (size_t i = 0; is_first && i < once->diagnostics.count; i++)
    braid__diagnostic_emit(braid__diagnostic_copy(once->diagnostics.items[i]));
  braid__once_release(once);
}

void braid__once_offer(Once *once) {
  if (BRAID_LIKELY(!once))
    return;
  NewResources unplaced = {0};
  pthread_mutex_lock(&once->lock);
  BRAID_EACH (made, once->resources) {
    made->resource.index = (size_t)(made - once->resources.items);
    made->is_placed |= !braid__strand()->transcript; /* nothing else is running */
    if (!made->is_placed)
      BRAID_PUSH(unplaced, made->resource);
  }
  bool has_news = once->is_recorded && !once->is_shown;
  pthread_mutex_unlock(&once->lock);
  BRAID_EACH (resource, unplaced) {
    braid__once_retain(once);
    braid__transcript_add_resource(*resource);
  }
  free(unplaced.items);
  if (has_news)
    braid_emit_in_order(show, braid__once_retain(once));
}
