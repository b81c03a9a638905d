/* Streams, events, and the device memory that streams fill and copy. Each call is made with the
 * device of its stream or event current, whichever the thread has chosen since. */
#include "driver.h"
#include "handles.h"
#include "tensor_maps.h"

#define CALL_ON(handle, field, ...)               \
  do {                                            \
    braid__handle_enter(handle);                  \
    BRAID_CALL(braid__driver.field, __VA_ARGS__); \
  } while (0)

void mgpuSetDefaultDevice(int32_t device) { braid__driver_choose_device(device); }

static Stream create_stream(int device) {
  Stream stream = NULL;
  braid__driver_use(device);
  BRAID_CALL(braid__driver.create_stream, &stream, STREAM_NON_BLOCKING);
  braid__handle_add(stream, (Owner){.device = device});
  return stream;
}

void *mgpuStreamCreate(void) { return create_stream(braid__driver_require(BRAID_GPU_ANY)); }

void mgpuStreamDestroy(void *stream) {
  braid__handle_enter(stream);
  braid__handle_remove(stream);
  BRAID_CALL(braid__driver.destroy_stream, stream);
}

void mgpuStreamSynchronize(void *stream) {
  void *begun = braid__span_begin("gpu.wait", "wait for stream", "");
  CALL_ON(stream, await_stream, stream);
  braid__span_end(begun);
}

void mgpuStreamWaitEvent(void *stream, void *event) {
  CALL_ON(stream, order_after, stream, event, 0);
}

static Event create_event(int device) {
  Event event = NULL;
  braid__driver_use(device);
  BRAID_CALL(braid__driver.create_event, &event, EVENT_UNTIMED);
  braid__handle_add(event, (Owner){.device = device});
  return event;
}

void *mgpuEventCreate(void) { return create_event(braid__driver_require(BRAID_GPU_ANY)); }

void mgpuEventDestroy(void *event) {
  braid__handle_enter(event);
  braid__handle_remove(event);
  BRAID_CALL(braid__driver.destroy_event, event);
}

void mgpuEventSynchronize(void *event) {
  void *begun = braid__span_begin("gpu.wait", "wait for event", "");
  CALL_ON(event, await_event, event);
  braid__span_end(begun);
}

/* An event can be recorded only on its own device, but any device can wait for it. So a stream of
 * another device passes its progress on through a second event and stream. */
void mgpuEventRecord(void *event, void *stream) {
  int near = braid__handle_owner(event).device, far = braid__handle_owner(stream).device;
  if (near == far) {
    CALL_ON(stream, record_event, event, stream);
    return;
  }
  Event signal = create_event(far);
  CALL_ON(stream, record_event, signal, stream);
  Stream relay = create_stream(near);
  mgpuStreamWaitEvent(relay, signal);
  CALL_ON(relay, record_event, event, relay);
  mgpuEventDestroy(signal);
  mgpuStreamDestroy(relay);
}

/* A memref may be empty, and the vendors disagree on whether an allocation may. */
void *mgpuMemAlloc(uint64_t size, void *stream, uint8_t is_host_shared) {
  Address memory = NULL;
  if (size > 0 && is_host_shared)
    CALL_ON(stream, allocate_shared, &memory, size, ATTACH_GLOBAL);
  else if (size > 0)
    CALL_ON(stream, allocate, &memory, size);
  return memory;
}

/* The free is ordered after the stream's work, and the drivers' own is not ordered at all. */
void mgpuMemFree(void *memory, void *stream) {
  if (!memory)
    return;
  mgpuStreamSynchronize(stream);
  braid__free_tensor_maps(memory);
  CALL_ON(stream, release, memory);
}

void mgpuMemcpy(void *to, const void *from, size_t size, void *stream) {
  braid__handle_enter(stream);
  if (size > 0)
    braid__driver.vendor->copy(to, from, size, stream);
}

void mgpuMemset16(void *to, uint16_t value, size_t count, void *stream) {
  Address start = braid_gpu_runtime_device_pointer(to, 0);
  if (count > 0)
    CALL_ON(stream, fill16, start, value, count, stream);
}

void mgpuMemset32(void *to, uint32_t value, size_t count, void *stream) {
  Address start = braid_gpu_runtime_device_pointer(to, 0);
  if (count > 0)
    CALL_ON(stream, fill32, start, value, count, stream);
}
