/* Loading the profiles of a trace, and reading a profile's loops back out of it. */
#include "model/profile.h"

#include "model/critical_path.h"
#include "model/tree.h"
#include "model/workflow.h"
#include "support/text.h"
#include "trace/calibration.h"
#include "trace/reader.h"

typedef struct Loader {
  Build *build;
  size_t index;          /* of the profile that the latest event belongs to */
  uint64_t last_process; /* the highest so far */
} Loader;

static Profile *current(const Loader *loader) { return &loader->build->items[loader->index]; }

static SpanKind kind_of(const char *category, const char *name) {
  static const struct {
    const char *category;
    SpanKind kind;
  } kinds[] = {{"pass", SPAN_PASS},         {"task", SPAN_TASK},
               {"verify", SPAN_VERIFY},     {"pipeline", SPAN_BOOKKEEPING},
               {"stage", SPAN_BOOKKEEPING}, {"dynamic", SPAN_BOOKKEEPING},
               {"join", SPAN_JOIN},         {"sleep", SPAN_SLEEP},
               {"phase", SPAN_PHASE}};
  if (strcmp(category, "gpu") == 0 || strncmp(category, "gpu.", strlen("gpu.")) == 0 ||
      (strcmp(category, "llvm") == 0 && strcmp(name, "join") == 0))
    return SPAN_JOB;
  for (size_t i = 0; i < BRAID_COUNT(kinds); i++)
    if (strcmp(kinds[i].category, category) == 0)
      return kinds[i].kind;
  return SPAN_OTHER;
}

static BraidText keep(Profile *profile, BraidText text) {
  const char *kept = profile_text(profile, names_intern(&profile->names, text.data));
  return (BraidText){kept, strlen(kept)};
}

static uint32_t add_identity(Profile *profile, const TraceSpan *span) {
  if (!span->key)
    return 0;
  const BraidTaskInfo *info = &span->task;
  BRAID_PUSH(profile->identities,
             (Identity){span->key,
                        {keep(profile, info->kind), keep(profile, info->op),
                         keep(profile, info->symbol), keep(profile, info->pass), info->subject}});
  return (uint32_t)profile->identities.count - 1;
}

static void add_span(void *data, const TraceSpan *span) {
  Profile *profile = current(data);
  Names *names = &profile->names;
  BRAID_PUSH(profile->spans, (Span){.start_ns = span->start_ns,
                                    .end_ns = span->start_ns + span->duration_ns,
                                    .cpu_ns = span->cpu_ns,
                                    .id = span->id,
                                    .group = span->group,
                                    .cost = span->cost,
                                    .ops_before = span->ops_before,
                                    .ops_after = span->ops_after,
                                    .children = span->children,
                                    .largest_child = span->largest_child,
                                    .category = names_intern(names, span->category),
                                    .name = names_intern(names, span->name),
                                    .op = names_intern(names, span->op),
                                    .symbol = names_intern(names, span->symbol),
                                    .identity = add_identity(profile, span),
                                    .sizes = names_intern(names, span->sizes),
                                    .why_whole = names_intern(names, span->whole),
                                    .split_by = names_intern(names, span->split_by),
                                    .before = names_intern(names, span->before),
                                    .declare = names_intern(names, span->declare),
                                    .limit = names_intern(names, span->limit),
                                    .thread = span->thread,
                                    .kind = kind_of(span->category, span->name),
                                    .is_shared = span->is_shared,
                                    .is_stolen = span->is_stolen,
                                    .shards = (uint32_t)span->shards,
                                    .failed = span->failed});
}

static void add_edge(void *data, uint64_t before, uint64_t after) {
  Profile *profile = current(data);
  if (before < after)
    BRAID_PUSH(profile->edges, (Edge){before, after});
}

static void add_counts(void *data, unsigned thread, const uint64_t counts[NUM_COUNTS]) {
  ThreadCounts kept = {.thread = thread};
  memcpy(kept.of, counts, sizeof kept.of);
  BRAID_PUSH(current(data)->counts, kept);
}

static void add_counter(void *data, const char *name, uint64_t time_ns, uint64_t value) {
  if (strcmp(name, "allocated bytes") == 0)
    BRAID_PUSH(current(data)->memory, (MemorySample){time_ns, value});
}

static unsigned as_workers(int64_t number) {
  return (unsigned)BRAID_MIN(BRAID_MAX(number, 1), BRAID_MAX_WORKERS);
}

