// Calls of functions and of custom ops.
#include "machine.h"

#include <weft/dialect/func.h>
#include <weft/dialect/hop.h>

static void run_function_constant(Machine *m, const WeftOp *op) {
  bind_value(m, weft_op_result(op, 0),
             (Value){.function = weft_symbol_lookup(op, weft_op_attr(op, 0))});
}

static void run_call(Machine *m, const WeftOp *op) {
  bind_results(m, op, run_callee(m, weft_call_callee(op), values_of(m, weft_op_operands(op))));
}

static void run_indirect_call(Machine *m, const WeftOp *op) {
  Values operands = values_of(m, weft_op_operands(op));
  bind_results(
      m, op,
      run_callee(m, operands.items[0].function, (Values){operands.items + 1, operands.count - 1}));
}

// The embedder gets a memref in place, and anything else as a row-major copy.
static WeftHostArray lend(Machine *m, Value value, const WeftType *type, bool is_mutated) {
  Array *array = value.array;
  if (!array)
    array = scalar_array(m, type, (Scalar){defined_bits(m, value.scalar)});
  else if (!weft_type_is_memref(type))
    array = array_clone(m, array, (WeftInts){0});
  expect_type(m, array, type);
  // What it does cannot be seen, so it is taken to read every element, and write all that it may.
  WEFT_FOR_POSITIONS (c, array) {
    Scalar element = load_element(m, array, c.at);
    if (is_mutated) store_element(m, array, c.at, (Scalar){element.bits});
  }
  return (WeftHostArray){array->element, array->owner->data + array->offset, sizes_of(array),
                         strides_of(array)};
}

static WeftHostArrays lend_all(Machine *m, const WeftOp *callee, Values arguments,
                               WeftTypes types) {
  WeftHostArrays lent = {WEFT_NEW_ARRAY(m->scratch, WeftHostArray, arguments.count)};
  for (size_t i = 0; i < weft_hop_parameter_count(callee); i++) {
    WeftHopParameter parameter = weft_hop_parameter(callee, i);
    for (size_t j = 0; j < parameter.count; j++, lent.count++)
      lent.items[lent.count] =
          lend(m, arguments.items[lent.count], types.items[lent.count], parameter.is_mutated);
  }
  return lent;
}

static Values call_external(Machine *m, const WeftOp *callee, Values arguments) {
  WeftString target = weft_hop_target(callee);
  if (!m->options.custom_op)
    machine_fail(m, "needs the custom op '%.*s', which is not registered", WEFT_STRING_ARG(target));
  const WeftType *type = weft_op_attr(callee, WEFT_CUSTOM_OP_TYPE)->type;
  size_t count = type->function.results.count;
  WeftHostArrays returned = {WEFT_NEW_ARRAY(m->scratch, WeftHostArray, count), count};
  WeftHostArrays lent = lend_all(m, callee, arguments, type->function.inputs);
  if (m->options.custom_op(m->options.user, callee, lent, returned, m->scratch) != WEFT_OK)
    machine_fail(m, "the custom op '%.*s' failed", WEFT_STRING_ARG(target));

  Values results = {WEFT_NEW_ARRAY(m->scratch, Value, count), count};
  for (size_t i = 0; i < count; i++) {
    Value *result = &results.items[i];
    *result = import_value(m, &returned.items[i], type->function.results.items[i]);
    if (result->array) result->array = array_clone(m, result->array, strides_of(result->array));
  }
  return results;
}

static Values call_custom(Machine *m, const WeftOp *op, Values arguments) {
  const WeftOp *callee = weft_hop_callee(op);
  return weft_op_body(callee, 0) ? run_callee(m, callee, arguments)
                                 : call_external(m, callee, arguments);
}

static void run_custom_call(Machine *m, const WeftOp *op) {
  bind_results(m, op, call_custom(m, op, values_of(m, weft_op_operands(op))));
}

static Array *view_of_base(Machine *m, const WeftHopArgument *argument, Array *base) {
  if (argument->kind == WEFT_HOP_SLICE) {
    int64_t start = mixed_index(m, argument->start);
    return array_slice_axis(m, base, argument->axis, start,
                            (int64_t)((uint64_t)mixed_index(m, argument->end) - start));
  }
  if (argument->kind != WEFT_HOP_STRIDED) return base;
  return array_restride(m, base, base->element, mixed_index(m, argument->offset),
                        mixed_indices(m, argument->sizes), mixed_indices(m, argument->strides));
}

// Every base is cloned, whatever `only_clone` says: that is a decision about cost, not meaning.
static void run_auto_functionalized(Machine *m, const WeftOp *op) {
  WeftAutoFunctionalized call = weft_hop_decode(m->scratch, op);
  Array **clones = WEFT_NEW_ARRAY(m->scratch, Array *, call.bases.count);
  for (size_t i = 0; i < call.bases.count; i++) {
    const WeftHopBase *base = &call.bases.items[i];
    clones[i] = array_clone(m, value_of(m, base->value).array, mixed_indices(m, base->strides));
  }
  Values arguments = {WEFT_NEW_ARRAY(m->scratch, Value, call.arguments.count)};
  WEFT_FOR_EACH (argument, call.arguments)
    arguments.items[arguments.count++] =
        argument->kind == WEFT_HOP_READ_ONLY
            ? value_of(m, argument->value)
            : (Value){.array = view_of_base(m, argument, clones[argument->base])};
  Values results = call_custom(m, op, arguments);
  for (size_t i = 0; i < results.count; i++)
    bind_value(m, &call.results.items[i], results.items[i]);
  for (size_t i = 0; i < call.bases.count; i++)
    bind_value(m, call.bases.items[i].updated, (Value){.array = clones[i]});
}

const Handler call_handlers[] = {
    {&weft_func_constant_op, run_function_constant},
    {&weft_func_call_op, run_call},
    {&weft_func_call_indirect_op, run_indirect_call},
    {&weft_hop_call_op, run_custom_call},
    {&weft_hop_auto_functionalized_v2_op, run_auto_functionalized},
    {0},
};
