/* A director thread hands the turn to the ready task whose next move is the earliest, and waits
 * until that task gives it back: at a boundary where its move ends, at a fork, or at its end.
 *
 * A task may instead block, on a lock that a held task has. Linux says where a thread sleeps, so
 * the director sees that, leaves it there, and gives the turn to held tasks until the blocked one
 * comes to a boundary. A task that spins is given its patience; after that nothing more is held. So
 * the explorer adds no wait that some other schedule would not have had. Before each choice, every
 * task that is running has come to rest, which makes the choices repeat.
 *
 * One lock guards everything but a task's own fields. */
#include "explore/explorer.h"

#include "replay/script.h"
#include "runtime/loop.h"
#include "runtime/worker.h"
#include "support/os.h"
#include "support/stack.h"
#include "support/thread_state.h"
#include "trace/events.h"

#include <semaphore.h>

/* The director looks at a running task after this long, and then ever less often. */
enum { FIRST_NAP_NS = 100 * 1000, LAST_NAP_NS = 10 * 1000 * 1000 };
/* One look may catch a task in a moment's wait for the allocator or the loader. */
enum { LOOKS_AT_BLOCKED = 3 };

typedef struct Explorer Explorer;

/* A thread for one task at a time. */
typedef struct Carrier {
  Explorer *explorer;
  pthread_t thread;
  _Atomic(pid_t) id; /* 0 until it has started */
  sem_t turn;
  ExploredTask *task; /* null tells it to end */
} Carrier;

/* A move's rank is twice its index, which leaves room after each for the tasks that have none. */
typedef struct RankedMove {
  Move move;
  size_t rank;
  bool is_met;
} RankedMove;

struct ExploredTask {
  /* Constant. */
  Explorer *explorer;
  ExploredTask *parent;
  Batch *batch;  /* null for the root */
  size_t number; /* in the census */
  unsigned level;
  size_t last_rank; /* once it has no move left */

  /* Its own. */
  Lineage lineage;
  uint32_t segment;

  RankedMove *move; /* the present one, or null */
  Carrier *carrier; /* from its start */
  ExploredTask *children;
  size_t unfinished; /* of those */
  bool is_overdue;
};

typedef BRAID_ARRAY(ExploredTask *) Tasks;
typedef BRAID_ARRAY(Carrier *) Carriers;

struct Explorer {
  Exploration *exploration;
  BRAID_ARRAY(RankedMove) moves; /* by key, and then by rank */

  pthread_mutex_t lock;
  pthread_cond_t changed;
  uint64_t changes;
  Tasks ready;           /* the next to run comes last */
  Tasks running;         /* `current`, and those that had blocked when they lost the turn */
  ExploredTask *current; /* has the turn; may be null */
  Carriers carriers, idle_carriers;
  size_t num_tasks;
  bool holds_none, has_ended;
};

BRAID_THREAD_LOCAL ExploredTask *braid__explored_task;

static size_t rank_of(const ExploredTask *task) {
  return task->move ? task->move->rank : task->last_rank;
}

/* Among equal ranks this is a serial run's order. */
static bool goes_before(const ExploredTask *a, const ExploredTask *b) {
  if (rank_of(a) != rank_of(b))
    return rank_of(a) < rank_of(b);
  return a->level != b->level ? a->level > b->level : a->number < b->number;
}

static void remove_at(Tasks *tasks, size_t index) {
  memmove((void *)&tasks->items[index], (void *)&tasks->items[index + 1],
          (--tasks->count - index) * sizeof(ExploredTask *));
}

static void make_ready(Explorer *explorer, ExploredTask *task) {
  Tasks *ready = &explorer->ready;
  size_t low = 0, high = ready->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (goes_before(task, ready->items[middle]))
      low = middle + 1;
    else
      high = middle;
  }
  BRAID_PUSH(*ready, task);
  memmove((void *)&ready->items[low + 1], (void *)&ready->items[low],
          (ready->count - 1 - low) * sizeof(ExploredTask *));
  ready->items[low] = task;
}

/* Tasks */

static void stop_running(ExploredTask *task) {
  Explorer *explorer = task->explorer;
  size_t index = 0;
  while (explorer->running.items[index] != task)
    index++;
  remove_at(&explorer->running, index);
  if (explorer->current == task)
    explorer->current = NULL;
  task->is_overdue = false;
  explorer->changes++;
  pthread_cond_signal(&explorer->changed);
}

