/* Each part is read twice, and none is kept in memory. The reader finds its facts, and how many of
 * its events are whole. Those are then copied a line at a time, with three numbers changed, which
 * relies on how the recorder spells them: an event to a line, and no space in between. */
#include "trace/merge.h"

#include "trace/reader.h"
#include "trace/recorder.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  FLUSH_BYTES = 128 << 10,
  /* At least what an event that is never dropped takes, but for the facts and the process's name.
   */
  ESSENTIAL_BYTES = 160,
};

typedef struct Part {
  BRAID_ARRAY(BraidTraceArg) facts; /* each key once; they own their strings */
  uint64_t num_events, num_phases;
  uint64_t process, offset_us;
} Part;

typedef struct Merger {
  const BraidTraceOptions *options;
  bool is_build;
  uint64_t max_bytes, unread_bytes, written_bytes;
  uint64_t origin_us, offset_us; /* the second is the latest part's */
  uint64_t first_id, last_id;    /* of flows: what this part adds to its own, and the highest yet */
  uint64_t dropped_events;
  Text out;
} Merger;

/* Facts */

static BraidTraceArg *find_fact(const Part *part, const char *key) {
  BRAID_EACH (fact, part->facts)
    if (strcmp(fact->key, key) == 0)
      return fact;
  return NULL;
}

static BraidTraceArg fact_of(const Part *part, const char *key) {
  const BraidTraceArg *fact = find_fact(part, key);
  return BRAID_OR_ZERO(fact);
}

static void set_fact(void *data, const BraidTraceArg *fact) {
  Part *part = data;
  if (!find_fact(part, fact->key))
    BRAID_PUSH(part->facts,
               (BraidTraceArg){.key = braid__copy_string(fact->key, strlen(fact->key))});
  BraidTraceArg *kept = find_fact(part, fact->key);
  free((char *)kept->text);
  *kept =
      (BraidTraceArg){kept->key, fact->text ? braid__copy_string(fact->text, fact->length) : NULL,
                      fact->length, fact->number};
}

static void set_number(Part *part, const char *key, uint64_t number) {
  set_fact(part, &(BraidTraceArg){key, .number = (int64_t)number});
}

static void add_facts(Text *out, const char *key, const Part *part) {
  braid__json_begin(out, key, '{');
  BRAID_EACH (fact, part->facts)
    if (fact->text)
      braid__json_add_bytes(out, fact->key, fact->text, fact->length);
    else
      braid__json_add_signed(out, fact->key, fact->number);
  braid__json_end(out, '}');
}

/* Reading */

static void count_event(void *part, uint64_t process) {
  (void)process;
  ((Part *)part)->num_events++;
}

static void count_phase(void *part, const TraceSpan *span) {
  ((Part *)part)->num_phases += strcmp(span->category, "phase") == 0;
}

static bool begins(const char *line, const char *prefix) {
  return strncmp(line, prefix, strlen(prefix)) == 0;
}

/* Phases say how long the process took, and how much of that was MLIR's. */
static bool is_phase(const char *line) { return begins(line, "{\"ph\":\"X\",\"cat\":\"phase\""); }

/* Writes the part without the whole events that hold no fact and are not phases, which is nearly
 * all of it. It stops at a line that has a hole. Returns how many events it left out. */
static uint64_t outline(const char *path, int fd) {
  FILE *file = fopen(path, "re");
  char *line = NULL;
  size_t room = 0;
  uint64_t left_out = 0;
  for (ssize_t length; file && (length = getline(&line, &room, file)) > 0;) {
    if (strlen(line) != (size_t)length)
      break;
    if (begins(line, "{\"ph\":") && strcmp(line + length - 4, "}},\n") == 0 &&
        !begins(line, "{\"ph\":\"M\"") && !is_phase(line))
      left_out++;
    else
      dprintf(fd, "%s", line);
  }
  free(line);
  if (file)
    fclose(file);
  return left_out;
}

static bool visit_part(Part *part, const char *path) {
  Problem problem = braid__trace_read(
      path,
      &(TraceVisitor){.span = count_phase, .fact = set_fact, .event = count_event, .data = part});
  bool is_whole = !problem;
  free(problem);
  return is_whole;
}

