// Makes a block follow a schedule.
#include "block.h"

#include <math.h>

// If each member states its cost, the bucket states theirs, less the latencies that it saves.
static double bucket_cost(const CostModel *model, const Problem *problem, const Step *members,
                          size_t count) {
  double cost = problem->channels.items[problem->tasks.items[members->task].channel].latency;
  for (size_t i = 0; i < count; i++) {
    WeftOp *op = problem->tasks.items[members[i].task].op;
    WeftCollective start = weft_coll_decode(model->arena, op);
    CollectiveCost member = cost_of_collective(model, op, &start);
    cost += member.is_stated ? member.transfer : NAN;
  }
  return cost;
}

// The members stand next to each other, and no edge joins two of them.
static WeftOp *merge(WeftRewriter *rw, const CostModel *model, const Problem *problem,
                     const Step *members, size_t count) {
  WEFT_ARRAY(WeftValue *) inputs = {rw->scratch};
  WEFT_ARRAY(const WeftType *) futures = {rw->scratch};
  WeftOp *first = problem->tasks.items[members->task].op;
  for (size_t i = 0; i < count; i++) {
    const WeftOp *op = problem->tasks.items[members[i].task].op;
    WEFT_FOR_EACH (input, weft_op_operands(op)) WEFT_PUSH(&inputs, input->value);
    WEFT_FOR_EACH (future, weft_op_results(op)) WEFT_PUSH(&futures, future->type);
  }
  WeftBuilder b = weft_builder_before(first);
  WeftOp *bucket = weft_coll_rebuild(&b, first, (WeftValues){inputs.items, inputs.count},
                                     (WeftValues){0}, (WeftTypes){futures.items, futures.count});
  cost_state(bucket, bucket_cost(model, problem, members, count));
  size_t next = 0;
  for (size_t i = 0; i < count; i++) {
    WeftOp *op = problem->tasks.items[members[i].task].op;
    WEFT_FOR_EACH (future, weft_op_results(op))
      weft_value_replace_uses(future, weft_op_result(bucket, next++));
    WEFT_FOR_PREDECESSORS (earlier, op) weft_edge_add(earlier, bucket);
    WEFT_FOR_SUCCESSORS (later, op) weft_edge_add(bucket, later);
    weft_op_drop_edges(op);
    weft_rewriter_erase(rw, op);
  }
  return bucket;
}

// Chains what runs while a collective is in flight: start, compute, ..., wait.
typedef struct {
  WeftOp *last_compute;
  WEFT_ARRAY(WeftOp *) new_starts; // since that
  size_t in_flight;
} Pins;

static void pin(Pins *pins, const Task *task, WeftOp *op) {
  if (task->kind == TASK_START) {
    WEFT_PUSH(&pins->new_starts, op);
    pins->in_flight += op->num_results;
  } else if (task->kind == TASK_WAIT && task->start != NO_TASK) {
    if (pins->last_compute &&
        weft_op_is_before(weft_value_op(weft_op_operand(op, 0)), pins->last_compute))
      weft_edge_add(pins->last_compute, op);
    if (!--pins->in_flight) pins->last_compute = NULL, pins->new_starts.count = 0;
  } else if (task->cost > 0 && pins->in_flight) {
    if (pins->last_compute) weft_edge_add(pins->last_compute, op);
    while (pins->new_starts.count) weft_edge_add(WEFT_POP(&pins->new_starts), op);
    pins->last_compute = op;
  }
}

void schedule_apply(WeftRewriter *rw, const CostModel *model, const Problem *problem,
                    const Steps *steps) {
  WeftBlock *block = problem->tasks.items->op->block;
  WEFT_FOR_EACH (step, *steps)
    weft_op_move(problem->tasks.items[step->task].op, block, block->last);

  Pins pins = {.new_starts = {rw->scratch}};
  for (size_t first = 0, end; first < steps->count; first = end) {
    end = steps_bucket_end(steps, first);
    const Task *task = &problem->tasks.items[steps->items[first].task];
    pin(&pins, task,
        end - first > 1 ? merge(rw, model, problem, &steps->items[first], end - first) : task->op);
  }
}
