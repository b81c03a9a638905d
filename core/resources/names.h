/* Giving new resources the names that a serial run would have given them.
 *
 * Tasks that ask for one name get NAME, NAME_1, NAME_2 in the order in which they come. So a task
 * waits for its turn before it makes a resource. Where it cannot (see loop/turns.h), the name that
 * it gets is provisional: once the tasks have ended, the resources trade names. */
#ifndef BRAID_RESOURCES_NAMES_H
#define BRAID_RESOURCES_NAMES_H

#include "bridge/resources.h"
#include "common.h"

#include <stdatomic.h>

/* A resource whose name may be provisional. */
typedef struct NewResource {
  atomic_size_t references;
  atomic_bool has_final_name;
  ResourceTable *table;
  Resource *resource;
  MlirStringRef wanted_name;
} NewResource;

typedef BRAID_ARRAY(NewResource *) NewResources;

/* Makes a resource, and a record of it that has one reference. */
NewResource *braid__new_resource_make(const ResourceRequest *request);
NewResource *braid__new_resource_retain(NewResource *made);

/* Both give up a reference. If that is the last, the second also erases the resource. */
void braid__new_resource_release(NewResource *made);
void braid__new_resource_undo(NewResource *made);

/* Gives final names to `made`, which is in the order of a serial run; a resource that is listed
 * again counts where it is first. Nothing may be using them. Then it calls `emit`, in which
 * braid_rename_resources knows the changes, and tells it whether there are any. */
void braid__resources_name_in_order(const NewResources *made,
                                    void (*emit)(void *data, bool has_renamed), void *data);

#endif
