/* What the preloaded library knows of the process that it is in. */
#ifndef BRAID_EXEC_PRELOAD_PROCESS_H
#define BRAID_EXEC_PRELOAD_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

extern char *const *process_arguments;
extern uint64_t process_started_ns;

/* Whether the address lies in the very build of libMLIR.so that Braid was built for. */
bool is_in_braids_mlir(const void *address);

/* Returns the path of a libbraid.so that is loaded, of any version; or null. */
const char *loaded_braid(void);

/* Has _exit call this first. */
void call_before_exit(void (*function)(void));

#endif
