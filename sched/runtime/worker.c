/* How threads become workers and stop being them. */
#include "runtime/worker.h"

#include "support/hash.h"
#include "support/stack.h"
#include "trace/events.h"

BRAID_THREAD_LOCAL Worker *braid__this_worker;
BRAID_THREAD_LOCAL void *braid__task_local;

void braid__worker_init(Worker *worker, BraidScheduler *scheduler, int index) {
  worker->scheduler = scheduler;
  worker->index = index;
  worker->token = NO_TOKEN;
  worker->lineage.key = index == 0 ? ROOT_KEY : 0;
  worker->random = braid__mix(scheduler->seed) ^ braid__mix((uint64_t)index);
  atomic_init(&worker->state, index > 0 ? WORKER_UNSTARTED : WORKER_AWAKE);
  atomic_init(&worker->taken, index != 0);
}

void braid__worker_destroy(Worker *worker) {
  assert(!worker->inside && worker->token == NO_TOKEN);
  for (BraidTask *task; (task = worker->free_tasks); free(task))
    worker->free_tasks = task->next;
  for (BraidGroup *group; (group = worker->free_groups); free(group))
    worker->free_groups = group->next_free;
}

/* Acquire: the new thread inherits what the last one left in the worker, and in its deque. */
static bool try_take(Worker *worker) {
  return !atomic_exchange_explicit(&worker->taken, true, memory_order_acquire);
}

static Worker *find_place(BraidScheduler *scheduler) {
  if (try_take(&scheduler->workers[0]))
    return &scheduler->workers[0];
  Worker *first = atomic_load(&scheduler->roster);
  for (Worker *guest = first; guest->index == NO_INDEX; guest = guest->next)
    if (try_take(guest))
      return guest;
  Worker *guest = BRAID_NEW_ALIGNED(Worker, 1);
  braid__worker_init(guest, scheduler, NO_INDEX);
  do
    guest->next = first;
  while (!atomic_compare_exchange_weak(&scheduler->roster, &first, guest));
  return guest;
}

Worker *braid__worker_attach(BraidScheduler *scheduler) {
  Worker *worker = find_place(scheduler);
  assert(worker->holds == 0);
  worker->outer = braid__this_worker;
  braid__this_worker = worker;
  if (worker->index == 0)
    braid__placement_arrive(scheduler->placement, 0);
  return worker;
}

void braid__worker_detach(Worker *worker) {
  assert(worker->index <= 0 && !worker->inside);
  Worker **link = &braid__this_worker;
  while (*link != worker)
    link = &(*link)->outer;
  *link = worker->outer;
  if (worker->index == 0)
    braid__placement_leave(worker->scheduler->placement, 0);
  atomic_store_explicit(&worker->taken, false, memory_order_release);
}

static void *thread_main(void *data) {
  Worker *self = data;
  braid__this_worker = self;
  self->holds = 1;
  char *name = braid__format("braid-%d", self->index);
  pthread_setname_np(pthread_self(), name);
  free(name);
  if (self->scheduler->trace)
    braid__trace_name_worker(self->scheduler->trace, (unsigned)self->index);
  braid__placement_arrive(self->scheduler->placement, (unsigned)self->index);
  void *signal_stack = braid__signal_stack_begin();
  braid__serve(self);
  braid__signal_stack_end(signal_stack);
  return NULL;
}

static void give_up_on_unstarted(BraidScheduler *scheduler) {
  for (unsigned i = 1; i < scheduler->num_workers; i++) {
    unsigned unstarted = WORKER_UNSTARTED;
    if (atomic_compare_exchange_strong(&scheduler->workers[i].state, &unstarted, WORKER_FAILED))
      atomic_fetch_sub(&scheduler->idle, 1);
  }
}

bool braid__worker_start(Worker *worker) {
  BraidScheduler *scheduler = worker->scheduler;
  atomic_fetch_add(&scheduler->tokenless, scheduler->needs_tokens);
  pthread_mutex_lock(&scheduler->lock);
  bool is_wanted = !atomic_load(&scheduler->stopping);
  int error = is_wanted ? braid__start_deep_thread(&worker->thread, thread_main, worker) : 0;
  bool started = is_wanted && !error;
  if (error)
    atomic_store_explicit(&scheduler->thread_error, error, memory_order_relaxed);
  worker->has_thread = started;
  pthread_mutex_unlock(&scheduler->lock);

  if (started) {
    atomic_fetch_add_explicit(&scheduler->threads_started, 1, memory_order_relaxed);
  } else {
    atomic_fetch_sub(&scheduler->tokenless, scheduler->needs_tokens);
    atomic_store(&worker->state, WORKER_FAILED);
    give_up_on_unstarted(scheduler);
  }
  return started;
}
