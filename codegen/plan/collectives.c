// Process groups, and the starts and waits of communication.
#include "plan/emitter.h"

#include <limits.h>
#include <weft/dialect/coll.h>

// A group that was given no size has this rank alone.
static int group_size(WeftGroup group) {
  return group.size == WEFT_DYNAMIC ? 1 : WEFT_MIN(group.size, INT_MAX);
}

static WeftPlanGroup plan_group(Emitter *e, WeftGroup group) {
  return weft_plan_group(e->plan, weft_string_copy(e->scratch, group.name).data, group_size(group));
}

WeftStatus emit_group_size(Emitter *e, const WeftOp *op) {
  bind_scalar(e, weft_op_result(op, 0), constant(e, group_size(weft_coll_group(op))));
  return WEFT_OK;
}

WeftStatus emit_group_rank(Emitter *e, const WeftOp *op) {
  WeftPlanGroup group = plan_group(e, weft_coll_group(op));
  bind_scalar(e, weft_op_result(op, 0), weft_plan_group_rank(e->plan, group));
  return WEFT_OK;
}

// The product of the sizes from `first_axis` on.
static WeftReg element_count(Emitter *e, const WeftPlanTensor *tensor, int first_axis) {
  WeftReg count = constant(e, 1);
  for (int axis = first_axis; axis < tensor->rank; axis++)
    count = compute(e, WEFT_REG_CHECKED_MUL, count, tensor->sizes[axis]);
  return count;
}

static const WeftReg *split_counts(Emitter *e, WeftMixedList rows, const WeftPlanTensor *tensor) {
  if (!rows.count) return NULL;
  WeftReg *counts = mixed_regs(e, rows), row = element_count(e, tensor, 1);
  for (size_t i = 0; i < rows.count; i++)
    counts[i] = compute(e, WEFT_REG_CHECKED_MUL, counts[i], row);
  return counts;
}

static WeftTransferKind transfer_kind(const WeftCollective *collective, size_t index) {
  switch (collective->kind) {
  case WEFT_COLL_ALL_REDUCE: return WEFT_ALL_REDUCE;
  case WEFT_COLL_ALL_GATHER: return WEFT_ALL_GATHER;
  case WEFT_COLL_REDUCE_SCATTER: return WEFT_REDUCE_SCATTER;
  case WEFT_COLL_ALL_TO_ALL: return WEFT_ALL_TO_ALL;
  case WEFT_COLL_BROADCAST: return WEFT_BROADCAST;
  default: return collective->receives[index] ? WEFT_RECV : WEFT_SEND;
  }
}

static void set_combiner(WeftPlanTransfer *transfer, WeftCollectiveReduction reduction) {
  static const WeftCombiner COMBINERS[] = {
      [WEFT_COLL_SUM] = WEFT_COMBINE_SUM,         [WEFT_COLL_AVG] = WEFT_COMBINE_AVG,
      [WEFT_COLL_PRODUCT] = WEFT_COMBINE_PRODUCT, [WEFT_COLL_MIN] = WEFT_COMBINE_MIN,
      [WEFT_COLL_MAX] = WEFT_COMBINE_MAX,         [WEFT_COLL_UMIN] = WEFT_COMBINE_MIN,
      [WEFT_COLL_UMAX] = WEFT_COMBINE_MAX,        [WEFT_COLL_BAND] = WEFT_COMBINE_BAND,
      [WEFT_COLL_BOR] = WEFT_COMBINE_BOR,         [WEFT_COLL_BXOR] = WEFT_COMBINE_BXOR};
  transfer->combiner = COMBINERS[reduction];
  bool is_unsigned = reduction == WEFT_COLL_UMIN || reduction == WEFT_COLL_UMAX;
  if (is_unsigned && transfer->dtype.code == kDLInt) transfer->dtype.code = kDLUInt;
}

static WeftPlanTransfer transfer_for(Emitter *e, const WeftCollective *collective, size_t index) {
  const WeftPlanTensor *input = tensor_of(e, collective->inputs.items[index].value);
  const WeftPlanTensor *output = tensor_of(e, collective->into.items[index].value);
  WeftPlanTransfer transfer = {
      .kind = transfer_kind(collective, index),
      .dtype = output->dtype,
      .send_counts = split_counts(e, collective->in_splits, input),
      .recv_counts = split_counts(e, collective->out_splits, output),
  };
  set_combiner(&transfer, collective->reduction);
  if (transfer.kind != WEFT_RECV) {
    transfer.input = input->place;
    transfer.input_count = element_count(e, input, 0);
  }
  if (transfer.kind != WEFT_SEND) {
    transfer.output = output->place;
    transfer.output_count = element_count(e, output, 0);
  }
  WeftMixedList peers = collective->peers;
  if (peers.count)
    transfer.peer = mixed_reg(e, peers.items[transfer.kind == WEFT_BROADCAST ? 0 : index]);
  if (collective->tags.count) transfer.tag = constant(e, collective->tags.items[index]);
  return transfer;
}

static WeftStatus check_splits(const WeftOp *op, WeftMixedList splits, WeftGroup group) {
  if (!splits.count || splits.count == (size_t)group_size(group)) return WEFT_OK;
  return weft_op_error(op, "has %zu splits, but its group has %d ranks", splits.count,
                       group_size(group));
}

static const char *short_name(const WeftOp *op) { return strchr(weft_op_name(op), '.') + 1; }

WeftStatus emit_start(Emitter *e, const WeftOp *op) {
  WeftCollective collective = weft_coll_decode(e->scratch, op);
  WEFT_TRY(check_splits(op, collective.in_splits, collective.group));
  WEFT_TRY(check_splits(op, collective.out_splits, collective.group));
  size_t count = collective.inputs.count;
  WeftPlanTransfer *transfers = WEFT_NEW_ARRAY(e->scratch, WeftPlanTransfer, count);
  for (size_t i = 0; i < count; i++) transfers[i] = transfer_for(e, &collective, i);
  WeftSlot future = weft_plan_start(e->plan, plan_group(e, collective.group), transfers, count);
  for (size_t i = 0; i < count; i++) {
    Binding binding = {.tensor = *tensor_of(e, collective.into.items[i].value), .future = future};
    bind_borrowed(e, weft_op_result(op, i), binding);
  }
  note_step(e, WEFT_STEP_COLLECTIVE, short_name(op));
  return WEFT_OK;
}

WeftStatus emit_wait(Emitter *e, const WeftOp *op) {
  const WeftValue *future = weft_op_operand(op, 0);
  weft_plan_wait(e->plan, binding_of(e, future)->future);
  bind_borrowed(e, weft_op_result(op, 0), (Binding){.tensor = *tensor_of(e, future)});
  const WeftOp *start = weft_value_op(future);
  note_step(e, WEFT_STEP_WAIT, start && weft_coll_is_start(start) ? short_name(start) : "argument");
  return WEFT_OK;
}
