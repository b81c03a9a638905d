/* Parsing and printing in parallel, as an embedding program does it. */
#include "braid/io.h"
#include "helpers/fixture.h"

#include "braid/instrument.h"

#include <mlir-c/Dialect/Func.h>
#include <mlir-c/Dialect/LLVM.h>
#include <mlir-c/Dialect/SCF.h>

static const BraidParseOptions finely = {.parallel = BRAID_PARALLEL_IO_ALWAYS};

typedef struct Bench {
  Fixture fixture;
  size_t tasks; /* which only the parallel ways have */
} Bench;

static void count_task(const BraidScope *scope, BraidScopeState *state, void *bench) {
  (void)state;
  if (braid_scope_kind(scope) == BRAID_SCOPE_TASK)
    __atomic_fetch_add(&((Bench *)bench)->tasks, 1, __ATOMIC_RELAXED);
}

static void bench_open(Bench *bench, uint64_t seed) {
  *bench = (Bench){0};
  fixture_open(&bench->fixture, (BraidSchedulerOptions){.workers = 4, .seed = seed},
               BRAID_CHILD_MAP_LOCK_FREE, "module {}");
  braid_runner_instrument(bench->fixture.runner,
                          &(BraidInstrument){.before_other = count_task, .data = bench});
}

static MlirOperation parse(Bench *bench, const char *text, const BraidParseOptions *options) {
  return braid_runner_parse(bench->fixture.runner, bench->fixture.context, braid__ref(text),
                            options);
}

/* Dialects come in by op, type, attribute and attribute name; strings and comments load none. */
static intptr_t dialects_after(BraidParallelIo mode, uint64_t seed) {
  Bench bench;
  bench_open(&bench, seed);
  MlirOperation module =
      parse(&bench,
            "func.func private @a()\n"
            "func.func private @b(!async.token) // vector.print\n"
            "func.func @c(%x: f32) { %0 = math.exp %x : f32 return }\n"
            "func.func private @d() attributes {note = \"linalg.matmul\", shape.tag}\n"
            "func.func private @e() attributes {x = #gpu.address_space<global>}\n",
            &(BraidParseOptions){.parallel = mode, .skips_verifier = true});
  assert_true((bench.tasks > 0) == (mode == BRAID_PARALLEL_IO_ALWAYS));
  intptr_t loaded = mlirContextGetNumLoadedDialects(bench.fixture.context);
  mlirOperationDestroy(module);
  fixture_close(&bench.fixture);
  return loaded;
}

TEST(pieces_load_the_serial_parsers_dialects) {
  intptr_t expected = dialects_after(BRAID_PARALLEL_IO_NEVER, 0);
  assert_true(expected >= 6);
  for (uint64_t seed = 0; seed < 30; seed++)
    assert_int_equal(dialects_after(BRAID_PARALLEL_IO_ALWAYS, seed), expected);
}

/* As MLIR prints it. */
static const char model[] =
    "#distinct = distinct[0]<1 : i8>\n"
    "#map = affine_map<(d0) -> (d0 + 1)>\n"
    "module {\n"
    "  module @inner {\n"
    "    func.func private @a() attributes {id = distinct[1]<>, m = #map}\n"
    "    func.func private @b() attributes {w = dense_resource<w> : tensor<2xi8>}\n"
    "    func.func private @c() attributes {id = [#distinct, distinct[2]<>, distinct[1]<>]}\n"
    "    func.func private @d() attributes {m = #map, w = dense_resource<w> : tensor<2xi8>}\n"
    "  }\n"
    "}\n"
    "\n"
    "{-#\n"
    "  dialect_resources: {\n"
    "    builtin: {\n"
    "      w: \"0x01000000AB09\"\n"
    "    }\n"
    "  },\n"
    "  external_resources: {\n"
    "    mine: {\n"
    "      note: \"kept\"\n"
    "    }\n"
    "  }\n"
    "#-}\n";

TEST(a_model_comes_back_as_it_was) {
  for (uint64_t seed = 0; seed < 30; seed++) {
    Bench bench;
    bench_open(&bench, seed);
    BraidParseOptions options = finely;
    options.metadata = braid_metadata_create();
    MlirOperation module = parse(&bench, model, &options);
    for (int round = 0; round < 2; round++) {
      Text text = {0};
      bench.tasks = 0;
      braid_runner_print(bench.fixture.runner, module, braid__collect, &text,
                         &(BraidPrintOptions){{NULL}, options.metadata, BRAID_PARALLEL_IO_ALWAYS});
      assert_string_equal(braid__text_string(&text), model);
      assert_true(bench.tasks > 8);
      free(text.data);
    }
    mlirOperationDestroy(module);
    braid_metadata_destroy(options.metadata);
    fixture_close(&bench.fixture);
  }
}

static void expect_resource(Bench *bench, const char *text, const char *expected) {
  MlirOperation module = parse(bench, text, &finely);
  Text printed = {0};
  braid_runner_print(bench->fixture.runner, module, braid__collect, &printed, NULL);
  assert_non_null(strstr(braid__text_string(&printed), expected));
  free(printed.data);
  mlirOperationDestroy(module);
}

