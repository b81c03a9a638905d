/* Giving texts that were printed apart, each with aliases of its own, one table of aliases. */
#ifndef BRAID_IO_ALIASES_H
#define BRAID_IO_ALIASES_H

#include "analysis/child_map.h"
#include "common.h"

typedef struct AliasTable AliasTable;

/* The aliases of one text. Zero is empty. */
typedef struct LocalAliases {
  ChildMap by_name;
  size_t count;
} LocalAliases;

AliasTable *braid__alias_table_create(MlirContext context);
void braid__alias_table_destroy(AliasTable *table);
void braid__local_aliases_destroy(LocalAliases *locals);

/* Returns the part of `printed` after the alias definitions that it begins with. */
MlirStringRef braid__skip_aliases(MlirStringRef printed);

/* Adds those definitions to the table and to `locals`. Give the texts in source order. */
bool braid__alias_table_add(AliasTable *table, MlirStringRef printed, LocalAliases *locals);

/* Names the aliases as MLIR would have if it had printed all the texts as one, and adds their
 * definitions to `header`. Returns false if that cannot be established. */
bool braid__alias_table_finish(AliasTable *table, MlirOpPrintingFlags flags, Text *header);

/* Adds `text` to `out` under the final names. Any number of threads may do this at once. */
void braid__rename_aliases(const AliasTable *table, LocalAliases *locals, MlirStringRef text,
                           Text *out);

#endif
