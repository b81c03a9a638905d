/* C passes: their lifetimes, options, dialects and threading; and building pipelines. */
#include "bridge/context.h"
#include "bridge/passes.h"
#include "helpers/fixture.h"

#include <mlir-c/Transforms.h>
#include <pthread.h>

static char *many_functions(void) {
  Text text = {0};
  for (int module = 0; module < 4; module++) {
    braid__text_printf(&text, "module @m%d {\n", module);
    for (int i = 0; i < 16; i++)
      braid__text_printf(&text, "func.func @f%02d() { return }\n", 16 * module + i);
    braid__text_puts(&text, "}\n");
  }
  char *source = braid__format("module {\n%s}", braid__text_string(&text));
  free(text.data);
  return source;
}

static void open_many(Fixture *fixture) {
  char *source = many_functions();
  fixture_open(fixture, (BraidSchedulerOptions){.workers = 8, .seed = 5}, BRAID_CHILD_MAP_LOCK_FREE,
               source);
  free(source);
}

typedef struct Instance {
  atomic_bool running;
  bool initialized;
} Instance;

static atomic_int constructed, initialized, cloned, destructed, runs;

static void fail_if(BraidPass *pass, const char *callback) {
  if (strcmp(braid_pass_string(pass, "fail-in"), callback) == 0)
    braid_pass_error(pass, "told to fail in %s", callback);
}

static void *life_construct(BraidPass *pass, __attribute__((unused)) void *data) {
  constructed++;
  fail_if(pass, "construct");
  return BRAID_NEW(Instance);
}

static void life_initialize(BraidPass *pass, __attribute__((unused)) MlirOperation root,
                            void *data) {
  initialized++;
  ((Instance *)data)->initialized = true;
  fail_if(pass, "initialize");
}

static void *life_clone(const void *data) {
  cloned++;
  Instance *clone = BRAID_NEW(Instance);
  clone->initialized = ((const Instance *)data)->initialized;
  return clone;
}

static void life_run(BraidPass *pass, __attribute__((unused)) MlirOperation op, void *data) {
  Instance *instance = data;
  CHECK(instance->initialized && !atomic_exchange(&instance->running, true));
  runs++;
  sched_yield();
  fail_if(pass, "run");
  instance->running = false;
}

static void life_destruct(void *data) {
  destructed++;
  free(data);
}

static const BraidPassDef life_pass = {
    .name = "test-life",
    .options = (const BraidOptionDef[]){{.name = "fail-in", .type = BRAID_OPTION_STRING}, {0}},
    .construct = life_construct,
    .initialize = life_initialize,
    .clone = life_clone,
    .run = life_run,
    .destruct = life_destruct};

static void assert_life(const char *elements, bool succeeds, int prototypes, int initializations,
                        int expected_runs) {
  constructed = initialized = cloned = destructed = runs = 0;
  Fixture fixture;
  open_many(&fixture);
  assert_int_equal(fixture_run(&fixture, elements), succeeds);
  assert_int_equal(constructed, prototypes);
  assert_int_equal(initialized, initializations);
  assert_int_equal(runs, expected_runs);
  assert_int_equal(destructed, constructed + cloned);
  fixture_close(&fixture);
}

TEST(every_instance_is_destructed_once) {
  assert_life("test-life,builtin.module(func.func(test-life))", true, 2, 2, 65);
  assert_true(cloned > 0);
  assert_life("builtin.module(func.func(test-life{fail-in=run},test-life))", false, 2, 2, 64);
  assert_life("test-life,test-life{fail-in=construct},test-life", false, 2, 1, 0);
  assert_life("test-life,test-life{fail-in=initialize},test-life", false, 2, 2, 0);
  assert_life("braid-dynamic{on=descendants dynamic-pipeline=test-life}", true, 1, 1, 68);
  assert_life("test-life,braid-dynamic{dynamic-pipeline=test-life{fail-in=construct}}", false, 2, 1,
              0);
  assert_life("composite-fixed-point-pass{pipeline=test-life}", true, 1, 1, 1);
}

static Text seen_options;

static void options_run(BraidPass *pass, MlirOperation op, void *data) {
  (void)op, (void)data;
  seen_options.length = 0;
  braid__text_printf(&seen_options, "%d %ld %g '%s'", braid_pass_bool(pass, "flag"),
                     (long)braid_pass_int(pass, "count"), braid_pass_double(pass, "ratio"),
                     braid_pass_string(pass, "mode"));
  for (const char *const *item = braid_pass_list(pass, "items"); *item; item++)
    braid__text_printf(&seen_options, " [%s]", *item);
  braid__text_puts(&seen_options, " ");
  braid_pipeline_print(braid_pass_pipeline(pass, "then"), braid__collect, &seen_options);
}

