/* A calibration as facts of a trace. */
#ifndef BRAID_TRACE_CALIBRATION_H
#define BRAID_TRACE_CALIBRATION_H

#include "braid/calibration.h"
#include "braid/trace.h"

void braid__trace_note_calibration(BraidTrace *trace, const BraidCalibration *calibration);

/* Sets the field that the fact is about, if there is one. */
void braid__calibration_read_fact(BraidCalibration *calibration, const BraidTraceArg *fact);

#endif
