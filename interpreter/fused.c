// kernel.fused. Its body sees snapshots of its inputs, which would hide a kernel that overwrites
// what it has yet to read; so that is checked for apart.
#include "machine.h"

#include <weft/dialect/kernel.h>

static void expect_no_race(Machine *m, const WeftOp *op, Values inputs, Values into,
                           size_t result) {
  Array *output = into.items[result].array;
  for (size_t i = 0; i < inputs.count; i++) {
    const Array *input = inputs.items[i].array;
    if (!input || !arrays_overlap(output, input)) continue;
    if (!arrays_identical(output, input) || !weft_kernel_may_overwrite(op, i, result))
      machine_fail(m, "stores result #%zu over input #%zu, which it still reads", result, i);
  }
  for (size_t i = 0; i < result; i++)
    if (arrays_overlap(output, into.items[i].array))
      machine_fail(m, "stores results #%zu and #%zu in the same memory", i, result);
}

static void run_into(Machine *m, const WeftOp *op, Values inputs, Values into) {
  // An updated operand is not read: the kernel changes what the output already holds.
  Values read = {weft_arena_copy(m->scratch, inputs.items, inputs.count * sizeof(Value)),
                 inputs.count};
  for (size_t result = 0; result < into.count; result++) {
    int updated = weft_kernel_updated_operand(op, result);
    if (updated < 0) continue;
    inputs.items[updated] = into.items[result];
    read.items[updated].array = NULL;
  }
  for (size_t result = 0; result < into.count; result++) expect_no_race(m, op, read, into, result);
  WEFT_FOR_EACH (input, inputs)
    if (input->array) input->array = array_clone(m, input->array, (WeftInts){0});
  Values results = run_callee(m, op, inputs);
  for (size_t i = 0; i < into.count; i++)
    array_copy(m, into.items[i].array, results.items[i].array);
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
