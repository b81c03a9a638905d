/* Policies: where ready tasks wait, and which one a worker gets next.
 *
 * A policy only stores tasks. Sleeping, waking, joining and the rule that a join runs nothing but
 * descendants belong to its host, which is either the scheduler or the simulator. */
#ifndef BRAID_POLICY_H
#define BRAID_POLICY_H

#include "braid/scheduler.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct BraidTask BraidTask;
typedef struct BraidPolicyHost BraidPolicyHost;

enum { BRAID_ANY_WORKER = -1 };

/* A setting of a policy: a text if `text` is not null, and otherwise a number from `least` to
 * `most`. In the policy's own table these are the defaults. */
typedef struct BraidPolicyOption {
  const char *name;
  const char *text;
  double number, least, most;
} BraidPolicyOption;

/* `push`, `take` and `finish` are called concurrently, but never twice at once with the same
 * `worker`.
 *
 * So that no wake-up is lost, `push` must publish the task, and `take` look for it, under a lock or
 * with sequentially consistent atomics. */
struct BraidPolicy {
  const char *name;
  BraidOrder order;     /* the order that BRAID_ORDER_DEFAULT stands for; default by cost */
  unsigned max_workers; /* default no limit */

  void *(*create)(BraidPolicyHost *host);
  void (*destroy)(void *state);

  /* Stores a task that `worker` made ready. Returns the one worker that will be given it, or
   * BRAID_ANY_WORKER. A task that is not outermost must stay within reach of `worker`, because
   * every other worker may be held in a join that it does not descend from. */
  int (*push)(void *state, unsigned worker, BraidTask *task);

  /* Removes and returns a task for `worker`, or null. `within` is the group that the worker is
   * joining, or null if it may run anything. The host sets a task outside `within` aside for
   * another worker, so a policy may return one to uncover what lies under it. */
  BraidTask *(*take)(void *state, unsigned worker, const BraidGroup *within);

  /* The rest is optional. */

  /* Tells that `worker` has run a task, which took `ns` from its start to its end, its joins
   * included. The task may be one that bypassed `push`, and is not valid after the call. */
  void (*finish)(void *state, unsigned worker, const BraidTask *task, uint64_t ns);

  const BraidPolicyOption *options; /* a table that ends with an entry that has no name */

  /* Without this or `finish`, braid_task_key and braid_task_info may be empty. With either, a task
   * costs some tens of nanoseconds more. */
  bool looks_at_tasks;

  /* All workers push and take under one lock, so a calibrated simulation queues them for it. */
  bool has_one_lock;
};

/* Any thread may call these five functions at any time. */

/* Makes `policy`, which must last for the rest of the process, known by its name. Fails if it lacks
 * a name or a function, or another policy has the name. */
bool braid_policy_register(const BraidPolicy *policy);

/* Opens a plugin and registers its policy. Returns null, or the reason for a failure, for free().
 * The plugin links no library: it finds the functions below in the program that loads it. */
char *braid_policy_load(const char *path);

/* Returns "steal", "fifo", "static", "serial", "locality" or a registered policy; null for any
 * other name. */
const BraidPolicy *braid_policy_find(const char *name);

/* Sets `*policy` from a name, which may have options in braces: "locality{min-us=5 places=64}". A
 * policy with options is a copy that is registered under that whole text. Returns null, or the
 * reason for a failure, for free(). */
char *braid_policy_select(const char *text, const BraidPolicy **policy);

/* Returns each known policy in turn, then null. */
const BraidPolicy *braid_policy_at(size_t index);

__attribute__((visibility("default"))) extern const BraidPolicy *const braid_policy_plugin;

/* Makes a shared object the plugin of `policy`, which is a BraidPolicy variable. */
#define BRAID_POLICY_PLUGIN(policy) const BraidPolicy *const braid_policy_plugin = &(policy)

unsigned braid_policy_host_workers(const BraidPolicyHost *host);

/* Returns the entry of the policy's table that has this name, with the value that the user chose;
 * or null if there is none. */
const BraidPolicyOption *braid_policy_host_option(const BraidPolicyHost *host, const char *name);

/* Returns the other workers, nearest first: those that share a cache with `worker`, then its NUMA
 * node, then the rest. Call it only from `take`, with that call's `worker`; the array is valid
 * until the next such call. */
const uint16_t *braid_policy_host_victims(BraidPolicyHost *host, unsigned worker);

/* Whether the task belongs to `within` or to a group that descends from it. True for null. */
bool braid_task_is_within(const BraidTask *task, const BraidGroup *within);

/* Whether the task's group was opened outside any task. */
bool braid_task_is_outermost(const BraidTask *task);

/* The estimated cost of the task and of the longest chain that waits for it; 0 if unknown. */
uint64_t braid_task_cost(const BraidTask *task);

/* The task's place in its loop's starting order; 0 for a task that was spawned alone. */
size_t braid_task_rank(const BraidTask *task);

/* The task's identity, which says where in the tree of tasks it lies and so is the same under every
 * schedule. It is 0 under a thread that is not a worker, whose place in the tree is not known. */
uint64_t braid_task_key(const BraidTask *task);

/* What the task's first item is about. Never null; it lasts as long as the task. */
const BraidTaskInfo *braid_task_info(const BraidTask *task);

/* Trades a task that is about to be returned from `take` for the first-ranked task of its loop that
 * nobody has yet been given. This makes any container hand out a loop in order. A policy must trade
 * every task or none. */
BraidTask *braid_task_trade(BraidTask *task);

#ifdef __cplusplus
}
#endif
#endif
