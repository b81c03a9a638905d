/* A script: the tasks of a trace in the order in which they started, each with its worker. */
#ifndef BRAID_REPLAY_SCRIPT_H
#define BRAID_REPLAY_SCRIPT_H

#include "braid/policy.h"
#include "explore/schedule.h"
#include "support/problem.h"
#include "support/text.h"

/* One task's start. */
typedef struct ScriptEntry {
  uint64_t key, start_ns;
  unsigned worker; /* beyond the script's workers if a guest ran it */
  char *summary;   /* as braid__summarize_task gives it; null if the trace does not say */
  uint64_t digest; /* as braid__digest_task gives it */
} ScriptEntry;

typedef struct Script {
  BRAID_ARRAY(ScriptEntry) entries;
  ScriptEntry **by_key;
  unsigned workers, width;
  uint64_t grain;
  Schedule race; /* of a failed check of determinism, which is then what to replay */
  unsigned race_run;
  bool is_interrupted;    /* so it lacks the tasks that would have followed */
  char *input, *pipeline; /* the facts that say what was run; null if the trace lacks them */
} Script;

/* The script must be destroyed even after a problem. */
BRAID_MUST_USE Problem braid__script_read(Script *script, const char *path);
void braid__script_destroy(Script *script);

/* Returns null if no entry has the key. */
ScriptEntry *braid__script_find(const Script *script, uint64_t key);

/* Returns words for a message, such as "a pipeline task ('cse' on func.func @f)", for free(). */
char *braid__summarize_task(const BraidTaskInfo *info);

/* Covers what two runs of one task must agree on. A symbol may not survive a trace's UTF-8. */
uint64_t braid__digest_task(const BraidTaskInfo *info);

#endif
