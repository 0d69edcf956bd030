// The order that a block's tasks must keep: for their results, and for all ranks to meet.
#include "analysis/liveness.h"
#include "block.h"

#include <weft/dialect/hop.h>
#include <weft/dialect/nd.h>

// Fresh memory overlaps no other, and the runtime checks as much for a program's arguments.
static const void *storage_of(WEFT_UNUSED void *user, WeftValue *value) {
  WeftValue *root = weft_nd_view_root(value);
  WeftOp *op = weft_value_op(root);
  if (op)
    return !weft_op_has_flows(op) && weft_op_def(op)->results->effects & WEFT_ALLOCATE ? root
                                                                                       : NULL;
  return block_is_program_entry(weft_value_block(root)) ? root : NULL;
}

static void require(Problem *problem, TaskId from, TaskId to) {
  if (from != NO_TASK) WEFT_PUSH(&problem->edges, (Precedence){from, to});
}

// In SPMD mode every rank moves its starts across a call alike, whatever that does.
static bool lets_starts_cross(const WeftOp *op, bool spmd) {
  return weft_hop_is_call(op) && (spmd || weft_op_find_attr(weft_hop_callee(op), "weft.local"));
}

// Replaces the one chain through all ordered ops with the looser rules that communication needs.
//
// A fence is an ordered op that may communicate in ways that are not seen here, or a point-to-point
// batch, whose partner is another op. No start crosses one. Without SPMD, starts keep their
// sequence, and no wait moves above a start or a fence: a peer may need that before it can answer.
static void order_communication(WeftArena *arena, Problem *problem, bool spmd) {
  TaskId last_effect = NO_TASK, last_fence = NO_TASK, last_issued = NO_TASK;
  Ids since_fence = {arena};
  for (TaskId id = 0; id < problem->tasks.count; id++) {
    const Task *task = &problem->tasks.items[id];
    if (task->kind == TASK_WAIT) {
      require(problem, spmd ? last_fence : last_issued, id);
    } else if (task->kind == TASK_START && !weft_op_is(task->op, &weft_coll_batch_p2p_ops_op)) {
      require(problem, spmd ? last_fence : last_issued, id);
      WEFT_PUSH(&since_fence, id);
      last_issued = id;
    } else if (weft_op_effect_kinds(task->op) & WEFT_EFFECT_ORDERED) {
      require(problem, last_effect, id);
      last_effect = id;
      if (lets_starts_cross(task->op, spmd)) continue;
      while (since_fence.count) require(problem, WEFT_POP(&since_fence), id);
      last_fence = last_issued = id;
    }
  }
}

void schedule_find_order(WeftArena *arena, Problem *problem, WeftBlock *block, bool spmd) {
  WeftDependenceGraph graph = weft_block_dependences(arena, block, storage_of, NULL);
  for (TaskId id = 0; id < problem->tasks.count; id++)
    WEFT_FOR_EACH (earlier, graph.items[id].predecessors)
      if (earlier->reasons != WEFT_DEPENDS_ON_ORDER) require(problem, earlier->node, id);
  order_communication(arena, problem, spmd);
}
