// Counts a frame's references to storages and futures.
#include "program/program.h"
#include "program/replay.h"
#include "program/trace.h"

#include <inttypes.h>

// Small temporaries stay with their frame, which spares calls into the embedder and gives CUDA
// graphs addresses that do not move.
enum { KEPT_BYTES_LIMIT = 4 << 20 };

WeftStatus reserve_resources(Frame *frame, size_t count) {
  for (; frame->spare_count < count; frame->spare_count++) {
    Resource *resource = allocate_zeroed(1, sizeof *resource, frame->error);
    if (!resource) return WEFT_FAILED;
    resource->next = frame->spare;
    frame->spare = resource;
  }
  return WEFT_OK;
}

Resource *new_resource(Frame *frame) {
  Resource *resource = frame->spare;
  frame->spare = resource->next;
  frame->spare_count--;
  *resource = (Resource){.device = frame->device->info.id};
  return resource;
}

static void recycle(Frame *frame, Resource *resource) {
  WeftAllocator *allocator = frame->program->allocator;
  if (resource->owned) allocator->release(allocator, resource->storage);
  resource->next = frame->spare;
  frame->spare = resource;
  frame->spare_count++;
}

void release_retired(Frame *frame) {
  while (frame->retired) {
    Resource *resource = frame->retired;
    frame->retired = resource->next;
    recycle(frame, resource);
  }
}

static WeftStatus drop(Frame *frame, Resource *resource) {
  if (!resource || --resource->references) return WEFT_OK;
  WeftStatus status =
      resource->future.wait || resource->holds ? wait_for_future(frame, resource) : WEFT_OK;
  if (resource->traced) trace_memory(frame->run->trace, -resource->bytes);
  if (!resource->owned || !has_deferred_commands(frame)) {
    recycle(frame, resource);
    return status;
  }
  resource->next = frame->retired;
  frame->retired = resource;
  return account_deferred_bytes(frame, resource->bytes) ?: status;
}

WeftStatus set_slot(Frame *frame, uint32_t slot, Resource *resource, int64_t base) {
  Resource *old = frame->slots[slot].resource;
  if (resource) resource->references++;
  frame->slots[slot] = (Slot){base, resource};
  return drop(frame, old);
}

WeftStatus clear_slots(Frame *frame) {
  WeftStatus status = WEFT_OK;
  for (uint32_t i = 1; i < frame->program->plan->slot_count; i++) {
    const Resource *resource = frame->slots[i].resource;
    if (resource && !resource->permanent && set_slot(frame, i, NULL, 0)) status = WEFT_FAILED;
  }
  return status;
}

static WeftStatus stop_keeping(Frame *frame, Resource *resource) {
  *resource->kept = NULL;
  resource->kept = NULL;
  frame->kept_bytes -= resource->bytes;
  return drop(frame, resource);
}

void expose_storage(Frame *frame, Resource *resource) {
  if (resource && resource->kept) stop_keeping(frame, resource);
}

void destroy_resources(Frame *frame) {
  const WeftPlan *plan = frame->program->plan;
  for (uint32_t i = 0; frame->kept && i < plan->allocation_sites; i++)
    if (frame->kept[i]) stop_keeping(frame, frame->kept[i]);
  for (uint32_t i = 0; frame->slots && i < plan->slot_count; i++) set_slot(frame, i, NULL, 0);
  while (frame->spare) {
    Resource *resource = frame->spare;
    frame->spare = resource->next;
    free(resource);
  }
}

//===--- Allocation ------------------------------------------------------------------------===//

// Puts fresh memory into a slot, with a resource that was reserved.
static WeftStatus adopt_allocation(Frame *frame, uint32_t slot, const WeftTensor *memory,
                                   int64_t bytes) {
  Resource *resource = new_resource(frame);
  resource->data = memory->view.data;
  resource->storage = memory->storage;
  resource->owned = memory->storage != NULL;
  resource->bytes = bytes;
  resource->traced = frame->run->trace != NULL;
  if (resource->traced) trace_memory(frame->run->trace, bytes);
  WEFT_TRY(set_slot(frame, slot, resource, (intptr_t)resource->data));
  return account_deferred_bytes(frame, bytes);
}

// Describes what the step allocates, in the frame's scratch memory.
static WeftStatus measure_layout(Frame *frame, const Step *step, DLTensor *view, int64_t *bytes) {
  WeftRunError *error = frame->error;
  describe_layout(frame, step->detail, (int64_t *)frame->scratch, view);
  int64_t span = 1, reach;
  bool empty = false, overflows = false;
  for (int i = 0; i < view->ndim; i++) {
    if (view->shape[i] < 0 || view->strides[i] < 0)
      return weft_run_fail(error, "cannot allocate an axis of size %" PRId64 " and stride %" PRId64,
                           view->shape[i], view->strides[i]);
    empty |= view->shape[i] == 0;
    overflows |= __builtin_mul_overflow(view->shape[i] - 1, view->strides[i], &reach) ||
                 __builtin_add_overflow(span, reach, &span);
  }
  overflows |= __builtin_mul_overflow(span, weft_dtype_bytes(view->dtype), bytes);
  if (empty) *bytes = 0;
  return overflows && !empty ? weft_run_fail(error, "the size of a tensor overflows") : WEFT_OK;
}

