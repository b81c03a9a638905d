/* Dynamic pipelines: what is refused, and running them from tasks and threads. */
#include "helpers/fixture.h"

#include <pthread.h>

static const char source[] = "module {\n"
                             "  module @inner {\n"
                             "    func.func @a() { %0 = arith.constant 1 : i8 return }\n"
                             "    func.func @b() { %0 = arith.constant 2 : i8 return }\n"
                             "  }\n"
                             "  func.func @c() { %0 = arith.constant 3 : i8 return }\n"
                             "  \"unknown.op\"() ({}) {sym_name = \"unknown\"} : () -> ()\n"
                             "  memref.global @global : memref<1xi8>\n"
                             "}\n";

static BraidPipeline *intern(BraidPass *pass, const char *elements) {
  BraidPipeline *pipeline = braid_pass_intern(pass, braid__ref(elements), NULL, NULL);
  CHECK(pipeline);
  return pipeline;
}

static void expect(const char *elements, void (*body)(BraidPass *, MlirOperation),
                   const char *diagnostics, int constants_left) {
  Fixture fixture;
  fixture_open_default(&fixture, source);
  assert_true(fixture_run_body(&fixture, elements, body));
  assert_string_equal(fixture_diagnostics(&fixture), diagnostics);
  for (const char *rest = fixture_print(&fixture); (rest = strstr(rest, "arith.constant")); rest++)
    constants_left--;
  assert_int_equal(constants_left, 0);
  fixture_close(&fixture);
}

#define CANNOT(line, op) #line ": cannot run a dynamic pipeline on this '" op "': "

static void try_bad_targets(BraidPass *pass, MlirOperation op) {
  BraidPipeline *cse = intern(pass, "cse");
  CHECK(!succeeded(braid_run_pipeline(pass, cse, find_symbol(op, "unknown"))));
  CHECK(!succeeded(braid_run_pipeline(pass, cse, find_symbol(op, "global"))));
  BraidPipeline *anchored = braid_pipeline_parse(braid__ref("func.func(cse)"), NULL, NULL);
  CHECK(!succeeded(braid_run_pipeline(pass, anchored, find_symbol(op, "inner"))));
  CHECK(succeeded(braid_run_pipeline(pass, anchored, find_symbol(op, "a"))));
  braid_pipeline_destroy(anchored);
  CHECK(succeeded(braid_run_pipeline(pass, intern(pass, ""), op)));
}

TEST(unfit_targets_are_refused_and_leave_no_claim) {
  expect("test-body", try_bad_targets,
         CANNOT(7, "unknown.op") "it is unregistered\n"             //
         CANNOT(8, "memref.global") "it is not IsolatedFromAbove\n" //
         CANNOT(2, "builtin.module") "it is anchored on 'func.func'\n",
         2);
}

static void try_outsiders(BraidPass *pass, MlirOperation op) {
  MlirOperation parent = mlirOperationGetParentOperation(op);
  CHECK(!succeeded(braid_run_pipeline(pass, intern(pass, "cse"), parent)));
  CHECK(!succeeded(braid_run_pipeline(pass, intern(pass, "cse"), find_symbol(parent, "a"))));
}

TEST(a_target_must_be_nested_under_the_current_op) {
  expect("func.func(test-body)", try_outsiders,
         CANNOT(1, "builtin.module") "it is neither the pass's op nor nested under it\n" //
         CANNOT(3, "func.func") "it is neither the pass's op nor nested under it\n",
         3);
}

static void fork_on(BraidPass *pass, MlirOperation first, MlirOperation second) {
  BraidFork *fork = braid_fork_open(pass);
  braid_spawn_pipeline(fork, intern(pass, "sccp"), first);
  braid_spawn_pipeline(fork, intern(pass, "cse"), second);
  CHECK(!succeeded(braid_fork_wait(fork)));
}

static void try_overlaps(BraidPass *pass, MlirOperation op) {
  MlirOperation inner = find_symbol(op, "inner"), a = find_symbol(op, "a");
  fork_on(pass, a, a);
  fork_on(pass, a, inner);
  fork_on(pass, inner, a);
  fork_on(pass, a, op);
  CHECK(succeeded(braid_run_pipeline(pass, intern(pass, "cse"), op)));
}

TEST(overlapping_pipelines_are_refused) {
  expect("test-body", try_overlaps,
         CANNOT(3, "func.func") "another is in flight on it\n"                   //
         CANNOT(2, "builtin.module") "another is in flight on an op inside it\n" //
         CANNOT(3, "func.func") "another is in flight on an op around it\n"      //
         CANNOT(1, "builtin.module") "another is in flight on an op inside it\n",
         0);
}

static atomic_bool holding, refused;

static MlirLogicalResult hold_inner(BraidPass *pass, void *inner) {
  return braid_run_pipeline(pass, intern(pass, "test-body"), *(MlirOperation *)inner);
}

static MlirLogicalResult intrude(BraidPass *pass, void *a) {
  AWAIT(holding);
  MlirLogicalResult result = braid_run_pipeline(pass, intern(pass, "cse"), *(MlirOperation *)a);
  refused = true;
  return result;
}