static void unlock_and_await_turn(Explorer *explorer, Carrier *carrier) {
  pthread_mutex_unlock(&explorer->lock);
  while (sem_wait(&carrier->turn) != 0)
    continue;
}

/* Returns whether that ends its move. */
static bool end_segment(ExploredTask *task) {
  Explorer *explorer = task->explorer;
  task->segment++;
  if (!task->move || task->segment < task->move->move.until || explorer->holds_none)
    return false;
  RankedMove *next = task->move + 1;
  bool has_next =
      next < explorer->moves.items + explorer->moves.count && next->move.key == task->lineage.key;
  task->move = has_next ? next : NULL;
  return true;
}

void braid__boundary(void) {
  ExploredTask *task = braid__explored_task;
  if (!task)
    return;
  Explorer *explorer = task->explorer;
  pthread_mutex_lock(&explorer->lock);
  bool is_alone = explorer->running.count == 1 && explorer->current == task;
  if (!end_segment(task) && (is_alone || explorer->holds_none)) {
    explorer->changes++;
    pthread_mutex_unlock(&explorer->lock);
    return;
  }
  make_ready(explorer, task);
  stop_running(task);
  unlock_and_await_turn(explorer, task->carrier);
}

Segment braid__explored_segment(void) {
  const ExploredTask *task = braid__explored_task;
  return task ? (Segment){task->lineage.key, task->segment} : (Segment){0};
}

Lineage *braid__explored_lineage(void) { return &braid__explored_task->lineage; }

/* Returns the task's first move, or null, and raises `*last_rank` to that of its last. */
static RankedMove *meet_moves(Explorer *explorer, uint64_t key, size_t *last_rank) {
  RankedMove *moves = explorer->moves.items;
  size_t first = 0, end = explorer->moves.count;
  while (first < end) {
    size_t middle = first + (end - first) / 2;
    if (moves[middle].move.key < key)
      first = middle + 1;
    else
      end = middle;
  }
  for (; end < explorer->moves.count && moves[end].move.key == key; end++) {
    moves[end].is_met = true;
    *last_rank = BRAID_MAX(*last_rank, moves[end].rank);
  }
  return first < end ? &moves[first] : NULL;
}

static void count_in(Census *census, const ExploredTask *task, size_t index, size_t count) {
  const ExploredTask *parent = task->parent;
  BRAID_PUSH(census->tasks, (CountedTask){task->lineage.key, parent->number, task->number - index,
                                          count, parent->segment, .level = task->level,
                                          .summary = census->summaries.length});
  char *summary = braid__summarize_task(braid_task_info(task->batch->task));
  braid__text_add(&census->summaries, summary, strlen(summary) + 1);
  free(summary);
}

static void release(ExploredTask *task) {
  BraidTrace *trace = task->batch->run->scheduler->trace;
  if (trace)
    braid__trace_spawn(trace, task->batch->task);
  make_ready(task->explorer, task);
}

static void make_children(ExploredTask *parent, LoopRun *run) {
  Explorer *explorer = parent->explorer;
  size_t count = parent->unfinished = run->batches.count, last_rank = 0;
  ExploredTask *children = parent->children = BRAID_NEW_ARRAY(ExploredTask, count);
  bool has_moves = false;
  for (size_t i = 0; i < count; i++) {
    Batch *batch = &run->batches.items[i];
    children[i] = (ExploredTask){explorer,
                                 parent,
                                 batch,
                                 explorer->num_tasks++,
                                 parent->level + 1,
                                 .lineage.key = batch->task->key,
                                 .move = meet_moves(explorer, batch->task->key, &last_rank)};
    has_moves |= children[i].move != NULL;
    if (explorer->exploration->census)
      count_in(explorer->exploration->census, &children[i], i, count);
  }
  for (size_t i = count; i-- > 0;) {
    children[i].last_rank = has_moves ? last_rank + 1 : rank_of(parent);
    if (atomic_load(&children[i].batch->blockers) == 0)
      release(&children[i]);
  }
}

void braid__explore_loop(LoopRun *run) {
  ExploredTask *task = braid__explored_task;
  pthread_mutex_lock(&task->explorer->lock);
  make_children(task, run);
  end_segment(task);
  stop_running(task);
  unlock_and_await_turn(task->explorer, task->carrier);
  free(task->children);
}

