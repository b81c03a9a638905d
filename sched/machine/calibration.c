/* Each figure is the median of many short trials, since a machine's speed drifts. No trial waits
 * for a thread without a deadline, so a worker that cannot start only spoils the figures. */
#include "braid/calibration.h"

#include "runtime/sleep.h"
#include "support/os.h"

enum {
  /* More trials, or longer ones, are steadier and keep the user waiting. */
  TRIALS = 9,
  TRIAL_NS = 120000000, /* a core that has just woken is slow for some tens of milliseconds */
  SHORT_TRIAL_NS = 2000000,
  TASKS_PER_TRIAL = 512,
};

static int compare_doubles(const void *a, const void *b) {
  return BRAID_COMPARE(*(const double *)a, *(const double *)b);
}

static double median_of(double (*trial)(BraidScheduler *, void *), unsigned workers, void *data) {
  BraidScheduler *scheduler =
      braid_scheduler_create(&(BraidSchedulerOptions){workers, .ignores_jobserver = true});
  double results[TRIALS];
  for (size_t i = 0; i < TRIALS; i++)
    results[i] = trial(scheduler, data);
  braid_scheduler_destroy(scheduler);
  qsort(results, TRIALS, sizeof *results, compare_doubles);
  return results[TRIALS / 2];
}

static void do_nothing(void *data) { (void)data; }

static double time_spawn(BraidScheduler *scheduler, void *data) {
  uint64_t start_ns = braid__wall_ns();
  BraidGroup *group = braid_group_open(scheduler);
  for (size_t i = 0; i < TASKS_PER_TRIAL; i++)
    braid_group_spawn(group, do_nothing, data);
  braid_group_join(group);
  return (double)(braid__wall_ns() - start_ns) / TASKS_PER_TRIAL;
}

static void raise_flag(void *flag) { atomic_store((atomic_bool *)flag, true); }

/* From a spawn until the other worker has run the task. */
static double time_handing_over(BraidScheduler *scheduler) {
  atomic_bool has_run = false;
  BraidGroup *group = braid_group_open(scheduler);
  uint64_t start_ns = braid__wall_ns(), elapsed_ns = 0;
  braid_group_spawn(group, raise_flag, &has_run);
  while (!atomic_load(&has_run) && elapsed_ns < SHORT_TRIAL_NS)
    elapsed_ns = braid__wall_ns() - start_ns;
  braid_group_join(group);
  return (double)elapsed_ns;
}

static double time_steal(BraidScheduler *scheduler, void *data) {
  (void)data;
  time_handing_over(scheduler); /* which leaves the other worker polling */
  return time_handing_over(scheduler);
}

static double time_wake(BraidScheduler *scheduler, void *data) {
  (void)data;
  for (uint64_t end_ns = braid__wall_ns() + SHORT_TRIAL_NS; braid__wall_ns() < end_ns;)
    continue;
  return time_handing_over(scheduler);
}

/* Workers that repeat a step until a deadline. */
typedef struct Race {
  BraidCalibrationStep step;
  void *data;
  uint64_t start_ns, end_ns;
  _Atomic(uint64_t) steps_in_an_hour; /* at the pace that each kept */
} Race;

static const double hour_ns = 3600e9;

static void run_until_deadline(void *data, size_t index) {
  Race *race = data;
  uint64_t steps = 0, now_ns;
  for (; (now_ns = braid__wall_ns()) < race->end_ns; steps++)
    race->step(race->data, (unsigned)index);
  atomic_fetch_add(&race->steps_in_an_hour,
                   (uint64_t)((double)steps * hour_ns / (double)(now_ns - race->start_ns)));
}

/* Returns the time for each step, counting those of all workers. */
static double time_race(BraidScheduler *scheduler, unsigned workers, uint64_t ns, Race race) {
  race.start_ns = braid__wall_ns();
  race.end_ns = race.start_ns + ns;
  braid_loop_run(scheduler, &(BraidLoop){workers, run_until_deadline, .data = &race});
  return race.steps_in_an_hour ? hour_ns / (double)race.steps_in_an_hour : (double)ns;
}

static void use_lock(void *queue, unsigned worker) {
  (void)worker;
  TaskQueue *shared = queue;
  pthread_mutex_lock(&shared->lock);
  atomic_fetch_add(&shared->length, 1);
  pthread_mutex_unlock(&shared->lock);
}

static double time_lock(BraidScheduler *scheduler, void *queue) {
  return time_race(scheduler, braid_scheduler_workers(scheduler), SHORT_TRIAL_NS,
                   (Race){use_lock, .data = queue});
}

static double time_slowdown(BraidScheduler *scheduler, void *data) {
  const Race *race = data;
  unsigned workers = braid_scheduler_workers(scheduler);
  double alone = time_race(scheduler, 1, TRIAL_NS, *race);
  return workers * time_race(scheduler, workers, TRIAL_NS, *race) / alone;
}

static unsigned cores_at(unsigned cores, unsigned point) { return BRAID_MIN(2u << point, cores); }

static void measure_slowdowns(BraidCalibration *calibration, Race race) {
  for (unsigned point = 0, cores = 1; cores < calibration->cores; point++) {
    cores = cores_at(calibration->cores, point);
    double slowdown = median_of(time_slowdown, cores, &race);
    calibration->slowdowns[point] = BRAID_MAX(slowdown, 1);
  }
}

static uint64_t excess(double ns, uint64_t base_ns) {
  return (uint64_t)ns - BRAID_MIN((uint64_t)ns, base_ns);
}

void braid_calibrate(BraidCalibration *calibration, BraidCalibrationStep step, void *data) {
  unsigned cores = braid_default_workers();
  *calibration = (BraidCalibration){(uint64_t)median_of(time_spawn, 1, NULL),
                                    .cores = BRAID_MIN(cores, BRAID_MAX_WORKERS)};
  if (cores == 1)
    return;
  calibration->steal_ns = excess(median_of(time_steal, 2, NULL), calibration->spawn_ns);
  calibration->wake_ns =
      excess(median_of(time_wake, 2, NULL), calibration->spawn_ns + calibration->steal_ns);
  TaskQueue queue;
  braid__queue_init(&queue);
  calibration->lock_ns = (uint64_t)median_of(time_lock, calibration->cores, &queue);
  braid__queue_destroy(&queue);
  measure_slowdowns(calibration, (Race){step, .data = data});
}

double braid_calibration_slowdown(const BraidCalibration *calibration, unsigned busy_cores) {
  double slowdown = 1;
  unsigned busy = BRAID_MIN(busy_cores, calibration->cores);
  for (unsigned point = 0, below = 1; below < busy && point < BRAID_SLOWDOWN_POINTS; point++) {
    unsigned above = cores_at(calibration->cores, point);
    double share = (double)(BRAID_MIN(busy, above) - below) / (above - below);
    slowdown += share * (BRAID_MAX(calibration->slowdowns[point], 1) - slowdown);
    below = above;
  }
  return slowdown;
}
