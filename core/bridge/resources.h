/* The names of resources, such as the `weights` of dense_resource<weights>.
 *
 * A table holds one dialect's resources. Asked for a name that is taken, it tries NAME_1, NAME_2
 * and so on. */
#ifndef BRAID_BRIDGE_RESOURCES_H
#define BRAID_BRIDGE_RESOURCES_H

#include <mlir-c/Support.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ResourceTable ResourceTable;
typedef struct Resource Resource;

/* A resource that somebody has asked for. */
typedef struct ResourceRequest {
  ResourceTable *table;
  MlirStringRef wanted_name;
  void *data; /* for the next call */
} ResourceRequest;

/* From now on, a thread that asks any table for a new resource gets what `make` returns. */
void braid__resources_intercept(Resource *(*make)(const ResourceRequest *request));

/* Makes the resource as MLIR would. */
Resource *braid__resource_add(const ResourceRequest *request);

/* The text lasts as long as the table. */
MlirStringRef braid__resource_name(const Resource *resource);

/* Returns a new resource of this name, which has no data; or null if the name is taken. */
Resource *braid__resource_reserve(ResourceTable *table, MlirStringRef name);

/* Frees the name of a resource that has never traded it, and that no op holds. */
void braid__resource_erase(ResourceTable *table, Resource *resource);

/* Makes two resources of one table trade names. No other thread may be printing either. */
void braid__resources_trade_names(ResourceTable *table, Resource *a, Resource *b);

#ifdef __cplusplus
}
#endif
#endif
