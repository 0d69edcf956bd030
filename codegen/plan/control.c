// Branches and loops. Values that meet from several places go through variables, which own what
// they hold.
#include "plan/emitter.h"

#include <weft/dialect/coll.h>
#include <weft/dialect/scf.h>

static const WeftReg *variables_unless_known(Emitter *e, WeftInts known) {
  WeftReg *regs = WEFT_NEW_ARRAY(e->scratch, WeftReg, known.count);
  for (size_t i = 0; i < known.count; i++)
    regs[i] =
        known.items[i] == WEFT_DYNAMIC ? weft_plan_variable(e->plan) : constant(e, known.items[i]);
  return regs;
}

static Binding new_variable(Emitter *e, const WeftType *type) {
  Binding variable = {kind_of(type)};
  if (weft_type_is_scalar(type)) {
    variable.scalar = weft_plan_variable(e->plan);
    return variable;
  }
  if (weft_coll_is_future(type)) variable.future = weft_plan_slot(e->plan);
  const WeftType *memref = weft_coll_payload(type);
  variable.tensor = (WeftPlanTensor){
      .place = {weft_plan_slot(e->plan), weft_plan_variable(e->plan)},
      .dtype = weft_dtype_of(memref->element),
      .rank = weft_type_rank(memref),
      .sizes = variables_unless_known(e, weft_type_shape(memref)),
      .strides = variables_unless_known(e, static_strides(e->scratch, memref)),
  };
  return variable;
}

static Bindings new_variables(Emitter *e, WeftValues like) {
  Binding *variables = WEFT_NEW_ARRAY(e->scratch, Binding, like.count);
  for (size_t i = 0; i < like.count; i++) variables[i] = new_variable(e, like.items[i]->type);
  return (Bindings){variables, like.count};
}

static void move_unless_known(Emitter *e, WeftReg variable, WeftReg value) {
  int64_t known;
  if (!weft_plan_is_constant(e->plan, variable, &known)) weft_plan_move(e->plan, variable, value);
}

static void assign(Emitter *e, const Binding *variable, const Binding *value) {
  const WeftPlanTensor *to = &variable->tensor, *from = &value->tensor;
  if (!to->place.slot.id) {
    weft_plan_move(e->plan, variable->scalar, value->scalar);
    return;
  }
  if (variable->future.id) weft_plan_share(e->plan, variable->future, value->future);
  weft_plan_share(e->plan, to->place.slot, from->place.slot);
  weft_plan_move(e->plan, to->place.offset, from->place.offset);
  for (int axis = 0; axis < to->rank; axis++) {
    move_unless_known(e, to->sizes[axis], from->sizes[axis]);
    move_unless_known(e, to->strides[axis], from->strides[axis]);
  }
}

// Assigns the op's last operands.
static void assign_operands(Emitter *e, Bindings variables, const WeftOp *op) {
  size_t first = op->num_operands - variables.count;
  for (size_t i = 0; i < variables.count; i++)
    assign(e, &variables.items[i], binding_of(e, weft_op_operand(op, first + i)));
}

static void bind_variables(Emitter *e, WeftValues values, Bindings variables) {
  size_t first = values.count - variables.count;
  for (size_t i = 0; i < variables.count; i++)
    bind_owned(e, values.items[first + i], variables.items[i]);
}

// Runs a block whose last arguments are the variables `in`, and leaves what it yields in `out`.
// The two must differ, since a block may yield its arguments in any order.
static WeftStatus emit_block(Emitter *e, const WeftBlock *block, Bindings in, Bindings out) {
  size_t outer = enter_block(e);
  bind_variables(e, weft_block_arguments(block), in);
  WEFT_TRY(emit_ops(e, block));
  assign_operands(e, out, block->last);
  leave_block(e, outer);
  return WEFT_OK;
}

WeftStatus emit_if(Emitter *e, const WeftOp *op) {
  WeftValues results = weft_op_result_values(e->scratch, op);
  Bindings merged = new_variables(e, results), none = {0};
  WeftLabel otherwise = weft_plan_label(e->plan), end = weft_plan_label(e->plan);
  const WeftBlock *else_block = weft_op_body(op, WEFT_IF_ELSE);
  weft_plan_jump_unless(e->plan, reg_of(e, weft_op_operand(op, 0)), otherwise);
  WEFT_TRY(emit_block(e, weft_op_body(op, WEFT_IF_THEN), none, merged));
  if (else_block) weft_plan_jump(e->plan, end);
  weft_plan_place_label(e->plan, otherwise);
  if (else_block) WEFT_TRY(emit_block(e, else_block, none, merged));
  weft_plan_place_label(e->plan, end);
  bind_variables(e, results, merged);
  return WEFT_OK;
}

