// Creates plans, and builds their scalar arithmetic and control flow.
#include "plan/plan.h"
#include "plan/arithmetic.h"

static void initialize(void *data) {
  WeftPlan *plan = data;
  WeftArena *arena = &plan->arena;
  plan->steps.arena = plan->regs.arena = plan->labels.arena = plan->arguments.arena = arena;
  plan->kernels.arena = plan->data.arena = plan->error_words.arena = plan->groups.arena = arena;
  plan->callees.arena = plan->constants.arena = plan->callee_numbers.table.arena = arena;
  plan->slot_count = 1;
  weft_plan_constant(plan, 0);
}

WeftPlan *weft_plan_create(void) {
  WeftPlan *plan = calloc(1, sizeof *plan);
  if (!plan || weft_guard(initialize, plan)) return plan;
  weft_plan_destroy(plan);
  return NULL;
}

void weft_plan_destroy(WeftPlan *plan) {
  if (!plan) return;
  weft_arena_destroy(&plan->arena);
  weft_arena_destroy(&plan->payload);
  free(plan);
}

void plan_append(WeftPlan *plan, Step step) {
  step.location = plan->location;
  WEFT_PUSH(&plan->steps, step);
}

void plan_reserve_scratch(WeftPlan *plan, size_t bytes) {
  plan->scratch_bytes = WEFT_MAX(plan->scratch_bytes, bytes);
}

const WeftReg *plan_copy_regs(WeftPlan *plan, const WeftReg *regs, size_t count) {
  return regs ? PLAN_COPY(plan, regs, count) : NULL;
}

WeftPlanTensor plan_copy_tensor(WeftPlan *plan, const WeftPlanTensor *tensor) {
  WeftPlanTensor copy = *tensor;
  copy.sizes = plan_copy_regs(plan, tensor->sizes, tensor->rank);
  copy.strides = plan_copy_regs(plan, tensor->strides, tensor->rank);
  return copy;
}

const char *plan_copy_text(WeftPlan *plan, const char *text) {
  return weft_string_copy(&plan->arena, weft_string(text)).data;
}

void weft_plan_set_location(WeftPlan *plan, const char *location) {
  if (!location || !*location)
    plan->location = NULL;
  else if (!plan->location || strcmp(plan->location, location) != 0)
    plan->location = plan_copy_text(plan, location);
}

WeftReg weft_plan_variable(WeftPlan *plan) {
  WEFT_PUSH(&plan->regs, {REG_VARIABLE});
  return (WeftReg){plan->regs.count - 1};
}

WeftReg weft_plan_constant(WeftPlan *plan, int64_t value) {
  int64_t id = weft_map_get_int(&plan->constants, WEFT_KEY(value), -1);
  if (id >= 0) return (WeftReg){id};
  WeftReg reg = weft_plan_variable(plan);
  plan->regs.items[reg.id] = (RegInfo){REG_CONSTANT, value};
  weft_map_put_int(&plan->constants, WEFT_KEY(value), reg.id);
  return reg;
}

bool weft_plan_is_constant(const WeftPlan *plan, WeftReg reg, int64_t *value) {
  if (is_any_reg(reg) || plan->regs.items[reg.id].kind != REG_CONSTANT) return false;
  if (value) *value = plan->regs.items[reg.id].value;
  return true;
}

WeftReg weft_plan_compute(WeftPlan *plan, WeftRegOp op, WeftReg left, WeftReg right) {
  int64_t a, b, folded;
  if (weft_plan_is_constant(plan, left, &a) && weft_plan_is_constant(plan, right, &b) &&
      compute_register(op, a, b, &folded))
    return weft_plan_constant(plan, folded);
  WeftReg result = weft_plan_variable(plan);
  plan_append(plan, (Step){STEP_COMPUTE, op, .to = result.id, .a = left.id, .b = right.id});
  return result;
}

WeftReg weft_plan_select(WeftPlan *plan, WeftReg condition, WeftReg if_true, WeftReg if_false) {
  int64_t known;
  if (weft_plan_is_constant(plan, condition, &known)) {
    WeftReg chosen = known ? if_true : if_false;
    if (weft_plan_is_constant(plan, chosen, NULL)) return chosen;
  }
  WeftReg result = weft_plan_variable(plan);
  plan_append(plan, (Step){STEP_SELECT, .to = result.id, .a = if_true.id, .b = if_false.id,
                           .c = condition.id});
  return result;
}

WeftReg weft_plan_evaluate(WeftPlan *plan, WeftScalarFunction *function, const void *state,
                           size_t state_size, const WeftReg *operands, size_t count) {
  Evaluation evaluation = {function, weft_arena_copy(&plan->arena, state, state_size),
                           plan_copy_regs(plan, operands, count), count};
  WeftReg result = weft_plan_variable(plan);
  plan_reserve_scratch(plan, count * sizeof(int64_t));
  plan_append(plan,
              (Step){STEP_EVALUATE, .to = result.id, .detail = PLAN_COPY(plan, &evaluation, 1)});
  return result;
}

void weft_plan_move(WeftPlan *plan, WeftReg variable, WeftReg value) {
  assert(plan->regs.items[variable.id].kind == REG_VARIABLE);
  plan_append(plan, (Step){STEP_MOVE, .to = variable.id, .a = value.id});
}

void weft_plan_check(WeftPlan *plan, WeftReg condition, const char *message, const WeftReg *values,
                     size_t count) {
  int64_t known;
  if (weft_plan_is_constant(plan, condition, &known) && known) return;
  Check check = {plan_copy_text(plan, message), plan_copy_regs(plan, values, count), count};
  plan_append(plan, (Step){STEP_CHECK, .a = condition.id, .detail = PLAN_COPY(plan, &check, 1)});
}

WeftLabel weft_plan_label(WeftPlan *plan) {
  WEFT_PUSH(&plan->labels, UINT32_MAX);
  return (WeftLabel){plan->labels.count - 1};
}

void weft_plan_place_label(WeftPlan *plan, WeftLabel label) {
  assert(plan->labels.items[label.id] == UINT32_MAX);
  plan->labels.items[label.id] = plan->steps.count;
}

void weft_plan_jump(WeftPlan *plan, WeftLabel label) {
  plan_append(plan, (Step){STEP_JUMP, .to = label.id});
}

void weft_plan_jump_if(WeftPlan *plan, WeftReg condition, WeftLabel label) {
  plan_append(plan, (Step){STEP_JUMP_IF, .to = label.id, .a = condition.id});
}

void weft_plan_jump_unless(WeftPlan *plan, WeftReg condition, WeftLabel label) {
  plan_append(plan, (Step){STEP_JUMP_UNLESS, .to = label.id, .a = condition.id});
}
