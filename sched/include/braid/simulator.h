/* The simulator: runs a task graph on virtual workers, through a real policy.
 *
 *   graph  what a run did, apart from its schedule: a root task and the tasks under it
 *   step   part of a task: work of a known length, a loop that it runs and joins, or divisible work
 *
 * Loops are ranked, and joins restricted to descendants, as in the scheduler. Without a calibration
 * scheduling takes no time, and workers do not slow each other down. The same graph and options
 * always give the same prediction. */
#ifndef BRAID_SIMULATOR_H
#define BRAID_SIMULATOR_H

#include "braid/calibration.h"
#include "braid/policy.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct BraidGraph BraidGraph;

/* A graph's tasks are numbered. The root runs on worker 0, as the caller of a scheduler does. */
enum { BRAID_GRAPH_ROOT = 0 };

BraidGraph *braid_graph_create(void);
void braid_graph_destroy(BraidGraph *graph);

/* Each of the next five appends a step to `task`, for one thread at a time. */
void braid_graph_add_work(BraidGraph *graph, size_t task, uint64_t ns);

/* Work that takes as long however many cores are busy. It still slows down other work. */
void braid_graph_add_steady_work(BraidGraph *graph, size_t task, uint64_t ns);

/* Adds a task without steps for each item, and returns the first; the rest follow it. Items are not
 * batched. The loop's costs, edges and descriptions are copied, and its body is ignored. The texts
 * of the descriptions must last as long as the graph. */
size_t braid_graph_add_loop(BraidGraph *graph, size_t task, const BraidLoop *loop);

/* Work that is cut into equal pieces: one for each worker, or as many as are at least `grain_ns`
 * long. The pieces bypass the policy, like the tasks of a shared group. */
void braid_graph_add_divisible(BraidGraph *graph, size_t task, uint64_t ns, uint64_t grain_ns);

/* A step that takes no time, but is reported to `on_event`. */
void braid_graph_add_mark(BraidGraph *graph, size_t task, uint64_t tag);

typedef enum BraidSimulationEventKind {
  BRAID_REACHED_MARK,
  BRAID_BEGAN_PIECE, /* of divisible work; the tag is the last that the task which has it reached */
  BRAID_ENDED_PIECE,
} BraidSimulationEventKind;

/* Braid allocates it. */
typedef struct BraidSimulationEvent {
  BraidSimulationEventKind kind;
  unsigned worker;
  uint64_t tag, wall_ns;
} BraidSimulationEvent;

typedef struct BraidSimulationOptions {
  unsigned workers;          /* default 1 */
  const BraidPolicy *policy; /* default "steal" */
  BraidOrder order;
  const BraidCalibration
      *calibration; /* with it, work is as long as on an otherwise idle machine */
  void (*on_event)(const BraidSimulationEvent *event, void *data); /* in the order of time */
  void *data;
  uint64_t grain; /* as a scheduler's, for the shards of a graph that is from a trace */
} BraidSimulationOptions;

typedef struct BraidPrediction {
  uint64_t wall_ns;
  uint64_t work_ns; /* the sum of all steps */
  unsigned workers; /* as asked, or the policy's limit */
  BraidOrder order; /* never the default */
} BraidPrediction;

/* `options` may be null. Any number of threads may simulate one graph at once. Returns 0, EINVAL if
 * `workers` exceeds BRAID_MAX_WORKERS, or EDEADLK if the policy never hands out some task. */
int braid_simulate(const BraidGraph *graph, const BraidSimulationOptions *options,
                   BraidPrediction *prediction);

/* The best that could be done with a graph lies between these two times. Of the options, both heed
 * the workers, the grain and how cores slow each other down; scheduling is free, and any worker may
 * run any task. */

/* No schedule is shorter. The graph falls into stretches that cannot overlap, and each takes at
 * least its longest path, and its work over the workers. */
uint64_t braid_graph_bound(const BraidGraph *graph, const BraidSimulationOptions *options);

/* A list schedule that knows every length beforehand. Its priorities are HEFT's (Topcuoglu, Hariri
 * and Wu, 2002): the task with the longest path to the end goes first. */
uint64_t braid_graph_heft(const BraidGraph *graph, const BraidSimulationOptions *options);

#ifdef __cplusplus
}
#endif
#endif
