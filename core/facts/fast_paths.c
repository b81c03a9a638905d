#include "facts/fast_paths.h"

#include "braid_config.h"
#include "bridge/actions.h"
#include "bridge/parser.h"
#include "bridge/printer.h"
#include "bridge/thread_pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *name;
  bool is_built, needs_audit;
  bool (*probe)(void); /* may be null */
} paths[] = {
    [FAST_LOOPS] = {"loops", BRAID_HAS_LOOPS, false, braid__mlir_loop_layout_holds},
    [FAST_RESOURCES] = {"resources", BRAID_HAS_RESOURCES, false, NULL},
    [FAST_PARSING] = {"parsing", BRAID_HAS_PARSING, true, braid__parser_layout_holds},
    [FAST_PRINTING] = {"printing", BRAID_HAS_PRINTING, true, braid__printer_layout_holds},
    /* A shard that makes a resource must be noticed. */
    [FAST_SPLITTING] = {"splitting", BRAID_HAS_RESOURCES, true, braid__greedy_layout_holds},
    [FAST_VERIFYING] = {"verifying", true, true, NULL},
};

const char *braid__fast_path_name(FastPath path) { return paths[path].name; }

bool braid__release_is_audited(void) { return BRAID_IS_AUDITED; }

static const char *find_reason(FastPath path) {
  const char *setting = getenv("BRAID_FAST_PATHS");
  if (setting && strcmp(setting, "off") == 0)
    return "BRAID_FAST_PATHS is off";
  if (!paths[path].is_built)
    return "Braid was built without that for this MLIR";
  if (paths[path].needs_audit && !braid__release_is_audited())
    return "this release of MLIR has not been audited";
  return !paths[path].probe || paths[path].probe() ? NULL : "this MLIR's private layout is unknown";
}

const char *braid__why_off(FastPath path) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static atomic_bool is_known[NUM_FAST_PATHS];
  static const char *reasons[NUM_FAST_PATHS];
  /* Acquire: whoever sees the flag also sees the reason. */
  if (atomic_load_explicit(&is_known[path], memory_order_acquire))
    return reasons[path];
  pthread_mutex_lock(&lock);
  if (!atomic_load_explicit(&is_known[path], memory_order_relaxed))
    reasons[path] = find_reason(path);
  atomic_store_explicit(&is_known[path], true, memory_order_release);
  pthread_mutex_unlock(&lock);
  return reasons[path];
}
