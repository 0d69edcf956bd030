// Control flow: scf, hop's regions and assertions. Branches are in machine.c.
#include "machine.h"

#include <weft/dialect/cf.h>
#include <weft/dialect/hop.h>
#include <weft/dialect/scf.h>

static bool holds(Machine *m, const WeftValue *predicate) {
  Value value = value_of(m, predicate);
  return defined_bits(m, value.array ? array_item(m, value.array) : value.scalar);
}

static void run_assert(Machine *m, const WeftOp *op) {
  if (!holds(m, weft_op_operand(op, 0)))
    machine_fail(m, "failed: %.*s", WEFT_STRING_ARG(weft_cf_assert_message(op)));
}

static void run_chosen(Machine *m, const WeftOp *op, size_t region) {
  if (weft_op_body(op, region))
    bind_results(m, op, run_for_values(m, weft_op_region(op, region), (Values){0}));
}

static void run_once(Machine *m, const WeftOp *op) { run_chosen(m, op, 0); }

static void run_if(Machine *m, const WeftOp *op) {
  run_chosen(m, op, holds(m, weft_op_operand(op, 0)) ? WEFT_IF_THEN : WEFT_IF_ELSE);
}

static void run_switch(Machine *m, const WeftOp *op) {
  run_chosen(m, op, weft_scf_switch_region(op, index_of(m, weft_op_operand(op, 0))));
}

// Each trip of a loop is a step of its own, so that a long loop takes no more memory than a short
// one. What it carries stays alive in the values that its last trip yielded.

static void run_while(Machine *m, const WeftOp *op) {
  WeftUses carried = weft_op_operands(op);
  for (bool goes_on = true; goes_on;) {
    Step trip = step_begin(m, op);
    const WeftOp *test =
        run_region(m, weft_op_region(op, WEFT_WHILE_BEFORE), values_of(m, carried));
    Values passed = values_of(m, (WeftUses){test->operands + 1, test->num_operands - 1});
    goes_on = holds(m, weft_op_operand(test, 0));
    if (goes_on)
      carried = weft_op_operands(run_region(m, weft_op_region(op, WEFT_WHILE_AFTER), passed));
    else
      bind_results(m, op, passed);
    step_end(m, trip);
  }
}

// The arguments of a loop's body: room for its indices, then what it carries.
static Values loop_arguments(Machine *m, size_t num_indices, WeftUses carried) {
  Values values = values_of(m, carried);
  Values arguments = {WEFT_NEW_ARRAY(m->scratch, Value, num_indices + carried.count),
                      num_indices + carried.count};
  for (size_t i = 0; i < carried.count; i++) arguments.items[num_indices + i] = values.items[i];
  return arguments;
}

static void run_for(Machine *m, const WeftOp *op) {
  WeftBits bounds[WEFT_FOR_INITS];
  for (size_t i = 0; i < WEFT_FOR_INITS; i++)
    bounds[i] = defined_bits(m, value_of(m, weft_op_operand(op, i)).scalar);
  WeftBits index = bounds[WEFT_FOR_LOWER], step = bounds[WEFT_FOR_STEP];
  uint32_t width = weft_op_operand_type(op, WEFT_FOR_STEP)->width;
  if (step == 0 || (!weft_op_attr(op, WEFT_FOR_UNSIGNED) && weft_bits_signed(step, width) < 0))
    machine_fail(m, "needs a positive step");
  WeftUses carried = weft_op_operand_group(op, WEFT_FOR_INITS);
  for (WeftBits trips = weft_scf_for_trips(op, index, bounds[WEFT_FOR_UPPER], step); trips--;
       index += step) {
    Step trip = step_begin(m, op);
    Values arguments = loop_arguments(m, 1, carried);
    arguments.items[0].scalar.bits = weft_bits_truncate(index, width);
    carried = weft_op_operands(run_region(m, weft_op_region(op, 0), arguments));
    step_end(m, trip);
  }
  bind_results(m, op, values_of(m, carried));
}

// Combines the results so far with what one point contributes.
static void run_reductions(Machine *m, const WeftOp *loop, const WeftOp *reduce) {
  for (size_t i = 0; i < loop->num_results; i++) {
    Value pair[] = {value_of(m, weft_op_result(loop, i)), value_of(m, weft_op_operand(reduce, i))};
    bind_value(m, weft_op_result(loop, i),
               run_for_values(m, weft_op_region(reduce, i), (Values){pair, 2}).items[0]);
  }
}

static WeftInts count_trips(Machine *m, WeftInts lower, WeftInts upper, WeftInts steps) {
  if (steps.count > WEFT_MAX_RANK) machine_fail(m, "has over %d axes", WEFT_MAX_RANK);
  int64_t *trips = WEFT_NEW_ARRAY(m->scratch, int64_t, steps.count);
  for (size_t i = 0; i < steps.count; i++) {
    if (steps.items[i] <= 0) machine_fail(m, "needs positive steps");
    if (lower.items[i] < upper.items[i])
      trips[i] =
          (int64_t)(((WeftSignedBits)upper.items[i] - lower.items[i] - 1) / steps.items[i] + 1);
  }
  return weft_ints(trips, steps.count);
}

// scf.parallel and scf.forall
static void run_grid(Machine *m, const WeftOp *op) {
  WeftInts lower = mixed_indices(m, weft_scf_grid_bounds(m->scratch, op, WEFT_FOR_LOWER));
  WeftInts upper = mixed_indices(m, weft_scf_grid_bounds(m->scratch, op, WEFT_FOR_UPPER));
  WeftInts steps = mixed_indices(m, weft_scf_grid_bounds(m->scratch, op, WEFT_FOR_STEP));
  WeftUses inits = weft_op_operand_group(op, WEFT_FOR_INITS);
  bind_results(m, op, values_of(m, inits));
  Cursor *point = WEFT_NEW(m->scratch, Cursor);
  for (*point = cursor_start(count_trips(m, lower, upper, steps)); !point->is_done;
       cursor_advance(point)) {
    Step trip = step_begin(m, op);
    Values arguments = loop_arguments(m, steps.count, inits);
    for (size_t i = 0; i < steps.count; i++)
      arguments.items[i].scalar.bits = lower.items[i] + (uint64_t)point->at[i] * steps.items[i];
    const WeftOp *end = run_region(m, weft_op_region(op, 0), arguments);
    if (weft_op_is(end, &weft_scf_reduce_op))
      run_reductions(m, op, end);
    else if (weft_op_body(end, 0)->first)
      machine_fail(m, "has updates that cannot be interpreted");
    step_end(m, trip);
  }
}

const Handler control_handlers[] = {
    {&weft_cf_assert_op, run_assert},      {&weft_scf_execute_region_op, run_once},
    {&weft_hop_control_deps_op, run_once}, {&weft_scf_if_op, run_if},
    {&weft_hop_cond_op, run_if},           {&weft_scf_index_switch_op, run_switch},
    {&weft_scf_while_op, run_while},       {&weft_hop_while_loop_op, run_while},
    {&weft_scf_for_op, run_for},           {&weft_scf_parallel_op, run_grid},
    {&weft_scf_forall_op, run_grid},       {0},
};
