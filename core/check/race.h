/* Looking for a race among explored schedules, and reporting one. */
#ifndef BRAID_CHECK_RACE_H
#define BRAID_CHECK_RACE_H

#include "check/trial.h"

/* `reference` is a detailed serial trial, and `census` a detailed trial of the empty schedule that
 * agrees with it. Fills in what the report says of explored schedules. Returns the first that goes
 * wrong, or an empty one; its items are for free(). */
Schedule braid__find_race(Check *check, const Trial *reference, const Trial *census,
                          BraidDeterminismReport *report);

/* Shrinks the schedule, emits the error, and notes the schedule in the runner's trace. */
void braid__report_race(Check *check, const Trial *reference, const Trial *census,
                        Schedule *schedule);

/* Such as "the passes crashed", for a trial that did not return. */
const char *braid__describe_end(const Trial *trial);

#endif
