/* Makes sure that a process which has begun to end does end, even if its handler blocks on a lock
 * that a crash left held, or on a pipe that nobody reads. All of it is safe in a signal handler. */
#ifndef BRAID_DRIVER_EXIT_WATCHDOG_H
#define BRAID_DRIVER_EXIT_WATCHDOG_H

#include <stdbool.h>

/* Watches the calling thread. If no output is written for `seconds` while that uses no CPU time, or
 * for a minute in any case, `give_up` is called from a handler on any thread. A later call replaces
 * this one, and may be made from `give_up`. */
void braid__watchdog_start(unsigned seconds, void (*give_up)(void));

/* Cuts the wait to the least, from now on. Returns whether the watch has already lasted a while. */
bool braid__watchdog_hurry(void);

#endif
