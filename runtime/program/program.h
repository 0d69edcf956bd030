// A loaded plan, and the frames in which it runs.
#ifndef WEFT_RUNTIME_PROGRAM_PROGRAM_H
#define WEFT_RUNTIME_PROGRAM_PROGRAM_H

#include "device/device.h"
#include "plan/plan.h"

#include <pthread.h>
#include <stdatomic.h>
#include <weft/runtime/program.h>

typedef struct Frame Frame;

typedef struct {
  Kernel kernel;
  atomic_bool ready;
} LoadedKernel;

typedef struct {
  WeftCommunicator *communicator;
  bool owned;
} LoadedGroup;

struct WeftProgram {
  WeftPlan *plan;
  WeftDevice *device;
  WeftAllocator *allocator;
  LoadedKernel *kernels;
  WeftTensor *data;
  WeftCustomOp *callees;
  LoadedGroup *groups;
  bool uses_graphs, polls;
  pthread_mutex_t lazy_lock;
  _Atomic(Frame *) frames; // only ever grows
  _Atomic int64_t graphs_captured, graphs_launched;
};

WeftStatus load_lazy_kernel(WeftProgram *program, uint32_t index, WeftRunError *error);

//===--- Resources -------------------------------------------------------------------------===//

// What a slot refers to: a storage, or a future. Only one frame knows it, so counts are plain.
typedef struct Resource {
  uint32_t references;
  bool owned;     // it holds a reference to `storage`
  bool traced;    // it counts towards the trace's peak
  bool permanent; // the program's data
  void *data, *storage;
  DLDevice device;
  int64_t bytes;          // that releasing it frees, as far as is known
  struct Resource **kept; // the allocation site that keeps it between runs

  WeftFuture future;
  struct ExportedFuture *exported;
  // A future's `holds` are a list of resources whose `holds` are the storages that it keeps alive.
  struct Resource *holds, *next;
} Resource;

typedef struct {
  int64_t base;
  Resource *resource;
} Slot;

// Makes sure that the next `count` calls of new_resource succeed.
WeftStatus reserve_resources(Frame *frame, size_t count);
// It has no references yet.
Resource *new_resource(Frame *frame);
// Gives up the slot's reference, and takes one to `resource`, which may be NULL.
WeftStatus set_slot(Frame *frame, uint32_t slot, Resource *resource, int64_t base);
WeftStatus clear_slots(Frame *frame);
// Releases the storages whose last uses were deferred and now are enqueued.
void release_retired(Frame *frame);
void destroy_resources(Frame *frame);

WeftStatus allocate_temporary(Frame *frame, const Step *step);
WeftStatus allocate_tensor(Frame *frame, const Step *step);
// Notes that the embedder gets to see the storage, and may hold on to it.
void expose_storage(Frame *frame, Resource *resource);

// Takes a reserved resource.
void hold_storage(Frame *frame, Resource *future, Resource *storage);
WeftStatus wait_for_future(Frame *frame, Resource *future);
// Hands a future, which may be NULL, over to the embedder. It can be done several times.
WeftStatus export_future(Frame *frame, Resource *resource, WeftFuture *future);

//===--- Frames ----------------------------------------------------------------------------===//

// What kernels write and the host reads.
typedef struct {
  int64_t scalar;
  _Atomic uint32_t error_words[];
} Mailbox;

// The state of one run. Frames are reused, each by the runs on one stream.
struct Frame {
  WeftProgram *program;
  WeftDevice *device;
  void *stream;
  Frame *next;
  atomic_bool busy;

  int64_t *regs;
  Slot *slots;
  char *scratch; // for one step
  struct ArgumentSpan *spans;
  Mailbox *mailbox;

  Resource *spare, *retired;
  size_t spare_count;
  Resource **kept; // by allocation site
  int64_t kept_bytes;

  struct Replay *replay;
  size_t deferred_count;
  int64_t deferred_bytes;
  DeviceEvent *progress, *last_run;

  const WeftRun *run;
  WeftRunError *error;
  bool error_is_located;
  bool captured;  // by the embedder, so the host must not wait and memory must not be kept
  bool deferring; // commands go through `replay`
};

// These two must be called inside the device.
Frame *acquire_frame(WeftProgram *program, void *stream, WeftRunError *error);
void destroy_frame(Frame *frame);

// Waits for the event, or the stream, while watching for collectives that will never end.
WeftStatus await_event(Frame *frame, DeviceEvent *event);
WeftStatus await_stream(Frame *frame);
// Reports the first error that a kernel has left, and clears all.
WeftStatus check_error_words(Frame *frame, WeftRunError *error);

static inline int64_t reg_value(const Frame *frame, WeftReg reg) { return frame->regs[reg.id]; }

static inline int64_t place_value(const Frame *frame, WeftPlace place) {
  return (uint64_t)frame->slots[place.slot.id].base + frame->regs[place.offset.id];
}

static inline void *take_scratch(char **cursor, size_t count, size_t size) {
  void *start = *cursor;
  if (count) *cursor += count * size;
  return start;
}

//===--- Steps -----------------------------------------------------------------------------===//

WeftStatus execute_steps(Frame *frame);
// Puts `location`, which may be NULL, before the error, unless this was called before in the run.
WeftStatus locate_error(Frame *frame, const char *location);

WeftStatus run_launch(Frame *frame, const Step *step);
WeftStatus run_copy(Frame *frame, const Step *step);
WeftStatus run_matmul(Frame *frame, const Step *step);
WeftStatus run_read(Frame *frame, const Step *step);
WeftStatus run_start(Frame *frame, const Step *step);
WeftStatus run_call(Frame *frame, const Step *step);
WeftStatus run_return(Frame *frame, const Step *step);

// Takes the arguments over, even if it fails.
WeftStatus bind_arguments(Frame *frame);
// On failure the value is still the caller's. `owned` says whether its storage comes with it.
WeftStatus bind_value(Frame *frame, const Binding *binding, const WeftRunValue *value, bool owned);
// Waits for the value's future, and releases its storage if that is `owned`.
void discard_value(WeftProgram *program, const WeftRunValue *value, bool owned, void *stream);
// A view of `place` without a type or a shape. The storage is borrowed.
WeftTensor describe_place(Frame *frame, WeftPlace place);
// Sets the type and the shape, whose sizes and strides go to `dims`.
void describe_layout(const Frame *frame, const WeftPlanTensor *layout, int64_t *dims,
                     DLTensor *view);

#endif
