/* The input's fingerprint is its length, and then a digest of each of a few equal blocks. */
#include "harness/fingerprint.h"

#include "bridge/digest.h"
#include "text/tokens.h"

#include <inttypes.h>

enum {
  /* More place a difference more closely, and add nine bytes each to a trace. */
  MAX_BLOCKS = 256,
  /* A message shows this much of a pipeline on either side of a difference. */
  CONTEXT_BYTES = 24,
};

static size_t block_size(size_t length) { return length / MAX_BLOCKS + 1; }

/* The block ends where it would in an input of `length` bytes. */
static MlirStringRef block_at(MlirStringRef input, size_t offset, size_t length) {
  size_t end = BRAID_MIN(BRAID_MIN(offset + block_size(length), length), input.length);
  return mlirStringRefCreate(input.data + offset, end - offset);
}

static uint32_t digest_of(MlirStringRef block) { return (uint32_t)braid__digest_text(block); }

/* A trace would not give back bytes that are not UTF-8. */
static void add_as_ascii(Text *text, const char *string) {
  for (const unsigned char *byte = (const unsigned char *)string; *byte; byte++)
    braid__text_printf(text, *byte < 0x80 ? "%c" : "\\%02X", *byte);
}

void braid__fingerprint_note(BraidTrace *trace, MlirStringRef input, const char *pipeline) {
  Text text = {0};
  braid__text_add_decimal(&text, input.length);
  for (size_t offset = 0; offset < input.length; offset += block_size(input.length))
    braid__text_printf(&text, " %08" PRIx32, digest_of(block_at(input, offset, input.length)));
  braid_trace_note(trace, (BraidTraceArg){"input", text.data, .length = text.length});
  text.length = 0;
  add_as_ascii(&text, pipeline);
  braid_trace_note(trace,
                   (BraidTraceArg){"pipeline", braid__text_string(&text), .length = text.length});
  free(text.data);
}

static Problem differs_in(MlirStringRef input, MlirStringRef block) {
  size_t first = 1 + braid__count_lines(braid__between(input.data, block.data));
  block.length -= block.length > 0;
  size_t last = first + braid__count_lines(block);
  if (first == last)
    return braid__problem("the trace is of another input, which first differs on line %zu", first);
  return braid__problem("the trace is of another input, which first differs on lines %zu to %zu",
                        first, last);
}

static Problem check_input(const char *recorded, MlirStringRef input) {
  char *next;
  size_t length = strtoull(recorded, &next, 10);
  for (size_t offset = 0; offset < length; offset += block_size(length)) {
    MlirStringRef block = block_at(input, BRAID_MIN(offset, input.length), length);
    if (offset >= input.length || strtoul(next, &next, 16) != digest_of(block))
      return differs_in(input, block);
  }
  return length == input.length ? NULL
                                : differs_in(input, mlirStringRefCreate(input.data + length, 0));
}

static char *excerpt(const char *text, size_t at) {
  size_t start = at - BRAID_MIN(at, CONTEXT_BYTES), length = strlen(text);
  size_t end = BRAID_MIN(at + CONTEXT_BYTES, length);
  Text shown = {0};
  braid__text_puts(&shown, start > 0 ? "..." : "");
  braid__text_add_printable(&shown, text + start, end - start);
  braid__text_puts(&shown, end < length ? "..." : "");
  return braid__text_string(&shown);
}

static Problem check_pipeline(const char *recorded, const char *pipeline) {
  size_t same = 0;
  while (recorded[same] && recorded[same] == pipeline[same])
    same++;
  if (recorded[same] == pipeline[same])
    return NULL;
  char *theirs = excerpt(recorded, same), *ours = excerpt(pipeline, same);
  Problem problem = braid__problem(
      "the trace is of another pipeline, which has '%s' where this run has '%s'", theirs, ours);
  free(theirs);
  free(ours);
  return problem;
}

Problem braid__fingerprint_check(const Script *script, MlirStringRef input, const char *pipeline) {
  if (!script->input || !script->pipeline)
    return braid__problem("the trace does not say what input it is of");
  Text text = {0};
  add_as_ascii(&text, pipeline);
  Problem problem = check_pipeline(script->pipeline, braid__text_string(&text));
  free(text.data);
  return problem ? problem : check_input(script->input, input);
}
