/* The mock's device memory and registered host memory. A device sees the second at the host's
 * address with the registration's number in the high bits. */
#include "mock_state.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ALIGNMENT = 256, NUMBER_SHIFT = 48, MAX_NUMBER = 0x7FFF };

static Thing *live_memory;

static bool holds(const Thing *memory, const char *address) {
  return (uintptr_t)address - (uintptr_t)memory->start < memory->size;
}

static Thing *memory_at(const char *address) {
  Thing *memory = live_memory;
  while (memory && !holds(memory, address))
    memory = memory->sibling;
  return memory;
}

static const char *host_view(const char *address) {
  return (const char *)((uintptr_t)address & (((uintptr_t)1 << NUMBER_SHIFT) - 1));
}

/* The pointer of a view may lie before the part that is registered, so the number alone counts. */
Thing *mock_device_memory(const char *address) {
  unsigned number = (unsigned)((uintptr_t)address >> NUMBER_SHIFT);
  Thing *memory = number ? live_memory : memory_at(address);
  while (number && memory && memory->number != number)
    memory = memory->sibling;
  if (!memory)
    return NULL;
  REQUIRE(number || memory->kind == MEMORY, "the device is given the host's address of %s",
          memory->name);
  return memory->is_on_every_device ? memory : mock_current(memory, memory->kind);
}

static Thing *use(const Thing *stream, Thing *memory, const char *address, size_t size) {
  if (!memory)
    return NULL;
  const char *first = host_view(address);
  REQUIRE(size == 0 || (holds(memory, first) && holds(memory, first + size - 1)),
          "past the end of %s", memory->name);
  REQUIRE(memory->tensor || mock_precedes(&memory->clock, &stream->clock),
          "%s uses %s in no order with its last use", stream->name, memory->name);
  mock_merge(&memory->clock, &stream->clock);
  return memory;
}

Thing *mock_touch(const Thing *stream, const char *address, size_t size) {
  return use(stream, mock_device_memory(address), address, size);
}

static Thing *add_range(Kind kind, void *start, size_t size, const char *verb) {
  REQUIRE(start && size > 0, "empty memory");
  for (const Thing *other = live_memory; other; other = other->sibling)
    REQUIRE(!holds(other, start) && (uintptr_t)other->start - (uintptr_t)start >= size,
            "memory that overlaps %s", other->name);
  Thing *memory = mock_create(kind);
  memory->start = start;
  memory->size = size;
  memory->sibling = live_memory;
  LOG("%s %s of %zu bytes", verb, memory->name, size);
  return live_memory = memory;
}

static void remove_range(Kind kind, const void *start, const char *verb) {
  Thing **link = &live_memory;
  while (*link && (*link)->start != start)
    link = &(*link)->sibling;
  Thing *memory = mock_live(*link, kind);
  REQUIRE(mock_is_awaited(&memory->clock), "%s goes while it is in use", memory->name);
  *link = memory->sibling;
  mock_destroy(memory);
  LOG("%s %s", verb, memory->name);
}

void *mock_allocate(size_t size, bool is_shared) {
  void *memory = NULL;
  REQUIRE(posix_memalign(&memory, ALIGNMENT, size) == 0, "out of memory");
  add_range(MEMORY, memory, size, is_shared ? "allocate shared" : "allocate")->is_on_every_device =
      is_shared;
  return memset(memory, 0, size);
}

void mock_free(void *memory) {
  remove_range(MEMORY, memory, "free");
  free(memory);
}

/* A byte of each page goes through a pipe and back, which the kernel refuses where it is read-only.
 */
bool mock_host_can_write(void *memory, size_t size) {
  int ends[2];
  REQUIRE(pipe(ends) == 0, "no pipe");
  size_t page = (size_t)getpagesize();
  bool can = true;
  for (char *byte = memory; can && byte < (char *)memory + size;
       byte += page - (uintptr_t)byte % page)
    can = write(ends[1], byte, 1) == 1 && read(ends[0], byte, 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return can;
}

void mock_register(void *memory, size_t size, bool is_portable, bool is_mapped, bool is_read_only) {
  static unsigned count;
  Thing *range = add_range(HOST, memory, size, is_read_only ? "register read-only" : "register");
  range->is_read_only = is_read_only;
  range->is_on_every_device = is_portable;
  range->is_mapped = is_mapped;
  range->number = count++ % MAX_NUMBER + 1;
}

void mock_unregister(void *memory) { remove_range(HOST, memory, "unregister"); }

void *mock_map(void *memory) {
  const Thing *range = mock_live(memory_at(memory), HOST);
  REQUIRE(range->is_mapped, "%s is not mapped", range->name);
  return (void *)((uintptr_t)memory | (uintptr_t)range->number << NUMBER_SHIFT);
}

/* A copy takes any kind of address, of any device. */
void mock_copy(void *to, const void *from, size_t size, void *stream) {
  const Thing *queue = mock_enqueue(stream);
  const Thing *source = use(queue, memory_at(host_view(from)), from, size);
  Thing *destination = use(queue, memory_at(host_view(to)), to, size);
  REQUIRE(!destination || !destination->is_read_only, "a copy to read-only memory");
  if (destination && !source)
    destination->tensor = mock_tensor_of(from, size);
  LOG("copy %zu bytes from %s to %s on %s", size, source ? source->name : "the host",
      destination ? destination->name : "the host", queue->name);
}

void mock_fill(void *to, unsigned value, size_t width, size_t count, void *stream) {
  const Thing *queue = mock_enqueue(stream), *memory = mock_touch(queue, to, width * count);
  REQUIRE(memory, "a memset of no memory of the device");
  REQUIRE(!memory->is_read_only, "a memset of read-only memory");
  LOG("fill %s with %zu %zu-byte %us on %s", memory->name, count, width, value, queue->name);
}
