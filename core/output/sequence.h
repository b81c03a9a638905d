/* Keeping output in the order of a serial run.
 *
 * Each task of parallel work has a *position* in a *sequence*, and what it says waits there. A task
 * may open a sequence of its own, so positions form a tree, whose order is the serial run's. The
 * *front* is the first position that is not both finished and empty. What lies there goes out at
 * once, as far as its sequence's flow allows, and whoever finishes a task sends what has thereby
 * come to the front. What is left at the join is committed: it becomes the output of the task that
 * opened the sequence. Callbacks and resources always wait for that.
 *
 * The sink's lock guards the tree, so a rescue can walk it. A sequence is linked into the tree by
 * its first output, and one with none takes no lock. A task with output first sets `has_output` and
 * then reads who has finished; one that finishes sets its mark and then reads `has_output`. Both
 * are sequentially consistent, so at least one of the two sees the other. */
#ifndef BRAID_OUTPUT_SEQUENCE_H
#define BRAID_OUTPUT_SEQUENCE_H

#include "output/sink.h"
#include "resources/names.h"

/* What may leave a sequence before the join. It is no more than may leave the one around it. */
typedef enum Flow {
  FLOW_NONE, /* its order, or whether it is wanted, is known only afterwards */
  FLOW_TEXT, /* its opener may have attached a handler, which must be called on that thread */
  FLOW_ALL,
} Flow;

typedef enum EntryKind { ENTRY_TEXT, ENTRY_DIAGNOSTIC, ENTRY_CALLBACK, ENTRY_RESOURCE } EntryKind;

typedef struct Entry {
  STAILQ_ENTRY(Entry) link;
  EntryKind kind;
  WaitingText text; /* of a diagnostic, what a rescue would write in its place */
  union {
    MlirDiagnostic diagnostic;
    struct {
      void (*emit)(void *data, bool wanted);
      void *data;
    };
    NewResource *resource; /* a reference */
  };
} Entry;

struct Position {
  struct Sequence *sequence;
  STAILQ_HEAD(, Entry) entries;
  Sequences inner; /* at most one flows, and it is the first */
  atomic_bool is_finished;
};

typedef struct Sequence {
  /* Constant. */
  Sink *sink;
  Position *parent;      /* null if its opener's output need not wait */
  struct Sequence *root; /* the outermost, unless nothing flows */
  Flow flow;
  size_t count;

  /* The first position that a serial run would not reach. It is lowered before an earlier position
   * finishes. */
  atomic_size_t end;
  atomic_bool has_output; /* of a root */

  /* Under the lock. */
  TAILQ_ENTRY(Sequence) siblings;
  bool is_linked, is_joined;
  size_t front;      /* the positions before this are finished and empty */
  Entry *being_sent; /* of a root: a diagnostic that the handlers have, and all else waits for */

  Position positions[];
} Sequence;

Sequence *braid__sequence_open(Sink *sink, Position *parent, size_t count, Flow flow);

/* Says that a serial run would stop before the position at `end`. Any task may call this. */
void braid__sequence_cut(Sequence *sequence, size_t end);

static inline bool braid__sequence_reaches(const Sequence *sequence, size_t index) {
  return index < atomic_load_explicit(&sequence->end, memory_order_relaxed);
}

/* For the task at a position. The first three accept null, and then act at once. */

void braid__position_add_text(Sink *sink, Position *position, MlirStringRef text,
                              TextWriter writer);
void braid__position_add_callback(Position *position, void (*emit)(void *, bool), void *data);
void braid__position_add_resource(Position *position, NewResource *made); /* takes a reference */

/* Makes it a part of the tree, as its first output would. The caller holds the lock. */
void braid__position_link(const Position *position);

/* For a handler. Takes the diagnostic and returns true, unless its turn has come. */
bool braid__position_offer_diagnostic(Position *position, MlirDiagnostic diagnostic);

/* Whether the task has said or made anything. The sequence must have FLOW_NONE. */
static inline bool braid__position_is_empty(const Position *position) {
  return STAILQ_EMPTY(&position->entries);
}

/* Says that nothing more will be added. The caller must not be in a diagnostic handler. */
void braid__position_finish(Position *position);

/* For the program's own handler: writes a whole diagnostic, as text, to standard error. */
void braid__print_diagnostic(MlirStringRef text, void *sink);

/* The rest are for after the join. */

/* Removes each diagnostic, and gives it to `take`, which then owns it. */
void braid__sequence_take_diagnostics(Sequence *sequence,
                                      void (*take)(MlirDiagnostic diagnostic, void *data),
                                      void *data);

/* Moves the output of `from` to the end of `to`, and frees `from`. Each has one position. */
void braid__sequence_append(Sequence *to, Sequence *from);

/* Makes the output that of the parent, which must be the calling task's position, and frees the
 * sequence. Past the cut only new resources are kept, since the IR may hold them. */
void braid__sequence_commit(Sequence *sequence);

/* For work that has been undone: drops the output, erases the resources, and frees the sequence. */
void braid__sequence_retract(Sequence *sequence);

#endif
