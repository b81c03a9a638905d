/* From a profile, and changes that the user imagines, to a graph for the simulator. */
#ifndef BRAID_PROF_PREDICT_H
#define BRAID_PROF_PREDICT_H

#include "braid/simulator.h"
#include "profile.h"

typedef enum ChangeKind {
  FASTER_PASS,     /* with all that runs inside it */
  FASTER_FUNCTION, /* likewise; the name may be qualified or not */
  SPLIT_PASS,      /* as by --split-passes; or with no name, all that --auto-split would split */
  NO_VERIFY_EACH,  /* the verifier runs once before printing, and not after passes */
  MEASURED_COSTS,  /* loops are ranked by what their tasks really took */
} ChangeKind;

typedef struct Change {
  ChangeKind kind;
  Name name;
  double speedup;
} Change;

/* Whether the change is about this very span. */
bool change_selects(const Profile *profile, const Change *change, const Span *span);

enum { MAX_CHANGES = 64 };

BraidGraph *predict_graph(const Profile *profile, const Change *changes, size_t num_changes);

/* The policy and order of the traced run, on `workers`. An unknown policy becomes "steal". */
BraidSimulationOptions predict_as_traced(const Profile *profile, unsigned workers);

/* Ends the program with a message if the policy loses a task. */
BraidPrediction predict(const BraidGraph *graph, BraidSimulationOptions options);

/* Wall times on 1, 2, 4, ... 256 workers. */
enum { CURVE_POINTS = 9 };

typedef struct Curve {
  uint64_t wall_ns[CURVE_POINTS];
} Curve;

Curve predict_curve(const BraidGraph *graph, BraidSimulationOptions options);

/* What every prediction must be read with. */
extern const char prediction_caveat[];

#endif