/* Parsing every event would cost as much as recording it did, so that is done only to find where a
 * part that is not whole ends. */
static void read_part(Part *part, const char *path) {
  int fd = memfd_create("outline", MFD_CLOEXEC);
  part->num_events = outline(path, fd);
  char *short_path = braid__format("/proc/self/fd/%d", fd);
  bool is_whole = visit_part(part, short_path);
  free(short_path);
  close(fd);
  if (is_whole)
    return;
  part->num_events = part->num_phases = 0;
  if (visit_part(part, path))
    return;
  set_number(part, "cut_off", 1);
  set_number(part, "interrupted", 1);
  set_number(part, "failed", 1);
}

static void destroy_part(Part *part) {
  BRAID_EACH (fact, part->facts) {
    free((char *)fact->key);
    free((char *)fact->text);
  }
  free(part->facts.items);
}

static uint64_t size_of(const char *path) {
  struct stat info;
  return stat(path, &info) == 0 ? (uint64_t)info.st_size : 0;
}

/* Writing */

static void flush(Merger *merger) {
  merger->options->write(merger->options->data, merger->out.data, merger->out.length);
  merger->written_bytes += merger->out.length;
  merger->out.length = 0;
}

static uint64_t position(const Merger *merger) {
  return merger->written_bytes + merger->out.length;
}

/* The caller adds the arguments, and two braces. */
static void begin_metadata(Text *out, const char *before, const char *name, uint64_t process) {
  braid__text_printf(
      out, "%s{\"ph\":\"M\",\"name\":\"%s\",\"pid\":%" PRIu64 ",\"tid\":0,\"ts\":0,\"args\":{",
      before, name, process);
}

static void name_process(Text *out, const Part *part) {
  const char *program = fact_of(part, "program").text, *file = fact_of(part, "file").text;
  char *name =
      braid__format("%s%s%s", program ? program : "unknown", file ? " " : "", file ? file : "");
  begin_metadata(out, ",\n", "process_name", part->process);
  braid__json_add_string(out, "name", name);
  braid__text_puts(out, "}}");
  free(name);
}

static void add_facts_event(Text *out, const Part *part) {
  begin_metadata(out, ",\n", "braid_facts", part->process);
  add_facts(out, "facts", part);
  braid__text_puts(out, "}}");
}

/* Copies the text through the digits that follow `key`, and adds to their number, which it returns.
 * A quote in a string is escaped, so none can hold the key. */
static uint64_t copy_adding(Text *out, const char **cursor, const char *key, uint64_t addend) {
  const char *digits = strstr(*cursor, key);
  if (!digits)
    return 0;
  digits += strlen(key);
  braid__text_add(out, *cursor, (size_t)(digits - *cursor));
  uint64_t number = strtoull(digits, (char **)cursor, 10) + addend;
  braid__text_add_decimal(out, number);
  return number;
}

static void copy_event(Merger *merger, const Part *part, const char *line) {
  Text *out = &merger->out;
  bool is_flow = begins(line, "{\"ph\":\"s\"") || begins(line, "{\"ph\":\"f\"");
  braid__text_puts(out, ",\n");
  copy_adding(out, &line, ",\"pid\":", part->process);
  copy_adding(out, &line, ",\"ts\":", part->offset_us);
  uint64_t id = is_flow ? copy_adding(out, &line, ",\"id\":", merger->first_id) : 0;
  merger->last_id = BRAID_MAX(merger->last_id, id);
  braid__text_puts(out, line);
  if (out->length >= FLUSH_BYTES)
    flush(merger);
}

/* Cuts off what follows the event in a line. Returns false if that is more than punctuation. */
static bool trim(char *line, size_t length) {
  length -= length > 0 && line[length - 1] == '\n';
  length -= length > 0 && line[length - 1] == ',';
  line[length] = '\0';
  return length > 2 && strlen(line) == length && strcmp(line + length - 2, "}}") == 0;
}

static bool is_replaced(const char *line) {
  return begins(line, "{\"ph\":\"M\",\"name\":\"braid_trace\"") ||
         begins(line, "{\"ph\":\"M\",\"name\":\"braid_facts\"") ||
         begins(line, "{\"ph\":\"M\",\"name\":\"process_name\"");
}

