// Builds the steps that use a device: memory, kernels, matrix products and collectives.
#include "plan/plan.h"

WeftSlot weft_plan_slot(WeftPlan *plan) { return (WeftSlot){plan->slot_count++}; }

void weft_plan_share(WeftPlan *plan, WeftSlot to, WeftSlot from) {
  plan_append(plan, (Step){STEP_SHARE, .to = to.id, .a = from.id});
}

void weft_plan_release(WeftPlan *plan, WeftSlot slot) {
  plan_append(plan, (Step){STEP_RELEASE, .to = slot.id});
}

static WeftSlot append_allocation(WeftPlan *plan, Step step, const WeftPlanTensor *layout) {
  WeftSlot slot = weft_plan_slot(plan);
  WeftPlanTensor copy = plan_copy_tensor(plan, layout);
  plan_reserve_scratch(plan, 2 * sizeof(int64_t) * layout->rank);
  step.to = slot.id;
  step.detail = PLAN_COPY(plan, &copy, 1);
  plan_append(plan, step);
  return slot;
}

WeftSlot weft_plan_allocate(WeftPlan *plan, WeftReg bytes) {
  WeftReg one = weft_plan_constant(plan, 1);
  WeftPlanTensor vector = {.dtype = {kDLUInt, 8, 1}, .rank = 1, .sizes = &bytes, .strides = &one};
  return weft_plan_allocate_temporary(plan, &vector);
}

WeftSlot weft_plan_allocate_temporary(WeftPlan *plan, const WeftPlanTensor *layout) {
  return append_allocation(plan, (Step){STEP_ALLOCATE, .b = plan->allocation_sites++}, layout);
}

WeftSlot weft_plan_allocate_tensor(WeftPlan *plan, const WeftPlanTensor *layout) {
  return append_allocation(plan, (Step){STEP_ALLOCATE_TENSOR}, layout);
}

WeftSlot weft_plan_data(WeftPlan *plan, const void *data, int64_t bytes) {
  WeftSlot slot = weft_plan_slot(plan);
  WEFT_PUSH(&plan->data, {slot, weft_arena_copy(&plan->payload, data, bytes), bytes});
  return slot;
}

WeftReg weft_plan_address(WeftPlan *plan, WeftPlace place) {
  WeftReg result = weft_plan_variable(plan);
  plan_append(plan,
              (Step){STEP_ADDRESS, .to = result.id, .a = place.slot.id, .b = place.offset.id});
  return result;
}

void weft_plan_copy(WeftPlan *plan, WeftPlace to, WeftPlace from, WeftReg bytes) {
  PlanCopy copy = {to, from, bytes};
  plan_append(plan, (Step){STEP_COPY, .detail = PLAN_COPY(plan, &copy, 1)});
}

WeftReg weft_plan_read(WeftPlan *plan, WeftPlace from, int bytes) {
  assert(bytes >= 1 && bytes <= 8);
  plan->reads_device = true;
  WeftReg result = weft_plan_variable(plan);
  plan_append(
      plan, (Step){STEP_READ, .to = result.id, .a = from.slot.id, .b = from.offset.id, .c = bytes});
  return result;
}

WeftPlanKernel weft_plan_kernel(WeftPlan *plan, const char *name) {
  WEFT_PUSH(&plan->kernels, {.name = plan_copy_text(plan, name)});
  return (WeftPlanKernel){plan->kernels.count - 1};
}

void weft_plan_set_host_code(WeftPlan *plan, WeftPlanKernel kernel, WeftHostKernel *code) {
  plan->kernels.items[kernel.id].code.host = code;
}

void weft_plan_set_device_code(WeftPlan *plan, WeftPlanKernel kernel, const void *image,
                               size_t size, const char *entry) {
  WeftKernelCode *code = &plan->kernels.items[kernel.id].code;
  code->image = weft_string_copy(&plan->payload, (WeftString){image, size}).data;
  code->entry = plan_copy_text(plan, entry);
}

void weft_plan_set_lazy_code(WeftPlan *plan, WeftPlanKernel kernel, WeftKernelProvider *provider,
                             void *state) {
  plan->kernels.items[kernel.id].provider = provider;
  plan->kernels.items[kernel.id].provider_state = state;
}

