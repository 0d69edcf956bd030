// Finds the carried values of a loop that can stay in one place from one iteration to the next.
#include "placement/planner.h"

#include <weft/dialect/coll.h>

// The arguments of the loop whose memory a value could have: bit i stands for each i modulo 64.
typedef struct {
  uint64_t all, updated;
} Ancestors;

typedef struct {
  Planner *p;
  WeftMap ancestors;
} Trace;

WeftValue *planner_carried_argument(Planner *p, const WeftUse *use) {
  const Point *point = planner_point(p, use->user);
  const Point *loop = weft_op_has_trait(use->user, WEFT_TERMINATOR) ? point->parent : point;
  if (!loop || !loop->is_loop) return NULL;
  WeftValues targets = weft_use_targets(p->arena, use);
  WEFT_FOR_EACH (target, targets)
    if (weft_value_block(*target) == weft_op_body(loop->op, 0)) return *target;
  return NULL;
}

static uint64_t bit_of(const WeftValue *argument) { return (uint64_t)1 << argument->index % 64; }

static void add(Trace *trace, const WeftValue *value, Ancestors more) {
  void **slot = weft_map_slot(&trace->ancestors, value);
  Ancestors *known = *slot ? *slot : (*slot = WEFT_NEW(trace->p->arena, Ancestors));
  known->all |= more.all;
  known->updated |= more.updated;
}

static bool is_update(Planner *p, const WeftUse *use, const WeftValue *result) {
  if (weft_op_is(use->user, &weft_nd_to_memref_op))
    return liveness_alias(p->liveness, result)->memory->is_written;
  return value_is_tensor(result) && contract_updated_operand(result) == use;
}

static bool passes_on(const WeftUse *use, const WeftValue *result) {
  const WeftOp *op = use->user;
  return weft_op_is(op, &weft_nd_reshape_op) || weft_op_is(op, &weft_nd_permute_op) ||
         weft_op_is(op, &weft_nd_read_op) || weft_op_is(op, &weft_coll_wait_tensor_op) ||
         (value_is_tensor(result) && contract_may_overwrite(use, result));
}

static void follow(Trace *trace, const WeftUse *use, Ancestors ancestors) {
  WeftValues targets = weft_use_targets(trace->p->arena, use);
  WEFT_FOR_EACH (target, targets) add(trace, *target, ancestors);
  if (targets.count) return;
  WEFT_FOR_EACH (result, weft_op_results(use->user)) {
    if (is_update(trace->p, use, result))
      add(trace, result, (Ancestors){ancestors.all, ancestors.all});
    else if (passes_on(use, result))
      add(trace, result, ancestors);
  }
}

Lineage *planner_trace_lineage(Planner *p, const Point *loop) {
  Trace trace = {p, {p->arena}};
  WeftValues arguments = weft_block_arguments(weft_op_body(loop->op, 0));
  Lineage *lineages = WEFT_NEW_ARRAY(p->arena, Lineage, arguments.count);
  WEFT_FOR_EACH (argument, arguments)
    if (value_is_tensor(*argument)) add(&trace, *argument, (Ancestors){bit_of(*argument)});
  for (uint32_t i = loop->position + 1; i <= loop->last; i++) {
    const Point *point = p->liveness->timeline.points.items[i];
    bool is_own_exit = point->parent == loop && !point->op->next;
    WEFT_FOR_EACH (use, weft_op_operands(point->op)) {
      const Ancestors *ancestors = weft_map_get(&trace.ancestors, use->value);
      if (!ancestors) continue;
      const WeftValue *argument = is_own_exit ? planner_carried_argument(p, use) : NULL;
      if (!argument)
        follow(&trace, use, *ancestors);
      else if (ancestors->updated & bit_of(argument))
        lineages[argument->index] = LINEAGE_UPDATED;
      else if (ancestors->all & bit_of(argument))
        lineages[argument->index] = LINEAGE_RECOMPUTED;
    }
  }
  return lineages;
}
