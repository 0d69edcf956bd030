// The pool of frames, and how a frame waits for its device and hears of errors there.
#include "program/overlap.h"
#include "program/program.h"
#include "program/replay.h"

#include <sched.h>

static WeftStatus bind_data(Frame *frame) {
  const WeftProgram *program = frame->program;
  const WeftPlan *plan = program->plan;
  WEFT_TRY(reserve_resources(frame, plan->data.count));
  for (size_t i = 0; i < plan->data.count; i++) {
    Resource *resource = new_resource(frame);
    resource->permanent = true;
    resource->data = program->data[i].view.data;
    resource->storage = program->data[i].storage;
    set_slot(frame, plan->data.items[i].slot.id, resource, (intptr_t)resource->data);
  }
  return WEFT_OK;
}

static void initialize_registers(Frame *frame) {
  const WeftPlan *plan = frame->program->plan;
  for (size_t i = 0; i < plan->regs.count; i++) {
    const RegInfo *reg = &plan->regs.items[i];
    if (reg->kind == REG_CONSTANT) frame->regs[i] = reg->value;
    if (reg->kind == REG_ERROR_WORD)
      frame->regs[i] = (intptr_t)&frame->mailbox->error_words[reg->value];
  }
  for (size_t i = 0; i < plan->groups.count; i++)
    frame->regs[plan->groups.items[i].rank.id] = frame->program->groups[i].communicator->rank;
}

static WeftStatus create_mailbox(Frame *frame) {
  WeftDevice *device = frame->device;
  size_t bytes = sizeof(Mailbox) + frame->program->plan->error_words.count * sizeof(uint32_t);
  if (!(frame->mailbox = device->ops->allocate_shared(device, bytes)))
    return fail_out_of_memory(frame->error);
  memset(frame->mailbox, 0, bytes);
  return WEFT_OK;
}

static WeftStatus initialize_frame(Frame *frame) {
  const WeftPlan *plan = frame->program->plan;
  WeftDevice *device = frame->device;
  WeftRunError *error = frame->error;
  frame->regs = allocate_zeroed(plan->regs.count, sizeof *frame->regs, error);
  frame->slots = allocate_zeroed(plan->slot_count, sizeof *frame->slots, error);
  frame->scratch = allocate_zeroed(plan->scratch_bytes, 1, error);
  frame->spans = allocate_zeroed(plan->arguments.count, sizeof *frame->spans, error);
  frame->kept = allocate_zeroed(plan->allocation_sites, sizeof *frame->kept, error);
  if (!frame->regs || !frame->slots || !frame->scratch || !frame->spans || !frame->kept)
    return WEFT_FAILED;
  for (size_t i = 0; i < plan->arguments.count; i++) frame->spans[i].argument = i;
  if (plan->error_words.count || plan->reads_device) WEFT_TRY(create_mailbox(frame));
  initialize_registers(frame);
  if (device->gpu) {
    WEFT_TRY(device->ops->create_event(device, false, &frame->progress, error));
    WEFT_TRY(device->ops->create_event(device, false, &frame->last_run, error));
  }
  if (frame->program->uses_graphs) WEFT_TRY(create_replay(frame));
  return bind_data(frame);
}

static Frame *add_frame(WeftProgram *program, void *stream, WeftRunError *error) {
  Frame *frame = allocate_zeroed(1, sizeof *frame, error);
  if (!frame) return NULL;
  *frame = (Frame){program, program->device, stream, .busy = true, .error = error};
  if (initialize_frame(frame)) {
    destroy_frame(frame);
    return NULL;
  }
  frame->next = program->frames;
  while (!atomic_compare_exchange_weak(&program->frames, &frame->next, frame)) {
  }
  return frame;
}

Frame *acquire_frame(WeftProgram *program, void *stream, WeftRunError *error) {
  if (!program->device->gpu) stream = NULL;
  for (Frame *frame = program->frames; frame; frame = frame->next) {
    if (frame->stream != stream || atomic_load_explicit(&frame->busy, memory_order_relaxed) ||
        atomic_exchange_explicit(&frame->busy, true, memory_order_acquire))
      continue;
    frame->error = error;
    return frame;
  }
  return add_frame(program, stream, error);
}

void destroy_frame(Frame *frame) {
  WeftDevice *device = frame->device;
  destroy_replay(frame);
  destroy_resources(frame);
  if (frame->mailbox) device->ops->free_shared(device, frame->mailbox);
  if (frame->progress) device->ops->destroy_event(device, frame->progress);
  if (frame->last_run) device->ops->destroy_event(device, frame->last_run);
  free(frame->regs);
  free(frame->slots);
  free(frame->scratch);
  free(frame->spans);
  free(frame->kept);
  free(frame);
}

static WeftStatus poll_groups(Frame *frame) {
  for (size_t i = 0; i < frame->program->plan->groups.count; i++) {
    WeftCommunicator *communicator = frame->program->groups[i].communicator;
    if (communicator->poll && communicator->poll(communicator, frame->error))
      return locate_error(frame, NULL);
  }
  return WEFT_OK;
}

WeftStatus await_event(Frame *frame, DeviceEvent *event) {
  WeftDevice *device = frame->device;
  if (!frame->program->polls) return device->gpu->join_event(device, event, frame->error);
  for (;;) {
    bool done;
    WEFT_TRY(device->gpu->query_event(device, event, &done, frame->error));
    WEFT_TRY(poll_groups(frame));
    if (done) return WEFT_OK;
    sched_yield();
  }
}

WeftStatus await_stream(Frame *frame) {
  WeftDevice *device = frame->device;
  if (!device->gpu) return WEFT_OK;
  if (!frame->program->polls) return device->gpu->synchronize(device, frame->stream, frame->error);
  WEFT_TRY(device->ops->record_event(device, frame->progress, frame->stream, frame->error));
  return await_event(frame, frame->progress);
}

WeftStatus check_error_words(Frame *frame, WeftRunError *error) {
  const WeftPlan *plan = frame->program->plan;
  WeftStatus status = WEFT_OK;
  for (size_t i = 0; i < plan->error_words.count; i++) {
    _Atomic uint32_t *address = &frame->mailbox->error_words[i];
    if (WEFT_LIKELY(!atomic_load_explicit(address, memory_order_relaxed))) continue;
    uint32_t code = atomic_exchange(address, 0);
    const ErrorWord *word = &plan->error_words.items[i];
    if (!code || status != WEFT_OK) continue;
    status = weft_run_fail(error, "%s",
                           code <= word->count ? word->messages[code - 1] : "a kernel failed");
    if (word->location) prefix_error(error, "%s", word->location);
  }
  return status;
}
