// Checks the values that enter a run, and puts them into registers and slots.
#include "program/overlap.h"
#include "program/program.h"

#include <inttypes.h>

static const char *const kind_names[] = {
    [WEFT_RUN_NONE] = "none",      [WEFT_RUN_TENSOR] = "a tensor", [WEFT_RUN_FUTURE] = "a future",
    [WEFT_RUN_INT] = "an integer", [WEFT_RUN_BOOL] = "a bool",     [WEFT_RUN_FLOAT] = "a float",
    [WEFT_RUN_LIST] = "a list",
};

static WeftStatus check_type(Frame *frame, const WeftPlanPattern *pattern, const DLTensor *view) {
  DLDataType dtype = view->dtype;
  if (is_integer_dtype(dtype) && is_integer_dtype(pattern->dtype)) dtype.code = pattern->dtype.code;
  if (!dtypes_equal(dtype, pattern->dtype))
    return weft_run_fail(frame->error, "expected elements of %s, but got %s",
                         weft_dtype_name(pattern->dtype).text, weft_dtype_name(view->dtype).text);
  if (view->ndim != pattern->rank)
    return weft_run_fail(frame->error, "expected rank %d, but got %d", pattern->rank, view->ndim);
  DLDevice own = frame->device->info.id;
  bool here = view->device.device_type == own.device_type &&
              (own.device_type == kDLCPU || view->device.device_id == own.device_id);
  if (here || pattern->any_device) return WEFT_OK;
  if (own.device_type == kDLCPU) return weft_run_fail(frame->error, "expected a tensor on the CPU");
  return weft_run_fail(frame->error, "expected a tensor on GPU %d", own.device_id);
}

static WeftStatus fail_dim(Frame *frame, const char *what, int axis, int64_t expected,
                           int64_t got) {
  return weft_run_fail(frame->error, "expected %s %" PRId64 " for axis %d, but got %" PRId64, what,
                       expected, axis, got);
}

static WeftStatus bind_sizes(Frame *frame, const Binding *binding, const DLTensor *view,
                             int64_t *elements) {
  bool overflows = false, empty = false;
  *elements = 1;
  for (int i = 0; i < view->ndim; i++) {
    int64_t size = view->shape[i], *reg = &frame->regs[binding->value.tensor.sizes[i].id];
    if (size < 0) return weft_run_fail(frame->error, "axis %d has a negative size", i);
    if (is_any_reg(binding->pattern.sizes[i])) *reg = size;
    if (*reg != size) return fail_dim(frame, "size", i, *reg, size);
    overflows |= __builtin_mul_overflow(*elements, size, elements);
    empty |= size == 0;
  }
  return overflows && !empty ? weft_run_fail(frame->error, "its size overflows") : WEFT_OK;
}

static WeftStatus bind_strides(Frame *frame, const Binding *binding, const DLTensor *view,
                               bool empty) {
  const WeftReg *expected = binding->pattern.strides;
  uint64_t row_major = 1;
  for (int i = view->ndim - 1; i >= 0; row_major *= view->shape[i--]) {
    int64_t stride = view->strides ? view->strides[i] : (int64_t)row_major;
    bool matters = !empty && view->shape[i] > 1;
    if (matters && stride < 0)
      return weft_run_fail(frame->error, "axis %d has a negative stride", i);
    if (expected && is_any_reg(expected[i])) {
      frame->regs[binding->value.tensor.strides[i].id] = WEFT_MAX(stride, 0);
    } else if (matters) {
      int64_t wanted = expected ? reg_value(frame, expected[i]) : (int64_t)row_major;
      if (stride != wanted) return fail_dim(frame, "stride", i, wanted, stride);
    }
  }
  return WEFT_OK;
}

