/* What a task costs: in a regular recursion, in an unbalanced one, and in flat loops. */
#include "micro/runtime.h"
#include "suite.h"
#include "support/hash.h"
#include "support/memory.h"
#include "support/os.h"

static uint64_t iterative_fib(uint64_t n) {
  uint64_t current = 0, next = 1;
  while (n-- > 0) {
    next += current;
    current = next - current;
  }
  return current;
}

static void fib(void *handle, BenchState *state) {
  uint64_t n = parameter_of(state), expected = iterative_fib(n);
  bool correct = true;
  while (bench_next(state))
    correct &= runtime_of(state)->fib(handle, (unsigned)n) == expected;
  bench_check(state, correct, "wrong Fibonacci number");
  report_items(state, iterative_fib(n + 1) - 1, "tasks");
}

/* Work that touches no memory and that the compiler cannot shorten. */
static uint64_t churn(uint64_t bits, uint64_t rounds) {
  while (rounds-- > 0)
    bits = braid__mix(bits + 1);
  return bits;
}

/* A binomial tree, as in the Unbalanced Tree Search benchmark: a node's hash decides whether it has
 * children. They average just under one, so most subtrees are tiny and a few are huge. */
enum { ROOTS = 500, CHILDREN = 4, FERTILE_PER_THOUSAND = 247, ROUNDS_PER_NODE = 32 };

typedef struct Node {
  const Runtime *runtime;
  void *handle;
  uint64_t hash;
  uint64_t size; /* of its subtree, once visited */
} Node;

static void visit(void *data);

static uint64_t visit_children(const Node *parent, Node *children, size_t count) {
  for (size_t i = 0; i < count; i++)
    children[i] = (Node){parent->runtime, parent->handle, .hash = parent->hash + i};
  parent->runtime->fork_join(parent->handle,
                             &(Tasks){visit, children, sizeof(Node), .count = count});
  uint64_t size = 0;
  for (size_t i = 0; i < count; i++)
    size += children[i].size;
  return size;
}

static void visit(void *data) {
  Node *node = data, children[CHILDREN];
  node->hash = churn(node->hash, ROUNDS_PER_NODE);
  node->size = 1;
  if (node->hash % 1000 < FERTILE_PER_THOUSAND)
    node->size += visit_children(node, children, CHILDREN);
}

static void tree_search(void *handle, BenchState *state) {
  Node roots[ROOTS];
  uint64_t expected = visit_children(&(Node){.runtime = &serial_runtime}, roots, ROOTS);
  Node top = {.runtime = runtime_of(state), .handle = handle};
  bool correct = true;
  while (bench_next(state))
    correct &= visit_children(&top, roots, ROOTS) == expected;
  bench_check(state, correct, "wrong number of nodes");
  report_items(state, expected, "tasks");
}

/* Measured once, so that every runtime gets the same work. The fastest try was least disturbed. */
static double rounds_per_us(void) {
  enum { TRIES = 50, ROUNDS = 20000 };
  static double best;
  static volatile uint64_t bits;
  for (int i = best > 0 ? TRIES : 0; i < TRIES; i++) {
    uint64_t start = braid__wall_ns();
    bits = churn(bits, ROUNDS);
    double rate = 1000.0 * ROUNDS / (double)(braid__wall_ns() - start);
    best = BRAID_MAX(best, rate);
  }
  return best;
}

typedef struct Item {
  _Alignas(BRAID_CACHE_LINE) uint64_t rounds;
  uint64_t bits, runs;
} Item;

static void run_item(void *data) {
  Item *item = data;
  item->bits = churn(item->bits, item->rounds);
  item->runs++;
}

/* Each iteration spawns `count` tasks and joins them. */
static void time_loops(void *handle, BenchState *state, size_t count, uint64_t ns, bool is_loop) {
  uint64_t passes = 0;
  Item *items = BRAID_NEW_ALIGNED(Item, count);
  for (size_t i = 0; i < count; i++)
    items[i].rounds = (uint64_t)(rounds_per_us() * (double)ns / 1000);
  /* The first pass is untimed, and starts the threads. */
  do {
    runtime_of(state)->fork_join(
        handle, &(Tasks){run_item, items, sizeof(Item), count, .is_loop = is_loop});
    passes++;
  } while (bench_next(state));
  bool correct = true;
  for (size_t i = 0; i < count; i++)
    correct &= items[i].runs == passes;
  bench_check(state, correct, "a task was lost or ran twice");
  report_items(state, count, "tasks");
  free(items);
}

static void flat_loop(void *handle, BenchState *state) {
  enum { MAX_TASKS = 1000, US_PER_WORKER = 10000 };
  uint64_t us = parameter_of(state);
  time_loops(
      handle, state,
      BRAID_MIN(MAX_TASKS, (uint64_t)settings.max_workers * US_PER_WORKER / BRAID_MAX(us, 1)),
      1000 * us, false);
}

/* A time step of Task Bench (Slaughter and others, 2020), for bench/metg.py: it is as wide as the
 * machine, and needs all of the step before. */
static void time_step(void *handle, BenchState *state) {
  time_loops(handle, state, settings.max_workers, parameter_of(state), true);
}

#define STEP(ns) {"step_" #ns "ns", time_step, .parameter = (ns)}

void register_fork_join(void) {
  static const RuntimeTest tests[] = {
      {"fib", fib, .parameter = 25, .nests_deeply = true},
      {"tree", tree_search, .nests_deeply = true},
      {"flat_empty", flat_loop, .parameter = 0},
      {"flat_1us", flat_loop, .parameter = 1},
      {"flat_10us", flat_loop, .parameter = 10},
      {"flat_100us", flat_loop, .parameter = 100},
      {"flat_1ms", flat_loop, .parameter = 1000},
      STEP(64),
      STEP(256),
      STEP(1024),
      STEP(4096),
      STEP(16384),
      STEP(65536),
      STEP(262144),
  };
  for (size_t i = 0; i < BRAID_COUNT(tests); i++)
    register_on_runtimes(&tests[i]);
}
