/* Letting output go before the join.
 *
 * A sequence is the transcripts of one parallel loop, in the order of the output. A task may open a
 * sequence of its own, so they form a tree. Its *front* is the first transcript that is not both
 * finished and empty, and what lies there can go out at once. Whoever adds a text, or finishes a
 * task, sends out what has thereby come to the front.
 *
 * Texts go this way, and diagnostics too unless a pass is waiting for the loop: it may have
 * attached a handler, which must get them on its own thread. Any other entry holds the front until
 * the join. So do the loops that are not sequences: MLIR's, and a pass's own threads.
 *
 * The sink's lock guards a tree's transcripts and links, and one thread at a time sends. A tree
 * with no output takes no lock. A task that adds output first sets `has_output` and then reads who
 * has finished; one that finishes sets its mark and then reads `has_output`. Both are sequentially
 * consistent, so at least one of the two sees the other. */
#ifndef BRAID_OUTPUT_SEQUENCE_H
#define BRAID_OUTPUT_SEQUENCE_H

#include "strand/transcript.h"

struct Sequence {
  /* Constant. */
  const Handover *handover;
  Transcript *transcripts;
  size_t count;
  Sequence *root;    /* null if all of its output must wait for the join */
  bool is_tentative; /* a task's output may yet be discarded, until it is marked as finished */
  bool sends_diagnostics;

  /* Under the lock. */
  size_t next;     /* the transcripts before this are finished and empty */
  bool is_sending; /* of a root */

  atomic_bool has_output; /* of a root */
};

/* Gives the handover's tasks `count` transcripts. Neither may move until the sequence is closed. */
void braid__sequence_open(Sequence *sequence, Handover *handover, size_t count, bool is_tentative);

/* Says that nothing more will be added to a transcript, and that all of it is wanted. */
void braid__sequence_finish(Sequence *sequence, Transcript *transcript);

/* After the join. The transcripts hold what is left, and are the caller's to commit and free. */
void braid__sequence_close(Sequence *sequence);

/* For the task that owns a transcript in a tree. Between the first two calls, the third says
 * whether an entry of this kind may go out at once, and otherwise the task may add one. */
void braid__sequence_lock(Sequence *sequence);
void braid__sequence_unlock(Sequence *sequence);
bool braid__sequence_is_due(Sequence *sequence, const Transcript *transcript, EntryKind kind);

/* Sends what is at the front. The calling task must not be in a diagnostic handler. */
void braid__sequence_send(Sequence *sequence);

#endif
