// The steps at which values leave a run: calls of custom ops, and the return.
#include "program/program.h"
#include "program/replay.h"
#include "program/trace.h"

WeftTensor describe_place(Frame *frame, WeftPlace place) {
  const Resource *resource = frame->slots[place.slot.id].resource;
  uint64_t address = place_value(frame, place);
  if (!resource) return (WeftTensor){{(void *)address, frame->device->info.id}};
  return (WeftTensor){
      {resource->data, resource->device, .byte_offset = address - (uintptr_t)resource->data},
      resource->storage};
}

void describe_layout(const Frame *frame, const WeftPlanTensor *layout, int64_t *dims,
                     DLTensor *view) {
  view->dtype = layout->dtype;
  view->ndim = layout->rank;
  view->shape = dims;
  view->strides = layout->rank ? dims + layout->rank : dims;
  for (int i = 0; i < layout->rank; i++) {
    view->shape[i] = reg_value(frame, layout->sizes[i]);
    view->strides[i] = reg_value(frame, layout->strides[i]);
  }
}

// The storages are borrowed, and futures are left out.
static void describe_value(Frame *frame, const WeftPlanValue *plan, char **cursor,
                           WeftRunValue *value) {
  *value = (WeftRunValue){plan->kind};
  if (has_tensor(plan->kind)) {
    expose_storage(frame, frame->slots[plan->tensor.place.slot.id].resource);
    value->tensor = describe_place(frame, plan->tensor.place);
    int64_t *dims = take_scratch(cursor, 2 * plan->tensor.rank, sizeof *dims);
    describe_layout(frame, &plan->tensor, dims, &value->tensor.view);
  } else if (plan->kind == WEFT_RUN_LIST) {
    WeftRunValue *items = take_scratch(cursor, plan->item_count, sizeof *items);
    for (size_t i = 0; i < plan->item_count; i++)
      describe_value(frame, &plan->items[i], cursor, &items[i]);
    value->list.items = items;
    value->list.count = plan->item_count;
  } else {
    value->integer = reg_value(frame, plan->scalar);
  }
}

static int64_t expected_dim(const Frame *frame, WeftReg reg) {
  return is_any_reg(reg) ? -1 : reg_value(frame, reg);
}

static void describe_pattern(const Frame *frame, const WeftPlanPattern *pattern, char **cursor,
                             WeftRunValue *value) {
  *value = (WeftRunValue){pattern->kind};
  if (!has_tensor(pattern->kind)) return;
  int64_t *sizes = take_scratch(cursor, 2 * pattern->rank, sizeof *sizes);
  int64_t *strides = sizes + pattern->rank, row_major = 1;
  value->tensor.view =
      (DLTensor){NULL, frame->device->info.id, pattern->rank, pattern->dtype, sizes, strides};
  for (int i = pattern->rank - 1; i >= 0; i--) {
    sizes[i] = expected_dim(frame, pattern->sizes[i]);
    strides[i] = pattern->strides ? expected_dim(frame, pattern->strides[i]) : row_major;
    if (sizes[i] < 0 || row_major < 0 || __builtin_mul_overflow(row_major, sizes[i], &row_major))
      row_major = -1;
  }
}

static WeftStatus invoke(Frame *frame, const Step *step, const WeftCustomCall *custom) {
  const Call *call = step->detail;
  const WeftCustomOp *op = &frame->program->callees[call->callee];
  WeftTrace *trace = frame->run->trace;
  if (!trace) return op->call(op->state, custom);
  const char *name = frame->program->plan->callees.items[call->callee];
  WEFT_TRY(trace_begin(trace, name, step->location, frame->stream, frame->error));
  return trace_end(trace, op->call(op->state, custom), frame->stream, frame->error);
}

WeftStatus run_call(Frame *frame, const Step *step) {
  const Call *call = step->detail;
  WEFT_TRY(flush_commands(frame));
  char *cursor = frame->scratch;
  WeftRunValue *operands = take_scratch(&cursor, call->operand_count, sizeof *operands);
  WeftRunValue *results = take_scratch(&cursor, call->result_count, sizeof *results);
  for (size_t i = 0; i < call->operand_count; i++)
    describe_value(frame, &call->operands[i], &cursor, &operands[i]);
  for (size_t i = 0; i < call->result_count; i++)
    describe_pattern(frame, &call->results[i].pattern, &cursor, &results[i]);

  WeftCustomCall custom = {operands,
                           call->operand_count,
                           results,
                           call->result_count,
                           frame->stream,
                           frame->program->allocator,
                           frame->run->context,
                           frame->error};
  WeftStatus status = invoke(frame, step, &custom);
  for (size_t i = 0; i < call->result_count; i++) {
    if (status == WEFT_OK && bind_value(frame, &call->results[i], &results[i], true))
      status = prefix_error(frame->error, "result %zu", i);
    if (status != WEFT_OK) discard_value(frame->program, &results[i], true, frame->stream);
  }
  if (status == WEFT_OK) return WEFT_OK;
  return prefix_error(frame->error, "custom op '%s'",
                      frame->program->plan->callees.items[call->callee]);
}

// The first result in a storage gets the run's own reference, if the run has one.
static void pass_reference(Frame *frame, Resource *resource) {
  WeftAllocator *allocator = frame->program->allocator;
  if (!resource || !resource->storage) return;
  if (!resource->owned) allocator->retain(allocator, resource->storage);
  resource->owned = false;
}

WeftStatus run_return(Frame *frame, const Step *step) {
  const WeftPlanValue *values = step->detail;
  WeftRunValue *results = frame->run->results;
  WEFT_TRY(flush_commands(frame));
  char *cursor = (char *)frame->run->result_dims;
  WeftStatus status = WEFT_OK;
  for (size_t i = 0; i < step->a; i++) {
    describe_value(frame, &values[i], &cursor, &results[i]);
    if (values[i].kind == WEFT_RUN_FUTURE &&
        export_future(frame, frame->slots[values[i].future.id].resource, &results[i].future))
      status = WEFT_FAILED;
  }
  for (size_t i = 0; i < step->a; i++) {
    if (status != WEFT_OK)
      discard_value(frame->program, &results[i], false, frame->stream);
    else if (has_tensor(values[i].kind))
      pass_reference(frame, frame->slots[values[i].tensor.place.slot.id].resource);
  }
  return status;
}