/* The parent may free the task as soon as the lock is released. */
static void finish(ExploredTask *task) {
  ExploredTask *parent = task->parent;
  const LoopRun *run = task->batch->run;
  size_t index = task->batch->first;
  for (size_t i = run->successors ? run->first_successor[index] : 0;
       run->successors && i < run->first_successor[index + 1]; i++)
    if (atomic_fetch_sub(&run->batches.items[run->successors[i]].blockers, 1) == 1)
      release(&parent->children[run->successors[i]]);
  Census *census = task->explorer->exploration->census;
  if (census)
    census->tasks.items[task->number].boundaries = task->segment;
  if (--parent->unfinished == 0)
    make_ready(task->explorer, parent);
  stop_running(task);
}

static void run_task(ExploredTask *task) {
  const Batch *batch = task->batch;
  const BraidLoop *loop = batch->run->loop;
  BraidTrace *trace = batch->run->scheduler->trace;
  BraidTraceMark start = trace ? braid__trace_begin_task(trace, batch->task) : (BraidTraceMark){0};
  braid__explored_task = task;
  loop->body(loop->data, batch->first);
  braid__explored_task = NULL;
  if (trace)
    braid__trace_end_task(trace, start, batch->task);
}

static void *carry(void *data) {
  Carrier *self = data;
  Explorer *explorer = self->explorer;
  self->id = gettid();
  void *signal_stack = braid__signal_stack_begin();
  for (ExploredTask *task = self->task; task; task = self->task) {
    run_task(task);
    pthread_mutex_lock(&explorer->lock);
    finish(task);
    BRAID_PUSH(explorer->idle_carriers, self);
    unlock_and_await_turn(explorer, self);
  }
  braid__signal_stack_end(signal_stack);
  return NULL;
}

/* The director */

static bool start_carrier(Explorer *explorer, ExploredTask *task) {
  Carrier *carrier = task->carrier = BRAID_NEW(Carrier);
  carrier->explorer = explorer;
  carrier->task = task;
  sem_init(&carrier->turn, false, 0);
  if (braid__start_deep_thread(&carrier->thread, carry, carrier) == 0) {
    BRAID_PUSH(explorer->carriers, carrier);
    return true;
  }
  free(carrier);
  task->carrier = NULL;
  return false;
}

/* Returns false if the task needs a thread, and there is none to be had. */
static bool give_turn(Explorer *explorer, size_t index) {
  ExploredTask *task = explorer->ready.items[index];
  if (!task->carrier && explorer->idle_carriers.count > 0) {
    task->carrier = explorer->idle_carriers.items[--explorer->idle_carriers.count];
    task->carrier->task = task;
  }
  if (task->carrier)
    sem_post(&task->carrier->turn);
  else if (!start_carrier(explorer, task))
    return false;
  remove_at(&explorer->ready, index);
  BRAID_PUSH(explorer->running, task);
  explorer->current = task;
  return true;
}

/* Returns the ready task that is likeliest to free a lock, or a thread: the first that is held, or
 * else the first of the deepest, for which an open task is waiting. */
static size_t choose_to_unblock(const Explorer *explorer) {
  ExploredTask **ready = explorer->ready.items;
  size_t deepest = explorer->ready.count - 1;
  for (size_t i = explorer->ready.count; i-- > 0;) {
    if (ready[i]->carrier)
      return i;
    deepest = ready[i]->level > ready[deepest]->level ? i : deepest;
  }
  return deepest;
}

/* It releases the lock, on which a task would otherwise seem to be blocked. */
static bool are_all_blocked(Explorer *explorer) {
  BRAID_ARRAY(pid_t) threads = {0};
  BRAID_EACH (task, explorer->running)
    if (!(*task)->is_overdue)
      BRAID_PUSH(threads, (*task)->carrier->id);
  uint64_t changes = explorer->changes;
  pthread_mutex_unlock(&explorer->lock);
  size_t blocked = 0;
  while (blocked < threads.count && braid__thread_state(threads.items[blocked]) >= THREAD_WAITS)
    blocked++;
  free(threads.items);
  pthread_mutex_lock(&explorer->lock);
  return blocked == threads.count && changes == explorer->changes;
}

/* The director's, since the last change. */
typedef struct Watch {
  uint64_t changes, nap_ns, napped_ns, blocked_ns;
  unsigned blocked_looks;
} Watch;