static bool is_essential(const char *line) {
  return is_phase(line) || begins(line, "{\"ph\":\"M\",\"name\":\"thread_name\"");
}

/* Copies the part's whole events, all but the essential ones only while the result is shorter than
 * `end`. Returns how many it dropped. */
static uint64_t copy_events(Merger *merger, const Part *part, const char *path, uint64_t end) {
  FILE *file = fopen(path, "re");
  if (!file)
    return 0;
  char *line = NULL;
  size_t room = 0;
  uint64_t dropped = 0;
  merger->first_id = merger->last_id;
  for (uint64_t index = 0; index <= part->num_events; index++) {
    ssize_t length = getline(&line, &room, file);
    if (length < 0)
      break;
    if (!trim(line, (size_t)length) || index == 0 || is_replaced(line))
      continue;
    if (is_essential(line) || position(merger) + (size_t)length < end)
      copy_event(merger, part, line);
    else
      dropped++;
  }
  free(line);
  fclose(file);
  return dropped;
}

/* A part gets its share, by size, of the room that is left, less what it cannot do without. */
static uint64_t end_of_share(const Merger *merger, const Part *part, uint64_t size) {
  if (!merger->is_build)
    return UINT64_MAX; /* the recorder has kept to the limit */
  uint64_t room = merger->max_bytes - BRAID_MIN(position(merger), merger->max_bytes);
  double share = (double)size / (double)BRAID_MAX(merger->unread_bytes, BRAID_MAX(size, 1));
  Text facts = {0};
  add_facts_event(&facts, part);
  free(facts.data);
  uint64_t end = position(merger) + (uint64_t)(share * (double)room);
  return end - BRAID_MIN(end, facts.length + ESSENTIAL_BYTES * (part->num_phases + 2));
}

/* A part that does not say when it began is put with the one before. */
static void place(Merger *merger, Part *part) {
  uint64_t started_us = (uint64_t)fact_of(part, "started_us").number;
  if (!merger->origin_us)
    merger->origin_us = started_us;
  if (started_us > merger->origin_us)
    merger->offset_us = started_us - merger->origin_us;
  part->offset_us = merger->offset_us;
  set_number(part, "offset_us", part->offset_us);
}

static void merge_part(Merger *merger, Part *part, const char *path) {
  uint64_t size = size_of(path);
  read_part(part, path);
  if (merger->is_build)
    place(merger, part);
  name_process(&merger->out, part);
  uint64_t dropped = (uint64_t)fact_of(part, "dropped_events").number +
                     copy_events(merger, part, path, end_of_share(merger, part, size));
  set_number(part, "dropped_events", dropped);
  merger->dropped_events += dropped;
  merger->unread_bytes -= BRAID_MIN(size, merger->unread_bytes);
  if (merger->is_build)
    add_facts_event(&merger->out, part);
}

void braid__traces_merge(const char *const *paths, size_t count, const BraidTraceOptions *options) {
  Merger merger = {options, .is_build = count > 1,
                   .max_bytes = options->max_bytes ? options->max_bytes : DEFAULT_MAX_BYTES};
  for (size_t i = 0; i < count; i++)
    merger.unread_bytes += size_of(paths[i]);
  unsigned version = merger.is_build ? BUILD_TRACE_VERSION : BRAID_TRACE_VERSION;
  begin_metadata(&merger.out, "{\"traceEvents\":[\n", "braid_trace", 0);
  braid__text_printf(&merger.out, "\"version\":%u}}", version);

  Part whole = {0};
  if (merger.is_build) {
    for (size_t i = 0; i < count; i++) {
      Part part = {.process = i + 1};
      merge_part(&merger, &part, paths[i]);
      destroy_part(&part);
      flush(&merger);
    }
    set_number(&whole, "processes", count);
  } else {
    merge_part(&merger, &whole, paths[0]);
  }
  set_number(&whole, "version", version);
  set_number(&whole, "dropped_events", merger.dropped_events);
  braid__text_puts(&merger.out, "\n],\n\"displayTimeUnit\":\"ns\",\n");
  add_facts(&merger.out, "otherData", &whole);
  braid__text_puts(&merger.out, "}\n");
  flush(&merger);
  destroy_part(&whole);
  free(merger.out.data);
}
