/* The mock's devices, and the handles that belong to them. */
#include "mock_state.h"

#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MISUSE = 99, LATEST_CUDA = 99000 };

static const char *const kind_names[] = {"module", "kernel", "stream", "event", "memory", "host"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Thing *newest;
static void *live_things; /* a search tree */
static const char *chip;
static _Thread_local int current_device = MOCK_NO_CONTEXT;

void mock_lock(void) { pthread_mutex_lock(&lock); }
void mock_unlock(void) { pthread_mutex_unlock(&lock); }

void mock_reject(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("mock: MISUSE: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _exit(MISUSE);
}

bool mock_should_fail(const char *call) {
  REQUIRE(chip, "%s before the driver is initialized", call);
  const char *doomed = getenv("MOCK_FAIL");
  return doomed && strcmp(doomed, call) == 0;
}

static int setting(const char *name, int otherwise) {
  const char *value = getenv(name);
  return value ? (int)strtol(value, NULL, 10) : otherwise;
}

int mock_count_devices(void) { return setting("MOCK_DEVICES", 1); }
bool mock_has_read_only_flag(void) { return !setting("MOCK_HOST_PAGE_TABLES", 0); }
int mock_cuda_version(void) { return setting("MOCK_CUDA_VERSION", LATEST_CUDA); }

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
  if (device != current_device && device != MOCK_NO_CONTEXT && mock_chip(device))
    LOG("use device %d", device);
  current_device = device;
}

int mock_current_device(void) {
  REQUIRE(current_device != MOCK_NO_CONTEXT, "no device is current");
  return current_device;
}

static int compare_addresses(const void *a, const void *b) {
  return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

Thing *mock_create(Kind kind) {
  static unsigned counts[NUM_KINDS];
  Thing *thing = calloc(1, sizeof *thing);
  REQUIRE(thing && tsearch(thing, &live_things, compare_addresses) &&
              asprintf(&thing->name, "%s%u", kind_names[kind], ++counts[kind]) > 0,
          "out of memory");
  thing->older = newest;
  thing->kind = kind;
  thing->is_live = true;
  thing->device = mock_current_device();
  return newest = thing;
}

Thing *mock_live(void *handle, Kind kind) {
  Thing *thing = handle;
  mock_current_device();
  REQUIRE(thing && tfind(thing, &live_things, compare_addresses) && thing->kind == kind,
          "not a live %s", kind_names[kind]);
  return thing;
}

Thing *mock_current(void *handle, Kind kind) {
  Thing *thing = mock_live(handle, kind);
  REQUIRE(thing->device == current_device, "%s is of device %d, and device %d is current",
          thing->name, thing->device, current_device);
  return thing;
}

void mock_destroy(Thing *thing) {
  thing->is_live = false;
  tdelete(thing, &live_things, compare_addresses);
}

__attribute__((destructor)) static void check_leftovers(void) {
  for (const Thing *thing = newest; thing; thing = thing->older) {
    REQUIRE(!thing->is_live || thing->kind == KERNEL, "%s is left over", thing->name);
    REQUIRE(mock_is_awaited(&thing->clock), "nobody waited for %s", thing->name);
  }
  if (newest)
    LOG("%s", "the calls were in order; nothing was computed");
}
