// Removing block arguments that nothing needs, even those that feed each other around a loop.
#include "cf/branches.h"

typedef struct {
  WeftRegion *region;
  WeftMap live;
  WEFT_ARRAY(WeftValue *) pending;
  WeftMap passed; // by branch, the operands of its successors
} Liveness;

static bool is_branch(const WeftOp *op) {
  return op->num_successors && op->info->dialect == &weft_cf_dialect;
}

// Whether `op` matters only as far as its results do.
static bool only_computes(const WeftOp *op) {
  return weft_op_has_trait(op, WEFT_PURE) && op->num_results && !op->num_regions &&
         !weft_op_has_trait(op, WEFT_TERMINATOR);
}

static void mark(Liveness *liveness, WeftValue *value) {
  if (weft_value_block(value)->region == liveness->region && weft_map_add(&liveness->live, value))
    WEFT_PUSH(&liveness->pending, value);
}

static void mark_operands(Liveness *liveness, const WeftOp *op) {
  for (size_t i = 0; i < op->num_operands; i++) mark(liveness, weft_op_operand(op, i));
}

static void mark_needs(Liveness *liveness, const WeftOp *op) {
  if (is_branch(op)) {
    weft_map_put(&liveness->passed, op, weft_op_successor_operands(liveness->passed.arena, op));
    if (!weft_op_is(op, &weft_cf_br_op)) mark(liveness, weft_op_operand(op, FLAG));
  } else if (!only_computes(op)) {
    mark_operands(liveness, op);
    WEFT_FOR_NESTED_OPS (nested, op) mark_operands(liveness, nested);
    // Another dialect's branch is not ours to change.
    for (size_t i = 0; i < op->num_successors; i++) {
      WeftValues arguments = weft_block_arguments(weft_op_successor(op, i));
      WEFT_FOR_EACH (argument, arguments) mark(liveness, *argument);
    }
  }
}

static void mark_sources(Liveness *liveness, const WeftValue *value) {
  if (!value->is_argument) {
    if (only_computes(weft_value_op(value))) mark_operands(liveness, weft_value_op(value));
    return;
  }
  for (const WeftJump *jump = weft_value_block(value)->first_jump; jump; jump = jump->next) {
    const WeftUses *passed = weft_map_get(&liveness->passed, jump->user);
    if (passed) mark(liveness, passed[jump - weft_op_jumps(jump->user)].items[value->index].value);
  }
}

static void stop_passing_dead(WeftRewriter *rw, WeftOp *branch, const WeftMap *live) {
  Exits exits = branch_exits(rw->scratch, branch);
  bool changed = false;
  WEFT_FOR_EACH (exit, exits) {
    WEFT_ARRAY(WeftValue *) kept = {rw->scratch};
    for (size_t i = 0; i < exit->arguments.count; i++)
      if (weft_map_has(live, weft_block_argument(exit->target, i)))
        WEFT_PUSH(&kept, exit->arguments.items[i]);
    changed |= kept.count < exit->arguments.count;
    exit->arguments = (WeftValues){kept.items, kept.count};
  }
  if (changed) rebuild_branch(rw, branch, exits);
}

static WeftOp *first_user(const WeftOp *op) {
  WeftResults results = weft_op_results(op);
  WEFT_FOR_EACH (result, results)
    if (result->first_use) return result->first_use->user;
  return NULL;
}

// Erases all that is computed from a dead argument.
static void erase_users(WeftRewriter *rw, WeftValue *argument) {
  WEFT_ARRAY(WeftOp *) stack = {rw->scratch};
  while (argument->first_use) {
    WeftOp *user = stack.count ? first_user(WEFT_LAST(&stack)) : argument->first_use->user;
    if (user)
      WEFT_PUSH(&stack, user);
    else
      weft_rewriter_erase(rw, WEFT_POP(&stack));
  }
}

static void keep_live_arguments(WeftArena *arena, WeftBlock *block, const WeftMap *live) {
  bool *kept = WEFT_NEW_ARRAY(arena, bool, block->num_arguments);
  for (size_t i = 0; i < block->num_arguments; i++)
    kept[i] = weft_map_has(live, weft_block_argument(block, i));
  weft_block_keep_arguments(block, kept);
}

// Like merge_reachable_blocks, it applies to the entry block's branch alone.
bool drop_dead_arguments(WeftRewriter *rw, WeftOp *op) {
  WeftRegion *region = op->block->region;
  if (op->block->prev) return false;
  Liveness liveness = {region, {rw->scratch}, {rw->scratch}, {rw->scratch}};
  WEFT_FOR_BLOCKS (block, region)
    WEFT_FOR_OPS (each, block) mark_needs(&liveness, each);
  while (liveness.pending.count) mark_sources(&liveness, WEFT_POP(&liveness.pending));

  WEFT_ARRAY(WeftValue *) dead = {rw->scratch};
  for (WeftBlock *block = region->first->next; block; block = block->next) {
    WeftValues arguments = weft_block_arguments(block);
    WEFT_FOR_EACH (argument, arguments)
      if (!weft_map_has(&liveness.live, *argument)) WEFT_PUSH(&dead, *argument);
  }
  if (!dead.count) return false;
  WEFT_FOR_BLOCKS (block, region)
    if (is_branch(block->last)) stop_passing_dead(rw, block->last, &liveness.live);
  while (dead.count) erase_users(rw, WEFT_POP(&dead));
  for (WeftBlock *block = region->first->next; block; block = block->next)
    keep_live_arguments(rw->scratch, block, &liveness.live);
  return true;
}
