/* The mock's one device. Order is tracked with vector clocks: a stream, an event and the host each
 * know how much of every stream's work is behind them. */
#include "mock.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_THINGS = 512, MISUSE = 99, MAX_THREADS = 1024, USUAL_SHARED_BYTES = 48 << 10 };

typedef enum Kind { MODULE, KERNEL, STREAM, EVENT, MEMORY, HOST, NUM_KINDS } Kind;
static const char *const kind_names[] = {"module", "kernel", "stream", "event", "memory", "host"};

typedef struct Clock {
  unsigned of[MAX_THINGS]; /* by the index of a stream */
} Clock;

/* A handle is the address of one of these, and none is reused. */
typedef struct Thing {
  Kind kind;
  bool is_live;
  char name[128];
  Clock clock; /* of a stream, of an event once recorded, or of the last use of memory */
  bool is_recorded;
  Object object;
  struct Thing *module;
  size_t sizes[MOCK_MAX_PARAMETERS], num_parameters;
  unsigned allowed_shared_bytes;
  char *start;
  size_t size;
} Thing;

static Thing things[MAX_THINGS];
static size_t num_things;
static Clock host;
static const char *chip;
static bool has_current_device;

void mock_reject(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("mock: MISUSE: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _exit(MISUSE);
}

#define LOG(format, ...) fprintf(stderr, "mock: " format "\n", __VA_ARGS__)

bool mock_should_fail(const char *call) {
  REQUIRE(chip, "%s before the driver is initialized", call);
  const char *doomed = getenv("MOCK_FAIL");
  return doomed && strcmp(doomed, call) == 0;
}

static Thing *create(Kind kind) {
  static unsigned counts[NUM_KINDS];
  REQUIRE(has_current_device, "no device is current");
  REQUIRE(num_things < MAX_THINGS, "too many handles");
  Thing *thing = &things[num_things++];
  thing->kind = kind;
  thing->is_live = true;
  snprintf(thing->name, sizeof thing->name, "%s%u", kind_names[kind], ++counts[kind]);
  return thing;
}

static Thing *live(void *handle, Kind kind) {
  for (Thing *thing = things; thing < things + num_things; thing++)
    if (thing == handle && thing->kind == kind && thing->is_live)
      return thing;
  mock_reject("not a live %s", kind_names[kind]);
}

static void merge(Clock *into, const Clock *from) {
  for (size_t i = 0; i < num_things; i++)
    into->of[i] = from->of[i] > into->of[i] ? from->of[i] : into->of[i];
}

static bool precedes(const Clock *before, const Clock *after) {
  for (size_t i = 0; i < num_things; i++)
    if (before->of[i] > after->of[i])
      return false;
  return true;
}

static Thing *enqueue(void *handle) {
  Thing *stream = live(handle, STREAM);
  merge(&stream->clock, &host);
  stream->clock.of[stream - things]++;
  return stream;
}

__attribute__((destructor)) static void check_leftovers(void) {
  for (Thing *thing = things; thing < things + num_things; thing++) {
    REQUIRE(!thing->is_live || thing->kind == KERNEL, "%s is left over", thing->name);
    REQUIRE(precedes(&thing->clock, &host), "nobody waited for %s", thing->name);
  }
  if (num_things > 0)
    LOG("%s", "the calls were in order; nothing was computed");
}

int mock_count_devices(void) {
  const char *count = getenv("MOCK_DEVICES");
  return count ? (int)strtol(count, NULL, 10) : 1;
}

int mock_init(const char *vendor, const char *default_chip, unsigned flags) {
  REQUIRE(flags == 0, "flags for initialization");
  if (mock_count_devices() == 0)
    return MOCK_NO_DEVICE;
  const char *named = getenv("MOCK_CHIP");
  chip = named ? named : default_chip;
  LOG("a mock of %s with %s", vendor, chip);
  return 0;
}

const char *mock_chip(int device) {
  REQUIRE(device >= 0 && device < mock_count_devices(), "no device %d", device);
  return chip;
}

void mock_use_device(int device) {
  has_current_device = mock_chip(device);
  LOG("use device %d", device);
}

void *mock_load(const void *image) {
  Thing *module = create(MODULE);
  module->object = mock_read_object(image, chip);
  LOG("load %s from %s", module->name, module->object.form);
  return module;
}

static void destroy(Thing *thing, const char *verb) {
  thing->is_live = false;
  LOG("%s %s", verb, thing->name);
}

void mock_unload(void *module) {
  REQUIRE(precedes(&live(module, MODULE)->clock, &host), "a module is unloaded while it runs");
  destroy(module, "unload");
}

void *mock_get_function(void *module, const char *name) {
  Thing *kernel = create(KERNEL);
  kernel->module = live(module, MODULE);
  kernel->num_parameters = mock_read_kernel(&kernel->module->object, name, kernel->sizes);
  kernel->allowed_shared_bytes = *chip == 's' ? USUAL_SHARED_BYTES : 64 << 10;
  snprintf(kernel->name, sizeof kernel->name, "%s", name);
  return kernel;
}

void mock_allow_shared(void *function, int bytes) {
  live(function, KERNEL)->allowed_shared_bytes = (unsigned)bytes;
}

/* Returns the memory that the stream touches at `address`, or null if it is the host's alone. */
static Thing *touch(const Thing *stream, const char *address, size_t size) {
  for (Thing *memory = things; memory < things + num_things; memory++) {
    if (!memory->is_live || !memory->start || address < memory->start ||
        address >= memory->start + memory->size)
      continue;
    REQUIRE(address + size <= memory->start + memory->size, "past the end of %s", memory->name);
    REQUIRE(precedes(&memory->clock, &stream->clock), "%s uses %s in no order with its last use",
            stream->name, memory->name);
    memory->clock = stream->clock;
    return memory;
  }
  return NULL;
}

/* The test programs pass no number so large that it could be taken for an address. */
static void print_argument(const Thing *stream, const void *argument, size_t size) {
  uint64_t value = 0;
  REQUIRE(argument && size >= 1 && size <= sizeof value, "an argument of %zu bytes", size);
  memcpy(&value, argument, size);
  const Thing *memory = touch(stream, (const char *)value, 0);
  REQUIRE(memory || value <= UINT32_MAX, "an argument points at no memory of the device");
  if (memory)
    fputs(memory->name, stderr);
  else
    fprintf(stderr, "%" PRIu64, value);
}

void mock_launch(const MockLaunch *launch) {
  Thing *kernel = live(launch->function, KERNEL), *stream = enqueue(launch->stream);
  merge(&live(kernel->module, MODULE)->clock, &stream->clock);
  const unsigned *grid = launch->grid, *block = launch->block, *cluster = launch->cluster;
  uint64_t threads = (uint64_t)block[0] * block[1] * block[2];
  REQUIRE(grid[0] && grid[1] && grid[2] && threads && threads <= MAX_THREADS, "impossible sizes");
  REQUIRE(launch->shared_bytes <= kernel->allowed_shared_bytes, "too much shared memory");
  REQUIRE(!launch->extra && (launch->arguments || !kernel->num_parameters), "no arguments");
  fprintf(stderr, "mock: launch %s.%s(", kernel->module->name, kernel->name);
  for (size_t i = 0; i < kernel->num_parameters; i++) {
    fputs(i ? ", " : "", stderr);
    print_argument(stream, launch->arguments[i], kernel->sizes[i]);
  }
  fprintf(stderr, ") on %s, %ux%ux%u of %ux%ux%u", stream->name, grid[0], grid[1], grid[2],
          block[0], block[1], block[2]);
  if (cluster[0])
    fprintf(stderr, ", in clusters of %ux%ux%u", cluster[0], cluster[1], cluster[2]);
  if (launch->shared_bytes)
    fprintf(stderr, ", sharing %u bytes", launch->shared_bytes);
  fputc('\n', stderr);
}

void *mock_create_stream(void) { return create(STREAM); }
void *mock_create_event(void) { return create(EVENT); }
void mock_destroy_stream(void *stream) { live(stream, STREAM)->is_live = false; }
void mock_destroy_event(void *event) { live(event, EVENT)->is_live = false; }

void mock_await_stream(void *stream) { merge(&host, &live(stream, STREAM)->clock); }

static const Thing *recorded(void *event) {
  REQUIRE(live(event, EVENT)->is_recorded, "a wait for an event that was never recorded");
  return event;
}

void mock_await_event(void *event) { merge(&host, &recorded(event)->clock); }

void mock_record(void *event, void *stream) {
  Thing *thing = live(event, EVENT);
  thing->clock = live(stream, STREAM)->clock;
  thing->is_recorded = true;
  LOG("record %s on %s", thing->name, live(stream, STREAM)->name);
}

void mock_order_after(void *stream, void *event) {
  merge(&live(stream, STREAM)->clock, &recorded(event)->clock);
  LOG("%s waits for %s", live(stream, STREAM)->name, recorded(event)->name);
}

static void add_range(Kind kind, void *start, size_t size, const char *verb) {
  REQUIRE(start && size > 0, "empty memory");
  Thing *memory = create(kind);
  memory->start = start;
  memory->size = size;
  LOG("%s %s of %zu bytes", verb, memory->name, size);
}

static void remove_range(Kind kind, const void *start, const char *verb) {
  Thing *memory = things;
  while (memory < things + num_things && !(memory->is_live && memory->start == start))
    memory++;
  REQUIRE(precedes(&live(memory, kind)->clock, &host), "%s goes while it is in use", memory->name);
  destroy(memory, verb);
}

void *mock_allocate(size_t size, bool is_shared) {
  void *memory = calloc(1, size);
  add_range(MEMORY, memory, size, is_shared ? "allocate shared" : "allocate");
  return memory;
}

void mock_free(void *memory) {
  remove_range(MEMORY, memory, "free");
  free(memory);
}

void mock_register(void *memory, size_t size) { add_range(HOST, memory, size, "register"); }
void mock_unregister(void *memory) { remove_range(HOST, memory, "unregister"); }

void mock_copy(void *to, const void *from, size_t size, void *stream) {
  const Thing *queue = enqueue(stream), *source = touch(queue, from, size);
  const Thing *destination = touch(queue, to, size);
  LOG("copy %zu bytes from %s to %s on %s", size, source ? source->name : "the host",
      destination ? destination->name : "the host", queue->name);
}

void mock_fill(void *to, unsigned value, size_t width, size_t count, void *stream) {
  const Thing *queue = enqueue(stream), *memory = touch(queue, to, width * count);
  REQUIRE(memory, "a memset of no memory of the device");
  LOG("fill %s with %zu %zu-byte %us on %s", memory->name, count, width, value, queue->name);
}
