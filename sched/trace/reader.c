#include "trace/reader.h"

#include "support/json.h"

#include <errno.h>
#include <inttypes.h>

/* Larger numbers are clamped, so that sums of a few cannot overflow. As nanoseconds, 104 days. */
static const double max_number = 0x1p53;

typedef struct Reader {
  Json json;
  const TraceVisitor *visitor;
  bool has_events;
  uint64_t version; /* 0 until the event that states it */
  Text phase, category, name, op, symbol, whole, split_by;
  Text kind, first_op, first_symbol, first_pass;
} Reader;

/* The numbers of one event. Its keys may come in any order, so nothing is decided until its end. */
typedef struct Fields {
  TraceSpan span;
  uint64_t before, after, version;
  uint64_t counts[NUM_COUNTS];
  uint64_t value; /* of a counter */
} Fields;

static bool is(const char *text, const char *word) {
  return text[0] == word[0] && strcmp(text, word) == 0;
}

static uint64_t read_scaled(Json *json, double scale) {
  double value = scale * braid__json_number(json) + 0.5;
  return value > 0 ? (uint64_t)BRAID_MIN(value, max_number) : 0;
}

static uint64_t read_natural(Json *json) { return read_scaled(json, 1); }

static void read_count(Json *json, const char *key, Fields *fields) {
  for (WorkerCount count = 0; count < NUM_COUNTS; count++)
    if (is(key, braid__count_name(count))) {
      fields->counts[count] = read_natural(json);
      return;
    }
  braid__json_skip(json);
}

static void read_task_arg(Reader *reader, const char *key, Fields *fields) {
  Json *json = &reader->json;
  if (is(key, "key"))
    fields->span.key = read_natural(json);
  else if (is(key, "subject"))
    fields->span.task.subject = read_natural(json);
  else if (is(key, "kind"))
    braid__json_string(json, &reader->kind);
  else if (is(key, "first_op"))
    braid__json_string(json, &reader->first_op);
  else if (is(key, "first_symbol"))
    braid__json_string(json, &reader->first_symbol);
  else if (is(key, "first_pass"))
    braid__json_string(json, &reader->first_pass);
  else
    read_count(json, key, fields);
}

static void read_arg(Reader *reader, const char *key, Fields *fields) {
  Json *json = &reader->json;
  fields->span.is_stolen |= is(key, "stolen_from");
  if (is(key, "op"))
    braid__json_string(json, &reader->op);
  else if (is(key, "symbol"))
    braid__json_string(json, &reader->symbol);
  else if (is(key, "whole"))
    braid__json_string(json, &reader->whole);
  else if (is(key, "shards"))
    fields->span.shards = read_natural(json);
  else if (is(key, "split_by"))
    braid__json_string(json, &reader->split_by);
  else if (is(key, "children"))
    fields->span.children = read_natural(json);
  else if (is(key, "largest_child"))
    fields->span.largest_child = read_natural(json);
  else if (is(key, "value"))
    fields->value = read_natural(json);
  else if (is(key, "ops_before"))
    fields->span.ops_before = read_natural(json);
  else if (is(key, "ops_after"))
    fields->span.ops_after = read_natural(json);
  else if (is(key, "id"))
    fields->span.id = read_natural(json);
  else if (is(key, "group"))
    fields->span.group = read_natural(json);
  else if (is(key, "cost"))
    fields->span.cost = read_natural(json);
  else if (is(key, "shared"))
    fields->span.is_shared = read_natural(json);
  else if (is(key, "failed"))
    fields->span.failed = read_natural(json);
  else if (is(key, "before"))
    fields->before = read_natural(json);
  else if (is(key, "after"))
    fields->after = read_natural(json);
  else if (is(key, "version"))
    fields->version = read_natural(json);
  else
    read_task_arg(reader, key, fields);
}

static void read_field(Reader *reader, const char *key, Fields *fields) {
  Json *json = &reader->json;
  if (is(key, "ph"))
    braid__json_string(json, &reader->phase);
  else if (is(key, "cat"))
    braid__json_string(json, &reader->category);
  else if (is(key, "name"))
    braid__json_string(json, &reader->name);
  else if (is(key, "tid"))
    fields->span.thread = (unsigned)read_natural(json);
  else if (is(key, "ts"))
    fields->span.start_ns = read_scaled(json, 1000);
  else if (is(key, "dur"))
    fields->span.duration_ns = read_scaled(json, 1000);
  else if (is(key, "tdur"))
    fields->span.cpu_ns = read_scaled(json, 1000);
  else if (!is(key, "args"))
    braid__json_skip(json);
  else if (braid__json_enter(json, '{'))
    while ((key = braid__json_key(json)))
      read_arg(reader, key, fields);
}

/* Returns the text, and empties it for the next event. */
static const char *take(Text *text) {
  const char *string = braid__text_string(text);
  text->length = 0;
  return string;
}

static BraidText take_text(Text *text) {
  size_t length = text->length;
  return (BraidText){take(text), length};
}

