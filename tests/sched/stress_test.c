/* Random trees of groups, shared groups and loops, from several threads at once. Each must compute
 * what a plain recursion does, and no join may run a task that does not descend from it. */
#include "braid/policy.h"
#include "helpers/test.h"
#include "support/hash.h"

#include <inttypes.h>
#include <pthread.h>

enum { MAX_CHILDREN = 5, DEPTH = 5, CALLERS = 3 };

typedef struct Node {
  BraidScheduler *scheduler; /* null computes the reference */
  const struct Node *parent;
  uint64_t seed, result;
  int depth;
} Node;

static _Thread_local const Node *running;

static void evaluate(void *data);

static void evaluate_item(void *nodes, size_t index) { evaluate((Node *)nodes + index); }

static void evaluate_children(Node *node, Node *children, size_t count, uint64_t style) {
  if (!node->scheduler) {
    for (size_t i = 0; i < count; i++)
      evaluate(&children[i]);
  } else if (style == 0) {
    braid_loop_run(node->scheduler,
                   &(BraidLoop){.count = count, .body = evaluate_item, .data = children});
  } else {
    BraidGroup *groups[] = {braid_group_open(node->scheduler),
                            style == 1 ? braid_group_open_shared(node->scheduler)
                                       : braid_group_open(node->scheduler)};
    for (size_t i = 0; i < count; i++)
      braid_group_spawn(groups[i % 2], evaluate, &children[i]);
    braid_group_join(groups[style % 2]);
    braid_group_join(groups[1 - style % 2]);
  }
}

static void evaluate(void *data) {
  Node *node = data;
  const Node *outer = running, *ancestor = node;
  while (ancestor && ancestor != outer)
    ancestor = ancestor->parent;
  CHECK(ancestor == outer);
  running = node;

  uint64_t random = node->seed;
  size_t count = node->depth < DEPTH ? braid__random(&random) % (MAX_CHILDREN + 1) : 0;
  Node children[MAX_CHILDREN];
  for (size_t i = 0; i < count; i++)
    children[i] = (Node){node->scheduler, node, braid__random(&random), 0, node->depth + 1};
  evaluate_children(node, children, count, braid__random(&random) % 4);
  node->result = node->seed;
  for (size_t i = 0; i < count; i++)
    node->result = braid__mix(node->result) + children[i].result;
  running = outer;
}

static void *call(void *root) {
  evaluate(root);
  return NULL;
}

TEST(random_trees_match_the_serial_result) {
  uint64_t first = setting("BRAID_FIRST_SEED", 1), end = first + setting("BRAID_SEEDS", 200);
  for (uint64_t seed = first; seed < end; seed++) {
    uint64_t random = seed;
    BraidScheduler *scheduler = braid_scheduler_create(&(BraidSchedulerOptions){
        .workers = 1 + (unsigned)(braid__random(&random) % (seed % 10 ? 8 : 64)),
        .policy = braid_policy_find(all_policies[braid__random(&random) % NUM_POLICIES]),
        .seed = seed % 2 ? seed : 0,
        .topology = seed % 3 ? "pack:2 core:32 pu:1" : NULL});
    int callers = 1 + (int)(braid__random(&random) % CALLERS);
    Node roots[CALLERS];
    pthread_t threads[CALLERS];
    for (int i = 0; i < callers; i++) {
      roots[i] = (Node){.scheduler = scheduler, .seed = braid__random(&random)};
      assert_int_equal(pthread_create(&threads[i], NULL, call, &roots[i]), 0);
    }
    for (int i = 0; i < callers; i++) {
      pthread_join(threads[i], NULL);
      Node reference = {.seed = roots[i].seed};
      evaluate(&reference);
      if (roots[i].result != reference.result)
        fail_msg("seed %" PRIu64 " gives a wrong result", seed);
    }
    braid_scheduler_destroy(scheduler);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_trees_match_the_serial_result)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
