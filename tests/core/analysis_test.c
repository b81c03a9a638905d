/* Analysis managers: racing for them, dependencies, invalidation, and the analyses Braid ships. */
#include "braid/call_graph.h"
#include "helpers/fixture.h"

#include <mlir-c/BuiltinAttributes.h>
#include <pthread.h>

enum { THREADS = 16, MODULES = 8, FUNCTIONS = 40, OPS = MODULES * FUNCTIONS };

static atomic_int computed, destroyed;

/* The result is the op's symbol, so that a stale one shows. */
static void *compute_symbol(__attribute__((unused)) BraidAnalyses *analyses, MlirOperation op) {
  computed++;
  sched_yield();
  return braid__copy_string(braid_op_symbol(op).data, braid_op_symbol(op).length);
}

static void destroy(void *result) {
  destroyed++;
  free(result);
}

static const BraidAnalysisDef base = {
    .name = "Base", .compute = compute_symbol, .destroy = destroy};

static void *compute_derived(BraidAnalyses *analyses, __attribute__((unused)) MlirOperation op) {
  computed++;
  return braid__format("%s'", (char *)braid_analyses_get(analyses, &base));
}

static const BraidAnalysisDef derived = {.name = "Derived",
                                         .dependencies =
                                             (const BraidAnalysisDef *const[]){&base, NULL},
                                         .compute = compute_derived,
                                         .destroy = destroy};

typedef struct Racer {
  pthread_barrier_t *start;
  BraidAnalyses *root;
  const MlirOperation *ops;
  int offset;
  BraidAnalyses *managers[OPS];
  const char *results[OPS];
} Racer;

static void *race(void *data) {
  Racer *racer = data;
  pthread_barrier_wait(racer->start);
  for (int step = 0; step < OPS; step++) {
    int i = (racer->offset + step) % OPS;
    racer->managers[i] = braid_analyses_nest(racer->root, racer->ops[i]);
    racer->results[i] = braid_analyses_get(racer->managers[i], &derived);
  }
  return NULL;
}

/* Threads go in fours: each four asks for the same ops at once, and other fours for others. */
static void start_race(BraidPass *pass, MlirOperation root) {
  MlirOperation ops[OPS] = {0}, *next = ops;
  BRAID_EACH_CHILD (module, root)
    BRAID_EACH_CHILD (function, module)
      *next++ = function;
  pthread_barrier_t start;
  pthread_barrier_init(&start, NULL, THREADS);
  static Racer racers[THREADS];
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) {
    racers[i] = (Racer){&start, braid_pass_analyses(pass), ops, .offset = i / 4 * (OPS / 4)};
    CHECK(pthread_create(&threads[i], NULL, race, &racers[i]) == 0);
  }
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  pthread_barrier_destroy(&start);

  for (int op = 0; op < OPS; op++) {
    BraidAnalyses *manager = racers[0].managers[op], *between = braid_analyses_parent(manager);
    CHECK(braid_analyses_op(manager).ptr == ops[op].ptr);
    CHECK(between == braid_analyses_parent(racers[0].managers[op - op % FUNCTIONS]));
    CHECK(braid_analyses_parent(between) == braid_pass_analyses(pass));
    CHECK(strtol(racers[0].results[op] + 1, NULL, 10) == op);
    for (int i = 1; i < THREADS; i++)
      CHECK(racers[i].managers[op] == manager && racers[i].results[op] == racers[0].results[op]);
  }
}

TEST(racing_threads_get_one_manager_and_one_result) {
  Text source = {0};
  for (int i = 0; i < OPS; i++)
    braid__text_printf(&source, "%s func.func @f%d() { return }\n",
                       i == 0          ? "module { module {"
                       : i % FUNCTIONS ? ""
                                       : "} module {",
                       i);
  braid__text_puts(&source, "} }");
  for (int round = 0; round < 20; round++) {
    computed = destroyed = 0;
    Fixture fixture;
    fixture_open(&fixture, (BraidSchedulerOptions){0},
                 round % 2 ? BRAID_CHILD_MAP_MUTEX : BRAID_CHILD_MAP_LOCK_FREE,
                 braid__text_string(&source));
    assert_true(fixture_run_body(&fixture, "test-body", start_race));
    assert_int_equal(computed, 2 * OPS);
    assert_int_equal(destroyed, 2 * OPS);
    fixture_close(&fixture);
  }
  free(source.data);
}

static const char small[] = "module @top {\n"
                            "  func.func @f() { return }\n"
                            "  func.func @g() { return }\n"
                            "}";

static atomic_int visit;
static const BraidAnalysisDef *to_preserve[2];
static char cached[5];

static BraidAnalyses *child(BraidPass *pass, MlirOperation op, const char *symbol) {
  return braid_analyses_nest(braid_pass_analyses(pass), find_symbol(op, symbol));
}

