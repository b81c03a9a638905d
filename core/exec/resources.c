/* What happens when a task makes a resource. See resources/names.h. */
#include "exec/runner.h"

#include "facts/fast_paths.h"
#include "loop/turns.h"
#include "plan/initialization.h"

static Resource *make_resource(const ResourceRequest *request) {
  const Strand *strand = braid__strand();
  if (!strand || !strand->position)
    return braid__resource_add(request);
  Resource *resource = braid__initialization_make_resource(request);
  if (resource)
    return resource;
  if (!strand->runner->skips_turns)
    braid__await_turn(strand, NULL);
  NewResource *made = braid__new_resource_make(request);
  resource = made->resource;
  braid__position_add_resource(strand->position, made);
  return resource;
}

void braid__order_new_resources(void) {
  if (!braid__why_off(FAST_RESOURCES))
    braid__resources_intercept(make_resource);
}
