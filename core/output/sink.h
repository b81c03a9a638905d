/* Where a runner's text goes out, and where it waits for its turn.
 *
 * Every text that waits is listed here with its position, whichever transcript holds it. So a
 * process that is ending can write them all, in order, without looking at any task's memory and
 * without allocating.
 *
 * One recursive lock guards the list, and is held while a text is written and taken off it. A text
 * is therefore written whole, and once. The lock is the innermost of Braid's and of MLIR's, but for
 * that of the cleanups: its holder must not emit a diagnostic. */
#ifndef BRAID_OUTPUT_SINK_H
#define BRAID_OUTPUT_SINK_H

#include "braid/instrument.h"
#include "common.h"
#include "support/spool.h"

#include <pthread.h>
#include <stdatomic.h>

/* A task's place in the output: its index among its siblings, and its parent's place. */
typedef struct Position {
  const struct Position *outer;
  size_t index;
  size_t depth; /* 0 for a task whose output does not wait */
} Position;

/* The indices of a position, outermost first. */
typedef BRAID_ARRAY(size_t) Path;

typedef struct TextWriter {
  BraidTextWriter write;
  void *data;
} TextWriter;

typedef struct WaitingText {
  struct WaitingText *older, *newer;
  TextWriter writer;
  Path path;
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
  WaitingText *oldest, *newest;
  size_t bytes_in_memory, num_spooled;
  Spool spool;

  /* The last dump that a task wrote to standard error, and its diagnostics since then. */
  Text tail;
  Path tail_path;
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

/* Any thread may call the rest, with or without the lock. */

/* Writes a text whose turn it is. `stand_in`, if not null, was waiting in its place, and goes. */
void braid__sink_write(Sink *sink, const Position *position, MlirStringRef text, TextWriter writer,
                       WaitingText *stand_in);

/* Copies a text, which must later be released. */
WaitingText *braid__sink_keep(Sink *sink, const Position *position, MlirStringRef text,
                              TextWriter writer);

/* Makes the text the latest of its task's parent. */
void braid__sink_pass_up(Sink *sink, WaitingText *text);

/* Writes or drops the text, and frees it. */
void braid__sink_release(Sink *sink, WaitingText *text, BraidTurn turn);

/* Calls the writer. The lock must be held. */
void braid__sink_deliver(Sink *sink, WaitingText *text, BraidTurn turn);

#endif
