/* Finding out what every thread is doing, for a run that is being stopped. Both calls are safe in a
 * signal handler. Each is made once, by the thread that ends the process. */
#ifndef BRAID_DRIVER_ROLL_CALL_H
#define BRAID_DRIVER_ROLL_CALL_H

/* Asks the other threads, and waits a moment for the answers. A thread that has answered never runs
 * again. */
void braid__roll_call_take(void);

/* Writes a line to standard error for each thread, this one too, that was doing something that
 * Braid knows of. */
void braid__roll_call_print(void);

#endif
