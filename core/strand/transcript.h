/* Keeping output in the order of a serial run.
 *
 * Each task of a parallel loop writes to a transcript of its own. Whoever waits for the loop joins
 * them in order and commits the result, which makes it output of its own. Only a task with no
 * transcript really emits, but sequence.h lets much of the output go sooner. */
#ifndef BRAID_STRAND_TRANSCRIPT_H
#define BRAID_STRAND_TRANSCRIPT_H

#include "strand/entry.h"
#include "strand/strand.h"

/* Output that waits for its turn. Zero is empty. One task at a time owns it, but for what
 * sequence.h says of one that is in a tree. */
struct Transcript {
  Entry *first, *last;

  /* In a tree. */
  Sequence *inner; /* the loop that its task is waiting for */
  atomic_bool is_finished;
};

static inline bool braid__transcript_is_empty(const Transcript *transcript) {
  return !transcript->first;
}

/* Returns null if it is empty. */
Entry *braid__transcript_pop(Transcript *transcript);

/* For the handler of the calling task. Moves the diagnostic to its transcript and returns true,
 * unless its turn has come. */
bool braid__transcript_offer_diagnostic(Strand *strand, MlirDiagnostic diagnostic);

/* Makes new resources take their final names in the order of the output. */
void braid__transcripts_watch_resources(void);

/* Gives a resource its place in the calling task's transcript, which it must have. */
void braid__transcript_add_resource(NewResource made);

/* Empties `from` onto the end of `to`. */
void braid__transcript_append(Transcript *to, Transcript *from);

/* Discards all output. New resources stay, since the IR may hold them. */
void braid__transcript_discard(Transcript *transcript);

/* For work that has been undone: discards all output, and erases the new resources. */
void braid__transcript_retract(Transcript *transcript);

/* Removes each diagnostic, and gives it to `take`, which then owns it. */
void braid__transcript_extract_diagnostics(Transcript *transcript,
                                           void (*take)(MlirDiagnostic diagnostic, void *data),
                                           void *data);

/* Makes all of `finished` the calling task's own output. */
void braid__transcript_commit(Transcript *finished);

#endif
