/* Where a runner's text goes out, and where the bytes of a waiting text are stored.
 *
 * One recursive lock guards a sink and all of its sequences. It is held while a text is written and
 * taken from its position, so a text is written whole, and once. It is the innermost of Braid's
 * locks and of MLIR's, but for that of the cleanups: its holder must not emit a diagnostic. */
#ifndef BRAID_OUTPUT_SINK_H
#define BRAID_OUTPUT_SINK_H

#include "braid/instrument.h"
#include "common.h"
#include "support/spool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

typedef struct Position Position;
typedef TAILQ_HEAD(Sequences, Sequence) Sequences;

typedef struct TextWriter {
  BraidTextWriter write;
  void *data;
} TextWriter;

/* Zero is none. */
typedef struct WaitingText {
  TextWriter writer;
  char *bytes; /* null if they are in the spool */
  size_t length, offset;
} WaitingText;

/* Adds to `text` what the program would print for the diagnostic. It is called from a handler. */
typedef void (*DiagnosticRenderer)(MlirDiagnostic diagnostic, Text *text, void *data);

/* A rescue takes a sink through these in order, and perhaps not to the last. */
typedef enum SinkState {
  SINK_OPEN,
  SINK_CLOSING, /* other threads wait before the lock */
  SINK_SEIZED,  /* the rescuer has the lock, or has given up on its holder, who must then halt */
  SINK_SPENT,   /* other threads may go on, but their texts are dropped */
} SinkState;

typedef struct Sink {
  /* Constant while anything runs. With a renderer, diagnostics can be rescued, and the handlers
   * that were attached before a run are called in order but on any worker. */
  DiagnosticRenderer render;
  void *render_data;

  _Atomic SinkState state;

  pthread_mutex_t lock; /* guards the rest */
  Sequences outermost;  /* those that have had output */
  size_t bytes_in_memory, num_spooled;
  Spool spool;

  /* The tail is the last dump that a task wrote to standard error, and its diagnostics since. */
  const Position *source; /* of what is being written; null if it never had to wait */
  const Position *tail_source;
  Text tail;
} Sink;

Sink *braid__sink_create(void);
void braid__sink_destroy(Sink *sink);

void braid__sink_lock(Sink *sink);
void braid__sink_unlock(Sink *sink);

/* For a signal handler. If this thread holds or awaits a lock, returns true and has the signal
 * raised again when it lets go. */
bool braid__sink_postpone(int signal);

/* Makes this thread the rescuer and returns true, if the sink was open. */
bool braid__sink_close(Sink *sink);
bool braid__sink_is_rescuer(void);

/* A number that changes whenever a stream takes a piece of any sink's text. */
unsigned braid__sink_progress(void);

/* Writers whose data is a FILE. They differ in what they do to the tail. */
void braid__write_dump(MlirStringRef text, BraidTurn turn, void *stream);
void braid__write_diagnostic(MlirStringRef text, BraidTurn turn, void *stream);

/* The caller of each of the rest holds the lock. */

void braid__sink_write(Sink *sink, MlirStringRef text, TextWriter writer);

/* Copies a text, which must later be released. */
WaitingText braid__sink_keep(Sink *sink, MlirStringRef text, TextWriter writer);

/* Writes or drops the text, if there is one. Except in a rescue, it also frees it. */
void braid__sink_release(Sink *sink, WaitingText *text, BraidTurn turn);

#endif
