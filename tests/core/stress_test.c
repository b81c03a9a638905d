/* Random module trees under random static and dynamic pipelines, with random failures. The IR, the
 * diagnostics, the dumps and the result must be those of a run on one thread. */
#include "braid/instrument.h"
#include "support/fixture.h"
#include "support/hash.h"

#include <inttypes.h>

static uint64_t random_state;

static unsigned below(unsigned limit) { return (unsigned)(braid__random(&random_state) % limit); }

static void add_function(Text *text, unsigned index, unsigned count) {
  braid__text_printf(text, "func.func %s@f%u(%%v0: i32) -> i32 %s{\n", below(2) ? "private " : "",
                     index, below(8) ? "" : "attributes {braid.pipeline = \"sccp,cse\"} ");
  unsigned steps = below(6);
  for (unsigned i = 1; i <= steps; i++)
    if (below(4))
      braid__text_printf(text,
                         "%%k%u = arith.constant %u : i32\n%%v%u = arith.addi %%v%u, %%k%u : i32\n",
                         i, below(3), i, i - 1, i);
    else
      braid__text_printf(text, "%%v%u = call @f%u(%%v%u) : (i32) -> i32\n", i, below(count), i - 1);
  braid__text_printf(text, "return %%v%u : i32\n}\n", steps);
}

static void add_module(Text *text, unsigned depth) {
  braid__text_puts(text, "module {\n");
  for (unsigned i = 0, count = below(8); i < count; i++) {
    add_function(text, i, count);
    if (depth < 2 && below(4) == 0)
      add_module(text, depth + 1);
  }
  braid__text_puts(text, "}\n");
}

static void add_elements(Text *text, bool on_module, unsigned depth);

static void add_element(Text *text, bool on_module, unsigned depth) {
  static const char *const leaves[] = {"cse", "canonicalize", "sccp", "braid-spin{us=20}"};
  static const struct {
    const char *open, *close;
    bool on_module;
  } wrappers[] = {
      {"braid-dynamic{dynamic-pipeline={", "}}", false},
      {"func.func(", ")", false},
      {"any(", ")", false},
      {"builtin.module(", ")", true},
      {"braid-dynamic{on=children min-ops=4 else-pipeline=cse dynamic-pipeline={", "}}", false},
      {"braid-dynamic{on=descendants dynamic-pipeline={", "}}", false},
      {"braid-cgscc{pipeline={", "}}", false},
      {"braid-inline{pipeline={", "}}", false},
      {"inline{default-pipeline={", "}}", false}};
  if (depth < 3 && below(on_module ? 6 : 2) > 0) {
    unsigned which = on_module ? below(BRAID_COUNT(wrappers)) : 0;
    braid__text_puts(text, wrappers[which].open);
    add_elements(text, wrappers[which].on_module, depth + 1);
    braid__text_puts(text, wrappers[which].close);
  } else if (below(12) == 0) {
    braid__text_printf(text, "braid-fail{op-name=f%u,f%u}", below(8), below(8));
  } else {
    braid__text_puts(text, leaves[below(BRAID_COUNT(leaves))]);
  }
}

static void add_elements(Text *text, bool on_module, unsigned depth) {
  for (unsigned i = 0, count = 1 + below(3); i < count; i++) {
    braid__text_puts(text, i ? "," : "");
    add_element(text, on_module, depth);
  }
}

static char *outcome(const char *source, const char *elements, BraidSchedulerOptions scheduling) {
  char *log;
  size_t length;
  FILE *stream = open_memstream(&log, &length);
  Fixture fixture;
  fixture_open(&fixture, scheduling, (BraidChildMap)below(2), source);
  mlirContextEnableMultithreading(fixture.context, scheduling.policy != NULL);
  braid_runner_dump_ir(fixture.runner, &(BraidDumpOptions){.after_all = true, .stream = stream});
  bool result = fixture_run(&fixture, elements);
  fprintf(stream, "%s%s", fixture_diagnostics(&fixture),
          result ? fixture_print(&fixture) : "failed");
  fixture_close(&fixture);
  fclose(stream);
  return log;
}

TEST(every_schedule_gives_the_serial_bytes) {
  uint64_t first = setting("BRAID_FIRST_SEED", 1), end = first + setting("BRAID_SEEDS", 100);
  for (uint64_t seed = first; seed < end; seed++) {
    random_state = seed;
    Text source = {0}, elements = {0};
    add_module(&source, 0);
    add_elements(&elements, true, 0);
    braid__text_string(&source);
    braid__text_string(&elements);
    char *serial = outcome(source.data, elements.data, (BraidSchedulerOptions){.workers = 1});
    char *parallel = outcome(
        source.data, elements.data,
        (BraidSchedulerOptions){.workers = 1 + below(below(8) ? 8 : 64),
                                .policy = braid_policy_find(all_policies[below(NUM_POLICIES)]),
                                .order = (BraidOrder)below(3),
                                .seed = below(2) * seed});
    if (strcmp(serial, parallel) != 0)
      fail_msg("seed %" PRIu64 " depends on the schedule: %s", seed, elements.data);
    free(parallel);
    free(serial);
    free(elements.data);
    free(source.data);
  }
}

int main(void) {
  register_passes();
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_schedule_gives_the_serial_bytes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
