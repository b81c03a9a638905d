/* yajl calls back for each token. A key finds its field in a table, the value fills that in,
 * and the end of an event hands the fields to the visitor. Whatever is not known is passed over. */
#include "trace/reader.h"

#include "support/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>
#include <yajl/yajl_parse.h>
#include <zlib.h>

/* Larger numbers are clamped, so that sums of a few cannot overflow. As nanoseconds, 104 days. */
static const double max_number = 0x1p53;

/* Its keys may come in any order, so nothing is decided until its end. */
typedef struct Event {
  TraceSpan span;
  const char *phase;
  const char *schema; /* not an event's: only a file in WfFormat has one */
  uint64_t process, thread, before, after, version;
  uint64_t value; /* of a counter */
  uint64_t counts[NUM_COUNTS];
} Event;

/* The objects and arrays that the reader knows. */
typedef enum Place { OUTSIDE, DOCUMENT, FACTS, EVENTS, EVENT, ARGS, EVENT_FACTS } Place;

typedef enum FieldType {
  UNKNOWN,
  NUMBER,       /* uint64_t */
  MICROSECONDS, /* uint64_t, in nanoseconds */
  NOT_ZERO,     /* bool */
  PRESENT,      /* bool */
  STRING,       /* const char * */
  TEXT,         /* BraidText */
  OBJECT,       /* these two have a Place in place of an offset */
  ARRAY,
} FieldType;

typedef struct Field {
  Place place;
  const char *key;
  FieldType type;
  size_t offset; /* in an Event */
} Field;

#define AT(field) offsetof(Event, field)

static const Field fields[] = {
    {DOCUMENT, "traceEvents", ARRAY, EVENTS},
    {DOCUMENT, "otherData", OBJECT, FACTS},
    {DOCUMENT, "schemaVersion", STRING, AT(schema)},
    {EVENT, "ph", STRING, AT(phase)},
    {EVENT, "cat", STRING, AT(span.category)},
    {EVENT, "name", STRING, AT(span.name)},
    {EVENT, "pid", NUMBER, AT(process)},
    {EVENT, "tid", NUMBER, AT(thread)},
    {EVENT, "ts", MICROSECONDS, AT(span.start_ns)},
    {EVENT, "dur", MICROSECONDS, AT(span.duration_ns)},
    {EVENT, "tdur", MICROSECONDS, AT(span.cpu_ns)},
    {EVENT, "args", OBJECT, ARGS},
    {ARGS, "facts", OBJECT, EVENT_FACTS},
    {ARGS, "op", STRING, AT(span.op)},
    {ARGS, "symbol", STRING, AT(span.symbol)},
    {ARGS, "ops_before", NUMBER, AT(span.ops_before)},
    {ARGS, "ops_after", NUMBER, AT(span.ops_after)},
    {ARGS, "id", NUMBER, AT(span.id)},
    {ARGS, "group", NUMBER, AT(span.group)},
    {ARGS, "cost", NUMBER, AT(span.cost)},
    {ARGS, "key", NUMBER, AT(span.key)},
    {ARGS, "subject", NUMBER, AT(span.task.subject)},
    {ARGS, "kind", TEXT, AT(span.task.kind)},
    {ARGS, "first_op", TEXT, AT(span.task.op)},
    {ARGS, "first_symbol", TEXT, AT(span.task.symbol)},
    {ARGS, "first_pass", TEXT, AT(span.task.pass)},
    {ARGS, "stolen_from", PRESENT, AT(span.is_stolen)},
    {ARGS, "shared", NOT_ZERO, AT(span.is_shared)},
    {ARGS, "failed", NOT_ZERO, AT(span.failed)},
    {ARGS, "whole", STRING, AT(span.whole)},
    {ARGS, "shards", NUMBER, AT(span.shards)},
    {ARGS, "sizes", STRING, AT(span.sizes)},
    {ARGS, "outline_before", STRING, AT(span.before)},
    {ARGS, "split_by", STRING, AT(span.split_by)},
    {ARGS, "declare", STRING, AT(span.declare)},
    {ARGS, "limit", STRING, AT(span.limit)},
    {ARGS, "children", NUMBER, AT(span.children)},
    {ARGS, "largest_child", NUMBER, AT(span.largest_child)},
    {ARGS, "value", NUMBER, AT(value)},
    {ARGS, "before", NUMBER, AT(before)},
    {ARGS, "after", NUMBER, AT(after)},
    {ARGS, "version", NUMBER, AT(version)},
};

