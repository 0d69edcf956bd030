// The public face of a device.
#include "device/device.h"
#include "cpu/cpu.h"
#include "cuda/cuda.h"

static WeftDevice *create_bare(DLDevice id, WeftRunError *error) {
  if (id.device_type == kDLCPU) return cpu_device_create(error);
  if (id.device_type == kDLCUDA) return cuda_device_create(id.device_id, error);
  weft_run_fail(error, "DLPack device type %d is neither the CPU nor CUDA", id.device_type);
  return NULL;
}

static WeftStatus apply_options(WeftDevice *device, const WeftDeviceOptions *options,
                                WeftRunError *error) {
  if (options->blas_library && !(device->blas_library = strdup(options->blas_library)))
    return fail_out_of_memory(error);
  device->allocator = pool_create(device, options->exact_allocations, error);
  return device->allocator ? WEFT_OK : WEFT_FAILED;
}

WeftDevice *weft_device_create(const WeftDeviceOptions *options, WeftRunError *error) {
  WeftDevice *device = create_bare(options->id, error);
  if (!device || apply_options(device, options, error) == WEFT_OK) return device;
  weft_device_destroy(device);
  return NULL;
}

void weft_device_destroy(WeftDevice *device) {
  if (!device) return;
  if (device->allocator) pool_destroy(device->allocator);
  free(device->blas_library);
  device->ops->destroy(device);
}

const WeftDeviceInfo *weft_device_info(const WeftDevice *device) { return &device->info; }

WeftAllocator *weft_device_allocator(WeftDevice *device) { return device->allocator; }

WeftStatus weft_device_create_stream(WeftDevice *device, void **stream, WeftRunError *error) {
  *stream = NULL;
  if (!device->gpu) return WEFT_OK;
  device->ops->enter(device);
  return device_leave(device, device->gpu->create_stream(device, false, stream, error));
}

void weft_device_destroy_stream(WeftDevice *device, void *stream) {
  if (!device->gpu || !stream) return;
  device->ops->enter(device);
  device->gpu->destroy_stream(device, stream);
  device->ops->leave(device);
}

WeftStatus weft_device_synchronize(WeftDevice *device, void *stream, WeftRunError *error) {
  if (!device->gpu) return WEFT_OK;
  device->ops->enter(device);
  return device_leave(device, device->gpu->synchronize(device, stream, error));
}

WeftStatus device_copy(WeftDevice *device, void *to, const void *from, int64_t bytes, void *stream,
                       WeftRunError *error) {
  if (!bytes || to == from) return WEFT_OK;
  Command command = {COMMAND_COPY, .copy = {to, from, bytes}};
  return device->ops->submit(device, &command, stream, error);
}

static WeftStatus copy_and_wait(WeftDevice *device, void *to, const void *from, int64_t bytes,
                                void *stream, WeftRunError *error) {
  device->ops->enter(device);
  WEFT_TRY(device_leave(device, device_copy(device, to, from, bytes, stream, error)));
  return weft_device_synchronize(device, stream, error);
}

WeftStatus weft_device_upload(WeftDevice *device, void *to, const void *host, int64_t bytes,
                              void *stream, WeftRunError *error) {
  return copy_and_wait(device, to, host, bytes, stream, error);
}

WeftStatus weft_device_download(WeftDevice *device, void *host, const void *from, int64_t bytes,
                                void *stream, WeftRunError *error) {
  return copy_and_wait(device, host, from, bytes, stream, error);
}

WeftStatus weft_device_assemble(WeftDevice *device, const char *ptx, void **cubin, size_t *size,
                                WeftRunError *error) {
  if (!device->gpu) return weft_run_fail(error, "only a GPU assembles PTX");
  device->ops->enter(device);
  return device_leave(device, device->gpu->assemble(device, ptx, cubin, size, error));
}

WeftStatus allocate_bytes(WeftAllocator *allocator, DLDevice device, int64_t bytes, void *stream,
                          WeftTensor *tensor, WeftRunError *error) {
  int64_t size = bytes, stride = 1;
  WeftTensor vector = {{NULL, device, 1, {kDLUInt, 8, 1}, &size, &stride}};
  WEFT_TRY(allocator->allocate(allocator, bytes, stream, &vector, error));
  *tensor = (WeftTensor){{vector.view.data, device}, vector.storage};
  return WEFT_OK;
}