static void race_two_tasks(BraidPass *pass, MlirOperation op) {
  if (braid_op_symbol(op).data) {
    holding = true;
    AWAIT(refused);
    return;
  }
  MlirOperation inner = find_symbol(op, "inner"), a = find_symbol(op, "a");
  BraidFork *fork = braid_fork_open(pass);
  braid_spawn_task(fork, hold_inner, &inner, 1);
  braid_spawn_task(fork, intrude, &a, 1);
  CHECK(!succeeded(braid_fork_wait(fork)));
}

TEST(a_pipeline_of_another_task_is_in_the_way_too) {
  expect("test-body", race_two_tasks,
         CANNOT(3, "func.func") "another is in flight on an op around it\n", 3);
}

static void try_undeclared(BraidPass *pass, MlirOperation op) {
  CHECK(!succeeded(braid_run_pipeline(pass, intern(pass, "lower-affine"), op)));
}

static void try_undeclared_serial(BraidPass *pass, MlirOperation op) {
  CHECK(!succeeded(braid_run_pipeline(pass, intern(pass, "print-op-stats"), op)));
}

TEST(an_undeclared_pipeline_gets_no_dialects_and_no_serial_run) {
#define NO_DIALECT                                                                               \
  ": the pipeline needs dialect 'scf', which is not loaded; the pass that runs it must declare " \
  "the pipeline or the dialect\n"
  expect("builtin.module(func.func(test-body))", try_undeclared, "3" NO_DIALECT "4" NO_DIALECT, 3);
#define NOT_SERIAL                                                                              \
  "one of its passes must run serially, so the pass that runs it must declare it and start no " \
  "threads of its own\n"
  expect("builtin.module(func.func(test-body))", try_undeclared_serial,
         CANNOT(3, "func.func") NOT_SERIAL CANNOT(4, "func.func") NOT_SERIAL, 3);
}

static int depth;

static void recurse_forever(BraidPass *pass, MlirOperation op) {
  bool is_allowed = depth++ < BRAID_MAX_DYNAMIC_DEPTH;
  CHECK(succeeded(braid_run_pipeline(pass, intern(pass, "test-body"), op)) == is_allowed);
}

TEST(runaway_recursion_is_stopped) {
  expect("test-body", recurse_forever,
         CANNOT(1, "builtin.module") "dynamic pipelines are nested 1024 deep, which looks like "
                                     "runaway recursion\n",
         3);
}

typedef struct Errand {
  BraidPass *pass;
  MlirOperation target;
} Errand;

static void *run_errand(void *data) {
  Errand *errand = data;
  BraidFork *fork = braid_fork_open(errand->pass);
  braid_spawn_pipeline(fork, intern(errand->pass, "cse,braid-fail{op-name=b}"), errand->target);
  bool is_b = braid__ref_is(braid_op_symbol(errand->target), "b");
  CHECK(succeeded(braid_fork_wait(fork)) != is_b);
  return NULL;
}

static void use_own_threads(BraidPass *pass, MlirOperation op) {
  Errand errands[] = {
      {pass, find_symbol(op, "a")}, {pass, find_symbol(op, "b")}, {pass, find_symbol(op, "c")}};
  pthread_t threads[3];
  for (int i = 0; i < 3; i++)
    CHECK(pthread_create(&threads[i], NULL, run_errand, &errands[i]) == 0);
  for (int i = 0; i < 3; i++)
    pthread_join(threads[i], NULL);
}

TEST(a_pass_may_run_pipelines_from_threads_of_its_own) {
  expect("test-body", use_own_threads, "4: braid-fail: failing on 'b'\n", 0);
}

static MlirLogicalResult announce(BraidPass *pass, void *name) {
  braid_emit(mlirLocationUnknownGet(braid_pass_context(pass)), MlirDiagnosticRemark, "%s",
             (char *)name);
  return braid__result(strcmp(name, "fails") != 0);
}

static void order_tasks(BraidPass *pass, MlirOperation op) {
  BraidFork *fork = braid_fork_open(pass);
  size_t fails = braid_spawn_task(fork, announce, "fails", 1);
  size_t skipped = braid_spawn_task(fork, announce, "skipped", 1);
  braid_fork_order(fork, fails, skipped);
  braid_fork_order(fork, skipped, braid_spawn_task(fork, announce, "skipped too", 1));
  size_t inner = braid_spawn_pipeline(fork, intern(pass, "cse"), find_symbol(op, "a"));
  braid_fork_order(fork, inner,
                   braid_spawn_pipeline(fork, intern(pass, "cse"), find_symbol(op, "inner")));
  braid_spawn_task(fork, announce, "costliest", 100000);
  CHECK(!succeeded(braid_fork_wait(fork)));
}

TEST(a_failure_skips_only_what_is_ordered_after_it) {
  expect("test-body", order_tasks, "0: fails\n0: costliest\n", 1);
}

int main(void) {
  register_passes();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(unfit_targets_are_refused_and_leave_no_claim),
      cmocka_unit_test(a_target_must_be_nested_under_the_current_op),
      cmocka_unit_test(overlapping_pipelines_are_refused),
      cmocka_unit_test(a_pipeline_of_another_task_is_in_the_way_too),
      cmocka_unit_test(an_undeclared_pipeline_gets_no_dialects_and_no_serial_run),
      cmocka_unit_test(runaway_recursion_is_stopped),
      cmocka_unit_test(a_pass_may_run_pipelines_from_threads_of_its_own),
      cmocka_unit_test(a_failure_skips_only_what_is_ordered_after_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