WeftStatus allocate_temporary(Frame *frame, const Step *step) {
  int64_t bytes = 0;
  WEFT_TRY(measure_layout(frame, step, &(DLTensor){0}, &bytes));
  WEFT_TRY(set_slot(frame, step->to, NULL, 0));
  bool may_keep = !frame->captured && !frame->run->trace;
  Resource **site = &frame->kept[step->b], *kept = *site;
  if (may_keep && kept && kept->references == 1) {
    if (kept->bytes >= bytes) return set_slot(frame, step->to, kept, (intptr_t)kept->data);
    WEFT_TRY(stop_keeping(frame, kept));
  }
  WeftTensor memory;
  WEFT_TRY(reserve_resources(frame, 1));
  WEFT_TRY(allocate_bytes(frame->program->allocator, frame->device->info.id, bytes, frame->stream,
                          &memory, frame->error));
  WEFT_TRY(adopt_allocation(frame, step->to, &memory, bytes));
  if (may_keep && !*site && bytes <= KEPT_BYTES_LIMIT - frame->kept_bytes) {
    *site = frame->slots[step->to].resource;
    (*site)->references++;
    (*site)->kept = site;
    frame->kept_bytes += bytes;
  }
  return WEFT_OK;
}

WeftStatus allocate_tensor(Frame *frame, const Step *step) {
  WeftAllocator *allocator = frame->program->allocator;
  int64_t bytes = 0;
  WeftTensor tensor = {{.device = frame->device->info.id}};
  WEFT_TRY(measure_layout(frame, step, &tensor.view, &bytes));
  WEFT_TRY(reserve_resources(frame, 1));
  WEFT_TRY(allocator->allocate(allocator, bytes, frame->stream, &tensor, frame->error));
  return adopt_allocation(frame, step->to, &tensor, bytes);
}

//===--- Futures ---------------------------------------------------------------------------===//

void hold_storage(Frame *frame, Resource *future, Resource *storage) {
  if (!storage) return;
  Resource *link = new_resource(frame);
  link->holds = storage;
  link->next = future->holds;
  future->holds = link;
  storage->references++;
}

static WeftStatus wait_once(WeftFuture *future, void *stream, WeftRunError *error) {
  WeftFuture pending = *future;
  *future = (WeftFuture){0};
  return pending.wait ? pending.wait(pending.state, stream, error) : WEFT_OK;
}

WeftStatus wait_for_future(Frame *frame, Resource *future) {
  WeftStatus status = wait_once(&future->future, frame->stream, frame->error);
  while (future->holds) {
    Resource *link = future->holds, *storage = link->holds;
    future->holds = link->next;
    recycle(frame, link);
    if (drop(frame, storage)) status = WEFT_FAILED;
  }
  return status;
}

// A future that has outlived its run, with references of its own to the storages that it holds.
typedef struct ExportedFuture {
  int references;
  WeftFuture future;
  WeftAllocator *allocator;
  size_t storage_count;
  void *storages[];
} ExportedFuture;

static WeftStatus wait_for_exported(void *state, void *stream, WeftRunError *error) {
  ExportedFuture *exported = state;
  WeftStatus status = wait_once(&exported->future, stream, error);
  while (exported->storage_count)
    exported->allocator->release(exported->allocator,
                                 exported->storages[--exported->storage_count]);
  if (!--exported->references) free(exported);
  return status;
}

static WeftStatus detach_future(Frame *frame, Resource *resource) {
  size_t count = 0;
  for (const Resource *link = resource->holds; link; link = link->next) count++;
  ExportedFuture *exported =
      allocate_zeroed(1, sizeof *exported + count * sizeof(void *), frame->error);
  if (!exported) return WEFT_FAILED;
  WeftAllocator *allocator = exported->allocator = frame->program->allocator;
  for (const Resource *link = resource->holds; link; link = link->next) {
    void *storage = link->holds->storage;
    expose_storage(frame, link->holds);
    if (!storage) continue;
    allocator->retain(allocator, storage);
    exported->storages[exported->storage_count++] = storage;
  }
  exported->future = resource->future;
  resource->future = (WeftFuture){0};
  resource->exported = exported;
  return WEFT_OK;
}

WeftStatus export_future(Frame *frame, Resource *resource, WeftFuture *future) {
  *future = (WeftFuture){0};
  if (resource && resource->future.wait) WEFT_TRY(detach_future(frame, resource));
  if (!resource || !resource->exported) return WEFT_OK;
  resource->exported->references++;
  *future = (WeftFuture){wait_for_exported, resource->exported};
  return WEFT_OK;
}
