/* The device that each of the driver's handles belongs to. Programs are given the driver's own
 * handles, so that they can pass them to other libraries, and may bring handles of their own.
 * Any number of threads may make these calls at once. */
#ifndef BRAID_GPU_RUNTIME_HANDLES_H
#define BRAID_GPU_RUNTIME_HANDLES_H

typedef struct Owner {
  int device;
  void *record; /* whatever else the handle's maker keeps, or null */
} Owner;

void braid__handle_add(const void *handle, Owner owner);

/* Call this before the driver destroys the handle, since another thread may then be given it. */
void braid__handle_remove(const void *handle);

/* Opens the driver if need be. A handle that was not added counts as of the thread's device. */
Owner braid__handle_owner(const void *handle);

/* Makes the handle's device current, and returns it. */
int braid__handle_enter(const void *handle);

#endif
