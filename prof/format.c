#include "format.h"

#include <stdio.h>
#include <string.h>

enum { LINE_WIDTH = 96, BAR_WIDTH = 40 };

Word format_duration(uint64_t ns) {
  static const char *const units[] = {"us", "ms", "s"};
  double value = (double)ns / 1000;
  size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < BRAID_COUNT(units); unit++)
    value /= 1000;
  Word word;
  snprintf(word.text, sizeof word.text, "%.*f %s", (value < 9.995) + (value < 99.95), value,
           units[unit]);
  return word;
}

Word format_bytes(uint64_t bytes) {
  Word word;
  snprintf(word.text, sizeof word.text, "%.1f MiB", (double)bytes / (1 << 20));
  return word;
}

Word format_workers(unsigned workers) {
  Word word;
  snprintf(word.text, sizeof word.text, "%u worker%s", workers, workers == 1 ? "" : "s");
  return word;
}

void format_name(Text *out, const char *name) {
  braid__text_add_printable(out, name, strlen(name));
}

void format_paragraph(Text *out, const char *prose, int indent) {
  Text safe = {0};
  format_name(&safe, prose);
  size_t column = 0;
  for (const char *word = braid__text_string(&safe); *word; word += strspn(word, " ")) {
    size_t length = strcspn(word, " ");
    if (column > 0 && (size_t)indent + column + length >= LINE_WIDTH) {
      braid__text_printf(out, "\n%*s", indent, "");
      column = 0;
    } else if (column > 0) {
      braid__text_puts(out, " ");
      column++;
    }
    braid__text_add(out, word, length);
    column += length;
    word += length;
  }
  braid__text_puts(out, "\n");
  free(safe.data);
}

static void add_shell_word(Text *out, const char *word) {
  size_t plain =
      strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=+.,/:");
  if (!word[plain]) {
    braid__text_puts(out, word);
    return;
  }
  const char *equals = memchr(word, '=', plain), *value = equals ? equals + 1 : word;
  braid__text_printf(out, "%.*s'", (int)(value - word), word);
  for (; *value; value++)
    if (*value == '\'')
      braid__text_puts(out, "'\\''");
    else
      braid__text_add(out, value, 1);
  braid__text_puts(out, "'");
}

char *format_flags(const StringList *flags) {
  Text text = {0};
  BRAID_EACH (flag, *flags) {
    braid__text_puts(&text, flag == flags->items ? "" : " ");
    add_shell_word(&text, *flag);
  }
  return braid__text_string(&text);
}

void format_curve(Text *out, const Curve *curve) {
  uint64_t best = curve->wall_ns[0];
  for (unsigned i = 0; i < CURVE_POINTS; i++)
    best = BRAID_MIN(best, curve->wall_ns[i]);
  braid__text_puts(out, "  workers      bound       wall  speedup\n");
  for (unsigned i = 0; i < CURVE_POINTS; i++) {
    uint64_t wall = curve->wall_ns[i];
    braid__text_printf(out, "  %7u  %9s  %9s  %6.2fx  ", 1u << i,
                       format_duration(curve->bound_ns[i]).text, format_duration(wall).text,
                       ratio(curve->wall_ns[0], wall));
    for (int column = 0; column < BAR_WIDTH * ratio(best, wall); column++)
      braid__text_puts(out, "#");
    braid__text_puts(out, "\n");
  }
}

void format_load(Text *out, const Profile *profile) {
  if (!profile_shows_load(profile))
    return;
  char *warning = predict_load_warning(profile->cpu_share);
  braid__text_puts(out, "Warning: ");
  format_paragraph(out, warning, strlen("Warning: "));
  free(warning);
}

void json_load(Text *out, const Profile *profile) {
  braid__json_add_number(out, "cpu_share", profile->cpu_share);
  braid__json_add_bool(out, "under_load", profile_shows_load(profile));
  if (!profile_shows_load(profile))
    return;
  char *warning = predict_load_warning(profile->cpu_share);
  braid__json_add_string(out, "load_warning", warning);
  free(warning);
}

void json_seconds(Text *out, const char *key, uint64_t ns) {
  braid__json_add_number(out, key, (double)ns / 1e9);
}

void json_strings(Text *out, const char *key, const StringList *strings) {
  braid__json_begin(out, key, '[');
  BRAID_EACH (string, *strings)
    braid__json_add_string(out, NULL, *string);
  braid__json_end(out, ']');
}

void json_phases(Text *out, const PhaseTimes *times) {
  braid__json_begin(out, "phases_s", '{');
  for (Phase phase = 0; phase < NUM_PHASES; phase++)
    json_seconds(out, phase_names[phase], times->ns[phase]);
  braid__json_end(out, '}');
}

void json_curve(Text *out, const Curve *curve) {
  braid__json_begin(out, "curve", '[');
  for (unsigned i = 0; i < CURVE_POINTS; i++) {
    braid__json_begin(out, NULL, '{');
    braid__json_add_number(out, "workers", 1u << i);
    json_seconds(out, "wall_s", curve->wall_ns[i]);
    json_seconds(out, "bound_s", curve->bound_ns[i]);
    braid__json_add_number(out, "speedup", ratio(curve->wall_ns[0], curve->wall_ns[i]));
    braid__json_end(out, '}');
  }
  braid__json_end(out, ']');
}
