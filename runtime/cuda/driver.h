// The CUDA driver, loaded at run time, and the device that is built on it.
#ifndef WEFT_RUNTIME_CUDA_DRIVER_H
#define WEFT_RUNTIME_CUDA_DRIVER_H

#include "cuda/cuda.h"

#include <cudaTypedefs.h>
#include <pthread.h>

// Each function is asked for in the version whose signature is used here. All are in CUDA 12.0.
// clang-format off
#define DRIVER_FUNCTIONS(X)                                                                        \
  X(Init, 2000) X(GetErrorString, 6000) X(DriverGetVersion, 2020)                                  \
  X(DeviceGetCount, 2000) X(DeviceGet, 2000) X(DeviceGetAttribute, 2000)                           \
  X(DevicePrimaryCtxRetain, 7000) X(DevicePrimaryCtxRelease, 11000)                                \
  X(CtxPushCurrent, 4000) X(CtxPopCurrent, 4000) X(CtxSynchronize, 2000)                           \
  X(CtxGetStreamPriorityRange, 5050)                                                               \
  X(MemAlloc, 3020) X(MemFree, 3020) X(MemHostAlloc, 2020) X(MemFreeHost, 2000)                    \
  X(MemcpyAsync, 4000)                                                                             \
  X(StreamCreateWithPriority, 5050) X(StreamDestroy, 4000) X(StreamSynchronize, 2000)              \
  X(StreamWaitEvent, 3020) X(StreamIsCapturing, 10000) X(StreamBeginCapture, 10010)                \
  X(StreamEndCapture, 10000) X(StreamGetCaptureInfo, 11030)                                        \
  X(ThreadExchangeStreamCaptureMode, 10010)                                                        \
  X(EventCreate, 2000) X(EventDestroy, 4000) X(EventRecord, 2000) X(EventQuery, 2000)              \
  X(EventSynchronize, 2000) X(EventElapsedTime, 2000)                                              \
  X(LinkCreate, 6050) X(LinkAddData, 6050) X(LinkComplete, 5050) X(LinkDestroy, 5050)              \
  X(ModuleLoadDataEx, 2010) X(ModuleUnload, 2000) X(ModuleGetFunction, 2000)                       \
  X(FuncGetAttribute, 2020) X(FuncSetAttribute, 9000) X(LaunchKernelEx, 11060)                     \
  X(GraphInstantiateWithFlags, 11040) X(GraphExecKernelNodeSetParams, 12000)                       \
  X(GraphLaunch, 10000) X(GraphExecDestroy, 10000) X(GraphDestroy, 10000)
// clang-format on

typedef struct {
#define DECLARE_DRIVER_FUNCTION(name, version) PFN_cu##name##_v##version name;
  DRIVER_FUNCTIONS(DECLARE_DRIVER_FUNCTION)
} Driver;

WeftStatus load_driver(Driver *driver, WeftRunError *error);

typedef struct StreamWorkspace {
  CUstream stream;
  Workspace workspace;
  struct StreamWorkspace *next;
} StreamWorkspace;

typedef struct {
  WeftDevice base;
  Driver cu;
  CUdevice handle;
  CUcontext context;
  // Waiting for the whole context fails while any stream is being captured, and spoils the capture.
  // Captures share this lock, and such a wait takes it alone.
  pthread_rwlock_t capture_lock;
  // A matmul may be several kernels that share the stream's workspace, so no other thread's may
  // come between them. The lock also guards the next two fields.
  pthread_mutex_t matmul_lock;
  Cublas *cublas;
  StreamWorkspace *workspaces;
} CudaDevice;

WeftStatus fail_driver_call(const Driver *driver, CUresult result, const char *name,
                            WeftRunError *error);

static inline WeftStatus check_driver_call(const Driver *driver, CUresult result, const char *name,
                                           WeftRunError *error) {
  return WEFT_LIKELY(result == CUDA_SUCCESS) ? WEFT_OK
                                             : fail_driver_call(driver, result, name, error);
}

static inline const Driver *driver_of(const WeftDevice *device) {
  return &((const CudaDevice *)device)->cu;
}

// Calls cuNAME, and gives a status. `error` must be in scope.
#define CU_CALL(device, name, ...)                                                                 \
  check_driver_call(driver_of(device), driver_of(device)->name(__VA_ARGS__), "cu" #name, error)

// Puts the command on `stream`. A matmul uses the workspace of `home`, where it will really run.
WeftStatus cuda_enqueue(WeftDevice *device, const Command *command, CUstream stream, CUstream home,
                        WeftRunError *error);

// kernel.c
WeftStatus cuda_assemble(WeftDevice *device, const char *ptx, void **cubin, size_t *size,
                         WeftRunError *error);
WeftStatus cuda_load_kernel(WeftDevice *device, const char *image, const char *entry,
                            Kernel *kernel, WeftRunError *error);
void cuda_unload_kernel(WeftDevice *device, Kernel *kernel);
WeftStatus cuda_launch(WeftDevice *device, const Launch *launch, CUstream stream,
                       WeftRunError *error);

// A launch in the driver's terms. It points into itself.
typedef struct {
  CUDA_KERNEL_NODE_PARAMS_v2 node;
  size_t arg_bytes;
  void *extra[5];
} LaunchParams;

WeftStatus describe_launch(const Launch *launch, LaunchParams *params, WeftRunError *error);

// graph.c
WeftStatus cuda_create_graph(WeftDevice *device, const Command *commands, size_t count,
                             void *stream, DeviceGraph **graph, WeftRunError *error);
WeftStatus cuda_update_graph(WeftDevice *device, DeviceGraph *graph, size_t index,
                             const Launch *launch, WeftRunError *error);
WeftStatus cuda_launch_graph(WeftDevice *device, DeviceGraph *graph, WeftRunError *error);
void cuda_destroy_graph(WeftDevice *device, DeviceGraph *graph);

#endif
