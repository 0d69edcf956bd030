// The CPU or one GPU, with the libraries that plans call on it. All calls are thread-safe.
// A stream is a CUstream, where NULL is the default stream; the CPU ignores streams.
// CU_STREAM_PER_THREAD is not allowed, since it names several streams.
#ifndef WEFT_RUNTIME_DEVICE_H
#define WEFT_RUNTIME_DEVICE_H

#include <weft/runtime/value.h>

WEFT_BEGIN_DECLS

typedef struct WeftDevice WeftDevice;

typedef struct {
  DLDevice id; // kDLCPU or kDLCUDA, and which GPU.
  // The shared library with sgemm_ and dgemm_, or with cuBLASLt, such as one that the embedder has
  // loaded already. NULL means the system's. It is opened by the first matmul.
  const char *blas_library;
  // The device's allocator caches nothing and rounds no size up, for the sake of memory checkers.
  bool exact_allocations;
} WeftDeviceOptions;

// What a compiler needs to know. All but `id` and `processors` are 0 for the CPU.
typedef struct {
  DLDevice id;
  int processors;         // Threads, or streaming multiprocessors.
  int compute_capability; // 90 for sm_90.
  int driver_version;     // 13000 for CUDA 13.0.
  int max_shared_bytes;   // For one block.
  int l2_bytes;
} WeftDeviceInfo;

// A GPU is used through its primary context, which it shares with the CUDA runtime API.
// Returns NULL on failure, for example without a driver.
WeftDevice *weft_device_create(const WeftDeviceOptions *options, WeftRunError *error);
// Its programs, communicators and allocations must be gone.
void weft_device_destroy(WeftDevice *device);
const WeftDeviceInfo *weft_device_info(const WeftDevice *device);
// 0 without a driver.
int weft_gpu_count(void);

// A caching allocator that the device owns, for embedders that have none.
WeftAllocator *weft_device_allocator(WeftDevice *device);

WeftStatus weft_device_create_stream(WeftDevice *device, void **stream, WeftRunError *error);
void weft_device_destroy_stream(WeftDevice *device, void *stream);
WeftStatus weft_device_synchronize(WeftDevice *device, void *stream, WeftRunError *error);

// Copy in stream order, and return when the copy is complete.
WeftStatus weft_device_upload(WeftDevice *device, void *to, const void *host, int64_t bytes,
                              void *stream, WeftRunError *error);
WeftStatus weft_device_download(WeftDevice *device, void *host, const void *from, int64_t bytes,
                                void *stream, WeftRunError *error);

// Has the driver compile PTX for this GPU, so that the cubin can be cached. The caller frees it.
WeftStatus weft_device_assemble(WeftDevice *device, const char *ptx, void **cubin, size_t *size,
                                WeftRunError *error);

WEFT_END_DECLS

#endif
