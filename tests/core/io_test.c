/* The parallel parse loads just the dialects that the serial one does. */
#include "braid/instrument.h"
#include "io/parallel.h"
#include "support/fixture.h"

#include <sys/mman.h>
#include <unistd.h>

/* Dialects come in by op, type, attribute and attribute name; strings and comments load none. */
static const char text[] =
    "func.func private @a()\n"
    "func.func private @b(!async.token) // vector.print\n"
    "func.func @c(%x: f32) { %0 = math.exp %x : f32 return }\n"
    "func.func private @d() attributes {note = \"linalg.matmul\", shape.tag}\n"
    "func.func private @e() attributes {x = #gpu.address_space<global>}\n";

typedef struct Attempt {
  Chunk *chunk;
  MlirContext context;
  ParallelIo mode;
  MlirOperation module;
} Attempt;

static void parse(void *data) {
  Attempt *attempt = data;
  Parsed parsed;
  const char *reason =
      braid__parse_in_parallel(attempt->chunk, attempt->context, attempt->mode, &parsed);
  CHECK(!reason == (attempt->mode == PARALLEL_IO_ALWAYS));
  attempt->module =
      reason ? braid__chunk_parse(attempt->chunk, (ParseOptions){.implicit_module = true})
             : parsed.module;
}

static intptr_t dialects_after(Source *source, ParallelIo mode, uint64_t seed) {
  Fixture fixture;
  fixture_open(&fixture, (BraidSchedulerOptions){.workers = 4, .seed = seed},
               BRAID_CHILD_MAP_LOCK_FREE, "module {}");
  Attempt attempt = {braid__chunk_open(source, braid__source_text(source), fixture.context),
                     fixture.context, .mode = mode};
  braid_runner_phase(fixture.runner, "parse", "Parser", parse, &attempt);
  intptr_t loaded = mlirContextGetNumLoadedDialects(fixture.context);
  mlirOperationDestroy(attempt.module);
  braid__chunk_close(attempt.chunk);
  fixture_close(&fixture);
  return loaded;
}

TEST(slices_load_the_serial_parsers_dialects) {
  int file = memfd_create("input", 0);
  assert_int_equal(write(file, text, strlen(text)), strlen(text));
  char *path = braid__format("/proc/self/fd/%d", file);
  Source *source = braid__source_open(path, EXPECT_NOTHING, NULL, NULL);
  intptr_t expected = dialects_after(source, PARALLEL_IO_NEVER, 0);
  assert_true(expected >= 6);
  for (uint64_t seed = 0; seed < 30; seed++)
    assert_int_equal(dialects_after(source, PARALLEL_IO_ALWAYS, seed), expected);
  braid__source_close(source);
  free(path);
  close(file);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(slices_load_the_serial_parsers_dialects)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
