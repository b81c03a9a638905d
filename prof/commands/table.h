/* Writing a summary's tables, for people and as JSON. */
#ifndef BRAID_PROF_TABLE_H
#define BRAID_PROF_TABLE_H

#include "model/summary.h"
#include "support/text.h"

typedef struct TableWriter {
  Text *out;
  const Names *names; /* those of the entries */
  size_t top;         /* the most rows */
} TableWriter;

/* Each row gives its time as a share of `whole_ns`. An empty table is left out. */
void table_write(const TableWriter *writer, const char *title, const Table *table,
                 uint64_t whole_ns);
void table_begin_row(Text *out, uint64_t ns, uint64_t whole_ns);

void table_json(const TableWriter *writer, const char *key, const Table *table);

#endif
