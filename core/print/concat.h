/* Writing texts that were printed apart as one. MLIR numbers distinct attributes, and lists
 * resources, in the order of their first use in the whole; here that order becomes known. */
#ifndef BRAID_PRINT_CONCAT_H
#define BRAID_PRINT_CONCAT_H

#include "analysis/child_map.h"
#include "bridge/printer.h"
#include "common.h"

/* Zero is empty. */
typedef struct Printed {
  Text text;
  size_t start;           /* what comes before is not wanted */
  References *references; /* may be null */
} Printed;

typedef struct Concat {
  MlirStringCallback write;
  void *data;

  /* Printers must number distinct attributes from here. It is large and random, so that no other
   * text is taken for such a number. */
  uint64_t first_distinct;

  ChildMap numbers;
  size_t distinct_count;
  BRAID_ARRAY(References *) references;
} Concat;

void braid__concat_open(Concat *concat, MlirStringCallback write, void *data);
void braid__concat_close(Concat *concat);

/* Writes the next text with its final numbers, and frees it. */
void braid__concat_add(Concat *concat, Printed *printed);

/* Writes what follows the last text: the resources that were used, and those in `metadata`. The
 * module must be whole, since a dialect may search it for more. */
void braid__write_metadata(const Concat *concat, MlirOperation module, MlirOpPrintingFlags flags,
                           BraidMetadata *metadata);

#endif
