/* The two times between which a graph's best schedule lies. */
#include "simulator/dag.h"
#include "simulator/event_queue.h"

/* The most that the workers can do in a nanosecond: one of them, and all together. */
typedef struct Speeds {
  double alone, together;
} Speeds;

static Speeds best_speeds(const BraidCalibration *calibration, unsigned workers) {
  Speeds best = {0};
  for (unsigned busy = 1; busy <= workers; busy++) {
    double speed = 1 / braid_calibration_slowdown(calibration, busy);
    best = (Speeds){BRAID_MAX(best.alone, speed), BRAID_MAX(best.together, busy * speed)};
  }
  return best;
}

static BraidCalibration calibration_of(const BraidSimulationOptions *options) {
  return options ? BRAID_OR_ZERO(options->calibration) : (BraidCalibration){0};
}

static unsigned workers_of(const BraidSimulationOptions *options) {
  return options ? BRAID_MAX(options->workers, 1) : 1;
}

/* A node that no edge passes over is on every path, so it parts two stretches. Each node's earliest
 * start counts the bounds of the stretches before it. */
uint64_t braid_graph_bound(const BraidGraph *graph, const BraidSimulationOptions *options) {
  BraidCalibration calibration = calibration_of(options);
  unsigned workers = workers_of(options);
  Speeds speeds = best_speeds(&calibration, workers);
  Dag dag = braid__dag_create(graph, options);
  double *starts = BRAID_NEW_ARRAY(double, dag.nodes.count);
  double end = 0, end_by_work = 0;
  for (size_t i = 0, reach = 0; i < dag.nodes.count; i++) {
    const Node *node = &dag.nodes.items[i];
    bool is_on_every_path = reach <= i;
    end = (is_on_every_path ? BRAID_MAX(starts[i], end_by_work) : starts[i]) +
          (double)node->ns / speeds.alone + (double)node->steady_ns;
    end_by_work = is_on_every_path ? end
                                   : end_by_work + (double)node->ns / speeds.together +
                                         (double)node->steady_ns / workers;
    EACH_SUCCESSOR (after, &dag, node) {
      starts[after] = BRAID_MAX(starts[after], end);
      reach = BRAID_MAX(reach, after);
    }
  }
  free(starts);
  braid__dag_destroy(&dag);
  return (uint64_t)end;
}

typedef struct ListSchedule {
  Dag dag;
  uint64_t *ranks;  /* each node's longest path to the end, itself included */
  size_t *blockers; /* its unfinished predecessors */
  EventHeap ready;  /* by rank, the highest first */
  EventQueue running;
} ListSchedule;

static void make_ready(ListSchedule *list, size_t node) {
  braid__event_push(&list->ready, (Event){UINT64_MAX - list->ranks[node], (unsigned)node});
}

static void rank_nodes(ListSchedule *list) {
  const Dag *dag = &list->dag;
  for (size_t i = dag->nodes.count; i-- > 0;) {
    const Node *node = &dag->nodes.items[i];
    EACH_SUCCESSOR (after, dag, node) {
      list->ranks[i] = BRAID_MAX(list->ranks[i], list->ranks[after]);
      list->blockers[after]++;
    }
    list->ranks[i] += node->ns + node->steady_ns;
  }
}

/* A node's steady work follows the rest, on the same worker. */
static void advance_node(ListSchedule *list, unsigned index) {
  Node *node = &list->dag.nodes.items[index];
  if (node->steady_ns) {
    braid__event_queue_add(&list->running, index, node->steady_ns, true);
    node->steady_ns = 0;
    return;
  }
  EACH_SUCCESSOR (after, &list->dag, node)
    if (--list->blockers[after] == 0)
      make_ready(list, after);
}

uint64_t braid_graph_heft(const BraidGraph *graph, const BraidSimulationOptions *options) {
  BraidCalibration calibration = calibration_of(options);
  ListSchedule list = {.dag = braid__dag_create(graph, options)};
  list.ranks = BRAID_NEW_ARRAY(uint64_t, list.dag.nodes.count);
  list.blockers = BRAID_NEW_ARRAY(size_t, list.dag.nodes.count);
  rank_nodes(&list);
  for (make_ready(&list, 0); list.ready.count || braid__event_queue_count(&list.running);) {
    while (list.ready.count && braid__event_queue_count(&list.running) < workers_of(options)) {
      unsigned next = braid__event_pop(&list.ready).worker;
      braid__event_queue_add(&list.running, next, list.dag.nodes.items[next].ns, false);
    }
    advance_node(&list, braid__event_queue_next(&list.running, &calibration));
  }
  uint64_t wall_ns = (uint64_t)list.running.wall_ns;
  braid__event_queue_destroy(&list.running);
  free(list.ready.items);
  free(list.blockers);
  free(list.ranks);
  braid__dag_destroy(&list.dag);
  return wall_ns;
}
