#include "commands/plot.h"

#include "format.h"

#include <math.h>

/* In pixels. The legend is to the right of the axes. */
enum { LEFT = 56, RIGHT = 520, TOP = 20, BOTTOM = 340, WIDTH = 760, HEIGHT = 390, LINE = 20 };

/* Okabe and Ito's, which the colour-blind can tell apart. */
static const char *const colors[] = {"#000000", "#999999", "#0072b2", "#e69f00",
                                     "#009e73", "#d55e00", "#cc79a7", "#56b4e9"};

static void add_label(Text *out, double x, double y, const char *anchor, const char *label) {
  Text safe = {0};
  format_name(&safe, label);
  braid__text_printf(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
  for (const char *next = braid__text_string(&safe); *next; next++)
    if (strchr("<>&", *next))
      braid__text_printf(out, "&#%d;", *next);
    else
      braid__text_add(out, next, 1);
  braid__text_puts(out, "</text>\n");
  free(safe.data);
}

static void add_number(Text *out, double x, double y, const char *anchor, double number) {
  char *label = braid__format("%g", number);
  add_label(out, x, y, anchor, label);
  free(label);
}

static double x_of(const Plot *plot, size_t point) {
  double first = plot->workers[0], octaves = log2(plot->workers[plot->num_points - 1] / first);
  return LEFT + (RIGHT - LEFT) * (octaves > 0 ? log2(plot->workers[point] / first) / octaves : 0.5);
}

static double y_of(double speedup, double top) { return BOTTOM - (BOTTOM - TOP) * speedup / top; }

/* Returns the speed-up at the top. */
static double add_axes(Text *out, const Plot *plot) {
  double best = 1;
  for (size_t i = 0; i < plot->num_series; i++)
    for (size_t j = 0; j < plot->num_points; j++)
      best = BRAID_MAX(best, ratio(plot->serial_ns, plot->series[i].wall_ns[j]));
  double step = exp2(ceil(log2(best / 8)));
  unsigned steps = (unsigned)ceil(best / step);
  for (unsigned i = 0; i <= steps; i++) {
    double y = y_of(i, steps);
    braid__text_printf(out, "<path d=\"M%d %.1fH%d\" stroke=\"#ddd\"/>\n", LEFT, y, RIGHT);
    add_number(out, LEFT - 8, y + 4, "end", i * step);
  }
  for (size_t i = 0; i < plot->num_points; i++)
    add_number(out, x_of(plot, i), BOTTOM + 18, "middle", plot->workers[i]);
  add_label(out, (LEFT + RIGHT) / 2.0, HEIGHT - 10, "middle", "workers");
  braid__text_puts(out, "<g transform=\"rotate(-90)\">");
  add_label(out, -(TOP + BOTTOM) / 2.0, 16, "middle", "simulated speed-up over one worker");
  braid__text_puts(out, "</g>\n");
  return steps * step;
}

static void add_series(Text *out, const Plot *plot, size_t index, double top) {
  const Series *series = &plot->series[index];
  const char *color = colors[index % BRAID_COUNT(colors)];
  size_t legend = TOP + LINE * index;
  braid__text_printf(out, "<path fill=\"none\" stroke=\"%s\" stroke-width=\"2\"%s d=\"M%d %zuh24",
                     color, series->is_dashed ? " stroke-dasharray=\"6 4\"" : "", RIGHT + 20,
                     legend);
  Text dots = {0};
  for (size_t i = 0; i < plot->num_points; i++) {
    double x = x_of(plot, i), y = y_of(ratio(plot->serial_ns, series->wall_ns[i]), top);
    braid__text_printf(out, "%c%.1f %.1f", i ? 'L' : 'M', x, y);
    braid__text_printf(&dots, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\"/>", x, y, color);
  }
  braid__text_printf(out, "\"/>\n%s\n", braid__text_string(&dots));
  add_label(out, RIGHT + 50, (double)legend + 4, "start", series->name);
  free(dots.data);
}

void plot_write(Text *out, const Plot *plot) {
  braid__text_printf(out,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                     "font-family=\"sans-serif\" font-size=\"13\">\n"
                     "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
                     WIDTH, HEIGHT);
  double top = add_axes(out, plot);
  for (size_t i = 0; i < plot->num_series; i++)
    add_series(out, plot, i, top);
  braid__text_puts(out, "</svg>\n");
}
