// What crosses between a running plan and its embedder: tensors, scalars, futures and errors.
#ifndef WEFT_RUNTIME_VALUE_H
#define WEFT_RUNTIME_VALUE_H

#include <dlpack/dlpack.h>
#include <weft/support/base.h>

WEFT_BEGIN_DECLS

// Why a call into the runtime failed. The caller provides it, and only a failure writes it.
typedef struct {
  char message[1024];
} WeftRunError;

// Sets the message, cut short if need be, and returns WEFT_FAILED.
WeftStatus weft_run_fail(WeftRunError *error, const char *format, ...) WEFT_PRINTF(2, 3);

// DLPack's kDLBool, which headers before 0.8 lack. A bool has 8 bits and holds 0 or 1.
enum { WEFT_DL_BOOL = 6 };

enum { WEFT_MAX_TENSOR_RANK = 64 };

static inline int64_t weft_dtype_bytes(DLDataType dtype) { return dtype.bits * dtype.lanes / 8; }

// A short name such as "f32", "bf16", "u8" or "bool".
typedef struct {
  char text[24];
} WeftDTypeName;
WeftDTypeName weft_dtype_name(DLDataType dtype);

// A strided view, and the memory that it looks into. DLTensor is the same in DLPack 0.6 and 1.x.
//
// A tensor that the runtime hands out has the very `view.data` and `storage` that the allocator,
// the argument or the custom op supplied, the rest of its position in `view.byte_offset`, and
// strides that are never NULL.
typedef struct {
  DLTensor view;
  void *storage; // The allocator's handle. NULL for memory that needs no references counted.
} WeftTensor;

static inline void *weft_tensor_address(const WeftTensor *tensor) {
  return (void *)((uintptr_t)tensor->view.data + tensor->view.byte_offset);
}

int64_t weft_tensor_element_count(const WeftTensor *tensor);

// Work in flight. Its owner calls `wait` exactly once, which orders the work before whatever is
// next put on `stream` (on the CPU: blocks) and frees `state`. All zeros means nothing to wait
// for.
typedef struct {
  WeftStatus (*wait)(void *state, void *stream, WeftRunError *error);
  void *state;
} WeftFuture;

typedef enum {
  WEFT_RUN_NONE,
  WEFT_RUN_TENSOR,
  WEFT_RUN_FUTURE, // `tensor`, readable once `future` has been waited for.
  WEFT_RUN_INT,
  WEFT_RUN_BOOL,  // `integer` is 0 or 1.
  WEFT_RUN_FLOAT, // `real`, whatever the width in the program.
  WEFT_RUN_LIST,  // Only as an operand of a custom op.
} WeftRunKind;

// An argument or a result, of a plan or of a custom op.
typedef struct WeftRunValue {
  WeftRunKind kind;
  // For an argument of a plan: the caller gives up one reference to `tensor.storage`, which the
  // run releases after its last use, or on failure. Otherwise the storage is borrowed.
  bool donated;
  union {
    struct {
      WeftTensor tensor;
      WeftFuture future;
    };
    int64_t integer;
    double real;
    struct {
      const struct WeftRunValue *items;
      size_t count;
    } list;
  };
} WeftRunValue;

// Where device memory comes from. Like PyTorch's allocator it is stream-ordered: the runtime
// releases a storage as soon as its last use is enqueued, so memory may be reused at once on the
// stream that it was allocated for, and only there. Calls come from the thread that runs the plan.
// Between runs a program keeps up to 4 MiB of temporaries for each stream and concurrent run.
typedef struct WeftAllocator WeftAllocator;
struct WeftAllocator {
  // Sets `tensor->view.data`, aligned to WEFT_ALLOCATION_ALIGNMENT, and `tensor->storage`, with
  // one reference. `bytes` may be 0. The rest of `tensor->view` says how the memory will be used,
  // so that an embedder can make its own tensor in one step; raw memory is a vector of u8.
  WeftStatus (*allocate)(WeftAllocator *self, int64_t bytes, void *stream, WeftTensor *tensor,
                         WeftRunError *error);
  void (*retain)(WeftAllocator *self, void *storage);
  void (*release)(WeftAllocator *self, void *storage);
};

enum { WEFT_ALLOCATION_ALIGNMENT = 64 };

// One call of a custom op.
typedef struct {
  const WeftRunValue *operands; // Borrowed for the call.
  size_t operand_count;
  // On entry each has its kind, and a tensor has the dtype, rank, sizes and strides that the plan
  // expects, with -1 where any will do. The op overwrites the sizes and strides in place and sets
  // `data`, `byte_offset` and `storage`, giving the run one reference. After a failure the run
  // releases each `storage` that was set.
  WeftRunValue *results;
  size_t result_count;
  void *stream;             // The CUstream on which the op must work.
  WeftAllocator *allocator; // The program's.
  void *context;            // WeftRun.context.
  WeftRunError *error;
} WeftCustomCall;

typedef struct {
  WeftStatus (*call)(void *state, const WeftCustomCall *call);
  void *state;
} WeftCustomOp;

WEFT_END_DECLS

#endif
