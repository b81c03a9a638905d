#include "simulated_trace.h"

#include "support/output.h"
#include "support/text.h"
#include "trace/calibration.h"
#include "trace/events.h"

#define NUMBER(name, value) ((BraidTraceArg){.key = (name), .number = (int64_t)(value)})

/* What is known of a span that has begun. */
typedef struct Begun {
  uint64_t start_ns;
  unsigned spawner; /* of a task, which is told when its join begins */
} Begun;

typedef struct Scribe {
  const Profile *profile;
  BraidTrace *trace;
  Begun *spans, *pieces; /* for each span of the profile, and for each worker */
  uint64_t last_ns;
  uint64_t last_id; /* pieces have ids beyond those of the profile */
} Scribe;

/* No two moments are equal, so that spans nest and tasks have an order. */
static uint64_t moment(Scribe *scribe, uint64_t ns) {
  return scribe->last_ns = BRAID_MAX(ns, scribe->last_ns + 1);
}

static BraidTraceArg text_arg(const char *key, const char *text) {
  return (BraidTraceArg){key, text, .length = strlen(text)};
}

static BraidTraceArg *add_name(const Scribe *scribe, BraidTraceArg *next, const char *key,
                               Name name) {
  if (name)
    *next++ = text_arg(key, profile_text(scribe->profile, name));
  return next;
}

static BraidTraceArg *add_number(BraidTraceArg *next, const char *key, uint64_t number) {
  if (number)
    *next++ = NUMBER(key, number);
  return next;
}

static Begun *begun_of(const Scribe *scribe, const Span *span) {
  return &scribe->spans[span - scribe->profile->spans.items];
}

static void begin(Scribe *scribe, const Span *span, const BraidSimulationEvent *event) {
  begun_of(scribe, span)->start_ns = moment(scribe, event->wall_ns);
  if (span->kind == SPAN_TASK && span->group)
    braid__trace_flow(scribe->trace, 'f', span->id, moment(scribe, 0));
  if (span->kind != SPAN_JOIN || span->is_shared)
    return;
  braid__trace_anchor(scribe->trace, moment(scribe, 0));
  uint64_t spawn_ns = moment(scribe, 0);
  EACH_CHILD (task, span) {
    begun_of(scribe, task)->spawner = event->worker;
    braid__trace_flow(scribe->trace, 's', task->id, spawn_ns);
  }
}

static void write_span(Scribe *scribe, const Begun *begun, const BraidSimulationEvent *end,
                       const BraidTraceSpan *span) {
  uint64_t end_ns = moment(scribe, end->wall_ns);
  braid_trace_span(scribe->trace, (BraidTraceMark){begun->start_ns, begun->start_ns},
                   (BraidTraceMark){end_ns, end_ns}, span);
}

static void end(Scribe *scribe, const Span *span, const BraidSimulationEvent *event) {
  enum { OTHER_ARGS = 15 };
  const Profile *profile = scribe->profile;
  const Begun *begun = begun_of(scribe, span);
  BraidTraceArg args[OTHER_ARGS + TASK_IDENTITY_ARGS], *next = args;
  next = add_name(scribe, next, "op", span->op);
  if (span->op || span->symbol)
    *next++ = text_arg("symbol", profile_text(profile, span->symbol));
  next = add_name(scribe, next, "whole", span->why_whole);
  next = add_name(scribe, next, "split_by", span->split_by);
  next = add_number(next, "children", span->children);
  next = add_number(next, "largest_child", span->largest_child);
  next = add_number(next, "shards", span->shards);
  next = add_number(next, "ops_before", span->ops_before);
  next = add_number(next, "ops_after", span->ops_after);
  next = add_number(next, "failed", span->failed);
  next = add_number(next, "id", span->id);
  next = add_number(next, "group", span->group);
  next = add_number(next, "cost", span->cost);
  next = add_number(next, "shared", span->is_shared);
  if (span->kind == SPAN_TASK && span->group && begun->spawner != event->worker)
    *next++ = NUMBER("stolen_from", begun->spawner);
  const Identity *identity = &profile->identities.items[span->identity];
  if (span->identity)
    next = braid__trace_identify_task(next, identity->key, &identity->info);
  const char *name = profile_text(profile, span->name);
  write_span(scribe, begun, event,
             &(BraidTraceSpan){profile_text(profile, span->category), name, strlen(name), args,
                               (size_t)(next - args)});
}

