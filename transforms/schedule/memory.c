// The buffers that a block's tasks will use, and the orders that would force a copy. This is a
// forecast for choosing an order; --reinplace and --bufferize make the decisions.
#include "block.h"

#include <weft/dialect/hop.h>
#include <weft/dialect/kernel.h>
#include <weft/dialect/nd.h>

// A tensor, together with its views.
typedef struct {
  WeftValue *value;
  Ids readers;
  TaskId updater; // the last task that would change it in place
  bool escapes;
} Version;

typedef WEFT_ARRAY(Version *) Versions;

typedef struct {
  const CostModel *model;
  Problem *problem;
  WeftMap buffers;   // their numbers, by value
  WeftMap versions;  // by tensor
  WeftMap snapshots; // by root memref: the Versions read from it since it was last written
  WeftMap tasks;     // their numbers, by op
  Versions updated;
  Ids last_user;       // by buffer
  TaskId foreign_wait; // the last for a collective from outside, which may be reading any memref
} Tracker;

// The operand that a result can be made from in place, or NULL.
static WeftValue *updated_operand(const WeftOp *op, size_t result) {
  if (weft_op_is(op, &weft_nd_update_op) || weft_op_is(op, &weft_nd_scatter_op))
    return weft_op_operand(op, 0);
  if (weft_op_is(op, &weft_kernel_fused_op)) {
    int operand = weft_kernel_updated_operand(op, (unsigned)result);
    return operand < 0 ? NULL : weft_op_operand(op, (size_t)operand);
  }
  return weft_hop_base_of(weft_op_result(op, result));
}

static bool shares_operand_buffer(const WeftOp *op) {
  return weft_nd_is_tensor_view(op) || weft_op_is(op, &weft_nd_read_op) ||
         weft_op_is(op, &weft_nd_view_op) || weft_op_is(op, &weft_nd_to_memref_op) ||
         weft_op_is(op, &weft_coll_wait_tensor_op);
}

static void touch_buffer(Tracker *t, TaskId id, uint32_t buffer) {
  if (t->last_user.items[buffer] == id) return;
  t->last_user.items[buffer] = id;
  t->problem->buffers.items[buffer].users++;
  if (id < t->problem->tasks.count) WEFT_PUSH(&t->problem->tasks.items[id].buffers, buffer);
}

static void touch(Tracker *t, TaskId id, WeftValue *value) {
  int64_t buffer = weft_map_get_int(&t->buffers, value, -1);
  if (buffer >= 0) touch_buffer(t, id, (uint32_t)buffer);
}

static Version *version_of(Tracker *t, WeftValue *tensor) {
  Version **version = (Version **)weft_map_slot(&t->versions, tensor);
  if (!*version) {
    *version = WEFT_NEW(t->model->arena, Version);
    **version = (Version){tensor, {t->model->arena}, NO_TASK};
  }
  return *version;
}

static void use(Tracker *t, TaskId id, WeftValue *value) {
  touch(t, id, value);
  if (!weft_type_is_tensor(value->type)) return;
  Version *version = version_of(t, value);
  if (id == t->problem->tasks.count)
    version->escapes = true;
  else if (!weft_nd_is_tensor_view(t->problem->tasks.items[id].op))
    WEFT_PUSH(&version->readers, id);
}

static void use_operands(Tracker *t, TaskId id, const WeftOp *op) {
  WEFT_FOR_EACH (operand, weft_op_operands(op)) use(t, id, operand->value);
  if (!op->num_regions || weft_op_has_trait(op, WEFT_ISOLATED)) return;
  WeftValues captures = weft_op_captures(t->model->arena, op);
  WEFT_FOR_EACH (captured, captures) use(t, id, *captured);
}

