// What the executor asks of a device, and the commands that it gives one.
#ifndef WEFT_RUNTIME_DEVICE_DEVICE_H
#define WEFT_RUNTIME_DEVICE_DEVICE_H

#include "common.h"

#include <weft/runtime/plan.h>

typedef struct {
  const char *name;
  WeftHostKernel *host_code;
  void *module, *function; // a GPU's
} Kernel;

// Commands have all their operands resolved. They have no padding, so memcmp compares them.
typedef struct {
  const Kernel *kernel;
  int64_t grid[3], block[3];
  int64_t cluster, shared_bytes, dependent;
  int64_t work;
  int64_t arg_count;
  int64_t *args;
} Launch;

typedef struct {
  void *to;
  const void *from;
  int64_t bytes;
} Copy;

typedef struct {
  int64_t batch, row, column;
} MatrixStrides;

typedef struct {
  DLDataType dtype, out_dtype;
  int64_t batch, m, n, k;
  MatrixStrides lhs, rhs, out;
  int64_t allow_tf32;
} MatmulShape;

typedef struct {
  MatmulShape shape;
  const char *lhs, *rhs, *bias;
  char *out;
} Matmul;

typedef enum { COMMAND_LAUNCH, COMMAND_COPY, COMMAND_MATMUL } CommandKind;

typedef struct {
  CommandKind kind;
  uint32_t step; // of the plan
  union {
    Launch launch;
    Copy copy;
    Matmul matmul;
  };
} Command;

// How column-major BLAS sees a matrix: as it is or transposed, with this leading dimension.
typedef struct {
  bool transposed;
  int64_t leading;
} BlasLayout;

// Returns false if BLAS cannot address the matrix.
bool find_blas_layout(MatrixStrides strides, int64_t rows, int64_t columns, BlasLayout *layout);
// The same product with all three matrices transposed. The bias does not move.
Matmul transpose_matmul(const Matmul *matmul);

typedef struct DeviceEvent DeviceEvent;
typedef struct DeviceGraph DeviceGraph;

// All but `enter` and `destroy` must be called between `enter` and `leave`, which nest.
typedef struct {
  void (*destroy)(WeftDevice *device);
  void (*enter)(WeftDevice *device);
  void (*leave)(WeftDevice *device);

  // These return NULL when memory runs out. Both host and kernels can address shared memory.
  void *(*allocate)(WeftDevice *device, size_t bytes);
  void (*free)(WeftDevice *device, void *memory);
  void *(*allocate_shared)(WeftDevice *device, size_t bytes);
  void (*free_shared)(WeftDevice *device, void *memory);

  WeftStatus (*submit)(WeftDevice *device, const Command *command, void *stream,
                       WeftRunError *error);

  WeftStatus (*create_event)(WeftDevice *device, bool timed, DeviceEvent **event,
                             WeftRunError *error);
  void (*destroy_event)(WeftDevice *device, DeviceEvent *event);
  WeftStatus (*record_event)(WeftDevice *device, DeviceEvent *event, void *stream,
                             WeftRunError *error);
  // Waits for `to`.
  WeftStatus (*time_events)(WeftDevice *device, DeviceEvent *from, DeviceEvent *to, double *seconds,
                            WeftRunError *error);
} DeviceOps;

// What only a device that works asynchronously has.
typedef struct {
  WeftStatus (*create_stream)(WeftDevice *device, bool urgent, void **stream, WeftRunError *error);
  void (*destroy_stream)(WeftDevice *device, void *stream);
  WeftStatus (*synchronize)(WeftDevice *device, void *stream, WeftRunError *error);
  // Waits for all streams.
  void (*drain)(WeftDevice *device);
  // Whether the embedder is capturing the stream into a graph of its own.
  bool (*is_capturing)(WeftDevice *device, void *stream);
  // The first makes a stream wait, the second the host; the third only looks.
  WeftStatus (*wait_event)(WeftDevice *device, DeviceEvent *event, void *stream,
                           WeftRunError *error);
  WeftStatus (*join_event)(WeftDevice *device, DeviceEvent *event, WeftRunError *error);
  WeftStatus (*query_event)(WeftDevice *device, DeviceEvent *event, bool *done,
                            WeftRunError *error);

  WeftStatus (*assemble)(WeftDevice *device, const char *ptx, void **cubin, size_t *size,
                         WeftRunError *error);
  WeftStatus (*load_kernel)(WeftDevice *device, const char *image, const char *entry,
                            Kernel *kernel, WeftRunError *error);
  void (*unload_kernel)(WeftDevice *device, Kernel *kernel);

  // A graph runs its commands in order, on the stream that it was made for. The commands must have
  // been submitted there before, so that all that they need is loaded. A launch in it can change
  // its grid and arguments.
  WeftStatus (*create_graph)(WeftDevice *device, const Command *commands, size_t count,
                             void *stream, DeviceGraph **graph, WeftRunError *error);
  WeftStatus (*update_graph)(WeftDevice *device, DeviceGraph *graph, size_t index,
                             const Launch *launch, WeftRunError *error);
  WeftStatus (*launch_graph)(WeftDevice *device, DeviceGraph *graph, WeftRunError *error);
  void (*destroy_graph)(WeftDevice *device, DeviceGraph *graph);
} GpuOps;

// Each kind of device puts this first in its own struct.
struct WeftDevice {
  const DeviceOps *ops;
  const GpuOps *gpu; // NULL for the CPU
  WeftDeviceInfo info;
  char *blas_library;
  WeftAllocator *allocator;
};

// Leaves the device and passes `status` on.
static inline WeftStatus device_leave(WeftDevice *device, WeftStatus status) {
  device->ops->leave(device);
  return status;
}

WeftStatus device_copy(WeftDevice *device, void *to, const void *from, int64_t bytes, void *stream,
                       WeftRunError *error);
// Asks `allocator` for a vector of bytes.
WeftStatus allocate_bytes(WeftAllocator *allocator, DLDevice device, int64_t bytes, void *stream,
                          WeftTensor *tensor, WeftRunError *error);

// The caching allocator.
WeftAllocator *pool_create(WeftDevice *device, bool exact, WeftRunError *error);
void pool_destroy(WeftAllocator *allocator);

#endif
