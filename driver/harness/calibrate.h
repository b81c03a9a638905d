/* --calibrate. */
#ifndef BRAID_DRIVER_HARNESS_CALIBRATE_H
#define BRAID_DRIVER_HARNESS_CALIBRATE_H

#include "braid/trace.h"

/* Measures the machine, and notes the result in the trace. */
void braid__calibrate_for(BraidTrace *trace, bool has_emitted_object);

#endif