static WeftStatus check_address(Frame *frame, const WeftTensor *tensor) {
  DLDataType dtype = tensor->view.dtype;
  uintptr_t address = (uintptr_t)weft_tensor_address(tensor);
  uintptr_t alignment = dtype.code == kDLComplex ? dtype.bits / 16 : dtype.bits / 8;
  if (!address) return weft_run_fail(frame->error, "it has no memory");
  if (alignment && address & (alignment - 1))
    return weft_run_fail(frame->error, "its address is not aligned for %s",
                         weft_dtype_name(dtype).text);
  return WEFT_OK;
}

static WeftStatus bind_tensor(Frame *frame, const Binding *binding, const WeftRunValue *value,
                              bool owned) {
  const WeftTensor *tensor = &value->tensor;
  const WeftPlanValue *bound = &binding->value;
  int64_t elements;
  WEFT_TRY(check_type(frame, &binding->pattern, &tensor->view));
  WEFT_TRY(bind_sizes(frame, binding, &tensor->view, &elements));
  WEFT_TRY(bind_strides(frame, binding, &tensor->view, !elements));
  if (elements) WEFT_TRY(check_address(frame, tensor));
  // In a loop the slots still hold the last round's value. Nothing may fail once they have this
  // one.
  if (bound->future.id) WEFT_TRY(set_slot(frame, bound->future.id, NULL, 0));
  WEFT_TRY(set_slot(frame, bound->tensor.place.slot.id, NULL, 0));
  WEFT_TRY(reserve_resources(frame, 3));

  Resource *storage = new_resource(frame);
  storage->data = tensor->view.data;
  storage->storage = tensor->storage;
  storage->device = tensor->view.device;
  storage->owned = owned && tensor->storage;
  storage->bytes = (uint64_t)elements * weft_dtype_bytes(tensor->view.dtype);
  set_slot(frame, bound->tensor.place.slot.id, storage, (intptr_t)weft_tensor_address(tensor));
  if (value->kind != WEFT_RUN_FUTURE) return WEFT_OK;
  Resource *future = new_resource(frame);
  future->future = value->future;
  hold_storage(frame, future, storage);
  return set_slot(frame, bound->future.id, future, 0);
}

WeftStatus bind_value(Frame *frame, const Binding *binding, const WeftRunValue *value, bool owned) {
  WeftRunKind wanted = binding->pattern.kind, kind = value->kind;
  if (kind != wanted && !(kind == WEFT_RUN_TENSOR && wanted == WEFT_RUN_FUTURE))
    return weft_run_fail(frame->error, "expected %s, but got %s", kind_names[wanted],
                         kind < WEFT_COUNT(kind_names) ? kind_names[kind] : "an unknown kind");
  if (has_tensor(kind)) return bind_tensor(frame, binding, value, owned);
  frame->regs[binding->value.scalar.id] =
      kind == WEFT_RUN_BOOL ? value->integer != 0 : value->integer;
  return WEFT_OK;
}

void discard_value(WeftProgram *program, const WeftRunValue *value, bool owned, void *stream) {
  WeftRunError ignored;
  if (value->kind == WEFT_RUN_FUTURE && value->future.wait)
    value->future.wait(value->future.state, stream, &ignored);
  if (has_tensor(value->kind) && owned && value->tensor.storage)
    program->allocator->release(program->allocator, value->tensor.storage);
}

WeftStatus bind_arguments(Frame *frame) {
  const WeftPlan *plan = frame->program->plan;
  const WeftRunValue *arguments = frame->run->arguments;
  for (size_t i = 0; i < plan->arguments.count; i++) {
    if (bind_value(frame, &plan->arguments.items[i], &arguments[i], arguments[i].donated) ==
        WEFT_OK)
      continue;
    for (size_t rest = i; rest < plan->arguments.count; rest++)
      discard_value(frame->program, &arguments[rest], arguments[rest].donated, frame->stream);
    return prefix_error(frame->error, "argument %zu", i);
  }
  return plan->writes_arguments ? check_overlap(frame) : WEFT_OK;
}