static const BraidPassDef options_pass = {
    .name = "test-options",
    .options =
        (const BraidOptionDef[]){
            {.name = "flag", .type = BRAID_OPTION_BOOL},
            {.name = "count", .type = BRAID_OPTION_INT, .default_int = -3},
            {.name = "ratio", .type = BRAID_OPTION_DOUBLE, .default_double = 0.5},
            {.name = "mode",
             .type = BRAID_OPTION_STRING,
             .default_string = "a",
             .choices = (const char *const[]){"a", "b c", NULL}},
            {.name = "items", .type = BRAID_OPTION_LIST},
            {.name = "then", .type = BRAID_OPTION_PIPELINE},
            {0}},
    .run = options_run};

TEST(options_are_typed_and_have_defaults) {
  Fixture fixture;
  fixture_open_default(&fixture, "module {}");
  assert_true(fixture_run(&fixture, "test-options"));
  assert_string_equal(braid__text_string(&seen_options), "0 -3 0.5 'a' any()");
  assert_true(fixture_run(&fixture, "test-options{flag count=5000000000 ratio=2.25 mode='b c' "
                                    "items=x,y then=cse,func.func(sccp)}"));
  assert_string_equal(braid__text_string(&seen_options),
                      "1 5000000000 2.25 'b c' [x] [y] any(cse,func.func(sccp))");
  assert_false(fixture_run(&fixture, "test-options{mode=z}"));
  assert_string_equal(fixture_diagnostics(&fixture),
                      "1: test-options: option 'mode' cannot be 'z'; it is one of a, b c\n");
  assert_null(braid_pipeline_parse(braid__ref("any(test-options{colour=red})"), NULL, NULL));
  fixture_close(&fixture);
}

static void expect_scf(BraidPass *pass, MlirOperation op, void *data) {
  (void)op, (void)data;
  CHECK(braid__context_has_loaded(braid_pass_context(pass), braid__ref("scf")));
}

static const BraidPassDef scf_pass = {.name = "test-scf",
                                      .anchor = "func.func",
                                      .dialects = (const char *const[]){"scf", NULL},
                                      .run = expect_scf};
static const BraidPassDef lost_pass = {
    .name = "test-lost", .dialects = (const char *const[]){"atlantis", NULL}, .run = expect_scf};

TEST(only_the_dialects_that_are_needed_are_loaded) {
  Fixture fixture;
  fixture_open_default(&fixture, "module { func.func @f() { return } }");
  assert_true(fixture_run(&fixture, "cse"));
  assert_false(braid__context_has_loaded(fixture.context, braid__ref("scf")));
  assert_true(fixture_run(&fixture, "func.func(test-scf)"));
  assert_true(braid__context_has_loaded(fixture.context, braid__ref("scf")));
  assert_false(fixture_run(&fixture, "test-lost"));
  assert_contains(fixture_diagnostics(&fixture),
                  "needs dialect 'atlantis', which is not registered");
  fixture_close(&fixture);
}

TEST(a_c_pass_runs_in_mlirs_own_pass_manager) {
  constructed = cloned = destructed = runs = 0;
  Fixture fixture;
  open_many(&fixture);
  MlirPassManager manager = mlirPassManagerCreate(fixture.context);
  assert_true(succeeded(mlirOpPassManagerAddPipeline(
      mlirPassManagerGetAsOpPassManager(manager),
      braid__ref("builtin.module(func.func(test-scf,braid-dynamic{dynamic-pipeline=test-life}))"),
      braid__collect, &fixture.diagnostics)));
  assert_true(succeeded(mlirPassManagerRunOnOp(manager, fixture.module)));
  mlirPassManagerDestroy(manager);
  assert_int_equal(runs, 64);
  assert_int_equal(destructed, constructed + cloned);
  fixture_close(&fixture);
}

/* Unguarded, so that ThreadSanitizer reports any overlap. */
static Text visited[4], all_visited;
static pthread_t caller;

static void note_in_module(BraidPass *pass, MlirOperation op, void *data) {
  (void)pass, (void)data;
  int module = braid_op_symbol(mlirOperationGetParentOperation(op)).data[1] - '0';
  braid__collect(braid_op_symbol(op), &visited[module]);
}

static void note_in_run(BraidPass *pass, MlirOperation op, void *must_be_caller) {
  (void)pass;
  CHECK(!must_be_caller || pthread_equal(pthread_self(), caller));
  braid__collect(braid_op_symbol(op), &all_visited);
}

