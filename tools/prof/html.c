/* braid-prof html: the page in page/, with the profile inside it as JSON. */
#include "format.h"
#include "page.h"
#include "report.h"

/* The page reads these bits. */
enum { ON_CRITICAL_PATH = 1, WAITS = 2, FAILED = 4, STOLEN = 8 };

static void add_span(Text *json, const Span *span, const Span *previous) {
  bool waits = span->kind == SPAN_JOIN || span->kind == SPAN_SLEEP;
  uint64_t flags = (span->critical_ns ? ON_CRITICAL_PATH : 0) | (waits ? WAITS : 0) |
                   (span->failed ? FAILED : 0) | (span->is_stolen ? STOLEN : 0);
  uint64_t origin_ns = previous && previous->thread == span->thread ? previous->start_ns : 0;
  uint64_t fields[] = {span->thread,
                       span->depth,
                       span->start_ns - origin_ns,
                       span->end_ns - span->start_ns,
                       span->category,
                       span->name,
                       span->function,
                       flags};
  for (size_t i = 0; i < BRAID_COUNT(fields); i++)
    braid__json_add_unsigned(json, NULL, fields[i]);
}

/* Spans are one flat array of numbers, which is small and quick to parse. */
static Text describe(const Options *options, const Profile *profile) {
  Text json = {0};
  braid__json_begin(&json, NULL, '{');
  report_json(&json, "report", options, profile);
  braid__json_begin(&json, "names", '[');
  BRAID_EACH (name, profile->names.texts)
    braid__json_add_string(&json, NULL, *name);
  braid__json_end(&json, ']');
  braid__json_begin(&json, "spans", '[');
  BRAID_EACH (span, profile->spans)
    add_span(&json, span, span == profile->spans.items ? NULL : span - 1);
  braid__json_end(&json, ']');
  braid__json_end(&json, '}');
  return json;
}

/* In JSON a '<' can only be inside a string. Without any, no name can end the script element. */
static void add_inert_json(Text *out, const char *json) {
  for (const char *bracket; (bracket = strchr(json, '<')); json = bracket + 1) {
    braid__text_add(out, json, (size_t)(bracket - json));
    braid__text_puts(out, "\\u003c");
  }
  braid__text_puts(out, json);
}

Problem command_html(const Options *options, const Profile *profiles, Text *out) {
  static const char marker[] = "@PROFILE@";
  const char *page = (const char *)page_html, *hole = strstr(page, marker);
  if (!hole)
    braid__fatal("the page has no place for the profile");
  Text json = describe(options, profiles);
  braid__text_add(out, page, (size_t)(hole - page));
  add_inert_json(out, braid__text_string(&json));
  braid__text_puts(out, hole + strlen(marker));
  free(json.data);
  return NULL;
}
