/* Standard output and standard error, which both the C library and LLVM write to. */
#ifndef BRAID_DRIVER_EXIT_STREAMS_H
#define BRAID_DRIVER_EXIT_STREAMS_H

#include <stdbool.h>

/* Fills the place of any standard descriptor that is closed with one that fails every use. A file
 * that got its number would otherwise receive the diagnostics. */
void braid__reserve_standard_streams(void);

/* Flushes the streams. Returns whether the work `succeeded` and nothing written to them since the
 * last call was lost. A loss is reported unless the work had failed already. */
bool braid__finish_standard_streams(bool succeeded);

#endif
