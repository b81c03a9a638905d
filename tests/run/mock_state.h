/* What the parts of the mock share. All of it is under the lock that MOCK takes. */
#ifndef BRAID_TESTS_MOCK_STATE_H
#define BRAID_TESTS_MOCK_STATE_H

#include "mock.h"

#include <stdio.h>

#define LOG(format, ...) fprintf(stderr, "mock: " format "\n", __VA_ARGS__)

typedef struct Thing Thing;

/* A vector clock: how much of each stream's work is behind something. It leaves out the work that
 * the host has waited for, which is behind everything later; so it stays short. */
typedef struct Clock {
  struct Tick {
    Thing *stream;
    unsigned work;
  } *ticks;
  size_t count;
} Clock;

typedef enum Kind { MODULE, KERNEL, STREAM, EVENT, MEMORY, HOST, NUM_KINDS } Kind;

/* A handle is the address of one of these, and none is reused. */
struct Thing {
  Thing *older;   /* of all that were ever made */
  Thing *sibling; /* the next kernel of a module, or the next memory that is live */
  Kind kind;
  bool is_live;
  int device;
  char *name;
  Clock clock; /* of a stream, of an event once recorded, or of the last use of anything else */
  union {
    struct { /* a module */
      Object object;
      Thing *kernels;
    };
    struct { /* a kernel */
      Thing *module;
      size_t *sizes, num_parameters;
      unsigned allowed_shared_bytes;
    };
    struct { /* a stream */
      unsigned work, awaited_work;
    };
    bool is_recorded; /* an event */
    struct {          /* memory */
      char *start;
      size_t size;
      bool is_on_every_device, is_mapped, is_read_only;
      unsigned number;
      const char *tensor; /* what it describes, if it holds a tensor map */
    };
  };
};

/* mock_device.c */

int mock_current_device(void);
Thing *mock_create(Kind kind);
Thing *mock_live(void *handle, Kind kind);
void mock_destroy(Thing *thing);

/* Rejects a thing of another device than the thread's current one. */
Thing *mock_current(void *handle, Kind kind);

/* mock_streams.c */

void mock_merge(Clock *into, const Clock *from);
bool mock_precedes(const Clock *before, const Clock *after);
bool mock_is_awaited(const Clock *clock);

/* Gives the stream one more piece of work. */
Thing *mock_enqueue(void *stream);

/* mock_memory.c */

/* Each returns the memory at an address as the current device sees it, or null. The second counts
 * as a use by the stream. */
Thing *mock_device_memory(const char *address);
Thing *mock_touch(const Thing *stream, const char *address, size_t size);

/* mock_tensor_maps.c. Returns the tensor that the bytes describe, or null if they are no map. */
const char *mock_tensor_of(const void *bytes, size_t size);

#endif