static void read_event(Reader *reader) {
  if (!braid__json_enter(&reader->json, '{'))
    return;
  Fields fields = {0};
  for (const char *key; (key = braid__json_key(&reader->json));)
    read_field(reader, key, &fields);
  if (reader->json.status != JSON_OK)
    return;

  const TraceVisitor *visitor = reader->visitor;
  const char *phase = take(&reader->phase);
  TraceSpan *span = &fields.span;
  span->category = take(&reader->category);
  span->name = take(&reader->name);
  span->op = take(&reader->op);
  span->symbol = take(&reader->symbol);
  span->whole = take(&reader->whole);
  span->task.kind = take_text(&reader->kind);
  span->task.op = take_text(&reader->first_op);
  span->task.symbol = take_text(&reader->first_symbol);
  span->task.pass = take_text(&reader->first_pass);
  span->split_by = take(&reader->split_by);
  if (is(phase, "X") && visitor->span)
    visitor->span(visitor->data, span);
  else if (is(phase, "i") && is(span->category, "edge") && visitor->edge)
    visitor->edge(visitor->data, fields.before, fields.after);
  else if (is(phase, "C") && visitor->counter)
    visitor->counter(visitor->data, span->name, span->start_ns, fields.value);
  else if (is(phase, "M") && is(span->name, "braid_trace"))
    reader->version = fields.version;
  else if (is(phase, "M") && is(span->name, "braid_counts") && visitor->counts)
    visitor->counts(visitor->data, span->thread, fields.counts);
}

static void read_facts(Reader *reader) {
  Json *json = &reader->json;
  Text key = {0}, text = {0};
  for (const char *next; (next = braid__json_key(json));) {
    braid__text_puts(&key, next);
    BraidTraceArg fact = {.key = take(&key)};
    if (braid__json_peek(json) == '"') {
      fact.text = braid__json_string(json, &text);
      fact.length = text.length;
    } else {
      fact.number = (int64_t)read_natural(json);
    }
    if (reader->visitor->fact)
      reader->visitor->fact(reader->visitor->data, &fact);
  }
  free(key.data);
  free(text.data);
}

static void read_members(Reader *reader) {
  Json *json = &reader->json;
  for (const char *key; (key = braid__json_key(json));) {
    if (is(key, "traceEvents")) {
      reader->has_events = braid__json_enter(json, '[');
      while (reader->has_events && braid__json_element(json))
        read_event(reader);
    } else if (!is(key, "otherData")) {
      braid__json_skip(json);
    } else if (braid__json_enter(json, '{')) {
      read_facts(reader);
    }
  }
}

static const char *describe_start(int first_byte, int second_byte) {
  switch (second_byte == 0 && first_byte != EOF ? 0 : first_byte) {
  case EOF:
    return "it is empty";
  case 0x1F:
    return "it is compressed; pass it through zcat";
  case 0: /* in either byte, as without a byte order mark */
  case 0xFE:
  case 0xFF:
    return "it is UTF-16; convert it to UTF-8";
  default:
    return "braid-opt --trace=FILE writes one";
  }
}

static Problem read_document(Reader *reader, const char *path) {
  Json *json = &reader->json;
  int first_byte = braid__json_peek(json), second_byte = ungetc(getc(json->file), json->file);
  if (first_byte == '{' && braid__json_enter(json, '{'))
    read_members(reader);
  bool has_more = braid__json_peek(json) != EOF;

  if (ferror(json->file))
    return braid__problem("cannot read '%s': %s", path, strerror(errno));
  if (reader->version > BRAID_TRACE_VERSION)
    return braid__problem("'%s' is a version %" PRIu64 " trace, and this Braid reads up to version "
                          "%d; use a newer Braid",
                          path, reader->version, BRAID_TRACE_VERSION);
  if (json->status == JSON_CUT_SHORT && first_byte == '{')
    return braid__problem("'%s' is cut short at line %zu; record or copy it again", path,
                          json->line);
  if ((json->status != JSON_OK || has_more) && (reader->version || reader->has_events))
    return braid__problem("'%s' is not valid JSON at line %zu", path, json->line);
  if (!reader->version)
    return braid__problem("'%s' is not a Braid trace: %s", path,
                          describe_start(first_byte, second_byte));
  return NULL;
}

Problem braid__trace_read(const char *path, const TraceVisitor *visitor) {
  FILE *file = is(path, "-") ? stdin : fopen(path, "re");
  if (!file)
    return braid__problem("cannot open '%s': %s", path, strerror(errno));
  Reader reader = {.visitor = visitor};
  braid__json_open(&reader.json, file);
  Problem problem = read_document(&reader, path);
  braid__json_close(&reader.json);
  Text *texts[] = {&reader.phase,    &reader.category,     &reader.name,      &reader.op,
                   &reader.symbol,   &reader.whole,        &reader.split_by,  &reader.kind,
                   &reader.first_op, &reader.first_symbol, &reader.first_pass};
  for (size_t i = 0; i < BRAID_COUNT(texts); i++)
    free(texts[i]->data);
  if (file != stdin)
    fclose(file);
  return problem;
}
