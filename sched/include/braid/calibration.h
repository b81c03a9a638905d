/* What scheduling costs on a machine, and how much its cores slow each other down. The simulator
 * uses these; docs/reference/simulation.md says how each is measured. */
#ifndef BRAID_CALIBRATION_H
#define BRAID_CALIBRATION_H

#include "braid/version.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { BRAID_SLOWDOWN_POINTS = 10 };

/* Zero is a machine on which all of this is free. */
typedef struct BraidCalibration {
  uint64_t spawn_ns; /* to make a task and run it on the same worker */
  uint64_t steal_ns; /* more, if another worker runs it */
  uint64_t wake_ns;  /* more again, if that worker was asleep */
  uint64_t lock_ns;  /* for each use of a queue that all cores share */
  unsigned cores;    /* the most that were measured together */
  /* How many times as long work takes while 2, 4, 8, ... cores are busy. The last point that counts
   * is for `cores`, even if that is not a power of two. */
  double slowdowns[BRAID_SLOWDOWN_POINTS];
} BraidCalibration;

/* Does under a millisecond of the kind of work that is to be predicted, about the same each time.
 * Calls that run at once have different workers, which are below BRAID_MAX_WORKERS. */
typedef void (*BraidCalibrationStep)(void *data, unsigned worker);

/* Measures the usable CPUs, which should have nothing else to do. It takes two seconds for each
 * doubling of the cores. */
void braid_calibrate(BraidCalibration *calibration, BraidCalibrationStep step, void *data);

/* Interpolates between the points. Beyond the last, cores are taken to slow down no further. */
double braid_calibration_slowdown(const BraidCalibration *calibration, unsigned busy_cores);

#ifdef __cplusplus
}
#endif
#endif
