// The tasks of a block, with their costs, links and channels.
#include "block.h"

#include <weft/dialect/nd.h>

// Starts share a channel if all of this is equal.
typedef struct {
  const WeftOp *group;
  const WeftOpDef *def;
  const WeftType *element;
  WeftCollectiveReduction reduction;
  double latency;
} ChannelKey;

typedef struct {
  const CostModel *model;
  Freedom freedom;
  Problem problem;
  WEFT_ARRAY(ChannelKey) keys; // by channel
  WeftMap links;               // by group
  WeftMap starts;              // their tasks, by op
} Reader;

static uint32_t link_of(Reader *r, const WeftOp *group) {
  if (!weft_map_has(&r->links, group)) {
    weft_map_put_int(&r->links, group, (int64_t)r->problem.links.count);
    WEFT_PUSH(&r->problem.links, weft_symbol_name(group));
  }
  return (uint32_t)weft_map_get_int(&r->links, group, 0);
}

// Merging is for starts that differ only in their tensors, and that have a latency to save.
static bool can_merge(const Reader *r, const WeftCollective *start, double latency) {
  bool alike = start->kind <= WEFT_COLL_ALL_TO_ALL && !start->in_splits.count && !start->into.count;
  WEFT_FOR_EACH (input, start->inputs)
    alike &= input->value->type->element == start->inputs.items->value->type->element;
  return r->freedom.spmd && r->freedom.bucket && alike && latency > 0;
}

static uint32_t channel_of(Reader *r, const WeftOp *op, const WeftCollective *start,
                           double latency) {
  ChannelKey key = {start->group.op, .latency = latency};
  if (can_merge(r, start, latency))
    key = (ChannelKey){key.group, weft_op_def(op), weft_op_operand_type(op, 0)->element,
                       start->reduction, latency};
  WEFT_FOR_EACH (other, r->keys)
    if (other->group == key.group && other->def == key.def && other->element == key.element &&
        other->reduction == key.reduction && other->latency == key.latency)
      return (uint32_t)(other - r->keys.items);
  WEFT_PUSH(&r->keys, key);
  WEFT_PUSH(&r->problem.channels, (Channel){link_of(r, key.group), latency, key.def != NULL});
  return (uint32_t)r->keys.count - 1;
}

static Task read_task(Reader *r, WeftOp *op) {
  Task task = {op, TASK_COMPUTE, .start = NO_TASK};
  if (weft_coll_is_start(op)) {
    WeftCollective start = weft_coll_decode(r->model->arena, op);
    CollectiveCost cost = cost_of_collective(r->model, op, &start);
    task.kind = TASK_START;
    task.cost = cost.transfer;
    task.channel = channel_of(r, op, &start, cost.latency);
    weft_map_put_int(&r->starts, op, (int64_t)r->problem.tasks.count);
  } else if (weft_op_is(op, &weft_coll_wait_tensor_op)) {
    task.kind = TASK_WAIT;
    task.start =
        (TaskId)weft_map_get_int(&r->starts, weft_value_op(weft_op_operand(op, 0)), NO_TASK);
  } else {
    task.cost = cost_of_compute(r->model, op);
    if (weft_nd_is_tensor_view(op) && !task.cost) task.kind = TASK_VIEW;
  }
  return task;
}

WeftValues schedule_task_inputs(WeftArena *arena, const Problem *problem, TaskId id) {
  const Task *task = &problem->tasks.items[id];
  const WeftOp *op = task->op;
  WEFT_ARRAY(WeftValue *) inputs = {arena};
  WEFT_FOR_EACH (use, weft_op_operands(op)) WEFT_PUSH(&inputs, use->value);
  if (op->num_regions && !weft_op_has_trait(op, WEFT_ISOLATED))
    WEFT_FOR_EACH (captured, weft_op_captures(arena, op)) WEFT_PUSH(&inputs, *captured);
  if (task->start != NO_TASK)
    WEFT_PUSH(&inputs,
              weft_op_operand(problem->tasks.items[task->start].op, weft_op_operand(op, 0)->index));
  return (WeftValues){inputs.items, inputs.count};
}

Problem schedule_read_block(const CostModel *model, WeftBlock *block, Freedom freedom) {
  WeftArena *arena = model->arena;
  Reader r = {model, freedom, .keys = {arena}, .links = {arena}, .starts = {arena}};
  r.problem = (Problem){
      {arena}, {arena}, {arena}, {arena}, {arena}, {arena}, .slowdown = model->machine.slowdown};
  WEFT_FOR_OPS (op, block)
    if (op != block->last) WEFT_PUSH(&r.problem.tasks, read_task(&r, op));
  schedule_find_order(arena, &r.problem, block, freedom.spmd);
  schedule_find_buffers(model, &r.problem, block);
  schedule_find_hazards(model, &r.problem, block);
  return r.problem;
}
