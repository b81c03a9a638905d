/* Advice on what ran serially: the declarations that would lift each limit, or why none would. */
#ifndef BRAID_PROF_SERIAL_ADVICE_H
#define BRAID_PROF_SERIAL_ADVICE_H

#include "predict/advice.h"

/* Adds tips to advice that has its baseline. What took no more than `noise_ns`, and cannot be
 * helped, is left out. */
void advise_on_serial_work(Advice *advice, const Profile *profile, BraidSimulationOptions schedule,
                           uint64_t noise_ns);

#endif
