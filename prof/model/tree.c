#include "model/tree.h"

#include "support/text.h"

/* Walks of the tree recurse. IR nests up to 4,096 levels, and each takes up to five spans. */
enum { MAX_TREE_DEPTH = 21000 };

typedef BRAID_ARRAY(Span *) SpanList;

static int compare_by_time(const void *left, const void *right) {
  const Span *a = left, *b = right;
  if (a->thread != b->thread)
    return BRAID_COMPARE(a->thread, b->thread);
  return a->start_ns != b->start_ns ? BRAID_COMPARE(a->start_ns, b->start_ns)
                                    : BRAID_COMPARE(b->end_ns, a->end_ns);
}

/* A group's joins come first, the earliest leading, and then its tasks in source order. */
static int compare_by_group(const void *left, const void *right) {
  const Span *a = *(Span *const *)left, *b = *(Span *const *)right;
  if (a->group != b->group)
    return BRAID_COMPARE(a->group, b->group);
  if (a->kind != b->kind)
    return a->kind == SPAN_JOIN ? -1 : 1;
  return a->id != b->id ? BRAID_COMPARE(a->id, b->id) : BRAID_COMPARE(a->start_ns, b->start_ns);
}

/* Gives each group's tasks to its first join. A task whose join was dropped from the trace loses
 * its group, and so counts as an ordinary span. */
static void link_groups(Profile *profile) {
  SpanList members = {0};
  BRAID_EACH (span, profile->spans)
    if (span->kind == SPAN_TASK || span->kind == SPAN_JOIN)
      BRAID_PUSH(members, span);
  BRAID_SORT(members, compare_by_group);
  Span *join = NULL, **link = NULL;
  BRAID_EACH (member, members) {
    Span *span = *member;
    bool has_join = join && span->group && join->group == span->group;
    if (span->kind == SPAN_JOIN && !has_join) {
      join = span;
      link = &join->first_child;
    } else if (span->kind == SPAN_TASK && has_join) {
      *link = span;
      link = &span->next_sibling;
    } else if (span->kind == SPAN_TASK) {
      span->group = 0;
    }
  }
  free((void *)members.items);
}

/* A span that has begun on the thread being read. */
typedef struct OpenSpan {
  Span *span;
  Span **link;   /* where its next child goes */
  size_t holder; /* the open span that adopts what is inside this one: itself, unless it waits */
} OpenSpan;

/* For a span that starts no earlier than `outer`. Its middle decides, because a tool that rounds
 * times may have pushed either end over the edge. */
static bool encloses(const Span *outer, const Span *span) {
  return outer->thread == span->thread && span->start_ns + span->end_ns < 2 * outer->end_ns;
}

static void link_threads(Profile *profile) {
  BRAID_ARRAY(OpenSpan) open = {0};
  BRAID_PUSH(open, (OpenSpan){&profile->root, &profile->root.first_child, 0});
  BRAID_EACH (span, profile->spans) {
    while (open.count > 1 && !encloses(open.items[open.count - 1].span, span))
      open.count--;
    if (open.count > 1)
      span->end_ns = BRAID_MIN(span->end_ns, open.items[open.count - 1].span->end_ns);
    span->depth = (unsigned)open.count - 1;
    size_t holder = open.items[open.count - 1].holder;
    bool belongs_to_join = span->kind == SPAN_TASK && span->group;
    bool is_idle_worker = span->kind == SPAN_SLEEP && (span->depth > 0 || span->thread > 0);
    if (!belongs_to_join && !is_idle_worker) {
      *open.items[holder].link = span;
      open.items[holder].link = &span->next_sibling;
    }
    bool waits = span->kind == SPAN_JOIN || span->kind == SPAN_SLEEP;
    BRAID_PUSH(open, (OpenSpan){span, &span->first_child, waits ? holder : open.count});
    if (span->kind != SPAN_SLEEP)
      profile->root.end_ns = BRAID_MAX(profile->root.end_ns, span->end_ns);
  }
  free(open.items);
}

static int compare_by_start(const void *left, const void *right) {
  const Span *a = *(Span *const *)left, *b = *(Span *const *)right;
  return a->start_ns != b->start_ns ? BRAID_COMPARE(a->start_ns, b->start_ns) : BRAID_COMPARE(a, b);
}

/* A program may run passes on any of its threads, so the root's children come from several. */
static void order_children(Span *root) {
  SpanList children = {0};
  EACH_CHILD (child, root)
    BRAID_PUSH(children, child);
  BRAID_SORT(children, compare_by_start);
  Span **link = &root->first_child;
  BRAID_EACH (child, children) {
    *link = *child;
    link = &(*child)->next_sibling;
  }
  *link = NULL;
  free((void *)children.items);
}

/* What a span inherits from its ancestors. */
typedef struct Charge {
  Name pass, function;
  Name op, symbol; /* of the innermost op that has a symbol */
} Charge;

static Name qualify(Profile *profile, Name outer, Name symbol) {
  if (!outer)
    return symbol;
  char *text = braid__format("%s::%s", profile_text(profile, outer), profile_text(profile, symbol));
  Name name = names_intern(&profile->names, text);
  free(text);
  return name;
}

static Charge charge_for(Profile *profile, const Span *span, Charge charge) {
  if (span->kind == SPAN_BOOKKEEPING)
    charge.pass = names_intern(&profile->names, "(pass manager)");
  else if (span->kind != SPAN_TASK && span->kind != SPAN_JOIN)
    charge.pass = span->name;
  if (span->symbol && (span->symbol != charge.symbol || span->op != charge.op)) {
    charge.function = qualify(profile, charge.function, span->symbol);
    charge.op = span->op;
    charge.symbol = span->symbol;
  }
  return charge;
}

static bool measure(Profile *profile, Span *span, Charge charge, unsigned depth) {
  if (depth > MAX_TREE_DEPTH)
    return false;
  charge = charge_for(profile, span, charge);
  span->pass = charge.pass;
  span->function = charge.function;
  uint64_t cursor = span->start_ns, uncovered = 0;
  EACH_CHILD (child, span) {
    if (!measure(profile, child, charge, depth + 1))
      return false;
    span->work_ns += child->work_ns;
    uncovered += span_gap_before(child, &cursor);
  }
  if (span->kind != SPAN_JOIN && span->kind != SPAN_SLEEP)
    span->self_ns = uncovered + span_gap_at_end(span, cursor);
  span->work_ns += span->self_ns;
  return true;
}

bool tree_build(Profile *profile) {
  BRAID_SORT(profile->spans, compare_by_time);
  link_groups(profile);
  link_threads(profile);
  order_children(&profile->root);
  profile->root.name = names_intern(&profile->names, "(other)");
  return measure(profile, &profile->root, (Charge){0}, 0);
}
