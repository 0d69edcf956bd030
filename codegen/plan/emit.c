#include "plan/emitter.h"
#include "plan/leftovers.h"

#include <weft/dialect/arith.h>
#include <weft/dialect/cf.h>
#include <weft/dialect/coll.h>
#include <weft/dialect/func.h>
#include <weft/dialect/hop.h>
#include <weft/dialect/kernel.h>
#include <weft/dialect/nd.h>
#include <weft/dialect/scf.h>

void bind_borrowed(Emitter *e, const WeftValue *value, Binding binding) {
  binding.kind = kind_of(value->type);
  weft_map_put(&e->bindings, value, weft_arena_copy(e->scratch, &binding, sizeof binding));
}

void bind_scalar(Emitter *e, const WeftValue *value, WeftReg reg) {
  bind_borrowed(e, value, (Binding){.scalar = reg});
}

WeftReg mixed_reg(Emitter *e, WeftMixed entry) {
  return entry.value ? reg_of(e, entry.value) : constant(e, entry.constant);
}

WeftReg *mixed_regs(Emitter *e, WeftMixedList list) {
  WeftReg *regs = WEFT_NEW_ARRAY(e->scratch, WeftReg, list.count);
  for (size_t i = 0; i < list.count; i++) regs[i] = mixed_reg(e, list.items[i]);
  return regs;
}

static const char *kept(Emitter *e, const char *text) {
  return weft_string_copy(e->output, weft_string(text)).data;
}

void note_step(Emitter *e, WeftStepKind kind, const char *name) {
  WEFT_PUSH(&e->steps, (WeftStepSummary){kind, kept(e, name), kept(e, e->location)});
}

static void move_to(Emitter *e, const WeftOp *op) {
  WeftLoc at = weft_loc_find_position(op->loc);
  e->location = !at.attr ? ""
                         : weft_arena_printf(e->scratch, "%s:%u:%u", at.attr->string.data, at.line,
                                             at.column);
  weft_plan_set_location(e->plan, e->location);
}

typedef WeftStatus EmitFn(Emitter *e, const WeftOp *op);

static EmitFn *emitter_for(const WeftOp *op) {
  static const struct {
    const WeftOpDef *op;
    EmitFn *emit;
  } EMITTERS[] = {
      {&weft_arith_constant_op, emit_constant},
      {&weft_kernel_launch_op, emit_launch},
      {&weft_kernel_address_op, emit_address},
      {&weft_nd_view_op, emit_view},
      {&weft_nd_alloc_op, emit_alloc},
      {&weft_nd_release_op, emit_release},
      {&weft_nd_constant_op, emit_data},
      {&weft_nd_dim_op, emit_dim},
      {&weft_nd_stride_op, emit_stride},
      {&weft_nd_item_op, emit_item},
      {&weft_nd_matmul_op, emit_matmul},
      {&weft_hop_call_op, emit_call},
      {&weft_cf_assert_op, emit_assert},
      {&weft_scf_if_op, emit_if},
      {&weft_scf_for_op, emit_for},
      {&weft_scf_while_op, emit_while},
      {&weft_coll_size_op, emit_group_size},
      {&weft_coll_rank_op, emit_group_rank},
      {&weft_coll_wait_tensor_op, emit_wait},
  };
  if (weft_scalar_code(op)) return emit_scalar_op;
  for (size_t i = 0; i < WEFT_COUNT(EMITTERS); i++)
    if (weft_op_is(op, EMITTERS[i].op)) return EMITTERS[i].emit;
  return weft_coll_is_start(op) ? emit_start : NULL;
}

static WeftStatus check_type(const WeftOp *op, const WeftType *type) {
  if (is_plannable(type)) return WEFT_OK;
  if (weft_type_is_tensor(weft_coll_payload(type))) return report_leftover(op);
  return weft_op_error(op, "has the type %s, which compiled programs cannot hold",
                       weft_type_text(type));
}

static WeftStatus check_arguments(const WeftOp *op) {
  for (size_t i = 0; i < op->num_regions; i++) {
    const WeftBlock *body = weft_op_body(op, i);
    if (!body) continue;
    WEFT_FOR_EACH (it, weft_block_arguments(body)) WEFT_TRY(check_type(op, (*it)->type));
  }
  return WEFT_OK;
}

WeftStatus emit_ops(Emitter *e, const WeftBlock *block) {
  for (const WeftOp *op = block->first; op != block->last; op = op->next) {
    EmitFn *emit = emitter_for(op);
    if (!emit) return report_leftover(op);
    WEFT_FOR_EACH (result, weft_op_results(op)) WEFT_TRY(check_type(op, result->type));
    WEFT_TRY(check_arguments(op));
    move_to(e, op);
    WEFT_TRY(emit(e, op));
  }
  move_to(e, block->last);
  return WEFT_OK;
}

static WeftStatus emit_function(Emitter *e, const WeftOp *function) {
  const WeftBlock *body = weft_func_body(function);
  WEFT_TRY(check_arguments(function));
  if (!weft_op_is(body->last, &weft_func_return_op)) return report_leftover(body->last);
  e->accesses = find_accesses(e->scratch, function);
  move_to(e, function);
  emit_arguments(e, body);
  WEFT_TRY(emit_ops(e, body));
  emit_return(e, body->last);
  return WEFT_OK;
}

WeftStatus emit_plan(const WeftOp *function, const Target *target, WeftPlan *plan, WeftArena *arena,
                     Emitted *emitted) {
  WeftArena *scratch = weft_scratch_begin(weft_op_context(function));
  Emitter e = {plan,
               target,
               scratch,
               arena,
               .bindings = {scratch},
               .launched = {scratch},
               .owned = {scratch},
               .owned_at = {scratch},
               .kernels = {arena},
               .steps = {arena}};
  WeftStatus status = emit_function(&e, function);
  *emitted = (Emitted){{e.kernels.items, e.kernels.count}, {e.steps.items, e.steps.count}};
  weft_scratch_end(weft_op_context(function), scratch);
  return status;
}
