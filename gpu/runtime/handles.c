/* One search tree under one lock. */
#include "handles.h"

#include "driver.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

typedef struct Entry {
  uintptr_t handle;
  Owner owner;
} Entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *entries;

static int compare_entries(const void *left, const void *right) {
  const Entry *a = left, *b = right;
  return (a->handle > b->handle) - (a->handle < b->handle);
}

static Entry *find(const void *handle) {
  Entry **node = (Entry **)tfind(&(Entry){.handle = (uintptr_t)handle}, &entries, compare_entries);
  return node ? *node : NULL;
}

/* There is an entry already if another library destroyed an earlier handle at this address. */
void braid__handle_add(const void *handle, Owner owner) {
  pthread_mutex_lock(&lock);
  Entry *entry = find(handle);
  if (!entry)
    entry = braid__runtime_allocate(sizeof *entry);
  *entry = (Entry){(uintptr_t)handle, owner};
  if (!tsearch(entry, &entries, compare_entries))
    braid__runtime_fail("out of memory");
  pthread_mutex_unlock(&lock);
}

void braid__handle_remove(const void *handle) {
  pthread_mutex_lock(&lock);
  Entry *entry = find(handle);
  if (entry)
    tdelete(entry, &entries, compare_entries);
  pthread_mutex_unlock(&lock);
  free(entry);
}

Owner braid__handle_owner(const void *handle) {
  Owner owner = {.device = braid__driver_require(BRAID_GPU_ANY)};
  pthread_mutex_lock(&lock);
  const Entry *entry = find(handle);
  if (entry)
    owner = entry->owner;
  pthread_mutex_unlock(&lock);
  return owner;
}

int braid__handle_enter(const void *handle) {
  int device = braid__handle_owner(handle).device;
  braid__driver_use(device);
  return device;
}