static const BraidPassDef threading_passes[] = {
    {.name = "test-writes-parent",
     .threading = BRAID_THREADING_WRITES_PARENT,
     .run = note_in_module},
    {.name = "test-serial", .threading = BRAID_THREADING_SERIAL, .run = note_in_run},
    {.name = "test-caller",
     .threading = BRAID_THREADING_CALLER,
     .data = &caller,
     .run = note_in_run}};

TEST(serial_passes_run_in_source_order) {
  static const char *const forms[] = {
      "builtin.module(func.func(cse,%s))",
      "braid-dynamic{on=descendants op-name=func.func dynamic-pipeline=%s}",
      "builtin.module(func.func(braid-dynamic{dynamic-pipeline=%s}))", "braid-cgscc{pipeline=%s}"};
  Text expected = {0};
  for (int i = 0; i < 64; i++)
    braid__text_printf(&expected, "f%02d", i);
  caller = pthread_self();
  for (size_t form = 0; form < BRAID_COUNT(forms); form++)
    for (size_t i = 0; i < BRAID_COUNT(threading_passes); i++) {
      Fixture fixture;
      open_many(&fixture);
      char elements[200];
      snprintf(elements, sizeof elements, forms[form], threading_passes[i].name);
      assert_true(fixture_run(&fixture, elements));
      for (int module = 0; module < 4; module++) {
        braid__text_add(&all_visited, visited[module].data, visited[module].length);
        visited[module].length = 0;
      }
      assert_string_equal(braid__text_string(&all_visited), braid__text_string(&expected));
      all_visited.length = 0;
      fixture_close(&fixture);
    }
  free(expected.data);
}

TEST(a_pipeline_is_built_with_calls_and_reused) {
  BraidPipeline *pipeline = braid_pipeline_create(braid__ref("builtin.module"));
  BraidPipeline *nested = braid_pipeline_nest(pipeline, braid__ref("func.func"));
  braid_pipeline_add_pass(nested, mlirCreateTransformsCSE());
  Text text = {0};
  assert_false(
      succeeded(braid_pipeline_add(nested, braid__ref("sccp,nope"), braid__collect, &text)));
  assert_contains(braid__text_string(&text), "'nope' does not refer to a registered pass");
  assert_true(
      succeeded(braid_pipeline_add(pipeline, braid__ref("func.func(test-scf)"), NULL, NULL)));
  text.length = 0;
  braid_pipeline_print(pipeline, braid__collect, &text);
  assert_string_equal(braid__text_string(&text),
                      "builtin.module(func.func(cse),func.func(test-scf))");
  free(text.data);

  for (int i = 0; i < 2; i++) {
    Fixture fixture;
    fixture_open_default(&fixture,
                         "module { func.func @f() { %0 = arith.constant 1 : i8 return } }");
    assert_true(succeeded(braid_runner_run(fixture.runner, pipeline, fixture.module)));
    assert_null(strstr(fixture_print(&fixture), "arith.constant"));
    fixture_close(&fixture);
  }
  braid_pipeline_destroy(pipeline);
}

TEST(a_name_can_be_registered_once) {
  assert_false(succeeded(braid_pass_register(&life_pass)));
  assert_false(succeeded(braid_pass_register(&(BraidPassDef){.name = "cse", .run = life_run})));
  assert_false(succeeded(braid_pass_register(&(BraidPassDef){.name = "test-no-run"})));
}

TEST(mlirs_managers_are_laid_out_as_expected) { assert_true(braid__manager_layout_holds()); }

int main(void) {
  register_passes();
  const BraidPassDef *defs[] = {&life_pass,          &options_pass,        &scf_pass,
                                &lost_pass,          &threading_passes[0], &threading_passes[1],
                                &threading_passes[2]};
  for (size_t i = 0; i < BRAID_COUNT(defs); i++)
    CHECK(succeeded(braid_pass_register(defs[i])));
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_instance_is_destructed_once),
      cmocka_unit_test(options_are_typed_and_have_defaults),
      cmocka_unit_test(only_the_dialects_that_are_needed_are_loaded),
      cmocka_unit_test(a_c_pass_runs_in_mlirs_own_pass_manager),
      cmocka_unit_test(serial_passes_run_in_source_order),
      cmocka_unit_test(a_pipeline_is_built_with_calls_and_reused),
      cmocka_unit_test(a_name_can_be_registered_once),
      cmocka_unit_test(mlirs_managers_are_laid_out_as_expected),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
