// Allocations, views and what can be asked of them.
#include "plan/emitter.h"

#include <weft/dialect/nd.h>

WeftInts static_strides(WeftArena *arena, const WeftType *memref) {
  int64_t *strides = WEFT_NEW_ARRAY(arena, int64_t, weft_type_rank(memref)), offset;
  weft_type_strides(memref, strides, &offset);
  return weft_ints(strides, weft_type_rank(memref));
}

static WeftPlanTensor layout_for(const WeftType *memref, const WeftReg *sizes,
                                 const WeftReg *strides) {
  return (WeftPlanTensor){.dtype = weft_dtype_of(memref->element),
                          .rank = weft_type_rank(memref),
                          .sizes = sizes,
                          .strides = strides};
}

// Of an nd.alloc or an nd.view.
static WeftPlanTensor stated_layout(Emitter *e, const WeftOp *op) {
  return layout_for(weft_op_result_type(op, 0),
                    mixed_regs(e, weft_op_mixed(e->scratch, op, WEFT_ND_SIZES)),
                    mixed_regs(e, weft_op_mixed(e->scratch, op, WEFT_ND_STRIDES)));
}

WeftStatus emit_alloc(Emitter *e, const WeftOp *op) {
  WeftPlanTensor tensor = stated_layout(e, op);
  tensor.place.slot = weft_map_has(&e->accesses.exposed, weft_op_result(op, 0))
                          ? weft_plan_allocate_tensor(e->plan, &tensor)
                          : weft_plan_allocate_temporary(e->plan, &tensor);
  bind_owned(e, weft_op_result(op, 0), (Binding){.tensor = tensor});
  return WEFT_OK;
}

WeftStatus emit_view(Emitter *e, const WeftOp *op) {
  WeftPlanTensor view = stated_layout(e, op);
  WeftReg elements = mixed_reg(e, weft_op_mixed(e->scratch, op, WEFT_VIEW_OFFSET).items[0]);
  WeftReg bytes = compute(e, WEFT_REG_MUL, elements, constant(e, weft_dtype_bytes(view.dtype)));
  view.place = tensor_of(e, weft_op_operand(op, 0))->place;
  view.place.offset = compute(e, WEFT_REG_ADD, view.place.offset, bytes);
  bind_borrowed(e, weft_op_result(op, 0), (Binding){.tensor = view});
  return WEFT_OK;
}

static const WeftReg *constant_regs(Emitter *e, WeftInts values) {
  WeftReg *regs = WEFT_NEW_ARRAY(e->scratch, WeftReg, values.count);
  for (size_t i = 0; i < values.count; i++) regs[i] = constant(e, values.items[i]);
  return regs;
}

// All of the elements, where the attribute may hold one that stands for them.
static const void *expanded(Emitter *e, const WeftAttr *dense, size_t count, size_t size) {
  if (dense->dense.count == count) return dense->dense.data;
  char *data = weft_arena_calloc(e->scratch, count, size);
  for (size_t i = 0; i < count; i++) memcpy(data + i * size, dense->dense.data, size);
  return data;
}

WeftStatus emit_data(Emitter *e, const WeftOp *op) {
  const WeftType *type = weft_op_result_type(op, 0);
  const WeftAttr *data = weft_op_attr(op, WEFT_CONSTANT_DATA);
  if (data->kind != WEFT_ATTR_DENSE) return weft_op_error(op, "needs its data as dense<...>");
  size_t count = weft_type_count_elements(type), size = weft_type_element_bytes(type->element);
  WeftPlanTensor tensor = layout_for(type, constant_regs(e, weft_type_shape(type)),
                                     constant_regs(e, static_strides(e->scratch, type)));
  tensor.place.slot = weft_plan_data(e->plan, expanded(e, data, count, size), count * size);
  bind_borrowed(e, weft_op_result(op, 0), (Binding){.tensor = tensor});
  return WEFT_OK;
}

WeftStatus emit_release(Emitter *e, const WeftOp *op) {
  release_early(e, tensor_of(e, weft_op_operand(op, 0))->place.slot);
  return WEFT_OK;
}

WeftStatus emit_dim(Emitter *e, const WeftOp *op) {
  const WeftPlanTensor *tensor = tensor_of(e, weft_op_operand(op, 0));
  bind_scalar(e, weft_op_result(op, 0), tensor->sizes[weft_op_int(op, WEFT_DIM_AXIS)]);
  return WEFT_OK;
}

WeftStatus emit_stride(Emitter *e, const WeftOp *op) {
  const WeftPlanTensor *tensor = tensor_of(e, weft_op_operand(op, 0));
  bind_scalar(e, weft_op_result(op, 0), tensor->strides[weft_op_int(op, WEFT_DIM_AXIS)]);
  return WEFT_OK;
}

WeftStatus emit_item(Emitter *e, const WeftOp *op) {
  const WeftPlanTensor *tensor = tensor_of(e, weft_op_operand(op, 0));
  const WeftValue *result = weft_op_result(op, 0);
  WeftReg bits = weft_plan_read(e->plan, tensor->place, weft_dtype_bytes(tensor->dtype));
  bind_scalar(e, result,
              weft_type_is_float(result->type) ? bits : narrow_integer(e, bits, result->type));
  note_step(e, WEFT_STEP_HOST_READ, weft_type_text(result->type));
  return WEFT_OK;
}

WeftStatus emit_address(Emitter *e, const WeftOp *op) {
  WeftPlace place = tensor_of(e, weft_op_operand(op, 0))->place;
  bind_scalar(e, weft_op_result(op, 0), weft_plan_address(e->plan, place));
  return WEFT_OK;
}
