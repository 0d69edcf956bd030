// The ops of nd that make and rearrange tensors. A tensor is never written once it is bound, so it
// may be a view of another.
#include "machine.h"

static const WeftInts row_major = {0};

static const WeftType *result_element(const WeftOp *op) {
  return weft_op_result_type(op, 0)->element;
}

static void run_empty(Machine *m, const WeftOp *op) {
  give_array(
      m, op,
      array_create_poisoned(m, result_element(op), list_indices(m, op, WEFT_ND_SIZES), row_major));
}

static void run_iota(Machine *m, const WeftOp *op) {
  const WeftType *element = result_element(op), *i64 = weft_type_i64(m->ctx);
  WeftScalarOp convert = {weft_type_is_float(element) ? WEFT_ARITH_SITOFP : WEFT_ARITH_TRUNCI, 0,
                          i64, i64, element};
  Array *result = array_create(m, element, list_indices(m, op, WEFT_ND_SIZES), row_major);
  int64_t axis = weft_op_int(op, WEFT_IOTA_AXIS);
  WEFT_FOR_POSITIONS (c, result)
    store_element(m, result, c.at, apply_scalar(convert, (Scalar){c.at[axis]}, (Scalar){0}));
  give_array(m, op, result);
}

static void run_broadcast(Machine *m, const WeftOp *op) {
  Value input = value_of(m, weft_op_operand(op, 0));
  Array *source = input.array ? input.array : scalar_array(m, result_element(op), input.scalar);
  WeftInts sizes = list_indices(m, op, WEFT_ND_SIZES), dims = weft_op_ints(op, WEFT_BROADCAST_DIMS);
  int64_t *strides = WEFT_NEW_ARRAY(m->scratch, int64_t, sizes.count);
  for (size_t axis = 0; axis < dims.count; axis++) {
    if (weft_type_size(weft_op_operand_type(op, 0), axis) == 1) continue;
    if (source->sizes[axis] != sizes.items[dims.items[axis]])
      machine_fail(m, "cannot stretch the sizes %s to %s",
                   weft_ints_text(m->scratch, sizes_of(source)), weft_ints_text(m->scratch, sizes));
    strides[dims.items[axis]] = source->strides[axis];
  }
  give_array(m, op, array_view(m, source, sizes, weft_ints(strides, sizes.count)));
}

static void run_reshape(Machine *m, const WeftOp *op) {
  Array *source = array_clone(m, array_operand(m, op, 0), row_major);
  Array *result = array_view(m, source, list_indices(m, op, WEFT_ND_SIZES), row_major);
  if (array_count(result) != array_count(source))
    machine_fail(m, "cannot make the sizes %s into %s",
                 weft_ints_text(m->scratch, sizes_of(source)),
                 weft_ints_text(m->scratch, sizes_of(result)));
  give_array(m, op, result);
}

static void run_permute(Machine *m, const WeftOp *op) {
  give_array(m, op, array_permute(m, array_operand(m, op, 0), weft_op_ints(op, WEFT_PERMUTE_DIMS)));
}

static void run_slice(Machine *m, const WeftOp *op) {
  give_array(m, op,
             array_slice(m, array_operand(m, op, 0), list_indices(m, op, WEFT_SLICE_STARTS),
                         list_indices(m, op, WEFT_ND_SIZES), weft_op_ints(op, WEFT_SLICE_STEPS)));
}

Array *update_window(Machine *m, const WeftOp *update, Array *base) {
  return array_slice(m, base, list_indices(m, update, WEFT_UPDATE_STARTS),
                     sizes_of(array_operand(m, update, 1)),
                     weft_op_ints(update, WEFT_UPDATE_STEPS));
}

static void run_update(Machine *m, const WeftOp *op) {
  Array *result = array_clone(m, array_operand(m, op, 0), row_major);
  array_copy(m, update_window(m, op, result), array_operand(m, op, 1));
  give_array(m, op, result);
}

static void run_concat(Machine *m, const WeftOp *op) {
  Values parts = values_of(m, weft_op_operands(op));
  size_t axis = weft_op_int(op, WEFT_CONCAT_AXIS);
  int64_t total = 0, start = 0;
  WEFT_FOR_EACH (part, parts)
    if (__builtin_add_overflow(total, part->array->sizes[axis], &total))
      machine_fail(m, "has too many elements");
  Array *result = array_create(
      m, result_element(op), with_size(m, sizes_of(parts.items[0].array), axis, total), row_major);
  WEFT_FOR_EACH (part, parts) {
    array_copy(m, array_slice_axis(m, result, axis, start, part->array->sizes[axis]), part->array);
    start += part->array->sizes[axis];
  }
  give_array(m, op, result);
}

static void run_pad(Machine *m, const WeftOp *op) {
  Array *source = array_operand(m, op, 0);
  WeftInts low = list_indices(m, op, WEFT_PAD_LOW), high = list_indices(m, op, WEFT_PAD_HIGH);
  int64_t *sizes = WEFT_NEW_ARRAY(m->scratch, int64_t, source->rank);
  for (size_t axis = 0; axis < source->rank; axis++) {
    WeftSignedBits size = (WeftSignedBits)low.items[axis] + source->sizes[axis] + high.items[axis];
    if (low.items[axis] < 0 || high.items[axis] < 0)
      machine_fail(m, "cannot pad by a negative amount");
    sizes[axis] = (int64_t)WEFT_MIN(size, INT64_MAX);
  }
  Array *result = array_create(m, source->element, weft_ints(sizes, source->rank), row_major);
  array_fill(m, result, value_of(m, weft_op_operand(op, 1)).scalar);
  array_copy(m, array_slice(m, result, low, sizes_of(source), (WeftInts){0}), source);
  give_array(m, op, result);
}

const Handler tensor_handlers[] = {
    {&weft_nd_empty_op, run_empty},
    {&weft_nd_iota_op, run_iota},
    {&weft_nd_broadcast_op, run_broadcast},
    {&weft_nd_reshape_op, run_reshape},
    {&weft_nd_permute_op, run_permute},
    {&weft_nd_slice_op, run_slice},
    {&weft_nd_update_op, run_update},
    {&weft_nd_concat_op, run_concat},
    {&weft_nd_pad_op, run_pad},
    {0},
};
