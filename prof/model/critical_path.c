#include "model/critical_path.h"

uint64_t shared_group_grain(const Span *join) {
  uint64_t grain = MIN_GRAIN_NS;
  EACH_CHILD (child, join) {
    uint64_t inner = shared_group_grain(child);
    uint64_t own = child->kind == SPAN_TASK ? 0 : child->self_ns;
    grain = BRAID_MAX(grain, BRAID_MAX(inner, own));
  }
  return grain;
}

/* The longest chain of a loop's tasks that ends with a given one. */
typedef struct Chain {
  uint64_t start_ns; /* of that task, on unlimited workers */
  const struct Chain *previous;
  Span *task;
} Chain;

static uint64_t end_of(const Chain *chain) { return chain->start_ns + chain->task->path_ns; }

/* Returns the chains, for free(), and points `longest` at one of them. The join must have tasks. */
static Chain *find_chains(const Profile *profile, const Span *join, const Chain **longest) {
  Loop loop = profile_loop(profile, join);
  Chain *chains = BRAID_NEW_ARRAY(Chain, loop.tasks.count);
  for (size_t i = 0; i < loop.tasks.count; i++)
    chains[i].task = loop.tasks.items[i];
  /* Edges lead forward and are sorted, so a chain is final before it is extended. */
  BRAID_EACH (edge, loop.edges) {
    Chain *before = &chains[edge->before], *after = &chains[edge->after];
    if (end_of(before) > after->start_ns)
      *after = (Chain){end_of(before), before, after->task};
  }
  *longest = chains;
  for (size_t i = 1; i < loop.tasks.count; i++)
    if (end_of(&chains[i]) > end_of(*longest))
      *longest = &chains[i];
  loop_destroy(&loop);
  return chains;
}

static bool is_loop(const Span *span) { return span->kind == SPAN_JOIN && span->first_child; }

static void measure(const Profile *profile, Span *span) {
  if (span->is_shared) {
    uint64_t pieces = span->work_ns / shared_group_grain(span);
    span->path_ns = span->work_ns / BRAID_MAX(pieces, 1);
    return;
  }
  span->path_ns = span->self_ns;
  EACH_CHILD (child, span) {
    measure(profile, child);
    span->path_ns += child->path_ns;
  }
  if (is_loop(span)) {
    const Chain *longest;
    Chain *chains = find_chains(profile, span, &longest);
    span->path_ns = end_of(longest);
    free(chains);
  }
}

static void mark(const Profile *profile, Span *span) {
  if (span->is_shared) {
    span->critical_ns = span->path_ns;
  } else if (is_loop(span)) {
    const Chain *link;
    Chain *chains = find_chains(profile, span, &link);
    for (; link; link = link->previous)
      mark(profile, link->task);
    free(chains);
  } else {
    span->critical_ns = span->self_ns;
    EACH_CHILD (child, span)
      mark(profile, child);
  }
}

void critical_path_mark(Profile *profile) {
  measure(profile, &profile->root);
  mark(profile, &profile->root);
}
