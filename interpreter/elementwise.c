// The ops of arith and math.
#include "machine.h"

#include <weft/dialect/arith.h>

static void evaluate(const WeftScalarOp *op, const Scalar *operands, size_t count,
                     Scalar *results) {
  // Poison in the arm that is not chosen does no harm.
  if (op->code == WEFT_ARITH_SELECT && !operands[WEFT_SELECT_CONDITION].is_poison) {
    results[0] =
        operands[operands[WEFT_SELECT_CONDITION].bits ? WEFT_SELECT_TRUE : WEFT_SELECT_FALSE];
    return;
  }
  WeftBits in[WEFT_SCALAR_MAX_OPERANDS], out[WEFT_SCALAR_MAX_RESULTS] = {0};
  bool is_poison = false;
  for (size_t i = 0; i < count; i++) {
    in[i] = operands[i].bits;
    is_poison |= operands[i].is_poison;
  }
  is_poison = is_poison || !weft_scalar_evaluate(op, in, out);
  for (size_t i = 0; i < WEFT_SCALAR_MAX_RESULTS; i++) results[i] = (Scalar){out[i], is_poison};
}

Scalar apply_scalar(WeftScalarOp op, Scalar a, Scalar b) {
  Scalar results[WEFT_SCALAR_MAX_RESULTS];
  evaluate(&op, (Scalar[]){a, b}, 2, results);
  return results[0];
}

Scalar convert_scalar(const WeftType *to, const WeftType *from, Scalar scalar) {
  if (to != from) scalar.bits = weft_float_convert(to->format, from->format, scalar.bits);
  return scalar;
}

static void run_on_arrays(Machine *m, const WeftOp *op, const WeftScalarOp *scalar_op,
                          Values operands) {
  const Array *shape = operands.items[0].array;
  WEFT_FOR_EACH (operand, operands) expect_sizes(m, operand->array, sizes_of(shape));
  Value results[WEFT_SCALAR_MAX_RESULTS] = {0};
  for (size_t i = 0; i < op->num_results; i++)
    results[i].array =
        array_create(m, weft_op_result_type(op, i)->element, sizes_of(shape), (WeftInts){0});
  WEFT_FOR_POSITIONS (c, shape) {
    Scalar in[WEFT_SCALAR_MAX_OPERANDS], out[WEFT_SCALAR_MAX_RESULTS];
    for (size_t i = 0; i < operands.count; i++)
      in[i] = load_element(m, operands.items[i].array, c.at);
    evaluate(scalar_op, in, operands.count, out);
    for (size_t i = 0; i < op->num_results; i++) store_element(m, results[i].array, c.at, out[i]);
  }
  bind_results(m, op, (Values){results, op->num_results});
}

static void run_on_scalars(Machine *m, const WeftOp *op, const WeftScalarOp *scalar_op,
                           Values operands) {
  Scalar in[WEFT_SCALAR_MAX_OPERANDS], out[WEFT_SCALAR_MAX_RESULTS];
  for (size_t i = 0; i < operands.count; i++) in[i] = operands.items[i].scalar;
  evaluate(scalar_op, in, operands.count, out);
  for (size_t i = 0; i < op->num_results; i++)
    bind_value(m, weft_op_result(op, i), (Value){out[i]});
}

void run_elementwise(Machine *m, const WeftOp *op) {
  WeftScalarOp scalar_op = weft_scalar_describe(op);
  Values operands = values_of(m, weft_op_operands(op));
  const WeftType *type = weft_op_result_type(op, 0);
  bool chooses_whole =
      scalar_op.code == WEFT_ARITH_SELECT && !operands.items[WEFT_SELECT_CONDITION].array;
  if (chooses_whole && !weft_type_is_scalar(type)) {
    bool condition = defined_bits(m, operands.items[WEFT_SELECT_CONDITION].scalar);
    bind_value(m, weft_op_result(op, 0),
               operands.items[condition ? WEFT_SELECT_TRUE : WEFT_SELECT_FALSE]);
    return;
  }
  if (!weft_scalar_can_evaluate(&scalar_op) || weft_type_is_memref(type))
    machine_fail(m, "cannot be interpreted on %s", weft_type_text(weft_op_operand_type(op, 0)));
  (weft_type_is_shaped(type) ? run_on_arrays : run_on_scalars)(m, op, &scalar_op, operands);
}

Array *constant_array(Machine *m, const WeftAttr *elements) {
  const WeftType *type = elements->type;
  WeftHostArray host = {type->element, .sizes = weft_type_shape(type)};
  if (type->shaped.scalable.count || !weft_type_is_static(type))
    machine_fail(m, "has no fixed shape");
  if (elements->kind == WEFT_ATTR_DENSE) {
    host.data = (void *)elements->dense.data;
    if (elements->dense.count == 1)
      host.strides =
          weft_ints(WEFT_NEW_ARRAY(m->scratch, int64_t, host.sizes.count), host.sizes.count);
  } else if (elements->kind == WEFT_ATTR_DENSE_RESOURCE) {
    host.data = (void *)elements->resource->data;
  } else {
    machine_fail(m, "can be interpreted only with dense numbers");
  }
  Array *array = array_borrow(m, &host);
  if (elements->kind == WEFT_ATTR_DENSE_RESOURCE && elements->resource->size != array->bytes)
    machine_fail(m, "needs %zu bytes, but its resource has %zu", array->bytes,
                 elements->resource->size);
  array->is_read_only = true;
  return array;
}

static void run_constant(Machine *m, const WeftOp *op) {
  const WeftAttr *value = weft_op_attr(op, 0);
  if (value->type->width > 128)
    machine_fail(m, "cannot be interpreted on %s", weft_type_text(value->type));
  if (weft_type_is_shaped(value->type))
    give_array(m, op, constant_array(m, value));
  else
    give_scalar(m, op, (Scalar){weft_attr_bits(value)});
}

const Handler constant_handlers[] = {{&weft_arith_constant_op, run_constant}, {0}};
