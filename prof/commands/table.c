#include "commands/table.h"

#include "format.h"

#include <inttypes.h>

void table_json(const TableWriter *writer, const char *key, const Table *table) {
  Text *out = writer->out;
  braid__json_begin(out, key, '[');
  for (size_t i = 0; i < BRAID_MIN(table->count, writer->top); i++) {
    const Entry *entry = &table->items[i];
    braid__json_begin(out, NULL, '{');
    if (entry->pass)
      braid__json_add_string(out, "pass", names_text(writer->names, entry->pass));
    if (entry->function)
      braid__json_add_string(out, "function", names_text(writer->names, entry->function));
    if (entry->why_whole)
      braid__json_add_string(out, "whole", names_text(writer->names, entry->why_whole));
    json_seconds(out, "time_s", entry->ns);
    if (entry->runs)
      braid__json_add_number(out, "runs", (double)entry->runs);
    if (entry->ops_before) {
      braid__json_add_unsigned(out, "ops_before", entry->ops_before);
      braid__json_add_unsigned(out, "ops_after", entry->ops_after);
    }
    braid__json_end(out, '}');
  }
  braid__json_end(out, ']');
}

void table_begin_row(Text *out, uint64_t ns, uint64_t whole_ns) {
  braid__text_printf(out, "  %9s  %5.1f%%  ", format_duration(ns).text, 100 * ratio(ns, whole_ns));
}

void table_write(const TableWriter *writer, const char *title, const Table *table,
                 uint64_t whole_ns) {
  Text *out = writer->out;
  if (table->count)
    braid__text_printf(out, "\n%s\n", title);
  uint64_t rest_ns = 0;
  BRAID_EACH (entry, *table) {
    if ((size_t)(entry - table->items) >= writer->top) {
      rest_ns += entry->ns;
      continue;
    }
    table_begin_row(out, entry->ns, whole_ns);
    format_name(out, names_text(writer->names, entry->pass));
    if (entry->function)
      braid__text_puts(out, entry->pass ? " on @" : "@");
    format_name(out, names_text(writer->names, entry->function));
    if (entry->why_whole || entry->is_split)
      braid__text_puts(out, entry->why_whole ? ": whole, since " : ": split");
    format_name(out, names_text(writer->names, entry->why_whole));
    if (entry->runs > 1)
      braid__text_printf(out, " (%" PRIu64 " runs)", entry->runs);
    if (entry->ops_before)
      braid__text_printf(out, ": %" PRIu64 " -> %" PRIu64 " ops", entry->ops_before,
                         entry->ops_after);
    braid__text_puts(out, "\n");
  }
  if (table->count > writer->top) {
    table_begin_row(out, rest_ns, whole_ns);
    braid__text_printf(out, "... and %zu more\n", table->count - writer->top);
  }
}
