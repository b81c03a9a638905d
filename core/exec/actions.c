#include "exec/actions.h"

#include "bridge/actions.h"
#include "bridge/context.h"
#include "exec/tracing.h"
#include "split/rounds.h"

#include <pthread.h>

/* A context is listed once for each run that needs the hooks. */
static BRAID_ARRAY(MlirContext) hooked;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static MlirContext *find(MlirContext context) {
  BRAID_EACH (each, hooked)
    if (mlirContextEqual(*each, context))
      return each;
  return NULL;
}

bool braid__has_host_actions(MlirContext context) {
  pthread_mutex_lock(&lock);
  bool has = !find(context) && braid__context_has_action_handler(context);
  pthread_mutex_unlock(&lock);
  return has;
}

void braid__action_hooks_retain(MlirContext context) {
  static const ActionHooks hooks = {braid__trace_inner_pass, braid__follow_round};
  pthread_mutex_lock(&lock);
  if (!find(context))
    braid__context_set_action_hooks(context, &hooks);
  BRAID_PUSH(hooked, context);
  pthread_mutex_unlock(&lock);
}

void braid__action_hooks_release(MlirContext context) {
  pthread_mutex_lock(&lock);
  MlirContext *entry = find(context);
  *entry = hooked.items[--hooked.count];
  if (!find(context))
    braid__context_set_action_hooks(context, NULL);
  pthread_mutex_unlock(&lock);
}
