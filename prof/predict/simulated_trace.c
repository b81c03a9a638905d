#include "predict/simulated_trace.h"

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

typedef struct Writer {
  const Profile *profile;
  BraidTrace *trace;
  Begun *spans, *pieces; /* for each span of the profile, and for each worker */
  uint64_t last_ns;
  uint64_t last_id; /* pieces have ids beyond those of the profile */
} Writer;

/* No two moments are equal, so that spans nest and tasks have an order. */
static uint64_t moment(Writer *writer, uint64_t ns) {
  return writer->last_ns = BRAID_MAX(ns, writer->last_ns + 1);
}

static BraidTraceArg text_arg(const char *key, const char *text) {
  return (BraidTraceArg){key, text, .length = strlen(text)};
}

static BraidTraceArg *add_name(const Writer *writer, BraidTraceArg *next, const char *key,
                               Name name) {
  if (name)
    *next++ = text_arg(key, profile_text(writer->profile, name));
  return next;
}

static BraidTraceArg *add_number(BraidTraceArg *next, const char *key, uint64_t number) {
  if (number)
    *next++ = NUMBER(key, number);
  return next;
}

static Begun *begun_of(const Writer *writer, const Span *span) {
  return &writer->spans[span - writer->profile->spans.items];
}

static void begin(Writer *writer, const Span *span, const BraidSimulationEvent *event) {
  begun_of(writer, span)->start_ns = moment(writer, event->wall_ns);
  if (span->kind == SPAN_TASK && span->group)
    braid__trace_flow(writer->trace, 'f', span->id, moment(writer, 0));
  if (span->kind != SPAN_JOIN || span->is_shared)
    return;
  braid__trace_anchor(writer->trace, moment(writer, 0));
  uint64_t spawn_ns = moment(writer, 0);
  EACH_CHILD (task, span) {
    begun_of(writer, task)->spawner = event->worker;
    braid__trace_flow(writer->trace, 's', task->id, spawn_ns);
  }
}

static void write_span(Writer *writer, const Begun *begun, const BraidSimulationEvent *end,
                       const BraidTraceSpan *span) {
  uint64_t end_ns = moment(writer, end->wall_ns);
  braid_trace_span(writer->trace, (BraidTraceMark){begun->start_ns, begun->start_ns},
                   (BraidTraceMark){end_ns, end_ns}, span);
}

static void end(Writer *writer, const Span *span, const BraidSimulationEvent *event) {
  enum { OTHER_ARGS = 19 };
  const Profile *profile = writer->profile;
  const Begun *begun = begun_of(writer, span);
  BraidTraceArg args[OTHER_ARGS + TASK_IDENTITY_ARGS], *next = args;
  next = add_name(writer, next, "op", span->op);
  if (span->op || span->symbol)
    *next++ = text_arg("symbol", profile_text(profile, span->symbol));
  next = add_name(writer, next, "whole", span->why_whole);
  next = add_name(writer, next, "outline_before", span->before);
  next = add_name(writer, next, "split_by", span->split_by);
  next = add_name(writer, next, "declare", span->declare);
  next = add_name(writer, next, "limit", span->limit);
  next = add_name(writer, next, "sizes", span->sizes);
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
  write_span(writer, begun, event,
             &(BraidTraceSpan){profile_text(profile, span->category), name, strlen(name), args,
                               (size_t)(next - args)});
}

/* A piece stands for items that the trace does not know, and has no arrow. */
static void end_piece(Writer *writer, const Span *join, const BraidSimulationEvent *event) {
  BraidTraceArg args[] = {NUMBER("id", ++writer->last_id), NUMBER("group", join->group)};
  write_span(writer, &writer->pieces[event->worker], event,
             &(BraidTraceSpan){"task", "task", strlen("task"), args, BRAID_COUNT(args)});
}

static void on_event(const BraidSimulationEvent *event, void *data) {
  Writer *writer = data;
  const Span *span = &writer->profile->spans.items[event->tag / 2];
  braid__trace_act_as(writer->trace, event->worker);
  if (event->kind == BRAID_BEGAN_PIECE)
    writer->pieces[event->worker].start_ns = moment(writer, event->wall_ns);
  else if (event->kind == BRAID_ENDED_PIECE)
    end_piece(writer, span, event);
  else
    (event->tag % 2 ? end : begin)(writer, span, event);
}

static void note_facts(const Writer *writer, const char *policy, BraidPrediction prediction) {
  const Profile *profile = writer->profile;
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
    braid_trace_note(writer->trace, facts[i]);
  free(command);
  if (profile->file)
    braid_trace_note(writer->trace, text_arg("file", profile_text(profile, profile->file)));
  if (profile->calibration.cores)
    braid__trace_note_calibration(writer->trace, &profile->calibration);
  /* A replay needs every task. */
  if (!profile->input || profile->is_interrupted || profile->dropped_events)
    return;
  braid_trace_note(writer->trace, NUMBER("width", profile->width));
  if (profile->grain)
    braid_trace_note(writer->trace, NUMBER("grain", profile->grain));
  braid_trace_note(writer->trace, text_arg("input", profile_text(profile, profile->input)));
  braid_trace_note(writer->trace, text_arg("pipeline", profile_text(profile, profile->pipeline)));
}

static bool collect(void *text, const char *bytes, size_t length) {
  braid__text_add(text, bytes, length);
  return true;
}

Problem simulated_trace_save(const char *path, const Profile *profile, const BraidGraph *graph,
                             BraidSimulationOptions schedule) {
  Text text = {0};
  Writer writer = {profile,
                   braid_trace_open(&(BraidTraceOptions){collect, &text, .max_bytes = UINT64_MAX}),
                   BRAID_NEW_ARRAY(Begun, profile->spans.count),
                   .pieces = BRAID_NEW_ARRAY(Begun, schedule.workers)};
  BRAID_EACH (span, profile->spans)
    writer.last_id = BRAID_MAX(writer.last_id, span->id);
  braid__trace_act_as(writer.trace, 0);
  BRAID_EACH (edge, profile->edges)
    braid__trace_edge(writer.trace, edge->before, edge->after, 0);
  schedule.on_event = on_event;
  schedule.data = &writer;
  note_facts(&writer, schedule.policy->name, predict(graph, schedule));
  braid_trace_close(writer.trace);
  free(writer.spans);
  free(writer.pieces);

  int error = braid__output_save(path, text.data, text.length);
  free(text.data);
  return error ? braid__problem("cannot write '%s': %s", path, strerror(error)) : NULL;
}