static const Event blank_event = {
    .span = {"", "", "", "", "", .split_by = "", .before = "", .declare = "", .limit = "",
             .sizes = "",
             .task = {.kind.data = "", .op.data = "", .symbol.data = "", .pass.data = ""}},
    .phase = ""};

typedef struct Slot {
  Field field; /* all zero if the slot is empty */
  Text text;   /* the field's latest string */
} Slot;

enum { NUM_SLOTS = 256 };

typedef struct Reader {
  const TraceVisitor *visitor;
  Place place;
  size_t unknown_depth;  /* of the objects and arrays that are open inside that place */
  Slot slots[NUM_SLOTS]; /* a hash table of the fields */
  Slot *slot, unknown;   /* the next value is for the first, which may be the second */
  Event event;
  Text fact_key, fact_text;
  BRAID_ARRAY(BraidTraceArg) facts; /* of this event, which own their strings */
  bool has_events;
  uint64_t num_events;
  uint64_t version; /* 0 until the event that states it */
} Reader;

static bool is(const char *text, const char *word) { return strcmp(text, word) == 0; }

static bool spells(const char *word, const unsigned char *bytes, size_t length) {
  while (length && *word && (unsigned char)*word == *bytes)
    word++, bytes++, length--;
  return !length && !*word;
}

/* Returns an empty slot if there is no such field. */
static Slot *find_slot(Reader *reader, Place place, const unsigned char *key, size_t length) {
  for (size_t hash = length ? 7 * length + (size_t)29 * key[0] + key[length - 1] : 0;; hash++) {
    Slot *slot = &reader->slots[hash % NUM_SLOTS];
    if (!slot->field.key || (slot->field.place == place && spells(slot->field.key, key, length)))
      return slot;
  }
}

static void add_field(Reader *reader, Field field) {
  find_slot(reader, field.place, (const unsigned char *)field.key, strlen(field.key))->field =
      field;
}

/* A null character would end the string early, so it becomes U+FFFD. */
static BraidText keep(Text *text, const unsigned char *bytes, size_t length) {
  char *start = braid__text_reserve(text, 3 * length), *end = start;
  for (size_t i = 0; i < length; i++)
    if (bytes[i])
      *end++ = (char)bytes[i];
    else
      end = stpcpy(end, "\uFFFD");
  *end = '\0';
  return (BraidText){start, (size_t)(end - start)};
}

static void visit_facts(Reader *reader, bool are_wanted) {
  BRAID_EACH (fact, reader->facts) {
    if (are_wanted && reader->visitor->fact)
      reader->visitor->fact(reader->visitor->data, fact);
    free((char *)fact->key);
    free((char *)fact->text);
  }
  reader->facts.count = 0;
}

/* Returns false if it is no use reading on. */
static bool note_version(Reader *reader, uint64_t version) {
  reader->version = version;
  return version < BUILD_TRACE_VERSION ||
         (version == BUILD_TRACE_VERSION && reader->visitor->takes_builds && !reader->num_events);
}

static bool visit_event(Reader *reader) {
  const TraceVisitor *visitor = reader->visitor;
  Event *event = &reader->event;
  TraceSpan *span = &event->span;
  span->thread = (unsigned)event->thread;
  if (is(event->phase, "M") && is(span->name, "braid_trace") &&
      !note_version(reader, event->version))
    return false;
  reader->num_events++;
  if (visitor->event)
    visitor->event(visitor->data, reader->version == BUILD_TRACE_VERSION ? event->process : 0);
  if (reader->facts.count)
    visit_facts(reader, true);
  else if (is(event->phase, "X") && visitor->span)
    visitor->span(visitor->data, span);
  else if (is(event->phase, "i") && is(span->category, "edge") && visitor->edge)
    visitor->edge(visitor->data, event->before, event->after);
  else if (is(event->phase, "C") && visitor->counter)
    visitor->counter(visitor->data, span->name, span->start_ns, event->value);
  else if (is(event->phase, "M") && is(span->name, "braid_counts") && visitor->counts)
    visitor->counts(visitor->data, span->thread, event->counts);
  *event = blank_event;
  return true;
}

static bool expects_fact(const Reader *reader) {
  return (reader->place == FACTS || reader->place == EVENT_FACTS) && !reader->unknown_depth;
}

/* An event's facts wait for its end, which says whose they are. The "otherData" of a build is no
 * process's. */
