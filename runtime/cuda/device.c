// A GPU's context, memory, streams and events.
#include "cuda/driver.h"

static void enter(WeftDevice *device) {
  driver_of(device)->CtxPushCurrent(((CudaDevice *)device)->context);
}

static void leave(WeftDevice *device) {
  CUcontext context;
  driver_of(device)->CtxPopCurrent(&context);
}

//===--- Memory ----------------------------------------------------------------------------===//

// While anyone captures a stream, allocation is banned in threads that have not declared it safe.
static CUstreamCaptureMode swap_capture_mode(WeftDevice *device, CUstreamCaptureMode mode) {
  driver_of(device)->ThreadExchangeStreamCaptureMode(&mode);
  return mode;
}

static void *allocate(WeftDevice *device, size_t bytes) {
  CUstreamCaptureMode mode = swap_capture_mode(device, CU_STREAM_CAPTURE_MODE_RELAXED);
  CUdeviceptr memory;
  CUresult result = driver_of(device)->MemAlloc(&memory, bytes);
  swap_capture_mode(device, mode);
  return result == CUDA_SUCCESS ? (void *)memory : NULL;
}

static void drain(WeftDevice *device) {
  CudaDevice *cuda = (CudaDevice *)device;
  pthread_rwlock_wrlock(&cuda->capture_lock);
  cuda->cu.CtxSynchronize();
  pthread_rwlock_unlock(&cuda->capture_lock);
}

// cuMemFree does not promise to wait for the work that still uses the memory.
static void free_memory(WeftDevice *device, void *memory) {
  drain(device);
  driver_of(device)->MemFree((CUdeviceptr)memory);
}

// With unified addressing, mapped host memory has one address on both sides.
static void *allocate_shared(WeftDevice *device, size_t bytes) {
  CUstreamCaptureMode mode = swap_capture_mode(device, CU_STREAM_CAPTURE_MODE_RELAXED);
  void *memory;
  CUresult result = driver_of(device)->MemHostAlloc(&memory, bytes, CU_MEMHOSTALLOC_DEVICEMAP);
  swap_capture_mode(device, mode);
  return result == CUDA_SUCCESS ? memory : NULL;
}

static void free_shared(WeftDevice *device, void *memory) {
  driver_of(device)->MemFreeHost(memory);
}

//===--- Commands --------------------------------------------------------------------------===//

static StreamWorkspace **find_workspace(CudaDevice *cuda, CUstream stream) {
  StreamWorkspace **link = &cuda->workspaces;
  while (*link && (*link)->stream != stream) link = &(*link)->next;
  return link;
}

static WeftStatus add_workspace(CudaDevice *cuda, CUstream stream, StreamWorkspace **link,
                                WeftRunError *error) {
  size_t bytes = cuda->base.info.compute_capability >= 90 ? 32 << 20 : 4 << 20; // as NVIDIA advises
  StreamWorkspace *entry = allocate_zeroed(1, sizeof *entry, error);
  if (!entry) return WEFT_FAILED;
  *entry = (StreamWorkspace){stream, {allocate(&cuda->base, bytes), bytes}};
  if (!entry->workspace.data) {
    free(entry);
    return weft_run_fail(error, "out of GPU memory for cuBLASLt's workspace");
  }
  *link = entry;
  return WEFT_OK;
}

// They outlive their streams, because graphs refer to them and a new stream may get an old handle.
static void free_workspaces(CudaDevice *cuda) {
  for (StreamWorkspace *entry = cuda->workspaces, *next; entry; entry = next) {
    next = entry->next;
    free_memory(&cuda->base, entry->workspace.data);
    free(entry);
  }
}

static WeftStatus multiply(CudaDevice *cuda, const Matmul *matmul, CUstream stream, CUstream home,
                           WeftRunError *error) {
  if (!cuda->cublas && !(cuda->cublas = cublas_create(&cuda->base, error))) return WEFT_FAILED;
  StreamWorkspace **link = find_workspace(cuda, home);
  if (!*link) WEFT_TRY(add_workspace(cuda, home, link, error));
  return cublas_matmul(cuda->cublas, matmul, (*link)->workspace, stream, error);
}

WeftStatus cuda_enqueue(WeftDevice *device, const Command *command, CUstream stream, CUstream home,
                        WeftRunError *error) {
  if (command->kind == COMMAND_LAUNCH) return cuda_launch(device, &command->launch, stream, error);
  if (command->kind == COMMAND_COPY) {
    const Copy *copy = &command->copy;
    return CU_CALL(device, MemcpyAsync, (CUdeviceptr)copy->to, (CUdeviceptr)copy->from, copy->bytes,
                   stream);
  }
  CudaDevice *cuda = (CudaDevice *)device;
  pthread_mutex_lock(&cuda->matmul_lock);
  WeftStatus status = multiply(cuda, &command->matmul, stream, home, error);
  pthread_mutex_unlock(&cuda->matmul_lock);
  return status;
}

static WeftStatus submit(WeftDevice *device, const Command *command, void *stream,
                         WeftRunError *error) {
  return cuda_enqueue(device, command, stream, stream, error);
}

//===--- Streams and events ----------------------------------------------------------------===//

static WeftStatus create_stream(WeftDevice *device, bool urgent, void **stream,
                                WeftRunError *error) {
  int least, greatest;
  WEFT_TRY(CU_CALL(device, CtxGetStreamPriorityRange, &least, &greatest));
  return CU_CALL(device, StreamCreateWithPriority, (CUstream *)stream, CU_STREAM_NON_BLOCKING,
                 urgent ? greatest : 0);
}

