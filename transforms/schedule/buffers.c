// The buffers that a block's tasks will use, if each update goes in place.
#include "block.h"
#include "placement/contracts.h"

#include <weft/dialect/nd.h>

typedef struct {
  const CostModel *model;
  Problem *problem;
  WeftMap buffers; // their numbers, by value
  Ids last_user;   // by buffer
  Ids touched;     // by each task in turn, so that a simulation reads them in sequence
} Tracker;

// The operand in whose buffer the result lies, or NULL.
static WeftValue *host_of(const WeftValue *result) {
  const WeftOp *op = weft_value_op(result);
  if (weft_nd_is_tensor_view(op) || weft_op_is(op, &weft_nd_read_op) ||
      weft_op_is(op, &weft_nd_view_op) || weft_op_is(op, &weft_nd_to_memref_op) ||
      weft_op_is(op, &weft_coll_wait_tensor_op))
    return weft_op_operand(op, 0);
  const WeftUse *base = contract_updated_operand(result);
  return base ? base->value : NULL;
}

static void touch(Tracker *t, TaskId id, const WeftValue *value) {
  int64_t buffer = weft_map_get_int(&t->buffers, value, -1);
  if (buffer < 0 || t->last_user.items[buffer] == id) return;
  t->last_user.items[buffer] = id;
  t->problem->buffers.items[buffer].users++;
  WEFT_PUSH(&t->touched, (uint32_t)buffer);
}

static void define(Tracker *t, TaskId id, WeftValue *result) {
  Task *task = &t->problem->tasks.items[id];
  const WeftValue *host = host_of(result);
  if (host) {
    weft_map_put_int(&t->buffers, result, weft_map_get_int(&t->buffers, host, -1));
    return;
  }
  int64_t bytes = weft_op_has_trait(task->op, WEFT_CONSTANT) ? 0 : cost_bytes(t->model, result);
  if (!bytes) return;
  task->allocates += bytes;
  weft_map_put_int(&t->buffers, result, (int64_t)t->problem->buffers.count);
  WEFT_PUSH(&t->problem->buffers, (Allocation){bytes});
  WEFT_PUSH(&t->last_user, NO_TASK);
  touch(t, id, result);
}

void schedule_find_buffers(const CostModel *model, Problem *problem, WeftBlock *block) {
  WeftArena *arena = model->arena;
  Tracker t = {model, problem, {arena}, {arena}, {arena}};
  WEFT_FOR_EACH (argument, weft_block_arguments(block))
    problem->resident += cost_bytes(model, *argument);
  for (TaskId id = 0; id < problem->tasks.count; id++) {
    Task *task = &problem->tasks.items[id];
    size_t first = t.touched.count;
    WEFT_FOR_EACH (input, schedule_task_inputs(arena, problem, id)) touch(&t, id, *input);
    WEFT_FOR_EACH (result, weft_op_results(task->op)) define(&t, id, result);
    task->buffers.count = t.touched.count - first;
  }
  WEFT_FOR_EACH (use, weft_op_operands(block->last))
    touch(&t, (TaskId)problem->tasks.count, use->value);
  if (!t.touched.count) return;
  const uint32_t *next = t.touched.items;
  WEFT_FOR_EACH (task, problem->tasks) {
    task->buffers.items = next;
    next += task->buffers.count;
  }
}
