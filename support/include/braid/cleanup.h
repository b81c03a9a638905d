/* Ending a process abruptly, without leaving behind what Braid has begun. */
#ifndef BRAID_CLEANUP_H
#define BRAID_CLEANUP_H

#ifdef __cplusplus
extern "C" {
#endif

/* Stops child processes, removes scratch directories and unfinished outputs, returns make's tokens,
 * and completes the trace of a harness and writes its waiting output. The process must then end:
 * any other thread that would make a file or a child, replace an output or write a dump, stops
 * there. Safe in a signal handler. */
void braid_cleanups_run(void);

#ifdef __cplusplus
}
#endif
#endif
