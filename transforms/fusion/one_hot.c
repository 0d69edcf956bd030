// Sums in which at most one term is not zero.
#include "fusion.h"

#include <weft/dialect/arith.h>

enum { MAX_CASTS = 4 };

// The number that the tensor repeats, or NULL.
static const WeftAttr *splat_of(const WeftValue *tensor) {
  const WeftOp *broadcast = weft_value_defined_by(tensor, &weft_nd_broadcast_op);
  return weft_attr_as_splat(
      weft_value_constant(broadcast ? weft_op_operand(broadcast, 0) : tensor));
}

// The axis of a broadcast's input that becomes `axis`; -1 if the result is the same along that.
static ptrdiff_t source_axis(const WeftOp *broadcast, size_t axis) {
  ptrdiff_t source = weft_ints_find(weft_op_ints(broadcast, WEFT_BROADCAST_DIMS), axis);
  return source < 0 || weft_type_size(weft_op_operand_type(broadcast, 0), source) == 1 ? -1
                                                                                       : source;
}

static bool is_same_along(const WeftValue *tensor, size_t axis) {
  const WeftOp *broadcast = weft_value_defined_by(tensor, &weft_nd_broadcast_op);
  return broadcast ? source_axis(broadcast, axis) < 0 : splat_of(tensor) != NULL;
}

static bool counts_along(const WeftValue *tensor, ptrdiff_t axis) {
  const WeftOp *broadcast = weft_value_defined_by(tensor, &weft_nd_broadcast_op);
  if (broadcast) {
    axis = source_axis(broadcast, axis);
    tensor = weft_op_operand(broadcast, 0);
  }
  const WeftOp *iota = weft_value_defined_by(tensor, &weft_nd_iota_op);
  return iota && tensor->type->element->width == 64 && weft_op_int(iota, WEFT_IOTA_AXIS) == axis;
}

// Of `cmpi eq, iota, label`; else NULL.
static WeftValue *find_label(const WeftValue *condition, size_t axis) {
  const WeftOp *compare = weft_value_defined_by(condition, &weft_arith_cmpi_op);
  if (!compare || weft_op_int(compare, WEFT_CMP_PREDICATE) != WEFT_CMPI_EQ) return NULL;
  for (size_t i = 0; i < 2; i++)
    if (counts_along(weft_op_operand(compare, i), axis) &&
        is_same_along(weft_op_operand(compare, 1 - i), axis))
      return weft_op_operand(compare, 1 - i);
  return NULL;
}

// What a tensor that is the same along an axis has there, with `sizes`, in which that axis is 1.
static WeftValue *cross_section(WeftBuilder *b, const WeftValue *tensor, WeftMixedList sizes) {
  const WeftOp *broadcast = weft_value_defined_by(tensor, &weft_nd_broadcast_op);
  if (!broadcast)
    return weft_nd_broadcast(b, weft_arith_constant(b, splat_of(tensor)), (WeftInts){0}, sizes);
  return weft_nd_broadcast(b, weft_op_operand(broadcast, 0),
                           weft_op_ints(broadcast, WEFT_BROADCAST_DIMS), sizes);
}

static WeftValue *build_one_term(WeftArena *arena, WeftBuilder *b, const WeftOp *select,
                                 WeftValue *label, size_t axis) {
  const WeftOp *compare = weft_value_op(weft_op_operand(select, WEFT_SELECT_CONDITION));
  const WeftOp *counter =
      weft_value_op(weft_op_operand(compare, weft_op_operand(compare, 0) == label));
  WeftMixedList full = weft_op_mixed(arena, counter, WEFT_ND_SIZES);
  WeftMixed *sizes = weft_arena_copy(arena, full.items, full.count * sizeof(WeftMixed));
  WeftMixedList thin = {sizes, full.count};
  sizes[axis] = weft_mixed_constant(1);
  WeftValue *length =
      weft_arith_index_cast(b, weft_mixed_build(b, full.items[axis]), label->type->element);
  WeftValue *hits = weft_arith_cmpi(b, WEFT_CMPI_ULT, cross_section(b, label, thin),
                                    weft_nd_broadcast(b, length, (WeftInts){0}, thin));
  return weft_arith_select(b, hits,
                           cross_section(b, weft_op_operand(select, WEFT_SELECT_TRUE), thin),
                           cross_section(b, weft_op_operand(select, WEFT_SELECT_FALSE), thin));
}

// sum(select(iota == label, x, 0)) => select(label < n, x, 0), where x is the same along the sum.
// This is how the gradient of picking one element of a row enters that of a softmax.
void fusion_simplify_sum(WeftArena *arena, WeftOp *reduce) {
  WeftInts axes = weft_op_ints(reduce, WEFT_REDUCE_AXES);
  if (weft_op_int(reduce, WEFT_REDUCE_KIND) != WEFT_REDUCE_SUM || axes.count != 1 ||
      !weft_kernel_is_shared_reduction(reduce))
    return;
  const WeftOp *casts[MAX_CASTS], *op = weft_value_op(weft_op_operand(reduce, 0));
  size_t count = 0, axis = axes.items[0];
  for (; count < MAX_CASTS &&
         (weft_op_is(op, &weft_arith_extf_op) || weft_op_is(op, &weft_arith_truncf_op));
       op = weft_value_op(weft_op_operand(op, 0)))
    casts[count++] = op;
  if (!weft_op_is(op, &weft_arith_select_op)) return;
  WeftValue *label = find_label(weft_op_operand(op, WEFT_SELECT_CONDITION), axis);
  const WeftAttr *zero = splat_of(weft_op_operand(op, WEFT_SELECT_FALSE));
  if (!label || !zero || weft_attr_bits(zero) ||
      !is_same_along(weft_op_operand(op, WEFT_SELECT_TRUE), axis))
    return;

  WeftBuilder b = weft_builder_before(reduce);
  WeftValue *term = build_one_term(arena, &b, op, label, axis);
  while (count--) {
    WeftOp *cast = weft_build_clone(&b, casts[count], NULL);
    weft_op_set_operand(cast, 0, term);
    const WeftType *type =
        weft_type_with_element(term->type, weft_op_result_type(cast, 0)->element);
    weft_value_set_type(term = weft_op_result(cast, 0), type);
  }
  weft_op_set_operand(reduce, 0, term);
}
