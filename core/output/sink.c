#include "output/sink.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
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
  return sink;
}

void braid__sink_destroy(Sink *sink) {
  assert(!sink->oldest && !sink->spool.is_open);
  pthread_mutex_destroy(&sink->lock);
  free(sink->tail.data);
  free(sink->tail_path.items);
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
  for (size_t done = 0; done < text.length;) {
    ssize_t written =
        write(fileno_unlocked(stream), text.data + done, BRAID_MIN(text.length - done, PIPE_BUF));
    if (written < 0 && errno != EINTR)
      return;
    done += written < 0 ? 0 : (size_t)written;
    atomic_fetch_add_explicit(&pieces_written, written > 0, memory_order_relaxed);
  }
}

/* What a thread that holds the lock should do with a text. */
static BraidTurn turn_for(const Sink *sink, BraidTurn wanted) {
  return sink->state == SINK_SPENT && !is_rescuer ? BRAID_TURN_DROP : wanted;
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

static Path path_of(const Position *position) {
  size_t depth = position->depth;
  Path path = {depth ? BRAID_NEW_ARRAY(size_t, depth) : NULL, depth, depth};
  for (; position->depth > 0; position = position->outer)
    path.items[position->depth - 1] = position->index;
  return path;
}

static bool are_equal(const Path *a, const Path *b) {
  return a->count == b->count && memcmp(a->items, b->items, a->count * sizeof(size_t)) == 0;
}

/* May trade paths with `path`. */
static void extend_tail(Sink *sink, Path *path, MlirStringRef text, TextWriter writer) {
  if (sink->state != SINK_OPEN && sink->state != SINK_CLOSING)
    return;
  if (path->count == 0 || writer.data != stderr)
    return;
  if (writer.write != braid__write_diagnostic || !are_equal(path, &sink->tail_path) ||
      sink->tail.length + text.length > MAX_TAIL_BYTES) {
    Path old = sink->tail_path;
    sink->tail_path = *path;
    *path = old;
    sink->tail.length = 0;
  }
  if (text.length <= MAX_TAIL_BYTES)
    braid__collect(text, &sink->tail);
}

/* The holder of the lock may wake after the rescuer has given up on it. */
static void halt_if_seized(const Sink *sink) {
  while (sink->state == SINK_SEIZED && !is_rescuer)
    pause();
}

static void list(Sink *sink, WaitingText *text) {
  halt_if_seized(sink);
  text->older = sink->newest;
  text->newer = NULL;
  *(sink->newest ? &sink->newest->newer : &sink->oldest) = text;
  sink->newest = text;
}

static void unlist(Sink *sink, const WaitingText *text) {
  halt_if_seized(sink);
  *(text->older ? &text->older->newer : &sink->oldest) = text->newer;
  *(text->newer ? &text->newer->older : &sink->newest) = text->older;
}

static void forget(Sink *sink, WaitingText *text) {
  unlist(sink, text);
  if (text->bytes)
    sink->bytes_in_memory -= text->length;
  else if (--sink->num_spooled == 0)
    braid__spool_clear(&sink->spool);
  free(text->path.items);
  free(text->bytes);
  free(text);
}

void braid__sink_write(Sink *sink, const Position *position, MlirStringRef text, TextWriter writer,
                       WaitingText *stand_in) {
  Path path = path_of(position);
  braid__sink_lock(sink);
  writer.write(text, turn_for(sink, BRAID_TURN_WRITE), writer.data);
  extend_tail(sink, stand_in ? &stand_in->path : &path, text, writer);
  if (stand_in)
    forget(sink, stand_in);
  braid__sink_unlock(sink);
  free(path.items);
}

WaitingText *braid__sink_keep(Sink *sink, const Position *position, MlirStringRef text,
                              TextWriter writer) {
  WaitingText *kept = BRAID_NEW(WaitingText);
  *kept = (WaitingText){.writer = writer, .path = path_of(position), .length = text.length};
  braid__sink_lock(sink);
  kept->offset = sink->spool.length;
  /* If the disk is full, memory is better than losing the text. */
  if (text.length > 0 && sink->bytes_in_memory + text.length > MAX_BYTES_IN_MEMORY &&
      braid__spool_add(&sink->spool, text.data, text.length) == 0) {
    sink->num_spooled++;
  } else {
    kept->bytes = braid__copy_string(text.data, text.length);
    sink->bytes_in_memory += text.length;
    if (sink->num_spooled == 0)
      braid__spool_clear(&sink->spool);
  }
  list(sink, kept);
  braid__sink_unlock(sink);
  return kept;
}

void braid__sink_pass_up(Sink *sink, WaitingText *text) {
  braid__sink_lock(sink);
  assert(text->path.count > 1);
  text->path.count--;
  unlist(sink, text);
  list(sink, text);
  braid__sink_unlock(sink);
}

typedef struct Delivery {
  Sink *sink;
  WaitingText *text;
  BraidTurn turn;
} Delivery;

static void deliver_bytes(const char *bytes, size_t length, void *data) {
  const Delivery *delivery = data;
  TextWriter writer = delivery->text->writer;
  writer.write(mlirStringRefCreate(bytes, length), delivery->turn, writer.data);
  if (delivery->turn == BRAID_TURN_WRITE)
    extend_tail(delivery->sink, &delivery->text->path, mlirStringRefCreate(bytes, length), writer);
}

void braid__sink_deliver(Sink *sink, WaitingText *text, BraidTurn turn) {
  Delivery delivery = {sink, text, turn};
  if (turn == BRAID_TURN_DROP)
    deliver_bytes("", 0, &delivery);
  else if (text->bytes)
    deliver_bytes(text->bytes, text->length, &delivery);
  else if (braid__spool_view(&sink->spool, text->offset, text->length, deliver_bytes, &delivery) &&
           turn == BRAID_TURN_WRITE)
    braid__out_of_memory();
}

void braid__sink_release(Sink *sink, WaitingText *text, BraidTurn turn) {
  braid__sink_lock(sink);
  braid__sink_deliver(sink, text, turn_for(sink, turn));
  forget(sink, text);
  braid__sink_unlock(sink);
}
