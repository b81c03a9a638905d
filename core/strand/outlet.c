#include "strand/outlet.h"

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

Outlet *braid__outlet_create(void) {
  Outlet *outlet = BRAID_NEW(Outlet);
  outlet->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  return outlet;
}

void braid__outlet_destroy(Outlet *outlet) {
  assert(!outlet->oldest && !outlet->spool.is_open);
  pthread_mutex_destroy(&outlet->lock);
  free(outlet->tail.data);
  free(outlet->tail_path.items);
  free(outlet);
}

static bool is_being_rescued(const Outlet *outlet) {
  OutletState state = atomic_load_explicit(&outlet->state, memory_order_relaxed);
  return state != OUTLET_OPEN && state != OUTLET_SPENT;
}

/* The rescuer gets the lock in any case; stopping before it only keeps that wait short. */
void braid__outlet_lock(Outlet *outlet) {
  while (is_being_rescued(outlet) && !is_rescuer && locks_held == 0)
    nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
  locks_held++;
  pthread_mutex_lock(&outlet->lock);
}

void braid__outlet_unlock(Outlet *outlet) {
  pthread_mutex_unlock(&outlet->lock);
  if (--locks_held > 0 || !postponed_signal)
    return;
  int number = postponed_signal;
  postponed_signal = 0;
  raise(number);
}

bool braid__outlet_postpone(int signal) {
  if (locks_held > 0)
    postponed_signal = signal;
  return locks_held > 0;
}

bool braid__outlet_close(Outlet *outlet) {
  bool was_open =
      atomic_compare_exchange_strong(&outlet->state, &(OutletState){OUTLET_OPEN}, OUTLET_CLOSING);
  is_rescuer |= was_open;
  return was_open;
}

bool braid__outlet_is_rescuer(void) { return is_rescuer; }

unsigned braid__outlet_progress(void) { return atomic_load(&pieces_written); }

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
static BraidTurn turn_for(const Outlet *outlet, BraidTurn wanted) {
  return outlet->state == OUTLET_SPENT && !is_rescuer ? BRAID_TURN_DROP : wanted;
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
static void extend_tail(Outlet *outlet, Path *path, MlirStringRef text, TextWriter writer) {
  if (outlet->state != OUTLET_OPEN && outlet->state != OUTLET_CLOSING)
    return;
  if (path->count == 0 || writer.data != stderr)
    return;
  if (writer.write != braid__write_diagnostic || !are_equal(path, &outlet->tail_path) ||
      outlet->tail.length + text.length > MAX_TAIL_BYTES) {
    Path old = outlet->tail_path;
    outlet->tail_path = *path;
    *path = old;
    outlet->tail.length = 0;
  }
  if (text.length <= MAX_TAIL_BYTES)
    braid__collect(text, &outlet->tail);
}

/* The holder of the lock may wake after the rescuer has given up on it. */
static void halt_if_seized(const Outlet *outlet) {
  while (outlet->state == OUTLET_SEIZED && !is_rescuer)
    pause();
}

static void list(Outlet *outlet, WaitingText *text) {
  halt_if_seized(outlet);
  text->older = outlet->newest;
  text->newer = NULL;
  *(outlet->newest ? &outlet->newest->newer : &outlet->oldest) = text;
  outlet->newest = text;
}

static void unlist(Outlet *outlet, const WaitingText *text) {
  halt_if_seized(outlet);
  *(text->older ? &text->older->newer : &outlet->oldest) = text->newer;
  *(text->newer ? &text->newer->older : &outlet->newest) = text->older;
}

static void forget(Outlet *outlet, WaitingText *text) {
  unlist(outlet, text);
  if (text->bytes)
    outlet->bytes_in_memory -= text->length;
  else if (--outlet->num_spooled == 0)
    braid__spool_clear(&outlet->spool);
  free(text->path.items);
  free(text->bytes);
  free(text);
}

void braid__outlet_write(Outlet *outlet, const Position *position, MlirStringRef text,
                         TextWriter writer, WaitingText *stand_in) {
  Path path = path_of(position);
  braid__outlet_lock(outlet);
  writer.write(text, turn_for(outlet, BRAID_TURN_WRITE), writer.data);
  extend_tail(outlet, stand_in ? &stand_in->path : &path, text, writer);
  if (stand_in)
    forget(outlet, stand_in);
  braid__outlet_unlock(outlet);
  free(path.items);
}

WaitingText *braid__outlet_keep(Outlet *outlet, const Position *position, MlirStringRef text,
                                TextWriter writer) {
  WaitingText *kept = BRAID_NEW(WaitingText);
  *kept = (WaitingText){.writer = writer, .path = path_of(position), .length = text.length};
  braid__outlet_lock(outlet);
  kept->offset = outlet->spool.length;
  /* If the disk is full, memory is better than losing the text. */
  if (text.length > 0 && outlet->bytes_in_memory + text.length > MAX_BYTES_IN_MEMORY &&
      braid__spool_add(&outlet->spool, text.data, text.length) == 0) {
    outlet->num_spooled++;
  } else {
    kept->bytes = braid__copy_string(text.data, text.length);
    outlet->bytes_in_memory += text.length;
    if (outlet->num_spooled == 0)
      braid__spool_clear(&outlet->spool);
  }
  list(outlet, kept);
  braid__outlet_unlock(outlet);
  return kept;
}

void braid__outlet_pass_up(Outlet *outlet, WaitingText *text) {
  braid__outlet_lock(outlet);
  assert(text->path.count > 1);
  text->path.count--;
  unlist(outlet, text);
  list(outlet, text);
  braid__outlet_unlock(outlet);
}

typedef struct Delivery {
  Outlet *outlet;
  WaitingText *text;
  BraidTurn turn;
} Delivery;

static void deliver_bytes(const char *bytes, size_t length, void *data) {
  const Delivery *delivery = data;
  TextWriter writer = delivery->text->writer;
  writer.write(mlirStringRefCreate(bytes, length), delivery->turn, writer.data);
  if (delivery->turn == BRAID_TURN_WRITE)
    extend_tail(delivery->outlet, &delivery->text->path, mlirStringRefCreate(bytes, length),
                writer);
}

void braid__outlet_deliver(Outlet *outlet, WaitingText *text, BraidTurn turn) {
  Delivery delivery = {outlet, text, turn};
  if (turn == BRAID_TURN_DROP)
    deliver_bytes("", 0, &delivery);
  else if (text->bytes)
    deliver_bytes(text->bytes, text->length, &delivery);
  else if (braid__spool_view(&outlet->spool, text->offset, text->length, deliver_bytes,
                             &delivery) &&
           turn == BRAID_TURN_WRITE)
    braid__out_of_memory();
}

void braid__outlet_release(Outlet *outlet, WaitingText *text, BraidTurn turn) {
  braid__outlet_lock(outlet);
  braid__outlet_deliver(outlet, text, turn_for(outlet, turn));
  forget(outlet, text);
  braid__outlet_unlock(outlet);
}