/* The first visit computes everything; the next writes down what is left. */
static void compute_then_look(BraidPass *pass, MlirOperation op) {
  BraidAnalyses *managers[] = {braid_pass_analyses(pass), child(pass, op, "f")};
  bool is_first = visit++ == 0;
  for (size_t i = 0; i < 2; i++) {
    if (is_first)
      braid_analyses_get(managers[i], &derived);
    if (to_preserve[i])
      braid_pass_preserve(pass, to_preserve[i]);
    cached[2 * i] = braid_analyses_cached(managers[i], &base) ? 'b' : '-';
    cached[2 * i + 1] = braid_analyses_cached(managers[i], &derived) ? 'd' : '-';
  }
}

static void assert_left(const BraidAnalysisDef *first, const BraidAnalysisDef *second,
                        const char *between, const char *expected) {
  visit = computed = destroyed = 0;
  to_preserve[0] = first;
  to_preserve[1] = second;
  Fixture fixture;
  fixture_open_default(&fixture, small);
  char *elements = braid__format("test-body,%stest-body", between);
  assert_true(fixture_run_body(&fixture, elements, compute_then_look));
  free(elements);
  assert_string_equal(cached, expected);
  assert_int_equal(destroyed, computed);
  fixture_close(&fixture);
}

TEST(what_a_pass_preserves_stays_at_every_depth) {
  assert_left(NULL, NULL, "", "----");
  assert_left(&base, NULL, "", "b-b-");
  assert_left(&derived, NULL, "", "----");
  assert_left(&base, &derived, "", "bdbd");
  assert_left(&base, &derived, "braid-spin{us=0},", "bdbd");
}

TEST(an_mlir_pass_keeps_analyses_only_if_it_preserves_all) {
  assert_left(&base, &derived, "cse,", "bdbd"); /* it finds nothing to do, and says so */
  assert_left(&base, &derived, "canonicalize,", "----");
  assert_left(&base, &derived, "func.func(cse),", "--bd");
  assert_left(&base, &derived, "func.func(canonicalize),", "----");
}

static void share_with_children(BraidPass *pass, MlirOperation op) {
  BraidAnalyses *own = braid_pass_analyses(pass), *parent = braid_analyses_parent(own);
  if (!parent) {
    CHECK(braid_analyses_get(own, &base));
    braid_pass_preserve_all(pass);
    return;
  }
  visit++;
  CHECK(strcmp(braid_analyses_cached(parent, &base), "top") == 0);
  CHECK(!braid_analyses_cached(parent, &derived));
  CHECK(!braid_analyses_nest(own, mlirOperationGetParentOperation(op)));
}

TEST(a_nested_pass_reads_its_parents_cache) {
  visit = 0;
  Fixture fixture;
  fixture_open_default(&fixture, small);
  assert_true(fixture_run_body(&fixture, "test-body,func.func(test-body)", share_with_children));
  assert_int_equal(visit, 2);
  fixture_close(&fixture);
}

static void erase_one_child(BraidPass *pass, MlirOperation op) {
  braid_pass_preserve(pass, &base);
  if (visit++ > 0) {
    CHECK(destroyed == 1 && braid_analyses_cached(child(pass, op, "f"), &base));
    return;
  }
  braid_analyses_get(child(pass, op, "f"), &base);
  const char *held = braid_analyses_get(child(pass, op, "g"), &base);
  mlirOperationDestroy(find_symbol(op, "g"));
  CHECK(destroyed == 0 && strcmp(held, "g") == 0);
}

static int reuses;

/* Each twin is erased behind Braid's back: by itself, or with the op around it. */
static void rebuild_in_place(BraidPass *pass, MlirOperation op) {
  MlirOperation g = find_symbol(op, "g");
  const void *last = NULL;
  for (int i = 0; i < 100; i++) {
    MlirOperation home = mlirModuleGetOperation(mlirModuleCreateEmpty(mlirOperationGetLocation(g)));
    MlirOperation twin = mlirOperationClone(g);
    mlirBlockAppendOwnedOperation(mlirOperationGetBlock(g), home);
    mlirBlockAppendOwnedOperation(braid__body_of(home), twin);
    BraidAnalyses *manager = braid_analyses_nest(braid_pass_analyses(pass), twin);
    CHECK(!braid_analyses_cached(manager, &base) && braid_analyses_get(manager, &base));
    reuses += manager == last;
    last = manager;
    if (i % 2)
      mlirOperationDestroy(twin);
    mlirOperationDestroy(home);
  }
}

static void erase_and_recreate(BraidPass *pass, MlirOperation op) {
  MlirOperation g = find_symbol(op, "g");
  for (int i = 0; i < 100; i++) {
    MlirOperation twin = mlirOperationClone(g);
    mlirBlockAppendOwnedOperation(mlirOperationGetBlock(g), twin);
    BraidAnalyses *manager = braid_analyses_nest(braid_pass_analyses(pass), twin);
    CHECK(!braid_analyses_cached(manager, &base) && braid_analyses_get(manager, &base));
    braid_analyses_erase_op(braid_pass_analyses(pass), twin);
  }
}

