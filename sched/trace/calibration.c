#include "trace/calibration.h"

#include "braid/scheduler.h"
#include "support/text.h"

/* A file that claims more is taken to mean these, so that no sum overflows. */
enum { MAX_COST_NS = 1000000000, MAX_SLOWDOWN = BRAID_MAX_WORKERS };

static const struct {
  const char *key;
  size_t offset;
} costs[] = {{"spawn_ns", offsetof(BraidCalibration, spawn_ns)},
             {"steal_ns", offsetof(BraidCalibration, steal_ns)},
             {"wake_ns", offsetof(BraidCalibration, wake_ns)},
             {"lock_ns", offsetof(BraidCalibration, lock_ns)}};

static uint64_t *cost_in(const BraidCalibration *calibration, size_t index) {
  return (uint64_t *)((char *)calibration + costs[index].offset);
}

void braid__trace_note_calibration(BraidTrace *trace, const BraidCalibration *calibration) {
  for (size_t i = 0; i < BRAID_COUNT(costs); i++)
    braid_trace_note(trace,
                     (BraidTraceArg){costs[i].key, .number = (int64_t)*cost_in(calibration, i)});
  braid_trace_note(trace, (BraidTraceArg){"calibrated_cores", .number = calibration->cores});
  Text text = {0};
  for (unsigned point = 0; 1u << point < calibration->cores; point++)
    braid__text_printf(&text, "%s%.0f", point ? " " : "", 1000 * calibration->slowdowns[point]);
  braid_trace_note(trace,
                   (BraidTraceArg){"slowdowns", braid__text_string(&text), .length = text.length});
  free(text.data);
}

void braid__calibration_read_fact(BraidCalibration *calibration, const BraidTraceArg *fact) {
  for (size_t i = 0; i < BRAID_COUNT(costs); i++)
    if (strcmp(fact->key, costs[i].key) == 0)
      *cost_in(calibration, i) = (uint64_t)BRAID_MIN(fact->number, MAX_COST_NS);
  if (strcmp(fact->key, "calibrated_cores") == 0)
    calibration->cores = (unsigned)BRAID_MIN(fact->number, BRAID_MAX_WORKERS);
  if (strcmp(fact->key, "slowdowns") != 0 || !fact->text)
    return;
  char *next = (char *)fact->text;
  for (unsigned point = 0; point < BRAID_SLOWDOWN_POINTS; point++) {
    double slowdown = (double)strtoul(next, &next, 10) / 1000;
    calibration->slowdowns[point] = BRAID_MIN(slowdown, MAX_SLOWDOWN);
  }
}