static void add_fact(Reader *reader, BraidText text, int64_t number) {
  const char *key = reader->fact_key.data;
  BRAID_PUSH(reader->facts,
             (BraidTraceArg){braid__copy_string(key, strlen(key)),
                             text.data ? braid__copy_string(text.data, text.length) : NULL,
                             text.length, number});
  if (reader->place == FACTS)
    visit_facts(reader, reader->version != BUILD_TRACE_VERSION);
}

static void visit_cut(const TraceVisitor *visitor) {
  static const char *const keys[] = {"cut_off", "interrupted", "failed"};
  for (size_t i = 0; i < BRAID_COUNT(keys) && visitor->fact; i++)
    visitor->fact(visitor->data, &(BraidTraceArg){keys[i], .number = 1});
}

/* yajl's own numbers come from strtod, which follows the locale and makes a report a tenth slower.
 * Only forms that Braid never writes are left to it. yajl has checked the syntax. */
static double value_of(const char *text, size_t length) {
  enum { MAX_DIGITS = 18 };
  int64_t digits = 0, divisor = 0;
  for (size_t i = 0; i < length; i++) {
    if (text[i] == '.') {
      divisor = 1;
    } else if (text[i] >= '0' && text[i] <= '9' && i < MAX_DIGITS) {
      digits = 10 * digits + (text[i] - '0');
      divisor *= 10;
    } else {
      return strtod(text, NULL);
    }
  }
  return divisor ? (double)digits / (double)divisor : (double)digits;
}

/* These are yajl's callbacks. Each returns 1 to go on. */

static int on_key(void *data, const unsigned char *key, size_t length) {
  Reader *reader = data;
  Place place = reader->unknown_depth ? OUTSIDE : reader->place;
  reader->slot = find_slot(reader, place, key, length);
  if (expects_fact(reader))
    keep(&reader->fact_key, key, length);
  return 1;
}

static int on_string(void *data, const unsigned char *bytes, size_t length) {
  Reader *reader = data;
  Slot *slot = reader->slot;
  void *field = (char *)&reader->event + slot->field.offset;
  if (slot->field.type == STRING)
    *(const char **)field = keep(&slot->text, bytes, length).data;
  else if (slot->field.type == TEXT)
    *(BraidText *)field = keep(&slot->text, bytes, length);
  else if (expects_fact(reader))
    add_fact(reader, keep(&reader->fact_text, bytes, length), 0);
  return 1;
}

static int on_number(void *data, const char *text, size_t length) {
  Reader *reader = data;
  FieldType type = reader->slot->field.type;
  if (type == UNKNOWN && !expects_fact(reader))
    return 1;
  void *field = (char *)&reader->event + reader->slot->field.offset;
  double value = value_of(text, length) * (type == MICROSECONDS ? 1000 : 1) + 0.5;
  int64_t number = value > 0 ? (int64_t)BRAID_MIN(value, max_number) : 0;
  if (type == NUMBER || type == MICROSECONDS)
    *(uint64_t *)field = (uint64_t)number;
  else if (type == NOT_ZERO || type == PRESENT)
    *(bool *)field = number || type == PRESENT;
  else if (expects_fact(reader))
    add_fact(reader, (BraidText){0}, number);
  return 1;
}

static int enter(Reader *reader, FieldType type) {
  bool is_object = type == OBJECT && !reader->unknown_depth;
  if (is_object && (reader->place == OUTSIDE || reader->place == EVENTS))
    reader->place = reader->place == OUTSIDE ? DOCUMENT : EVENT;
  else if (reader->slot->field.type == type)
    reader->place = (Place)reader->slot->field.offset;
  else
    reader->unknown_depth++;
  reader->has_events |= reader->place == EVENTS;
  reader->slot = &reader->unknown;
  return 1;
}

static int on_object(void *data) { return enter(data, OBJECT); }
static int on_array(void *data) { return enter(data, ARRAY); }

static int on_end(void *data) {
  static const Place around[] = {[DOCUMENT] = OUTSIDE, [FACTS] = DOCUMENT, [EVENTS] = DOCUMENT,
                                 [EVENT] = EVENTS,     [ARGS] = EVENT,     [EVENT_FACTS] = ARGS};
  Reader *reader = data;
  reader->slot = &reader->unknown;
  if (reader->unknown_depth) {
    reader->unknown_depth--;
    return 1;
  }
  if (reader->place == EVENT && !visit_event(reader))
    return 0;
  reader->place = around[reader->place];
  return 1;
}

