#include "resources/names.h"

#include "braid/instrument.h"

#include <assert.h>

typedef struct Name {
  MlirStringRef text;
  ResourceTable *table;

  /* Of a provisional name. */
  Resource *first_holder, *holder;
  bool is_final;

  /* Of a wanted name: every suffix below this is taken. */
  size_t next_suffix;
} Name;

/* Sorted by text, and then by table. */
typedef BRAID_ARRAY(Name) Names;

/* Set while this thread emits output that was printed before these names were traded. */
static BRAID_THREAD_LOCAL const Names *traded;

NewResource *braid__new_resource_make(const ResourceRequest *request) {
  MlirStringRef name = request->wanted_name;
  NewResource *made = BRAID_NEW(NewResource);
  *made =
      (NewResource){1, false, request->table, braid__resource_add(request),
                    mlirStringRefCreate(braid__copy_string(name.data, name.length), name.length)};
  return made;
}

NewResource *braid__new_resource_retain(NewResource *made) {
  atomic_fetch_add_explicit(&made->references, 1, memory_order_relaxed);
  return made;
}

static void release(NewResource *made, bool erases) {
  if (atomic_fetch_sub(&made->references, 1) > 1)
    return;
  if (erases)
    braid__resource_erase(made->table, made->resource);
  free((char *)made->wanted_name.data);
  free(made);
}

void braid__new_resource_release(NewResource *made) { release(made, false); }
void braid__new_resource_undo(NewResource *made) { release(made, true); }

static int compare_texts(const void *left, const void *right) {
  MlirStringRef a = ((const Name *)left)->text, b = ((const Name *)right)->text;
  return a.length != b.length ? BRAID_COMPARE(a.length, b.length)
                              : memcmp(a.data, b.data, a.length);
}

static int compare_names(const void *left, const void *right) {
  uintptr_t a = (uintptr_t)((const Name *)left)->table, b = (uintptr_t)((const Name *)right)->table;
  int order = compare_texts(left, right);
  return order ? order : BRAID_COMPARE(a, b);
}

static Name *find(const Names *names, ResourceTable *table, MlirStringRef text) {
  if (!names->items)
    return NULL;
  return bsearch(&(Name){text, .table = table}, names->items, names->count, sizeof(Name),
                 compare_names);
}

/* Returns the resource that has the name, if a serial run would still have had that name free. */
static Resource *yielding_holder(Names *provisional, ResourceTable *table, MlirStringRef text) {
  Name *name = find(provisional, table, text);
  if (!name)
    return braid__resource_reserve(table, text);
  bool was_final = name->is_final;
  name->is_final = true;
  return was_final ? NULL : name->holder;
}

/* Returns whether the resource's name changed. */
static bool give_name(const NewResource *made, Name *wanted, Names *provisional) {
  Text text = {0};
  Resource *holder = NULL;
  for (; !holder; wanted->next_suffix++) {
    text.length = 0;
    braid__collect(wanted->text, &text);
    if (wanted->next_suffix > 0)
      braid__text_printf(&text, "_%zu", wanted->next_suffix);
    holder = yielding_holder(provisional, made->table,
                             mlirStringRefCreate(braid__text_string(&text), text.length));
  }
  free(text.data);
  if (holder == made->resource)
    return false;
  Name *given_up = find(provisional, made->table, braid__resource_name(made->resource));
  assert(given_up && !given_up->is_final);
  given_up->holder = holder;
  braid__resources_trade_names(made->table, made->resource, holder);
  return true;
}

void braid__resources_name_in_order(const NewResources *made, void (*emit)(void *, bool),
                                    void *data) {
  NewResources unnamed = {0};
  Names provisional = {0}, wanted = {0};
  BRAID_EACH (listed, *made) {
    NewResource *each = *listed;
    if (atomic_exchange(&each->has_final_name, true))
      continue;
    BRAID_PUSH(unnamed, each);
    BRAID_PUSH(provisional, (Name){braid__resource_name(each->resource), each->table,
                                   .first_holder = each->resource, .holder = each->resource});
    BRAID_PUSH(wanted, (Name){each->wanted_name, .table = each->table});
  }
  BRAID_SORT(provisional, compare_names);
  BRAID_SORT(wanted, compare_names);

  bool has_renamed = false;
  BRAID_EACH (each, unnamed)
    has_renamed |=
        give_name(*each, find(&wanted, (*each)->table, (*each)->wanted_name), &provisional);
  const Names *outer = traded;
  traded = has_renamed ? &provisional : NULL;
  emit(data, has_renamed);
  traded = outer;
  free((void *)unnamed.items);
  free(wanted.items);
  free(provisional.items);
}

void braid_rename_resources(MlirStringRef text, MlirStringCallback write, void *data) {
  static const char opener[] = "dense_resource<";
  const char *rest = text.data, *end = rest + text.length;
  for (const char *at = rest;
       traded && at < end && (at = memmem(at, (size_t)(end - at), opener, strlen(opener)));) {
    at += strlen(opener);
    bool is_quoted = at < end && *at == '"';
    at += is_quoted;
    const char *close = memchr(at, is_quoted ? '"' : '>', (size_t)(end - at));
    const Name *name = bsearch(&(Name){.text = {at, close ? (size_t)(close - at) : 0}},
                               traded->items, traded->count, sizeof(Name), compare_texts);
    if (!close || !name)
      continue;
    write(mlirStringRefCreate(rest, (size_t)(at - rest)), data);
    write(braid__resource_name(name->first_holder), data);
    at = rest = close;
  }
  write(mlirStringRefCreate(rest, (size_t)(end - rest)), data);
}
