/* Giving new resources the names that a serial run would have given them.
 *
 * Tasks that ask for one name get NAME, NAME_1, NAME_2 in the order in which they come. So a task
 * waits for its turn before it makes a resource. Where it cannot (see turns.h), the name that it
 * gets is provisional: once the tasks have ended, the resources trade names. */
#ifndef BRAID_RESOURCES_NAMES_H
#define BRAID_RESOURCES_NAMES_H

#include "bridge/resources.h"
#include "common.h"

typedef struct NewResource {
  ResourceTable *table;
  Resource *resource;
  char *wanted_name;
  size_t wanted_length;
  struct Once *once; /* null unless several tasks offer it; that then owns the name */
  size_t index;      /* among those of `once` */
} NewResource;

typedef BRAID_ARRAY(NewResource) NewResources;

/* Makes a resource, and a record of it that owns a copy of the wanted name. */
NewResource braid__resource_make(const ResourceRequest *request);

/* Maps provisional names to final ones. */
typedef struct Renaming Renaming;

/* `made` is in the order of a serial run, and nothing may be using those resources. Returns null if
 * each already has the right name. */
Renaming *braid__resources_name_in_order(const NewResources *made);

/* These accept null. The first writes `text` with the final name in each dense_resource<...>. */
void braid__renaming_apply(const Renaming *renaming, MlirStringRef text, MlirStringCallback write,
                           void *data);
void braid__renaming_destroy(Renaming *renaming);

#endif