static void define(Tracker *t, TaskId id, WeftValue *result) {
  Task *task = &t->problem->tasks.items[id];
  WeftValue *source = updated_operand(task->op, result->index);
  if (source) {
    Version *version = version_of(t, source);
    if (version->updater == NO_TASK) WEFT_PUSH(&t->updated, version);
    version->updater = id;
  } else if (shares_operand_buffer(task->op)) {
    source = weft_op_operand(task->op, 0);
    if (weft_nd_is_tensor_view(task->op)) weft_map_put(&t->versions, result, version_of(t, source));
  }
  if (source) {
    weft_map_put_int(&t->buffers, result, weft_map_get_int(&t->buffers, source, -1));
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

static Versions *snapshots_of(Tracker *t, WeftValue *memref) {
  Versions **snapshots = (Versions **)weft_map_slot(&t->snapshots, weft_nd_view_root(memref));
  if (!*snapshots) (*snapshots = WEFT_NEW(t->model->arena, Versions))->arena = t->model->arena;
  return *snapshots;
}

// A write destroys what was read from its memref. It is free if the task that computes its value
// can store it there directly, so that task is the one to come after the readers.
static void track_write(Tracker *t, TaskId id, const WeftOp *write) {
  const WeftOp *producer =
      weft_value_op(version_of(t, weft_op_operand(write, WEFT_WRITE_VALUE))->value);
  bool computes = producer && !weft_op_is(producer, &weft_nd_read_op) &&
                  !weft_op_has_trait(producer, WEFT_CONSTANT);
  TaskId writer = computes ? (TaskId)weft_map_get_int(&t->tasks, producer, id) : id;
  Versions *snapshots = snapshots_of(t, weft_op_operand(write, WEFT_WRITE_TO));
  while (snapshots->count) {
    Version *version = WEFT_POP(snapshots);
    if (version->updater != NO_TASK) continue;
    version->updater = writer;
    if (t->foreign_wait != NO_TASK) WEFT_PUSH(&version->readers, t->foreign_wait);
    WEFT_PUSH(&t->updated, version);
  }
}

// A collective holds its input until its wait.
static void track_wait(Tracker *t, TaskId id, const Task *wait) {
  const WeftOp *start = t->problem->tasks.items[wait->start].op;
  use(t, id, weft_op_operand(start, weft_op_operand(wait->op, 0)->index));
}

static void add_hazard(Tracker *t, const Version *version) {
  Hazard hazard = {version->updater, {t->model->arena}, cost_of_copy(t->model, version->value)};
  WEFT_FOR_EACH (reader, version->readers)
    if (*reader != hazard.writer) WEFT_PUSH(&hazard.readers, *reader);
  if (hazard.readers.count && !version->escapes) WEFT_PUSH(&t->problem->hazards, hazard);
}

void schedule_find_memory(const CostModel *model, Problem *problem, WeftBlock *block) {
  WeftArena *arena = model->arena;
  Tracker t = {model, problem, {arena}, {arena}, {arena}, {arena}, {arena}, {arena}, NO_TASK};
  WEFT_FOR_EACH (argument, weft_block_arguments(block))
    problem->resident += cost_bytes(model, *argument);
  for (TaskId id = 0; id < problem->tasks.count; id++) {
    const Task *task = &problem->tasks.items[id];
    WeftOp *op = task->op;
    weft_map_put_int(&t.tasks, op, id);
    use_operands(&t, id, op);
    WEFT_FOR_EACH (result, weft_op_results(op)) define(&t, id, result);
    if (task->start != NO_TASK)
      track_wait(&t, id, task);
    else if (task->kind == TASK_WAIT)
      t.foreign_wait = id;
    if (weft_op_is(op, &weft_nd_write_op)) track_write(&t, id, op);
    if (weft_op_is(op, &weft_nd_read_op)) {
      Versions *snapshots = snapshots_of(&t, weft_op_operand(op, 0));
      WEFT_PUSH(snapshots, version_of(&t, weft_op_result(op, 0)));
    }
  }
  if (weft_block_terminator(block)) use_operands(&t, (TaskId)problem->tasks.count, block->last);
  WEFT_FOR_EACH (version, t.updated) add_hazard(&t, *version);
}
