/* A task graph, as a simulation reads it. */
#ifndef BRAID_SIMULATOR_GRAPH_H
#define BRAID_SIMULATOR_GRAPH_H

#include "braid/simulator.h"
#include "runtime/cut.h"

typedef enum GraphStepKind { GRAPH_WORK, GRAPH_LOOP, GRAPH_DIVISIBLE, GRAPH_MARK } GraphStepKind;

/* Part of a step's work, with no structure of its own. */
typedef struct Piece {
  uint64_t ns, size;
  size_t origin; /* the item of the loop in which it begins */
} Piece;

typedef BRAID_ARRAY(Piece) Pieces;

/* What a loop's items were gathered from, so that they can be gathered otherwise. */
typedef struct Recut {
  Cut cut;
  unsigned workers; /* that the loop was cut for */
  Pieces units;
} Recut;

typedef struct GraphStep {
  GraphStepKind kind;
  bool is_steady;      /* of work */
  uint64_t ns;         /* of work, divisible or not */
  uint64_t max_pieces; /* of divisible work */
  size_t first_task;   /* of a loop */
  BraidLoop *loop;     /* owned, with its costs, its edges and the descriptions in its data */
  Recut *recut;        /* owned; null unless the loop may be cut again */
  uint64_t tag;        /* of a mark */
} GraphStep;

typedef BRAID_ARRAY(GraphStep) GraphTask;

struct BraidGraph {
  BRAID_ARRAY(GraphTask) tasks;
  size_t num_groups; /* the loops and the divisible work */
  uint64_t work_ns;
};

/* For the loop that is the last step of `task`, once its items have all their steps. Takes over the
 * units, and gives each its share of its item's time, by size. */
void braid__graph_allow_recut(BraidGraph *graph, size_t task, Recut recut);

/* Returns the tasks of divisible work, or of a loop that these options cut otherwise, for free().
 * There are none if the loop's own items will do. */
Pieces braid__step_pieces(const GraphStep *step, const BraidSimulationOptions *options);

#endif