/* Naps are added up, and not timed, so that a stop in a debugger is one nap. */
static void await_rest(Explorer *explorer) {
  Watch watch = {explorer->changes, .nap_ns = FIRST_NAP_NS};
  while (explorer->running.count > 0) {
    if (watch.changes != explorer->changes)
      watch = (Watch){explorer->changes, .nap_ns = FIRST_NAP_NS};
    if (explorer->ready.count == 0) {
      pthread_cond_wait(&explorer->changed, &explorer->lock);
      continue;
    }
    if (watch.napped_ns > explorer->exploration->patience_ns) {
      BRAID_EACH (task, explorer->running)
        (*task)->is_overdue = true;
      explorer->holds_none = true;
      break;
    }
    bool looks = watch.napped_ns > 0 || !explorer->current;
    watch.blocked_looks = looks && are_all_blocked(explorer) ? watch.blocked_looks + 1 : 0;
    if (watch.blocked_looks >= (explorer->current ? LOOKS_AT_BLOCKED : 1) &&
        watch.blocked_ns >= explorer->exploration->grace_ns)
      break;
    if (watch.changes != explorer->changes)
      continue;
    braid__cond_wait_until(&explorer->changed, &explorer->lock, braid__wall_ns() + watch.nap_ns);
    watch.napped_ns += watch.nap_ns;
    watch.blocked_ns = watch.blocked_looks ? watch.blocked_ns + watch.nap_ns : 0;
    watch.nap_ns = watch.blocked_looks ? FIRST_NAP_NS : BRAID_MIN(2 * watch.nap_ns, LAST_NAP_NS);
  }
  explorer->exploration->waits += explorer->current != NULL;
}

static void *direct(void *data) {
  Explorer *explorer = data;
  pthread_mutex_lock(&explorer->lock);
  for (await_rest(explorer); !explorer->has_ended; await_rest(explorer)) {
    bool follows_schedule = explorer->running.count == 0 && !explorer->holds_none;
    if (!(follows_schedule && give_turn(explorer, explorer->ready.count - 1)) &&
        !give_turn(explorer, choose_to_unblock(explorer)))
      braid__out_of_memory();
  }
  pthread_mutex_unlock(&explorer->lock);
  return NULL;
}

static int compare_moves(const void *left, const void *right) {
  const RankedMove *a = left, *b = right;
  return a->move.key != b->move.key ? BRAID_COMPARE(a->move.key, b->move.key)
                                    : BRAID_COMPARE(a->rank, b->rank);
}

static void close_explorer(Explorer *explorer) {
  BRAID_EACH (carrier, explorer->carriers) {
    (*carrier)->task = NULL;
    sem_post(&(*carrier)->turn);
    pthread_join((*carrier)->thread, NULL);
    free(*carrier);
  }
  explorer->exploration->missed_moves = 0;
  BRAID_EACH (move, explorer->moves)
    explorer->exploration->missed_moves += !move->is_met;
  free((void *)explorer->carriers.items);
  free((void *)explorer->idle_carriers.items);
  free((void *)explorer->ready.items);
  free((void *)explorer->running.items);
  free(explorer->moves.items);
}

void braid__explore(Exploration *exploration, BraidTaskFn root, void *data) {
  Explorer explorer = {exploration, .lock = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER, .num_tasks = 1};
  BRAID_EACH (move, *exploration->schedule)
    BRAID_PUSH(explorer.moves, (RankedMove){*move, .rank = 2 * explorer.moves.count});
  BRAID_SORT(explorer.moves, compare_moves);
  if (exploration->census)
    BRAID_PUSH(exploration->census->tasks, (CountedTask){.key = ROOT_KEY, .count = 1});

  Carrier caller = {.id = gettid()};
  sem_init(&caller.turn, false, 0);
  ExploredTask task = {&explorer, .last_rank = SIZE_MAX, .lineage.key = ROOT_KEY,
                       .carrier = &caller};
  BRAID_PUSH(explorer.running, &task);
  explorer.current = &task;
  pthread_t director;
  if (pthread_create(&director, NULL, direct, &explorer) != 0)
    braid__out_of_memory();

  braid__explored_task = &task;
  root(data);
  braid__explored_task = NULL;
  pthread_mutex_lock(&explorer.lock);
  explorer.has_ended = true;
  stop_running(&task);
  pthread_mutex_unlock(&explorer.lock);
  pthread_join(director, NULL);
  close_explorer(&explorer);
}
