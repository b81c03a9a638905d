/* Finding a driver, opening it once, and failing. */
#include "driver.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Driver braid__driver;
const BraidGpuObserver *braid__observer;

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER; /* guards `reasons` too */
static atomic_bool is_open;
static char reasons[1024], chip[256];

static _Thread_local int chosen_device;

void braid__runtime_fail(const char *format, ...) {
  char message[8192];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  fflush(stdout);
  fprintf(stderr, "%s: error: %s\n", program_invocation_short_name, message);
  if (braid__observer && braid__observer->before_exit)
    braid__observer->before_exit();
  _exit(EXIT_FAILURE); /* exit would unload the modules, through the driver that has just failed */
}

void *braid__runtime_allocate(size_t size) {
  void *memory = calloc(1, size);
  if (!memory)
    braid__runtime_fail("out of memory");
  return memory;
}

const char *braid__error_name(Status status) {
  if (status == ERROR_NO_SUCH_CALL)
    return "a driver that lacks it";
  const char *name = braid__driver.vendor->name_error(status);
  return name ? name : "an unknown error";
}

void braid__check(Status status, const char *symbol) {
  if (status != SUCCESS)
    braid__runtime_fail("%s failed with %s (%d)", symbol, braid__error_name(status), status);
}

/* Returns false. */
__attribute__((format(printf, 1, 2))) static bool add_reason(const char *format, ...) {
  size_t length = strlen(reasons);
  snprintf(reasons + length, sizeof reasons - length, "%s", length ? "; " : "");
  length = strlen(reasons);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reasons + length, sizeof reasons - length, format, arguments);
  va_end(arguments);
  return false;
}

static void *open_library(const Vendor *vendor) {
  const char *named[] = {secure_getenv(vendor->variable), NULL};
  const char *const *files = named[0] && *named[0] ? named : vendor->libraries;
  for (const char *const *file = files; *file; file++) {
    void *library = dlopen(*file, RTLD_NOW | RTLD_LOCAL);
    if (library)
      return library;
  }
  add_reason("no %s driver (%s)", vendor->name, dlerror());
  return NULL;
}

static bool try_vendor(const Vendor *vendor) {
  void *library = open_library(vendor);
  if (!library)
    return false;
  braid__driver.vendor = vendor;
  for (const Binding *binding = vendor->bindings; binding->symbol; binding++) {
    void *function = dlsym(library, binding->symbol);
    memcpy(binding->call, (void *)&function, sizeof function);
    *binding->name = binding->symbol;
  }
  int count = 0;
  const char *symbol = braid__driver.init.symbol;
  Status status = BRAID_TRY(braid__driver.init, 0);
  if (status == SUCCESS) {
    symbol = braid__driver.count_devices.symbol;
    status = BRAID_TRY(braid__driver.count_devices, &count);
  }
  if (status != SUCCESS && !vendor->means_no_device(status))
    return add_reason("%s failed with %s (%d)", symbol, braid__error_name(status), status);
  if (count == 0)
    return add_reason("the %s driver finds no device", vendor->name);
  braid__driver.num_devices = count;
  vendor->name_chip(chip, sizeof chip);
  return true;
}

static bool is_wanted(const Vendor *vendor, BraidGpuVendor wanted) {
  return wanted == BRAID_GPU_ANY || wanted == vendor->id;
}

const char *braid_gpu_runtime_open(BraidGpuVendor vendor) {
  static const Vendor *const vendors[] = {&braid__cuda, &braid__hip, NULL};
  /* Acquire, and release below: whoever sees it open sees the table. */
  if (!atomic_load_explicit(&is_open, memory_order_acquire)) {
    pthread_mutex_lock(&opening);
    bool found = atomic_load_explicit(&is_open, memory_order_relaxed);
    *reasons = '\0';
    for (const Vendor *const *next = vendors; *next && !found; next++)
      found = is_wanted(*next, vendor) && try_vendor(*next);
    atomic_store_explicit(&is_open, found, memory_order_release);
    pthread_mutex_unlock(&opening);
    if (!found)
      return reasons;
  }
  return is_wanted(braid__driver.vendor, vendor) ? NULL : "the other vendor's driver is in use";
}

BraidGpuVendor braid_gpu_runtime_vendor(void) {
  return atomic_load(&is_open) ? braid__driver.vendor->id : BRAID_GPU_ANY;
}

const char *braid_gpu_runtime_chip(void) { return atomic_load(&is_open) ? chip : ""; }

int braid_gpu_runtime_cuda_version(void) {
  bool has_one = atomic_load(&is_open) && braid__driver.vendor->cuda_version;
  return has_one ? braid__driver.vendor->cuda_version() : 0;
}

void braid_gpu_runtime_observe(const BraidGpuObserver *observer) {
  static BraidGpuObserver copy;
  if (observer)
    copy = *observer;
  braid__observer = observer ? &copy : NULL;
}

int braid__driver_require(BraidGpuVendor vendor) {
  const char *problem = braid_gpu_runtime_open(vendor);
  if (problem)
    braid__runtime_fail("%s", problem);
  return chosen_device;
}

void braid__driver_use(int device) { braid__driver.vendor->use_device(device); }

int braid__driver_enter(void) {
  braid__driver_use(braid__driver_require(BRAID_GPU_ANY));
  return chosen_device;
}

void braid__driver_choose_device(int ordinal) {
  braid__driver_require(BRAID_GPU_ANY);
  if (ordinal < 0 || ordinal >= braid__driver.num_devices)
    braid__runtime_fail("there is no device %d; the %s driver finds %d", ordinal,
                        braid__driver.vendor->name, braid__driver.num_devices);
  braid__driver_use(chosen_device = ordinal);
}