static void add_fact_for_replay(Profile *profile, const BraidTraceArg *fact, Name text) {
  if (strcmp(fact->key, "input") == 0)
    profile->input = text;
  else if (strcmp(fact->key, "pipeline") == 0)
    profile->pipeline = text;
  else if (strcmp(fact->key, "width") == 0)
    profile->width = as_workers(fact->number);
  else if (strcmp(fact->key, "interrupted") == 0)
    profile->is_interrupted = fact->number != 0;
  else if (strcmp(fact->key, "grain") == 0)
    profile->grain = (uint64_t)fact->number;
  else if (strcmp(fact->key, "race") == 0)
    profile->race = text;
  else if (strcmp(fact->key, "race_steps") == 0)
    profile->race_steps = text;
  else if (strcmp(fact->key, "race_schedule") == 0)
    profile->race_schedule = text;
}

static void add_fact_of_process(Profile *profile, const BraidTraceArg *fact, Name text) {
  if (strcmp(fact->key, "program") == 0)
    profile->program = text;
  else if (strcmp(fact->key, "file") == 0)
    profile->file = text;
  else if (strcmp(fact->key, "offset_us") == 0)
    profile->offset_ns = (uint64_t)fact->number * 1000;
  else if (strcmp(fact->key, "cut_off") == 0)
    profile->is_cut_off = fact->number != 0;
  else if (strcmp(fact->key, "simulated") == 0)
    profile->is_simulated = fact->number != 0;
}

static void add_fact(void *data, const BraidTraceArg *fact) {
  Profile *profile = current(data);
  Name text = names_intern(&profile->names, fact->text ? fact->text : "");
  add_fact_for_replay(profile, fact, text);
  add_fact_of_process(profile, fact, text);
  braid__calibration_read_fact(&profile->calibration, fact);
  if (strcmp(fact->key, "command") == 0)
    profile->command = text;
  else if (strcmp(fact->key, "policy") == 0)
    profile->policy = text;
  else if (strcmp(fact->key, "order") == 0)
    profile->order = text;
  else if (strcmp(fact->key, "topology") == 0)
    profile->topology = text;
  else if (strcmp(fact->key, "uniquer") == 0)
    profile->uniquer = text;
  else if (strcmp(fact->key, "uniquer_retries") == 0)
    profile->uniquer_retries = (uint64_t)fact->number;
  else if (strcmp(fact->key, "uniquer_waits") == 0)
    profile->uniquer_waits = (uint64_t)fact->number;
  else if (strcmp(fact->key, "uniquer_growths") == 0)
    profile->uniquer_growths = (uint64_t)fact->number;
  else if (strcmp(fact->key, "workers") == 0)
    profile->workers = as_workers(fact->number);
  else if (strcmp(fact->key, "cpus") == 0)
    profile->cpus = as_workers(fact->number);
  else if (strcmp(fact->key, "dropped_events") == 0)
    profile->dropped_events = (uint64_t)fact->number;
  else if (strcmp(fact->key, "failed") == 0)
    profile->failed = fact->number != 0;
}

static int compare_edges(const void *left, const void *right) {
  const Edge *a = left, *b = right;
  return a->before != b->before ? BRAID_COMPARE(a->before, b->before)
                                : BRAID_COMPARE(a->after, b->after);
}

static void select_process(void *data, uint64_t process) {
  Loader *loader = data;
  Build *build = loader->build;
  if (build->count && current(loader)->process == process)
    return;
  loader->index = process > loader->last_process ? build->count : 0;
  while (loader->index < build->count && current(loader)->process != process)
    loader->index++;
  if (loader->index < build->count)
    return;
  loader->last_process = BRAID_MAX(loader->last_process, process);
  BRAID_PUSH(*build, (Profile){.process = process, .workers = 1, .cpus = 1});
  names_init(&current(loader)->names);
  BRAID_PUSH(current(loader)->identities, (Identity){0});
}

static uint64_t own_time(const Profile *profile, uint64_t ns) {
  return ns - BRAID_MIN(ns, profile->offset_ns);
}

/* Applies what only the facts could tell, which may come last. */
static void settle_span(Profile *profile, Span *span) {
  span->start_ns = own_time(profile, span->start_ns);
  span->end_ns = own_time(profile, span->end_ns);
  /* Only in older traces, which have no width, is a shared group one of MLIR's loops. */
  span->is_shared &= !profile->width && !profile->is_cut_off;
  span->is_outside =
      span->kind == SPAN_PHASE && strstr(profile_text(profile, span->name), " MLIR's passes");
  if (span->is_outside)
    profile->outside_ns += span->end_ns - span->start_ns;
  if (profile->is_cut_off && span->thread < BRAID_MAX_WORKERS)
    profile->workers = BRAID_MAX(profile->workers, span->thread + 1);
}