WeftReg weft_plan_error_word(WeftPlan *plan, const char *const *messages, size_t count) {
  const char **copies = WEFT_NEW_ARRAY(&plan->arena, const char *, count);
  for (size_t i = 0; i < count; i++) copies[i] = plan_copy_text(plan, messages[i]);
  WeftReg reg = weft_plan_variable(plan);
  plan->regs.items[reg.id] = (RegInfo){REG_ERROR_WORD, plan->error_words.count};
  WEFT_PUSH(&plan->error_words, {reg, copies, count, plan->location});
  return reg;
}

static void default_to_one(WeftPlan *plan, WeftReg *dimension) {
  if (!dimension->id) *dimension = weft_plan_constant(plan, 1);
}

void weft_plan_launch(WeftPlan *plan, const WeftPlanLaunch *launch) {
  WeftPlanLaunch copy = *launch;
  copy.args = PLAN_COPY(plan, launch->args, launch->arg_count);
  default_to_one(plan, &copy.blocks_y);
  default_to_one(plan, &copy.blocks_z);
  default_to_one(plan, &copy.cluster);
  for (int i = 0; i < 3; i++) default_to_one(plan, &copy.threads[i]);
  bool may_fail = false;
  for (size_t i = 0; i < launch->arg_count; i++)
    may_fail |= plan->regs.items[launch->args[i].offset.id].kind == REG_ERROR_WORD;
  plan_reserve_scratch(plan, launch->arg_count * sizeof(int64_t));
  plan_append(plan, (Step){STEP_LAUNCH, .a = may_fail, .detail = PLAN_COPY(plan, &copy, 1)});
}

void weft_plan_matmul(WeftPlan *plan, const WeftPlanMatmul *matmul) {
  WeftPlanMatmul copy = *matmul;
  if (!copy.out_dtype.bits) copy.out_dtype = copy.dtype;
  plan_append(plan, (Step){STEP_MATMUL, .detail = PLAN_COPY(plan, &copy, 1)});
}

WeftPlanGroup weft_plan_group(WeftPlan *plan, const char *name, int size) {
  for (size_t i = 0; i < plan->groups.count; i++)
    if (strcmp(plan->groups.items[i].name, name) == 0) return (WeftPlanGroup){i};
  WEFT_PUSH(&plan->groups, {plan_copy_text(plan, name), size, weft_plan_variable(plan)});
  return (WeftPlanGroup){plan->groups.count - 1};
}

WeftReg weft_plan_group_rank(WeftPlan *plan, WeftPlanGroup group) {
  return plan->groups.items[group.id].rank;
}

WeftSlot weft_plan_start(WeftPlan *plan, WeftPlanGroup group, const WeftPlanTransfer *transfers,
                         size_t count) {
  const PlanGroup *declared = &plan->groups.items[group.id];
  WeftPlanTransfer *copies = PLAN_COPY(plan, transfers, count);
  for (size_t i = 0; i < count; i++) {
    copies[i].send_counts = plan_copy_regs(plan, transfers[i].send_counts, declared->size);
    copies[i].recv_counts = plan_copy_regs(plan, transfers[i].recv_counts, declared->size);
  }
  const char *kind = count ? weft_transfer_kind_name(transfers->kind) : "nothing";
  const char *label =
      weft_arena_printf(&plan->arena, "%s%s on group '%s'%s%s", count > 1 ? "grouped " : "", kind,
                        declared->name, plan->location ? " at " : "", plan->location ?: "");
  Start start = {group, copies, count, label};
  size_t words = 3 + 2 * (size_t)declared->size; // two sizes, a stride, and the split counts
  plan_reserve_scratch(plan, count * (sizeof(WeftTransfer) + words * sizeof(int64_t)));
  WeftSlot future = weft_plan_slot(plan);
  plan_append(plan, (Step){STEP_START, .to = future.id, .detail = PLAN_COPY(plan, &start, 1)});
  return future;
}

void weft_plan_wait(WeftPlan *plan, WeftSlot future) {
  plan_append(plan, (Step){STEP_WAIT, .a = future.id});
}
