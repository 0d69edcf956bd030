// Between a block of IR and the scheduler's problem.
#ifndef WEFT_SCHEDULE_BLOCK_H
#define WEFT_SCHEDULE_BLOCK_H

#include "cost.h"
#include "search.h"

#include <weft/support/timeline.h>

typedef struct {
  bool spmd;   // collectives may change their order
  bool bucket; // and be merged
} Freedom;

// A task for each op but the last, which ends the block.
Problem schedule_read_block(const CostModel *model, WeftBlock *block, Freedom freedom);
// Its parts.
void schedule_find_order(WeftArena *arena, Problem *problem, WeftBlock *block, bool spmd);
void schedule_find_buffers(const CostModel *model, Problem *problem, WeftBlock *block);
void schedule_find_hazards(const CostModel *model, Problem *problem, WeftBlock *block);
// A task's operands and what its regions capture; for a wait, also what its collective holds.
WeftValues schedule_task_inputs(WeftArena *arena, const Problem *problem, TaskId id);

// Moves the ops, merges the buckets, and pins with order edges what hides each collective.
void schedule_apply(WeftRewriter *rw, const CostModel *model, const Problem *problem,
                    const Steps *steps);

// Adds the predicted timeline as a process named `name`.
void schedule_draw(WeftArena *arena, WeftTimeline *timeline, const char *name,
                   const Problem *problem, const Schedule *schedule);

#endif