TEST(an_erased_op_leaves_nothing_for_the_next) {
  for (int map = BRAID_CHILD_MAP_LOCK_FREE; map <= BRAID_CHILD_MAP_MUTEX; map++) {
    visit = computed = destroyed = 0;
    Fixture fixture;
    fixture_open(&fixture, (BraidSchedulerOptions){0}, (BraidChildMap)map, small);
    assert_true(fixture_run_body(&fixture, "test-body", erase_and_recreate));
    assert_int_equal(destroyed, 100);
    destroyed = reuses = 0;
    assert_true(fixture_run_body(&fixture, "test-body", rebuild_in_place));
    assert_int_equal(destroyed, 100);
    assert_true(reuses > 0 || BRAID_SANITIZED); /* a sanitizer holds freed memory back */
    destroyed = 0;
    assert_true(fixture_run_body(&fixture, "test-body,test-body", erase_one_child));
    assert_int_equal(visit, 2);
    fixture_close(&fixture);
  }
}

static const BraidAnalysisDef ouroboros = {.name = "Ouroboros",
                                           .dependencies =
                                               (const BraidAnalysisDef *const[]){&ouroboros, NULL},
                                           .compute = compute_symbol};

static void *ask_undeclared(BraidAnalyses *analyses, __attribute__((unused)) MlirOperation op) {
  return braid_analyses_get(analyses, &base);
}

static void misuse(BraidPass *pass, __attribute__((unused)) MlirOperation op) {
  static const BraidAnalysisDef sly = {.name = "Sly", .compute = ask_undeclared};
  CHECK(!braid_analyses_get(braid_pass_analyses(pass), &ouroboros));
  CHECK(!braid_analyses_get(braid_pass_analyses(pass), &sly));
}

TEST(a_wait_that_might_never_end_is_an_error) {
  Fixture fixture;
  fixture_open_default(&fixture, small);
  assert_true(fixture_run_body(&fixture, "test-body", misuse));
  assert_string_equal(
      fixture_diagnostics(&fixture),
      "1: the dependencies of analysis 'Ouroboros' form a cycle\n"
      "1: analysis 'Sly' asked for 'Base', which is neither one of its dependencies "
      "nor an analysis of a nested op\n");
  fixture_close(&fixture);
}

static void describe_graph(BraidPass *pass, MlirOperation op) {
  BraidAnalyses *analyses = braid_pass_analyses(pass);
  CHECK(braid_op_cost(analyses) == 21 && braid_op_cost(child(pass, op, "main")) == 5);
  CHECK(!braid_call_graph(child(pass, op, "main")));
  const BraidCallGraph *graph = braid_call_graph(analyses);
  Text text = {0};
  for (size_t scc = 0; scc < braid_call_graph_num_sccs(graph); scc++) {
    BraidNodes nodes = braid_call_graph_scc(graph, scc);
    BRAID_EACH (node, nodes)
      braid__text_printf(&text, "%.*s%s/%zu ",
                         BRAID_REF_ARGS(braid_op_symbol(braid_call_graph_op(graph, *node))),
                         braid_call_graph_is_recursive(graph, *node) ? "*" : "",
                         braid_call_graph_callees(graph, *node).count);
    braid__text_puts(&text, "| ");
  }
  braid_emit(mlirOperationGetLocation(op), MlirDiagnosticRemark, "%s", braid__text_string(&text));
  free(text.data);
}

TEST(components_come_callees_first) {
  Fixture fixture;
  fixture_open_default(
      &fixture, "module {\n"
                "func.func @main() { call @even() : () -> () call @even() : () -> ()\n"
                "  call @extern() : () -> () call @loop() : () -> () return }\n"
                "func.func @even() { call @odd() : () -> () return }\n"
                "func.func @odd() { call @even() : () -> () call @leaf() : () -> () return }\n"
                "func.func @loop() { call @loop() : () -> () return }\n"
                "func.func @leaf() { return }\n"
                "func.func private @extern()\n"
                "module @m { func.func private @leaf() }\n"
                "}");
  assert_true(fixture_run_body(&fixture, "test-body", describe_graph));
  assert_string_equal(fixture_diagnostics(&fixture),
                      "1: leaf/0 | even*/1 odd*/2 | loop*/1 | main/2 | \n");
  fixture_close(&fixture);
}

int main(void) {
  register_passes();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(racing_threads_get_one_manager_and_one_result),
      cmocka_unit_test(what_a_pass_preserves_stays_at_every_depth),
      cmocka_unit_test(an_mlir_pass_keeps_analyses_only_if_it_preserves_all),
      cmocka_unit_test(a_nested_pass_reads_its_parents_cache),
      cmocka_unit_test(an_erased_op_leaves_nothing_for_the_next),
      cmocka_unit_test(a_wait_that_might_never_end_is_an_error),
      cmocka_unit_test(components_come_callees_first),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
