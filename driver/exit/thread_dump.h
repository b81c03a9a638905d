/* Finding out what every thread is doing, for a run that is being stopped. Both calls are safe in a
 * signal handler. Each is made once, by the thread that ends the process. */
#ifndef BRAID_DRIVER_EXIT_THREAD_DUMP_H
#define BRAID_DRIVER_EXIT_THREAD_DUMP_H

/* Asks the other threads, and waits a moment for the answers. A thread that has answered never runs
 * again. */
void braid__thread_dump_collect(void);

/* Writes a line to standard error for each thread, this one too, that was doing something that
 * Braid knows of. */
void braid__thread_dump_print(void);

#endif