/* A span with others inside may have waited for other workers, and a job waits for its tools. */
static double cpu_share(const Profile *profile) {
  /* In less time than this, one preemption would look like load. */
  enum { MIN_SAMPLE_NS = 50 * 1000 * 1000 };
  uint64_t cpu_ns = 0, wall_ns = 0;
  BRAID_EACH (span, profile->spans)
    if ((span->kind == SPAN_PASS || span->kind == SPAN_TASK) && span->cpu_ns &&
        !span->first_child) {
      cpu_ns += span->cpu_ns;
      wall_ns += span->end_ns - span->start_ns;
    }
  return wall_ns < MIN_SAMPLE_NS ? 1 : (double)cpu_ns / (double)wall_ns;
}

/* Returns false if its spans nest too deeply. */
static bool finish(Profile *profile) {
  BRAID_SORT(profile->edges, compare_edges);
  BRAID_EACH (span, profile->spans)
    settle_span(profile, span);
  BRAID_EACH (sample, profile->memory)
    sample->time_ns = own_time(profile, sample->time_ns);
  if (!tree_build(profile))
    return false;
  profile->outside_ns = BRAID_MIN(profile->outside_ns, profile->root.end_ns);
  critical_path_mark(profile);
  profile->pace = pace_measure(profile);
  profile->cpu_share = cpu_share(profile);
  return true;
}

static void destroy(Profile *profile) {
  names_destroy(&profile->names);
  free(profile->memory.items);
  free(profile->spans.items);
  free(profile->edges.items);
  free(profile->counts.items);
  free(profile->identities.items);
  free(profile->pace.items);
}

static int compare_by_wall_time(const void *left, const void *right) {
  const Profile *a = left, *b = right;
  return a->root.end_ns != b->root.end_ns ? BRAID_COMPARE(b->root.end_ns, a->root.end_ns)
                                          : BRAID_COMPARE(a->process, b->process);
}

Problem build_load(Build *build, const char *path) {
  *build = (Build){0};
  Loader loader = {.build = build};
  select_process(&loader, 0);
  bool is_workflow = false;
  TraceVisitor visitor = {add_span,
                          add_edge,
                          add_fact,
                          &loader,
                          add_counts,
                          add_counter,
                          select_process,
                          .takes_builds = true,
                          .takes_cut_off = true,
                          .is_workflow = &is_workflow};
  Problem problem = braid__trace_read(path, &visitor);
  if (is_workflow) {
    free(problem);
    build->items[0].is_workflow = true;
    problem = workflow_read(path, &visitor);
  }
  if (problem)
    return problem;
  /* In a build's trace, process 0 only states the version. */
  if (build->count > 1) {
    destroy(&build->items[0]);
    build->items[0] = build->items[--build->count];
  }
  BRAID_EACH (profile, *build)
    if (!finish(profile))
      return braid__problem("the spans of '%s' nest too deeply", path);
  BRAID_SORT(*build, compare_by_wall_time);
  return NULL;
}

void build_destroy(Build *build) {
  BRAID_EACH (profile, *build)
    destroy(profile);
  free(build->items);
}

Profile profile_calibrated(const Profile *profile, const BraidCalibration *calibration) {
  Profile copy = *profile;
  copy.calibration = *calibration;
  copy.pace = pace_measure(&copy);
  return copy;
}

/* Returns the index of the first edge that leaves task `id` or a later one. */
static size_t first_edge_from(const Profile *profile, uint64_t id) {
  size_t low = 0, high = profile->edges.count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (profile->edges.items[middle].before < id)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static int compare_id_to_task(const void *id, const void *task) {
  return BRAID_COMPARE(*(const uint64_t *)id, (*(Span *const *)task)->id);
}

Loop profile_loop(const Profile *profile, const Span *join) {
  Loop loop = {0};
  EACH_CHILD (task, join)
    BRAID_PUSH(loop.tasks, task);
  Span **tasks = loop.tasks.items;
  const Edge *edges = profile->edges.items;
  for (size_t i = 0; i < loop.tasks.count; i++)
    for (size_t j = first_edge_from(profile, tasks[i]->id);
         j < profile->edges.count && edges[j].before == tasks[i]->id; j++) {
      Span **after = (Span **)bsearch(&edges[j].after, (void *)tasks, loop.tasks.count,
                                      sizeof(Span *), compare_id_to_task);
      if (after)
        BRAID_PUSH(loop.edges, (BraidEdge){i, (size_t)(after - tasks)});
    }
  return loop;
}

void loop_destroy(Loop *loop) {
  free((void *)loop->tasks.items);
  free(loop->edges.items);
}

size_t *profile_parents(const Profile *profile) {
  const Span *spans = profile->spans.items;
  size_t *parents = BRAID_NEW_ARRAY(size_t, profile->spans.count);
  for (size_t i = 0; i < profile->spans.count; i++)
    EACH_CHILD (child, &spans[i])
      parents[child - spans] = i + 1;
  return parents;
}
