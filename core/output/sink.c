#include "output/sink.h"

#include "support/os.h"

#include <assert.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum {
  /* Texts beyond this wait in a file, which costs two more copies of each. */
  MAX_BYTES_IN_MEMORY = 16 << 20,
  /* A longer tail is not worth a copy. */
  MAX_TAIL_BYTES = 4 << 20,
  /* Smaller pieces take more system calls; larger ones make a slow reader look like a dead one. */
  PIECE_BYTES = 16 << 10,
  NAP_NS = 10 * 1000 * 1000,
};

static BRAID_THREAD_LOCAL volatile sig_atomic_t locks_held, postponed_signal;
static BRAID_THREAD_LOCAL bool is_rescuer;
static atomic_uint pieces_written;

Sink *braid__sink_create(void) {
  Sink *sink = BRAID_NEW(Sink);
  sink->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  TAILQ_INIT(&sink->outermost);
  return sink;
}

void braid__sink_destroy(Sink *sink) {
  assert(!sink->spool.is_open);
  pthread_mutex_destroy(&sink->lock);
  free(sink->tail.data);
  free(sink);
}

static bool is_being_rescued(const Sink *sink) {
  SinkState state = atomic_load_explicit(&sink->state, memory_order_relaxed);
  return state != SINK_OPEN && state != SINK_SPENT;
}

/* The rescuer gets the lock in any case; stopping before it only keeps that wait short. */
void braid__sink_lock(Sink *sink) {
  while (is_being_rescued(sink) && !is_rescuer && locks_held == 0)
    nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
  locks_held++;
  pthread_mutex_lock(&sink->lock);
}

void braid__sink_unlock(Sink *sink) {
  pthread_mutex_unlock(&sink->lock);
  if (--locks_held > 0 || !postponed_signal)
    return;
  int number = postponed_signal;
  postponed_signal = 0;
  raise(number);
}

bool braid__sink_postpone(int signal) {
  if (locks_held > 0)
    postponed_signal = signal;
  return locks_held > 0;
}

bool braid__sink_close(Sink *sink) {
  bool was_open =
      atomic_compare_exchange_strong(&sink->state, &(SinkState){SINK_OPEN}, SINK_CLOSING);
  is_rescuer |= was_open;
  return was_open;
}

bool braid__sink_is_rescuer(void) { return is_rescuer; }

unsigned braid__sink_progress(void) { return atomic_load(&pieces_written); }

static void put(MlirStringRef text, void *stream) {
  for (size_t done = 0; done < text.length; done += PIECE_BYTES) {
    fwrite(text.data + done, 1, BRAID_MIN(text.length - done, PIECE_BYTES), stream);
    atomic_fetch_add_explicit(&pieces_written, 1, memory_order_relaxed);
  }
}

/* A thread that will never run again may hold the stream's own lock. */
static void put_without_lock(MlirStringRef text, FILE *stream) {
  for (size_t done = 0; done < text.length; done += PIPE_BUF) {
    size_t length = BRAID_MIN(text.length - done, PIPE_BUF);
    if (braid__write_all(fileno_unlocked(stream), text.data + done, length) != 0)
      return;
    atomic_fetch_add_explicit(&pieces_written, 1, memory_order_relaxed);
  }
}

void braid__write_diagnostic(MlirStringRef text, BraidTurn turn, void *stream) {
  if (turn == BRAID_TURN_RESCUE)
    put_without_lock(text, stream);
  else if (turn == BRAID_TURN_WRITE)
    put(text, stream);
}

void braid__write_dump(MlirStringRef text, BraidTurn turn, void *stream) {
  if (turn == BRAID_TURN_WRITE)
    braid_rename_resources(text, put, stream);
  else
    braid__write_diagnostic(text, turn, stream);
}

/* The holder of the lock may wake from a write after the rescuer has given up on it. */
static void halt_if_seized(const Sink *sink) {
  while (sink->state == SINK_SEIZED && !is_rescuer)
    pause();
}

static void extend_tail(Sink *sink, MlirStringRef text, TextWriter writer) {
  if (!sink->source || writer.data != stderr)
    return;
  if (writer.write != braid__write_diagnostic || sink->source != sink->tail_source ||
      sink->tail.length + text.length > MAX_TAIL_BYTES)
    sink->tail.length = 0;
  sink->tail_source = sink->source;
  if (text.length <= MAX_TAIL_BYTES)
    braid__collect(text, &sink->tail);
}

typedef struct Delivery {
  Sink *sink;
  TextWriter writer;
  BraidTurn turn;
} Delivery;

static void deliver(const char *bytes, size_t length, void *data) {
  const Delivery *delivery = data;
  Sink *sink = delivery->sink;
  MlirStringRef text = {bytes, length};
  BraidTurn turn = sink->state == SINK_SPENT && !is_rescuer ? BRAID_TURN_DROP : delivery->turn;
  delivery->writer.write(text, turn, delivery->writer.data);
  halt_if_seized(sink);
  if (turn == BRAID_TURN_WRITE && !is_rescuer)
    extend_tail(sink, text, delivery->writer);
}

void braid__sink_write(Sink *sink, MlirStringRef text, TextWriter writer) {
  deliver(text.data, text.length, &(Delivery){sink, writer, BRAID_TURN_WRITE});
}

WaitingText braid__sink_keep(Sink *sink, MlirStringRef text, TextWriter writer) {
  WaitingText kept = {writer, .length = text.length, .offset = sink->spool.length};
  /* If the disk is full, memory is better than losing the text. */
  if (text.length > 0 && sink->bytes_in_memory + text.length > MAX_BYTES_IN_MEMORY &&
      braid__spool_add(&sink->spool, text.data, text.length) == 0) {
    sink->num_spooled++;
  } else {
    kept.bytes = braid__copy_string(text.data, text.length);
    sink->bytes_in_memory += text.length;
    if (sink->num_spooled == 0)
      braid__spool_clear(&sink->spool);
  }
  halt_if_seized(sink);
  return kept;
}

void braid__sink_release(Sink *sink, WaitingText *text, BraidTurn turn) {
  Delivery delivery = {sink, text->writer, turn};
  if (!text->writer.write)
    return;
  if (turn == BRAID_TURN_DROP)
    deliver("", 0, &delivery);
  else if (text->bytes)
    deliver(text->bytes, text->length, &delivery);
  else if (braid__spool_view(&sink->spool, text->offset, text->length, deliver, &delivery) != 0 &&
           turn == BRAID_TURN_WRITE)
    braid__out_of_memory();
  if (turn == BRAID_TURN_RESCUE)
    return;

  WaitingText spent = *text;
  *text = (WaitingText){0};
  if (spent.bytes)
    sink->bytes_in_memory -= spent.length;
  else if (--sink->num_spooled == 0)
    braid__spool_clear(&sink->spool);
  free(spent.bytes);
}
