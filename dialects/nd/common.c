#include "common.h"

#include <inttypes.h>

static bool is_element(const WeftType *type) {
  if (weft_type_is_float(type))
    return type->format == WEFT_FLOAT_F16 || type->format == WEFT_FLOAT_BF16 ||
           type->format == WEFT_FLOAT_F32 || type->format == WEFT_FLOAT_F64;
  uint32_t width = type->width;
  return weft_type_is_signless(type) &&
         (width == 1 || width == 8 || width == 16 || width == 32 || width == 64);
}

// Zero sizes count as 1 here, so that no product of some of the sizes can overflow either.
static bool is_array(const WeftType *type) {
  if (!weft_type_is_ranked(type) || !is_element(type->element)) return false;
  int64_t bytes = (int64_t)weft_type_element_bytes(type);
  WEFT_FOR_EACH (size, type->shaped.shape)
    if (*size > 0 && __builtin_mul_overflow(bytes, *size, &bytes)) return false;
  return weft_type_rank(type) <= WEFT_MAX_RANK;
}

static bool is_tensor(const WeftType *type) {
  return weft_type_is_tensor(type) && is_array(type) && !type->shaped.encoding;
}

static bool is_memref(const WeftType *type) {
  int64_t strides[WEFT_MAX_RANK], offset, bytes;
  if (!weft_type_is_memref(type) || !is_array(type) || type->shaped.memory_space) return false;
  if (!weft_type_strides(type, strides, &offset) || offset != 0) return false;
  int64_t span = 1;
  for (size_t axis = 0; axis < weft_type_rank(type); axis++) {
    int64_t size = weft_type_size(type, axis), reach;
    if (strides[axis] == WEFT_DYNAMIC) continue;
    if (strides[axis] < 0) return false;
    if (size > 0 && (__builtin_mul_overflow(size - 1, strides[axis], &reach) ||
                     __builtin_add_overflow(span, reach, &span)))
      return false;
  }
  return !__builtin_mul_overflow(span, (int64_t)weft_type_element_bytes(type), &bytes);
}

static bool is_tensor_or_memref(const WeftType *type) { return is_tensor(type) || is_memref(type); }

#define OF_NUMBERS "of i1, i8 to i64, f16, bf16, f32 or f64 (up to 64 axes and 2^63 bytes)"
const WeftTypeConstraint weft_nd_tensor = {"a ranked tensor " OF_NUMBERS, is_tensor};
const WeftTypeConstraint weft_nd_memref = {
    "a ranked memref " OF_NUMBERS " with no offset and no negative stride", is_memref};
const WeftTypeConstraint weft_nd_tensor_or_memref = {
    "a ranked tensor, or a memref with no offset and no negative stride, " OF_NUMBERS,
    is_tensor_or_memref};

WeftStatus nd_expect_axis(WeftOp *op, int64_t axis, const WeftType *type) {
  if (axis >= 0 && (size_t)axis < weft_type_rank(type)) return WEFT_OK;
  return weft_op_error(op, "%s has no axis %" PRId64, weft_type_text(type), axis);
}

WeftStatus nd_expect_count(WeftOp *op, unsigned field, size_t count) {
  size_t found = weft_op_ints(op, field).count;
  if (found == count) return WEFT_OK;
  return weft_op_error(op, "'%s' must have %zu entries, but has %zu",
                       weft_op_def(op)->attrs[field].name, count, found);
}

WeftStatus nd_expect_not_negative(WeftOp *op, unsigned field) {
  WEFT_FOR_EACH (entry, weft_op_ints(op, field))
    if (*entry < 0 && *entry != WEFT_DYNAMIC)
      return weft_op_error(op, "'%s' must not be negative, but has %" PRId64,
                           weft_op_def(op)->attrs[field].name, *entry);
  return WEFT_OK;
}

WeftStatus nd_expect_element(WeftOp *op, const WeftType *type, const WeftType *element) {
  if (weft_type_element(type) == element) return WEFT_OK;
  return weft_op_error(op, "%s must have elements of type %s", weft_type_text(type),
                       weft_type_text(element));
}

WeftStatus nd_expect_result_shape(WeftOp *op, WeftInts shape) {
  const WeftType *result = nd_result_type(op);
  bool fits = weft_type_rank(result) == shape.count;
  for (size_t axis = 0; fits && axis < shape.count; axis++) {
    int64_t size = weft_type_size(result, axis);
    fits = size == WEFT_DYNAMIC || size == shape.items[axis];
  }
  if (fits) return WEFT_OK;
  return weft_op_error(op, "result must have the shape of %s, but is %s",
                       weft_type_text(weft_type_with_shape(result, shape)), weft_type_text(result));
}

WeftStatus nd_verify_sizes(WeftOp *op) {
  WEFT_TRY(weft_op_verify_mixed(op));
  WEFT_TRY(nd_expect_not_negative(op, WEFT_ND_SIZES));
  return nd_expect_result_shape(op, weft_op_ints(op, WEFT_ND_SIZES));
}

WeftFold nd_fold_to(WeftOp *op, WeftValue *value) {
  return (WeftFold){.value = value->type == nd_result_type(op) ? value : NULL};
}

WeftFold nd_fold_splat(WeftOp *op) {
  const WeftAttr *scalar = weft_attr_as_splat(weft_value_constant(weft_op_operand(op, 0)));
  // With a size unknown on either side, the op stands for a check at run time.
  if (!scalar || !weft_type_is_static(nd_result_type(op)) || op->num_operands > 1)
    return (WeftFold){0};
  return (WeftFold){.attr = weft_attr_splat(nd_result_type(op), scalar)};
}

NdDraft nd_draft(WeftBuilder *b, const WeftOpDef *def, WeftValues operands) {
  NdDraft draft = {b, def, weft_scratch_begin(b->ctx)};
  for (size_t i = 0; i < operands.count; i++)
    draft.spec.groups[i] = (WeftValues){&operands.items[i], 1};
  return draft;
}

WeftInts nd_draft_list(NdDraft *draft, unsigned field, WeftMixedList list) {
  weft_spec_set_mixed(draft->scratch, draft->b->ctx, &draft->spec, draft->def, field, list);
  return weft_attr_ints_value(draft->spec.attrs[field]);
}

WeftValue *nd_draft_build(NdDraft *draft, const WeftType *type) {
  draft->spec.type = type;
  WeftOp *op = weft_build(draft->b, draft->def, &draft->spec);
  weft_scratch_end(draft->b->ctx, draft->scratch);
  return weft_op_result(op, 0);
}