/* With no metadata, the external resource gives a warning, and so the attempt fails late. */
TEST(a_failed_attempt_leaves_the_names_of_resources_free) {
  Bench bench;
  bench_open(&bench, 1);
  expect_resource(&bench, model, "w: \"0x01000000AB09\"");
  assert_non_null(strstr(fixture_diagnostics(&bench.fixture), "ignoring unknown external"));
  expect_resource(&bench, model, "w_1: \"0x01000000AB09\"");
  fixture_close(&bench.fixture);
}

TEST(an_error_is_reported_once_at_its_line_in_the_file) {
  Bench bench;
  bench_open(&bench, 1);
  const char file[] = "// one\n// two\nfunc.func private @a()\nfunc.func private @b(#none)\n";
  BraidParseOptions options = finely;
  options.preceding = strlen("// one\n// two\n");
  assert_true(mlirOperationIsNull(parse(&bench, file + options.preceding, &options)));
  assert_string_equal(fixture_diagnostics(&bench.fixture), "4: expected non-function type\n");
  fixture_close(&bench.fixture);
}

static MlirLogicalResult describe(MlirDiagnostic diagnostic, void *text) {
  mlirLocationPrint(mlirDiagnosticGetLocation(diagnostic), braid__collect, text);
  mlirDiagnosticPrint(diagnostic, braid__collect, text);
  return mlirLogicalResultSuccess();
}

/* Returns the diagnostics, for free(), and whether any task ran. */
static char *diagnostics_of(const char *text, BraidParallelIo mode, uint64_t seed,
                            const MlirDialectHandle *only, bool *had_tasks) {
  Bench bench;
  bench_open(&bench, seed);
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  for (; only->ptr; only++)
    mlirDialectHandleInsertDialect(*only, registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  braid_runner_attach(bench.fixture.runner, context);
  Text diagnostics = {0};
  mlirContextAttachDiagnosticHandler(context, describe, &diagnostics, NULL);
  MlirOperation module =
      braid_runner_parse(bench.fixture.runner, context, braid__ref(text),
                         &(BraidParseOptions){.parallel = mode, .skips_verifier = true});
  *had_tasks = bench.tasks > 0;
  if (!mlirOperationIsNull(module))
    mlirOperationDestroy(module);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
  fixture_close(&bench.fixture);
  return braid__text_string(&diagnostics);
}

/* The long comment makes the second function the costlier one, which tends to start first. */
static void expect_serial_diagnostics(const char *first, const char *second, const char *wanted) {
  const MlirDialectHandle dialects[] = {mlirGetDialectHandle__func__(),
                                        mlirGetDialectHandle__llvm__(),
                                        mlirGetDialectHandle__scf__(),
                                        {NULL}};
  char *text = braid__format("func.func private @zero()\n"
                             "func.func @first%s\n"
                             "func.func @second%s // %0999d\n"
                             "func.func private @last()\n",
                             first, second, 0);
  bool had_tasks;
  char *serial = diagnostics_of(text, BRAID_PARALLEL_IO_NEVER, 0, dialects, &had_tasks);
  assert_true(*wanted ? strstr(serial, wanted) != NULL : !*serial);
  for (uint64_t seed = 0; seed < 20; seed++) {
    char *parallel = diagnostics_of(text, BRAID_PARALLEL_IO_ALWAYS, seed, dialects, &had_tasks);
    assert_string_equal(parallel, serial);
    assert_true(had_tasks || *wanted);
    free(parallel);
  }
  free(serial);
  free(text);
}

TEST(of_two_bodies_for_a_struct_the_later_is_the_error) {
  const char *bodies[] = {"(!llvm.struct<\"a\", (i8)>) {}", "(!llvm.struct<\"a\", (i16)>) {}",
                          "(!llvm.struct<\"a\", opaque>) {}",
                          "(!llvm.array<1 x struct // two lines\r<\"\\61\", (i32)>>) {}",
                          "(!llvm.struct<\"b\", (struct<\"a\", packed (i8)>)>) {}"};
  for (size_t i = 0; i < BRAID_COUNT(bodies); i++)
    expect_serial_diagnostics(bodies[i], bodies[(i + 1) % BRAID_COUNT(bodies)], ":3:");
}

TEST(structs_that_agree_are_parsed_in_parallel) {
  expect_serial_diagnostics("(!llvm.struct<\"a\", (struct<\"b\", (i8)>, struct<(i1, i1)>)>) {}",
                            "(!llvm.struct<\"b\", (i8)>, !llvm.struct<\"c\", opaque>) {}", "");
}

/* arith is not registered, and loads along with scf. */
TEST(a_later_op_does_not_load_a_dialect_for_an_earlier_one) {
  expect_serial_diagnostics("() { %0 = arith.constant 1 : i8 }",
                            "() { scf.execute_region { scf.yield } }", "`arith' not found");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(pieces_load_the_serial_parsers_dialects),
      cmocka_unit_test(a_model_comes_back_as_it_was),
      cmocka_unit_test(a_failed_attempt_leaves_the_names_of_resources_free),
      cmocka_unit_test(an_error_is_reported_once_at_its_line_in_the_file),
      cmocka_unit_test(of_two_bodies_for_a_struct_the_later_is_the_error),
      cmocka_unit_test(structs_that_agree_are_parsed_in_parallel),
      cmocka_unit_test(a_later_op_does_not_load_a_dialect_for_an_earlier_one)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
