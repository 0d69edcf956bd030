// Builds the steps at which values enter and leave a plan: arguments, custom ops and results.
#include "plan/plan.h"

static const WeftReg *bind_dims(WeftPlan *plan, const WeftReg *expected, int rank) {
  WeftReg *regs = WEFT_NEW_ARRAY(&plan->arena, WeftReg, rank);
  for (int i = 0; i < rank; i++)
    regs[i] = is_any_reg(expected[i]) ? weft_plan_variable(plan) : expected[i];
  return regs;
}

static Binding make_binding(WeftPlan *plan, const WeftPlanPattern *pattern) {
  assert(pattern->kind != WEFT_RUN_LIST && pattern->rank <= WEFT_MAX_TENSOR_RANK);
  Binding binding = {*pattern, {pattern->kind}};
  WeftPlanValue *value = &binding.value;
  if (!has_tensor(pattern->kind)) {
    value->scalar = weft_plan_variable(plan);
    return binding;
  }
  int rank = pattern->rank;
  binding.pattern.sizes = plan_copy_regs(plan, pattern->sizes, rank);
  binding.pattern.strides = plan_copy_regs(plan, pattern->strides, rank);
  value->tensor = (WeftPlanTensor){{weft_plan_slot(plan)}, pattern->dtype, rank};
  value->tensor.sizes = bind_dims(plan, pattern->sizes, rank);
  if (pattern->strides) value->tensor.strides = bind_dims(plan, pattern->strides, rank);
  if (pattern->kind == WEFT_RUN_FUTURE) value->future = weft_plan_slot(plan);
  return binding;
}

// The value as the emitter sees it, after the steps that compute row-major strides.
static WeftPlanValue bound_value(WeftPlan *plan, const Binding *binding) {
  WeftPlanValue value = binding->value;
  if (!has_tensor(value.kind) || value.tensor.strides) return value;
  int rank = value.tensor.rank;
  WeftReg *strides = WEFT_NEW_ARRAY(&plan->arena, WeftReg, rank);
  for (int i = rank - 1; i >= 0; i--)
    strides[i] = i == rank - 1 ? weft_plan_constant(plan, 1)
                               : weft_plan_compute(plan, WEFT_REG_MUL, strides[i + 1],
                                                   value.tensor.sizes[i + 1]);
  value.tensor.strides = strides;
  return value;
}

WeftPlanValue weft_plan_argument(WeftPlan *plan, const WeftPlanPattern *pattern) {
  Binding binding = make_binding(plan, pattern);
  WEFT_PUSH(&plan->arguments, binding);
  plan->writes_arguments |= pattern->written;
  return bound_value(plan, &binding);
}

// Adds to `bytes` what the executor needs in order to describe the values.
static const WeftPlanValue *copy_values(WeftPlan *plan, const WeftPlanValue *values, size_t count,
                                        size_t *bytes) {
  WeftPlanValue *copies = PLAN_COPY(plan, values, count);
  *bytes += count * sizeof(WeftRunValue);
  for (size_t i = 0; i < count; i++) {
    if (values[i].kind == WEFT_RUN_LIST) {
      copies[i].items = copy_values(plan, values[i].items, values[i].item_count, bytes);
    } else if (has_tensor(values[i].kind)) {
      copies[i].tensor = plan_copy_tensor(plan, &values[i].tensor);
      *bytes += 2 * sizeof(int64_t) * values[i].tensor.rank;
    }
  }
  return copies;
}

static uint32_t number_callee(WeftPlan *plan, const char *name) {
  uintptr_t number = (uintptr_t)weft_string_map_get(&plan->callee_numbers, weft_string(name));
  if (number) return number - 1;
  name = plan_copy_text(plan, name);
  WEFT_PUSH(&plan->callees, name);
  *weft_string_map_slot(&plan->callee_numbers, weft_string(name)) = (void *)plan->callees.count;
  return plan->callees.count - 1;
}

void weft_plan_call(WeftPlan *plan, const char *name, const WeftPlanValue *operands,
                    size_t operand_count, const WeftPlanPattern *patterns, WeftPlanValue *results,
                    size_t result_count) {
  size_t bytes = 0;
  Binding *bindings = WEFT_NEW_ARRAY(&plan->arena, Binding, result_count);
  for (size_t i = 0; i < result_count; i++) {
    bindings[i] = make_binding(plan, &patterns[i]);
    bytes += sizeof(WeftRunValue) + 2 * sizeof(int64_t) * patterns[i].rank;
  }
  Call call = {number_callee(plan, name), copy_values(plan, operands, operand_count, &bytes),
               operand_count, bindings, result_count};
  plan_reserve_scratch(plan, bytes);
  plan_append(plan, (Step){STEP_CALL, .detail = PLAN_COPY(plan, &call, 1)});
  for (size_t i = 0; i < result_count; i++) results[i] = bound_value(plan, &bindings[i]);
}

void weft_plan_return(WeftPlan *plan, const WeftPlanValue *results, size_t count) {
  size_t bytes = 0, dims = 0;
  for (size_t i = 0; i < count; i++) {
    assert(results[i].kind != WEFT_RUN_LIST);
    if (has_tensor(results[i].kind)) dims += 2 * results[i].tensor.rank;
  }
  plan->result_count = count;
  plan->result_dim_count = WEFT_MAX(plan->result_dim_count, dims);
  plan_append(plan,
              (Step){STEP_RETURN, .a = count, .detail = copy_values(plan, results, count, &bytes)});
}
