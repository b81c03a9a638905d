/* Which fast paths hold for the MLIR that Braid was built with.
 *
 * One is off if its bridge did not compile, if a probe finds a layout to be other than the bridge
 * assumes, if it rests on facts and this release has not been audited, or if BRAID_FAST_PATHS is
 * "off". MLIR's own public way is then used. */
#ifndef BRAID_FACTS_FAST_PATHS_H
#define BRAID_FACTS_FAST_PATHS_H

#include <stdbool.h>

typedef enum FastPath {
  FAST_LOOPS,     /* the items of MLIR's parallel loops are tasks */
  FAST_RESOURCES, /* passes that run at once name their resources as a serial run would */
  FAST_PARSING,
  FAST_PRINTING,
  FAST_SPLITTING,
  FAST_VERIFYING, /* what has not changed is skipped */
  NUM_FAST_PATHS
} FastPath;

const char *braid__fast_path_name(FastPath path);

/* Returns null if the path is on. Any thread may ask; the first runs the probe. */
const char *braid__why_off(FastPath path);

bool braid__release_is_audited(void);

#endif
