// kernel.fused. Its body sees snapshots of its inputs, which would hide a kernel that overwrites
// what it has yet to read; so that is checked for apart.
#include "machine.h"

#include <weft/dialect/kernel.h>

// The part of a result, or of its output, that the kernel stores. Needs the body's values.
static Array *stored_part(Machine *m, const WeftOp *op, size_t result, Array *whole) {
  const WeftOp *update = weft_value_defined_by(weft_op_operand(weft_kernel_body(op)->last, result),
                                               &weft_nd_update_op);
  bool is_partial = update && weft_kernel_updated_operand(op, result) >= 0 &&
                    weft_op_operand(update, 0)->is_argument;
  return is_partial ? update_window(m, update, whole) : whole;
}

// The count of its elements if it is row-major; else -1.
static int64_t dense_count(const Array *array) {
  int64_t count = 1;
  for (size_t axis = array->rank; axis--; count *= array->sizes[axis])
    if (array->sizes[axis] > 1 && array->strides[axis] != count) return -1;
  return count;
}

static bool is_reshape_of(const Array *a, const Array *b) {
  return a->offset == b->offset && a->element == b->element && dense_count(a) >= 0 &&
         dense_count(a) == dense_count(b);
}

static void expect_no_race(Machine *m, const WeftOp *op, Values inputs, Values into,
                           size_t result) {
  Array *output = into.items[result].array, *stored = stored_part(m, op, result, output);
  for (size_t i = 0; i < inputs.count; i++) {
    const Array *input = inputs.items[i].array;
    if (!input || !arrays_overlap(stored, input)) continue;
    bool coincides = arrays_identical(output, input) ||
                     (weft_kernel_updated_operand(op, result) < 0 && is_reshape_of(output, input));
    if (!coincides || !weft_kernel_may_overwrite(op, i, result))
      machine_fail(m, "stores result #%zu over input #%zu, which it still reads", result, i);
  }
  for (size_t i = 0; i < result; i++)
    if (arrays_overlap(stored, stored_part(m, op, i, into.items[i].array)))
      machine_fail(m, "stores results #%zu and #%zu in the same memory", i, result);
}

static void run_into(Machine *m, const WeftOp *op, Values inputs, Values into) {
  // An updated operand is not read: the kernel changes what the output already holds.
  Values arguments = {weft_arena_copy(m->scratch, inputs.items, inputs.count * sizeof(Value)),
                      inputs.count};
  for (size_t result = 0; result < into.count; result++) {
    int updated = weft_kernel_updated_operand(op, result);
    if (updated < 0) continue;
    arguments.items[updated] = into.items[result];
    inputs.items[updated].array = NULL;
  }
  WEFT_FOR_EACH (argument, arguments)
    if (argument->array) argument->array = array_clone(m, argument->array, (WeftInts){0});

  WeftMap *outer = frame_enter(m);
  Values results = run_for_values(m, weft_op_region(op, 0), arguments);
  for (size_t i = 0; i < into.count; i++) {
    expect_no_race(m, op, inputs, into, i);
    array_copy(m, stored_part(m, op, i, into.items[i].array),
               stored_part(m, op, i, results.items[i].array));
  }
  frame_leave(m, outer);
}

static void run_fused(Machine *m, const WeftOp *op) {
  Values inputs = values_of(m, weft_op_operand_group(op, WEFT_FUSED_INPUTS));
  Values into = values_of(m, weft_op_operand_group(op, WEFT_FUSED_INTO));
  if (into.count)
    run_into(m, op, inputs, into);
  else
    bind_results(m, op, run_callee(m, op, inputs));
}

const Handler fused_handlers[] = {{&weft_kernel_fused_op, run_fused}, {0}};