// Moves what one set of variables holds into another.
static void hand_over(Emitter *e, Bindings to, Bindings from) {
  for (size_t i = 0; i < to.count; i++) {
    const Binding *source = &from.items[i];
    assign(e, &to.items[i], source);
    if (source->future.id) weft_plan_release(e->plan, source->future);
    if (source->tensor.place.slot.id) weft_plan_release(e->plan, source->tensor.place.slot);
  }
}

// The counter runs in 64 bits, where an unsigned one must be extended with zeros.
static WeftReg loop_bound(Emitter *e, const WeftOp *op, size_t index) {
  const WeftValue *bound = weft_op_operand(op, index);
  if (!weft_op_attr(op, WEFT_FOR_UNSIGNED)) return reg_of(e, bound);
  int64_t mask = (int64_t)weft_bits_truncate(UINT64_MAX, bound->type->width);
  return compute(e, WEFT_REG_AND, reg_of(e, bound), constant(e, mask));
}

// The test at the end compares the step with what remains, so that the counter cannot wrap.
WeftStatus emit_for(Emitter *e, const WeftOp *op) {
  WeftValues results = weft_op_result_values(e->scratch, op);
  Bindings carried = new_variables(e, results), yielded = new_variables(e, results);
  WeftLabel body = weft_plan_label(e->plan), end = weft_plan_label(e->plan);
  WeftReg counter = weft_plan_variable(e->plan), upper = loop_bound(e, op, WEFT_FOR_UPPER);
  WeftReg lower = loop_bound(e, op, WEFT_FOR_LOWER), step = loop_bound(e, op, WEFT_FOR_STEP);
  WeftRegOp below = weft_op_attr(op, WEFT_FOR_UNSIGNED) ? WEFT_REG_ULT : WEFT_REG_LT;
  weft_plan_check(e->plan, compute(e, below, constant(e, 0), step),
                  "the step of a loop must be positive, but is {}", &step, 1);
  weft_plan_move(e->plan, counter, lower);
  assign_operands(e, carried, op);
  weft_plan_jump_unless(e->plan, compute(e, below, lower, upper), end);

  weft_plan_place_label(e->plan, body);
  const WeftValue *index = weft_scf_for_index(op);
  bind_scalar(e, index, narrow_integer(e, counter, index->type));
  WEFT_TRY(emit_block(e, weft_op_body(op, 0), carried, yielded));
  hand_over(e, carried, yielded);
  WeftReg more = compute(e, WEFT_REG_ULT, step, compute(e, WEFT_REG_SUB, upper, counter));
  weft_plan_move(e->plan, counter, compute(e, WEFT_REG_ADD, counter, step));
  weft_plan_jump_if(e->plan, more, body);

  weft_plan_place_label(e->plan, end);
  bind_variables(e, results, carried);
  return WEFT_OK;
}

WeftStatus emit_while(Emitter *e, const WeftOp *op) {
  const WeftBlock *before = weft_op_body(op, WEFT_WHILE_BEFORE);
  WeftValues results = weft_op_result_values(e->scratch, op);
  Bindings carried = new_variables(e, weft_block_arguments(before));
  Bindings forwarded = new_variables(e, results);
  WeftLabel test = weft_plan_label(e->plan), end = weft_plan_label(e->plan);
  assign_operands(e, carried, op);

  weft_plan_place_label(e->plan, test);
  WEFT_TRY(emit_block(e, before, carried, forwarded));
  weft_plan_jump_unless(e->plan, reg_of(e, weft_op_operand(before->last, 0)), end);
  WEFT_TRY(emit_block(e, weft_op_body(op, WEFT_WHILE_AFTER), forwarded, carried));
  weft_plan_jump(e->plan, test);

  weft_plan_place_label(e->plan, end);
  bind_variables(e, results, forwarded);
  return WEFT_OK;
}
