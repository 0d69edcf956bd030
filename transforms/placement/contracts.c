#include "placement/contracts.h"

#include <weft/dialect/coll.h>
#include <weft/dialect/func.h>
#include <weft/dialect/hop.h>
#include <weft/dialect/kernel.h>

static bool is_auto_functionalized(const WeftOp *op) {
  return weft_op_is(op, &weft_hop_auto_functionalized_v2_op);
}

// The number of the base whose new value this is, or -1.
static ptrdiff_t base_of(const WeftValue *result) {
  const WeftUse *base = weft_hop_base_of(result);
  return base ? base - weft_op_operand_group(base->user, WEFT_AUTO_BASES).items : -1;
}

Form contract_operand_form(const WeftUse *use) {
  const WeftOp *op = use->user;
  if (weft_op_is(op, &weft_nd_matmul_op))
    return weft_use_index(use) < WEFT_MATMUL_BIAS ? FORM_MATRIX : FORM_ROW_MAJOR;
  bool is_boundary = weft_coll_is_start(op) || weft_op_is(op, &weft_hop_call_op) ||
                     is_auto_functionalized(op) || weft_op_is(op, &weft_func_return_op);
  return is_boundary ? FORM_ROW_MAJOR : FORM_ANY;
}

Form contract_result_form(const WeftValue *result) {
  const WeftOp *op = weft_value_op(result);
  if (weft_op_is(op, &weft_nd_matmul_op)) return FORM_MATRIX;
  return weft_coll_is_start(op) ? FORM_ROW_MAJOR : FORM_ANY;
}

const Layout *form_fit(const Geometry *g, Form form, const Layout *layout) {
  if (form == FORM_MATRIX) return layout_as_matrix(g, layout);
  return form == FORM_ANY || layout_is_row_major(g, layout) ? layout : NULL;
}

const Layout *contract_exact_layout(const Geometry *g, WeftValue *result) {
  WeftOp *op = weft_value_op(result);
  if (weft_op_is(op, &weft_nd_to_memref_op) || weft_op_is(op, &weft_nd_clone_op))
    return layout_strided(g, weft_op_operand(op, 0),
                          weft_op_mixed(g->arena, op, WEFT_COPY_STRIDES));
  ptrdiff_t index = base_of(result);
  if (index < 0) return NULL;
  WeftHopBase base = weft_hop_decode(g->arena, op).bases.items[index];
  return layout_strided(g, base.value, base.strides);
}

bool contract_is_given(const WeftValue *result) {
  const WeftOp *op = weft_value_op(result);
  return weft_op_interface(op, &weft_call_interface) || weft_op_is(op, &weft_hop_call_op) ||
         (is_auto_functionalized(op) && base_of(result) < 0);
}

bool contract_is_splat(const WeftValue *result) {
  const WeftAttr *data = weft_value_constant(result);
  return data && data->kind == WEFT_ATTR_DENSE && data->dense.count == 1;
}

WeftUse *contract_updated_operand(const WeftValue *result) {
  WeftOp *op = weft_value_op(result);
  if (weft_nd_updates_base(op)) return op->operands;
  if (weft_op_is(op, &weft_kernel_fused_op)) {
    int operand = weft_kernel_updated_operand(op, result->index);
    return operand < 0 ? NULL : &op->operands[operand];
  }
  return weft_hop_base_of(result);
}

// The update whose base is the very operand, and not another update of it.
static WeftOp *update_of(WeftValue *result) {
  WeftOp *op = weft_value_op(result);
  if (!weft_op_is(op, &weft_kernel_fused_op)) return weft_op_is(op, &weft_nd_update_op) ? op : NULL;
  WeftValue *yielded = weft_op_operand(weft_kernel_body(op)->last, result->index);
  WeftOp *update = weft_value_defined_by(yielded, &weft_nd_update_op);
  bool is_direct = update && weft_op_operand(update, 0)->is_argument;
  return is_direct && contract_updated_operand(result) ? update : NULL;
}

WeftOp *contract_insertion(WeftOp *op) {
  return op->num_results == 1 ? update_of(weft_op_result(op, 0)) : NULL;
}

static const Layout *part_for(const Geometry *g, const WeftHopArgument *view, const Layout *base) {
  switch (view->kind) {
  case WEFT_HOP_SLICE: return layout_range(g, base, view->axis, view->start, view->end);
  case WEFT_HOP_STRIDED: return layout_window(g, base, view->offset, view->sizes, view->strides);
  default: return base;
  }
}

static const Layout *part_for_call(const Geometry *g, WeftOp *op, size_t base,
                                   const Layout *whole) {
  WeftAutoFunctionalized call = weft_hop_decode(g->arena, op);
  const WeftHopArgument *only = NULL;
  WEFT_FOR_EACH (argument, call.arguments) {
    if (argument->kind == WEFT_HOP_READ_ONLY || argument->base != base) continue;
    if (only) return whole;
    only = argument;
  }
  return only ? part_for(g, only, whole) : whole;
}

const Layout *contract_written_part(const Geometry *g, WeftValue *result, const Layout *whole) {
  ptrdiff_t base = base_of(result);
  if (base >= 0) return part_for_call(g, weft_value_op(result), base, whole);
  WeftOp *update = update_of(result);
  if (!update) return whole;
  return layout_part(g, whole, weft_op_operand(update, 1),
                     weft_op_mixed(g->arena, update, WEFT_UPDATE_STARTS),
                     weft_op_ints(update, WEFT_UPDATE_STEPS));
}

bool contract_may_overwrite(const WeftUse *use, const WeftValue *result) {
  const WeftOp *op = use->user;
  const WeftType *type = weft_coll_payload(result->type);
  if (weft_op_is(op, &weft_kernel_fused_op))
    return use->value->type->element == type->element &&
           weft_kernel_may_overwrite(op, weft_use_index(use), result->index);
  if (use->value->type != type) return false;
  if (weft_op_is(op, &weft_coll_all_reduce_op) || weft_op_is(op, &weft_coll_broadcast_op))
    return weft_use_index(use) == result->index;
  return weft_op_has_trait(op, WEFT_ELEMENTWISE);
}
