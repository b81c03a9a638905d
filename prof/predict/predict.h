/* From a profile, and changes that the user imagines, to a graph for the simulator. */
#ifndef BRAID_PROF_PREDICT_H
#define BRAID_PROF_PREDICT_H

#include "braid/simulator.h"
#include "model/profile.h"

typedef enum ChangeKind {
  FASTER_PASS,        /* with all that runs inside it */
  FASTER_FUNCTION,    /* likewise; the name may be qualified or not */
  AUTO_SPLIT,         /* all that --auto-split would split */
  DECLARE,            /* the spans whose `declare` is the name; with none, all that have one */
  FASTER_VERIFY_EACH, /* the verifier after passes */
  NO_VERIFY_EACH,     /* the verifier runs once before printing, and not after passes */
  MEASURED_COSTS,     /* loops are ranked by what their tasks really took */
  TRACED_TASKS,       /* shards stay as they were, for any workers */
  MARK_SPANS,         /* span i of the profile begins at mark 2i, and ends at mark 2i + 1 */
} ChangeKind;

typedef struct Change {
  ChangeKind kind;
  Name name;
  double speedup;
} Change;

/* Whether the change is about this very span. */
bool change_selects(const Profile *profile, const Change *change, const Span *span);

/* Two are for a simulated trace. A mask has a bit for each of the others. */
enum { MAX_CHANGES = 66 };

/* The root's children have their marks even without MARK_SPANS. */
BraidGraph *predict_graph(const Profile *profile, const Change *changes, size_t num_changes);

/* The policy, order and calibration of the traced run, on `workers`. An unknown policy becomes
 * "steal". */
BraidSimulationOptions predict_as_traced(const Profile *profile, unsigned workers);

/* If a policy loses a task, the prediction means nothing. A command makes many, so it asks once, at
 * its end, for the problem of any that this thread has made. */
BraidPrediction predict(const BraidGraph *graph, BraidSimulationOptions options);
BRAID_MUST_USE Problem predict_take_problem(void);

/* Wall times on 1, 2, 4, ... 256 workers. */
enum { CURVE_POINTS = 9 };

typedef struct Curve {
  uint64_t wall_ns[CURVE_POINTS], bound_ns[CURVE_POINTS];
} Curve;

Curve predict_curve(const BraidGraph *graph, BraidSimulationOptions options);

/* Returns what every prediction from this profile must be read with, for free(). */
char *predict_caveat(const Profile *profile);

/* The same for a trace that shows load. */
char *predict_load_warning(double cpu_share);

#endif
