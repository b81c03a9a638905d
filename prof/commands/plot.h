/* A chart of speed-ups over numbers of workers, as SVG. */
#ifndef BRAID_PROF_PLOT_H
#define BRAID_PROF_PLOT_H

#include "support/text.h"

typedef struct Series {
  const char *name;
  const uint64_t *wall_ns; /* for each number of workers */
  bool is_dashed;
} Series;

typedef struct Plot {
  const unsigned *workers; /* ascending */
  size_t num_points;
  const Series *series;
  size_t num_series;
  uint64_t serial_ns; /* what the speed-ups are over */
} Plot;

void plot_write(Text *out, const Plot *plot);

#endif
