/* A task graph, as a simulation reads it. */
#ifndef BRAID_SIMULATOR_GRAPH_H
#define BRAID_SIMULATOR_GRAPH_H

#include "braid/simulator.h"
#include "support/memory.h"

typedef enum GraphStepKind { GRAPH_WORK, GRAPH_LOOP, GRAPH_DIVISIBLE, GRAPH_MARK } GraphStepKind;

typedef struct GraphStep {
  GraphStepKind kind;
  bool is_steady;      /* of work */
  uint64_t ns;         /* of work, divisible or not */
  uint64_t max_pieces; /* of divisible work */
  size_t first_task;   /* of a loop */
  BraidLoop *loop;     /* owned, with its costs, its edges and the descriptions in its data */
  uint64_t tag;        /* of a mark */
} GraphStep;

typedef BRAID_ARRAY(GraphStep) GraphTask;

struct BraidGraph {
  BRAID_ARRAY(GraphTask) tasks;
  size_t num_groups; /* the loops and the divisible work */
  uint64_t work_ns;
};

#endif