// A later stream may get the same handle, and with it the memory that was cached for this one.
static void destroy_stream(WeftDevice *device, void *stream) {
  driver_of(device)->StreamSynchronize(stream);
  driver_of(device)->StreamDestroy(stream);
}

static WeftStatus synchronize(WeftDevice *device, void *stream, WeftRunError *error) {
  return CU_CALL(device, StreamSynchronize, stream);
}

static bool is_capturing(WeftDevice *device, void *stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (stream) driver_of(device)->StreamIsCapturing(stream, &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

static WeftStatus create_event(WeftDevice *device, bool timed, DeviceEvent **event,
                               WeftRunError *error) {
  return CU_CALL(device, EventCreate, (CUevent *)event, timed ? 0 : CU_EVENT_DISABLE_TIMING);
}

static void destroy_event(WeftDevice *device, DeviceEvent *event) {
  driver_of(device)->EventDestroy((CUevent)event);
}

static WeftStatus record_event(WeftDevice *device, DeviceEvent *event, void *stream,
                               WeftRunError *error) {
  return CU_CALL(device, EventRecord, (CUevent)event, stream);
}

static WeftStatus wait_event(WeftDevice *device, DeviceEvent *event, void *stream,
                             WeftRunError *error) {
  return CU_CALL(device, StreamWaitEvent, stream, (CUevent)event, 0);
}

static WeftStatus join_event(WeftDevice *device, DeviceEvent *event, WeftRunError *error) {
  return CU_CALL(device, EventSynchronize, (CUevent)event);
}

static WeftStatus query_event(WeftDevice *device, DeviceEvent *event, bool *done,
                              WeftRunError *error) {
  CUresult result = driver_of(device)->EventQuery((CUevent)event);
  *done = result == CUDA_SUCCESS;
  if (result == CUDA_ERROR_NOT_READY) return WEFT_OK;
  return check_driver_call(driver_of(device), result, "cuEventQuery", error);
}

static WeftStatus time_events(WeftDevice *device, DeviceEvent *from, DeviceEvent *to,
                              double *seconds, WeftRunError *error) {
  float milliseconds;
  WEFT_TRY(join_event(device, to, error));
  WEFT_TRY(CU_CALL(device, EventElapsedTime, &milliseconds, (CUevent)from, (CUevent)to));
  *seconds = milliseconds * 1e-3;
  return WEFT_OK;
}

//===--- The device ------------------------------------------------------------------------===//

static void destroy(WeftDevice *device) {
  CudaDevice *cuda = (CudaDevice *)device;
  if (cuda->context) {
    enter(device);
    free_workspaces(cuda);
    cublas_destroy(cuda->cublas);
    leave(device);
    cuda->cu.DevicePrimaryCtxRelease(cuda->handle);
  }
  pthread_rwlock_destroy(&cuda->capture_lock);
  pthread_mutex_destroy(&cuda->matmul_lock);
  free(cuda);
}

static const DeviceOps cuda_ops = {
    .destroy = destroy,
    .enter = enter,
    .leave = leave,
    .allocate = allocate,
    .free = free_memory,
    .allocate_shared = allocate_shared,
    .free_shared = free_shared,
    .submit = submit,
    .create_event = create_event,
    .destroy_event = destroy_event,
    .record_event = record_event,
    .time_events = time_events,
};

static const GpuOps gpu_ops = {
    .create_stream = create_stream,
    .destroy_stream = destroy_stream,
    .synchronize = synchronize,
    .drain = drain,
    .is_capturing = is_capturing,
    .wait_event = wait_event,
    .join_event = join_event,
    .query_event = query_event,
    .assemble = cuda_assemble,
    .load_kernel = cuda_load_kernel,
    .unload_kernel = cuda_unload_kernel,
    .create_graph = cuda_create_graph,
    .update_graph = cuda_update_graph,
    .launch_graph = cuda_launch_graph,
    .destroy_graph = cuda_destroy_graph,
};

static int attribute(const CudaDevice *cuda, CUdevice_attribute which) {
  int value = 0;
  cuda->cu.DeviceGetAttribute(&value, which, cuda->handle);
  return value;
}

static WeftStatus open_device(CudaDevice *cuda, int index, WeftRunError *error) {
  WeftDevice *device = &cuda->base;
  WEFT_TRY(load_driver(&cuda->cu, error));
  if (CU_CALL(device, DeviceGet, &cuda->handle, index)) return prefix_error(error, "GPU %d", index);
  WEFT_TRY(CU_CALL(device, DevicePrimaryCtxRetain, &cuda->context, cuda->handle));
  device->info = (WeftDeviceInfo){
      .id = {kDLCUDA, index},
      .processors = attribute(cuda, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .compute_capability = 10 * attribute(cuda, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                            attribute(cuda, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
      .max_shared_bytes = attribute(cuda, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .l2_bytes = attribute(cuda, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
  };
  return CU_CALL(device, DriverGetVersion, &device->info.driver_version);
}

WeftDevice *cuda_device_create(int index, WeftRunError *error) {
  CudaDevice *cuda = allocate_zeroed(1, sizeof *cuda, error);
  if (!cuda) return NULL;
  *cuda = (CudaDevice){{&cuda_ops, &gpu_ops},
                       .capture_lock = PTHREAD_RWLOCK_INITIALIZER,
                       .matmul_lock = PTHREAD_MUTEX_INITIALIZER};
  if (open_device(cuda, index, error) == WEFT_OK) return &cuda->base;
  destroy(&cuda->base);
  return NULL;
}