/* A piece stands for items that the trace does not know, and has no arrow. */
static void end_piece(Scribe *scribe, const Span *join, const BraidSimulationEvent *event) {
  BraidTraceArg args[] = {NUMBER("id", ++scribe->last_id), NUMBER("group", join->group)};
  write_span(scribe, &scribe->pieces[event->worker], event,
             &(BraidTraceSpan){"task", "task", strlen("task"), args, BRAID_COUNT(args)});
}

static void on_event(const BraidSimulationEvent *event, void *data) {
  Scribe *scribe = data;
  const Span *span = &scribe->profile->spans.items[event->tag / 2];
  braid__trace_act_as(scribe->trace, event->worker);
  if (event->kind == BRAID_BEGAN_PIECE)
    scribe->pieces[event->worker].start_ns = moment(scribe, event->wall_ns);
  else if (event->kind == BRAID_ENDED_PIECE)
    end_piece(scribe, span, event);
  else
    (event->tag % 2 ? end : begin)(scribe, span, event);
}

static void note_facts(const Scribe *scribe, const char *policy, BraidPrediction prediction) {
  const Profile *profile = scribe->profile;
  /* Every view of a trace begins with its command. */
  char *command = braid__format("simulated with --sched=%s: %s", policy,
                                profile_text(profile, profile->command));
  BraidTraceArg facts[] = {
      NUMBER("simulated", 1),
      NUMBER("workers", prediction.workers),
      NUMBER("cpus", prediction.workers),
      NUMBER("failed", profile->failed),
      text_arg("command", command),
      text_arg("policy", policy),
      text_arg("order", prediction.order == BRAID_ORDER_COST ? "cost" : "source")};
  for (size_t i = 0; i < BRAID_COUNT(facts); i++)
    braid_trace_note(scribe->trace, facts[i]);
  free(command);
  if (profile->calibration.cores)
    braid__trace_note_calibration(scribe->trace, &profile->calibration);
  /* A replay needs every task. */
  if (!profile->input || profile->is_interrupted || profile->dropped_events)
    return;
  braid_trace_note(scribe->trace, NUMBER("width", profile->width));
  braid_trace_note(scribe->trace, text_arg("input", profile_text(profile, profile->input)));
  braid_trace_note(scribe->trace, text_arg("pipeline", profile_text(profile, profile->pipeline)));
}

static bool collect(void *text, const char *bytes, size_t length) {
  braid__text_add(text, bytes, length);
  return true;
}

Problem simulated_trace_save(const char *path, const Profile *profile, const BraidGraph *graph,
                             BraidSimulationOptions schedule) {
  Text text = {0};
  Scribe scribe = {profile,
                   braid_trace_open(&(BraidTraceOptions){collect, &text, .max_bytes = UINT64_MAX}),
                   BRAID_NEW_ARRAY(Begun, profile->spans.count),
                   .pieces = BRAID_NEW_ARRAY(Begun, schedule.workers)};
  BRAID_EACH (span, profile->spans)
    scribe.last_id = BRAID_MAX(scribe.last_id, span->id);
  braid__trace_act_as(scribe.trace, 0);
  BRAID_EACH (edge, profile->edges)
    braid__trace_edge(scribe.trace, edge->before, edge->after, 0);
  schedule.on_event = on_event;
  schedule.data = &scribe;
  note_facts(&scribe, schedule.policy->name, predict(graph, schedule));
  braid_trace_close(scribe.trace);
  free(scribe.spans);
  free(scribe.pieces);

  int error = braid__output_save(path, text.data, text.length);
  free(text.data);
  return error ? braid__problem("cannot write '%s': %s", path, strerror(error)) : NULL;
}
