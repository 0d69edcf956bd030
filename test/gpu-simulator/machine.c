// What the host and the device have in common: arithmetic and control flow.
#include "machine.h"

#include <weft/dialect/arith.h>
#include <weft/dialect/scf.h>

size_t machine_lanes(const WeftValue *value) {
  return weft_type_is_vector(value->type) ? weft_type_size(value->type, 0) : 1;
}

uint64_t *machine_bits(Machine *m, const WeftValue *value) {
  void **bits = weft_map_slot(&m->values, value);
  if (!*bits) *bits = WEFT_NEW_ARRAY(m->arena, uint64_t, m->threads *machine_lanes(value));
  return *bits;
}

static void run_constant(Machine *m, const WeftOp *op) {
  const WeftAttr *value = weft_op_attr(op, 0);
  uint64_t *bits = machine_bits(m, weft_op_result(op, 0));
  size_t lanes = machine_lanes(weft_op_result(op, 0));
  for (size_t i = 0; i < m->threads * lanes; i++)
    bits[i] = lanes > 1 ? weft_attr_element_bits(value, i % lanes) : weft_attr_bits(value);
}

// An undefined result is some value, as on the device.
static void run_arithmetic(Machine *m, const WeftOp *op, const bool *active) {
  WeftScalarOp scalar = weft_scalar_describe(op);
  size_t lanes = machine_lanes(weft_op_result(op, 0)), spread[WEFT_SCALAR_MAX_OPERANDS];
  uint64_t *in[WEFT_SCALAR_MAX_OPERANDS], *out[WEFT_SCALAR_MAX_RESULTS];
  for (size_t i = 0; i < op->num_operands; i++) {
    in[i] = machine_bits(m, weft_op_operand(op, i));
    spread[i] = lanes / machine_lanes(weft_op_operand(op, i));
  }
  for (size_t i = 0; i < op->num_results; i++) out[i] = machine_bits(m, weft_op_result(op, i));
  for (size_t thread = 0; thread < m->threads; thread++)
    for (size_t at = thread * lanes; active[thread] && at < (thread + 1) * lanes; at++) {
      WeftBits operands[WEFT_SCALAR_MAX_OPERANDS], results[WEFT_SCALAR_MAX_RESULTS];
      for (size_t i = 0; i < op->num_operands; i++)
        operands[i] = in[i][spread[i] > 1 ? thread : at];
      if (!weft_scalar_evaluate(&scalar, operands, results)) results[0] = results[1] = 1;
      for (size_t i = 0; i < op->num_results; i++) out[i][at] = results[i];
    }
}

// All sources are read before any target is written.
static void pass_values(Machine *m, const WeftUse *sources, WeftValues targets,
                        const bool *active) {
  WeftArena scratch = {0};
  uint64_t **copies = WEFT_NEW_ARRAY(&scratch, uint64_t *, targets.count);
  for (size_t i = 0; i < targets.count; i++)
    copies[i] = weft_arena_copy(&scratch, machine_bits(m, sources[i].value),
                                m->threads * machine_lanes(targets.items[i]) * sizeof(uint64_t));
  for (size_t i = 0; i < targets.count; i++) {
    uint64_t *bits = machine_bits(m, targets.items[i]);
    size_t lanes = machine_lanes(targets.items[i]);
    for (size_t at = 0; at < m->threads * lanes; at++)
      if (active[at / lanes]) bits[at] = copies[i][at];
  }
  weft_arena_destroy(&scratch);
}

// Those of `active` in which the condition is `wanted`; NULL if there are none.
static bool *narrow(Machine *m, const bool *active, const WeftValue *condition, bool wanted) {
  const uint64_t *bits = machine_bits(m, condition);
  bool *chosen = WEFT_NEW_ARRAY(m->arena, bool, m->threads), any = false;
  for (size_t i = 0; i < m->threads; i++) any |= chosen[i] = active[i] && bits[i] == wanted;
  return any ? chosen : NULL;
}

