/* AMD's HIP. */
#include "driver.h"

#include <stdio.h>
#include <string.h>

enum { BRAID_HIP_CONSTANTS(BRAID_ENUMERATOR) };

#define DECLARE(name, parameters) static BRAID_CALL_TYPE(parameters) name;
BRAID_HIP_CALLS(DECLARE)

/* The one call that returns no status. */
static struct {
  const char *(*call)(Status);
  const char *symbol;
} hipGetErrorName;

#define BIND_COMMON(field, cuda, version, hip, parameters) BRAID_BINDING(braid__driver.field, #hip)
#define BIND_OWN(name, parameters) BRAID_BINDING(name, #name)
static const Binding bindings[] = {BRAID_COMMON_CALLS(BIND_COMMON) BRAID_HIP_CALLS(BIND_OWN)
                                       BIND_OWN(hipGetErrorName, ()){0}};

static const char *name_error(Status status) {
  return hipGetErrorName.call ? hipGetErrorName.call(status) : NULL;
}

/* Some versions of hipInit give the second. */
static bool means_no_device(Status status) {
  return status == ERROR_NO_DEVICE || status == ERROR_INVALID_DEVICE;
}

/* The driver adds features, as in "gfx90a:xnack-". Code that names none runs with any. */
static void name_chip(char *chip, size_t size) {
  _Alignas(max_align_t) char properties[DEVICE_PROPERTIES_ROOM] = "";
  BRAID_CALL(hipGetDeviceProperties, properties, 0);
  const char *name = properties + CHIP_NAME_OFFSET;
  snprintf(chip, size, "%.*s", (int)strcspn(name, ":"), name);
}

static void use_device(int ordinal) { BRAID_CALL_UNLESS_SHUT_DOWN(hipSetDevice, ordinal); }

static void copy(void *to, const void *from, size_t size, Stream stream) {
  BRAID_CALL(hipMemcpyAsync, to, from, size, COPY_BY_ADDRESS, stream);
}

const Vendor braid__hip = {
    .id = BRAID_GPU_ROCM,
    .name = "HIP",
    .variable = "BRAID_HIP_DRIVER",
    .libraries = (const char *const[]){"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                       "/opt/rocm/lib/libamdhip64.so", "libamdhip64.so", NULL},
    .bindings = bindings,
    .name_error = name_error,
    .means_no_device = means_no_device,
    .name_chip = name_chip,
    .use_device = use_device,
    .copy = copy};