static const yajl_callbacks callbacks = {.yajl_number = on_number,
                                         .yajl_string = on_string,
                                         .yajl_start_map = on_object,
                                         .yajl_map_key = on_key,
                                         .yajl_end_map = on_end,
                                         .yajl_start_array = on_array,
                                         .yajl_end_array = on_end};

static size_t count_lines(const unsigned char *bytes, size_t length) {
  size_t count = 0;
  for (const unsigned char *end = bytes + length;
       (bytes = memchr(bytes, '\n', (size_t)(end - bytes))); bytes++)
    count++;
  return count;
}

static Problem refuse_version(const Reader *reader, const char *path) {
  if (reader->version > BUILD_TRACE_VERSION)
    return braid__problem("'%s' is a version %" PRIu64 " trace, and this Braid reads up to version "
                          "%d; use a newer Braid",
                          path, reader->version, BUILD_TRACE_VERSION);
  if (reader->visitor->takes_builds)
    return braid__problem("'%s' is a trace of several processes, whose first event must be "
                          "braid_trace",
                          path);
  return braid__problem("'%s' is a trace of several processes; trace the one compile alone", path);
}

static Problem read_document(Reader *reader, yajl_handle parser, gzFile file, const char *path) {
  unsigned char chunk[1 << 16];
  size_t line = 1;
  yajl_status status = yajl_status_ok;
  bool is_empty = true;
  int length = 0, error;
  for (; status == yajl_status_ok && (length = gzread(file, chunk, sizeof chunk)) > 0;
       is_empty = false) {
    size_t mark = is_empty && length >= 3 && memcmp(chunk, "\uFEFF", 3) == 0 ? 3 : 0;
    status = yajl_parse(parser, chunk + mark, (size_t)length - mark);
    line += count_lines(chunk + mark, yajl_get_bytes_consumed(parser));
  }
  gzerror(file, &error);

  if (length < 0)
    return braid__problem("cannot read '%s': %s", path,
                          error == Z_ERRNO ? strerror(errno) : "its compressed data is damaged");
  if (status == yajl_status_client_canceled)
    return refuse_version(reader, path);
  bool is_valid = status == yajl_status_ok;
  if (is_valid && reader->place != OUTSIDE && reader->version && reader->visitor->takes_cut_off) {
    visit_cut(reader->visitor);
    return NULL;
  }
  if (is_valid && reader->place != OUTSIDE)
    return braid__problem("'%s' is cut short at line %zu; record or copy it again", path, line);
  is_valid = is_valid && yajl_complete_parse(parser) == yajl_status_ok;
  if (!is_valid && reader->has_events)
    return braid__problem("'%s' is not valid JSON at line %zu", path, line);
  if (reader->version)
    return NULL;
  if (is_valid && reader->event.schema && reader->visitor->is_workflow)
    *reader->visitor->is_workflow = true;
  return braid__problem("'%s' is not a Braid trace: %s", path,
                        is_empty   ? "it is empty"
                        : is_valid ? "braid-opt --trace=FILE writes one"
                                   : "it is not JSON in UTF-8; if it is UTF-16, convert it");
}

Problem braid__trace_read(const char *path, const TraceVisitor *visitor) {
  gzFile file =
      is(path, "-") ? gzdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "r") : gzopen(path, "re");
  if (!file)
    return braid__problem("cannot open '%s': %s", path, strerror(errno));
  Reader reader = {.visitor = visitor, .slot = &reader.unknown, .event = blank_event};
  for (size_t i = 0; i < BRAID_COUNT(fields); i++)
    add_field(&reader, fields[i]);
  for (WorkerCount i = 0; i < NUM_COUNTS; i++)
    add_field(&reader,
              (Field){ARGS, braid__count_name(i), NUMBER, AT(counts) + i * sizeof(uint64_t)});

  yajl_handle parser = yajl_alloc(&callbacks, NULL, &reader);
  yajl_config(parser, yajl_dont_validate_strings, 1);
  Problem problem = read_document(&reader, parser, file, path);
  yajl_free(parser);
  gzclose(file);
  for (size_t i = 0; i < NUM_SLOTS; i++)
    free(reader.slots[i].text.data);
  visit_facts(&reader, false);
  free(reader.facts.items);
  free(reader.fact_key.data);
  free(reader.fact_text.data);
  return problem;
}