static WeftStatus run_if(Machine *m, WeftOp *op, const bool *active) {
  for (size_t region = WEFT_IF_THEN; region <= WEFT_IF_ELSE; region++) {
    const WeftBlock *block = weft_op_body(op, region);
    const bool *chosen = narrow(m, active, weft_op_operand(op, 0), region == WEFT_IF_THEN);
    if (!block || !chosen) continue;
    WEFT_TRY(machine_run_block(m, block, chosen));
    pass_values(m, block->last->operands, weft_op_result_values(m->arena, op), chosen);
  }
  return WEFT_OK;
}

static WeftStatus run_for(Machine *m, WeftOp *op, const bool *active) {
  const WeftBlock *body = weft_op_body(op, 0);
  WeftValues carried = {body->arguments + 1, op->num_results};
  WeftValues results = weft_op_result_values(m->arena, op);
  unsigned width = body->arguments[0]->type->width;
  const uint64_t *upper = machine_bits(m, weft_op_operand(op, WEFT_FOR_UPPER));
  const uint64_t *step = machine_bits(m, weft_op_operand(op, WEFT_FOR_STEP));
  uint64_t *index = machine_bits(m, body->arguments[0]);
  bool *running = weft_arena_copy(m->arena, active, m->threads);
  pass_values(m, op->operands + WEFT_FOR_LOWER, (WeftValues){body->arguments, 1}, active);
  for (const WeftUse *next = op->operands + WEFT_FOR_INITS;; next = body->last->operands) {
    pass_values(m, next, results, running);
    pass_values(m, next, carried, running);
    bool any = false;
    for (size_t i = 0; i < m->threads; i++)
      any |= running[i] &= weft_bits_signed(index[i], width) < weft_bits_signed(upper[i], width);
    if (!any) return WEFT_OK;
    WEFT_TRY(machine_run_block(m, body, running));
    for (size_t i = 0; i < m->threads; i++) index[i] += step[i];
  }
}

static WeftStatus run_while(Machine *m, WeftOp *op, const bool *active) {
  const WeftBlock *before = weft_op_body(op, WEFT_WHILE_BEFORE);
  const WeftBlock *after = weft_op_body(op, WEFT_WHILE_AFTER);
  for (const WeftUse *next = op->operands;; next = after->last->operands) {
    pass_values(m, next, weft_block_arguments(before), active);
    WEFT_TRY(machine_run_block(m, before, active));
    pass_values(m, before->last->operands + 1, weft_op_result_values(m->arena, op), active);
    active = narrow(m, active, weft_op_operand(before->last, 0), true);
    if (!active) return WEFT_OK;
    pass_values(m, before->last->operands + 1, weft_block_arguments(after), active);
    WEFT_TRY(machine_run_block(m, after, active));
  }
}

static WeftStatus run_op(Machine *m, WeftOp *op, const bool *active) {
  if (weft_op_is(op, &weft_scf_if_op)) return run_if(m, op, active);
  if (weft_op_is(op, &weft_scf_for_op)) return run_for(m, op, active);
  if (weft_op_is(op, &weft_scf_while_op)) return run_while(m, op, active);
  bool known = true;
  if (weft_op_is(op, &weft_arith_constant_op))
    run_constant(m, op);
  else if (weft_scalar_code(op))
    run_arithmetic(m, op, active);
  else if (m->block_size)
    WEFT_TRY(machine_run_device_op(m, op, active, &known));
  else
    WEFT_TRY(machine_run_host_op(m, op, &known));
  return known ? WEFT_OK : weft_op_error(op, "cannot be simulated");
}

WeftStatus machine_run_block(Machine *m, const WeftBlock *block, const bool *active) {
  for (WeftOp *op = block->first; op != block->last; op = op->next) WEFT_TRY(run_op(m, op, active));
  return WEFT_OK;
}
