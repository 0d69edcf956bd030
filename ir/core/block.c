// The lists of ops in blocks and of blocks in regions.
#include "core/context.h"
#include "core/rules.h"

#include <weft/order.h>
#include <weft/symbols.h>
#include <weft/walk.h>

// A block grows outwards from the middle of the positions, with room between neighbours.
#define FIRST_POSITION ((uint64_t)1 << 63)
#define SPACING ((uint64_t)1 << 24)

// Spreads out the ops around one that found no free position: the smallest window of n ops that
// spans over n * n positions. As in Dietz and Sleator's order maintenance, that takes amortized
// logarithmic time.
static void make_room(WeftOp *op) {
  WeftOp *first = op, *last = op;
  uint64_t count = 1, low, high;
  for (;;) {
    low = first->prev ? first->prev->position : 0;
    high = last->next ? last->next->position : UINT64_MAX;
    if ((high - low) / (count + 1) > count || (!first->prev && !last->next)) break;
    for (uint64_t steps = count; steps; steps--) {
      if (first->prev) first = first->prev, count++;
      if (last->next) last = last->next, count++;
    }
  }
  uint64_t step = (high - low) / (count + 1);
  for (WeftOp *it = first; it != last->next; it = it->next) it->position = low += step;
}

static void assign_position(WeftOp *op) {
  const WeftOp *prev = op->prev, *next = op->next;
  uint64_t low = prev ? prev->position : 0, high = next ? next->position : UINT64_MAX;
  uint64_t half = (high - low) / 2, step = prev && next ? half : WEFT_MIN(half, SPACING);
  if (!half)
    make_room(op);
  else
    op->position = prev ? low + step : next ? high - step : FIRST_POSITION;
}

static bool may_be_symbol(const WeftOp *op) {
  return op->info->symbol_attr >= 0 || !weft_op_is_registered(op);
}

void weft_block_insert(WeftBlock *block, WeftOp *before, WeftOp *op) {
  assert(!op->block && !op->is_erased && (!before || before->block == block));
  context_note_change(weft_op_context(op));
  op->block = block;
  op->next = before;
  op->prev = before ? before->prev : block->last;
  *(op->prev ? &op->prev->next : &block->first) = op;
  *(before ? &before->prev : &block->last) = op;
  assign_position(op);
  if (may_be_symbol(op)) symbols_add(op);
}

void weft_op_detach(WeftOp *op) {
  if (!op->block) return;
  context_note_change(weft_op_context(op));
  if (may_be_symbol(op)) symbols_remove(op, weft_symbol_attr(op));
  *(op->prev ? &op->prev->next : &op->block->first) = op->next;
  *(op->next ? &op->next->prev : &op->block->last) = op->prev;
  op->block = NULL;
  op->prev = op->next = NULL;
}

void weft_op_move(WeftOp *op, WeftBlock *block, WeftOp *before) {
  if (op == before || (op->block == block && op->next == before)) return;
  weft_op_detach(op);
  weft_block_insert(block, before, op);
}

void weft_op_move_before(WeftOp *op, WeftOp *anchor) { weft_op_move(op, anchor->block, anchor); }

void weft_op_move_after(WeftOp *op, WeftOp *anchor) {
  weft_op_move(op, anchor->block, anchor->next);
}

static void release(WeftOp *op) {
  for (size_t i = 0; i < op->num_operands; i++) weft_use_set(&op->operands[i], NULL);
  for (size_t i = 0; i < op->num_successors; i++) weft_op_set_successor(op, i, NULL);
  op->is_erased = true;
}

static void release_tree(WeftOp *op) {
  release(op);
  if (!op->num_regions) return;
  WEFT_FOR_NESTED_OPS (nested, op) release(nested);
}

void weft_op_erase(WeftOp *op) {
  if (op->edges) weft_op_bypass_edges(op);
  release_tree(op);
  assert(!weft_op_has_uses(op) && "the erased op is still used");
  weft_op_detach(op);
}

WeftOp *weft_op_enclosing(const WeftOp *op, const WeftOpDef *def) {
  WeftOp *parent = weft_op_parent(op);
  while (parent && weft_op_def(parent) != def) parent = weft_op_parent(parent);
  return parent;
}

WeftOp *weft_op_ancestor_in(const WeftOp *op, const WeftBlock *block) {
  while (op && op->block != block) op = weft_op_parent(op);
  return (WeftOp *)op;
}

bool weft_op_contains(const WeftOp *op, const WeftOp *inner) {
  while (inner && inner != op) inner = weft_op_parent(inner);
  return inner != NULL;
}

WeftBlock *weft_block_create(WeftContext *ctx) {
  return WEFT_NEW(weft_context_arena(ctx), WeftBlock);
}

WeftBlock *weft_region_add_block(WeftRegion *region, WeftTypes arguments) {
  WeftBlock *block = weft_block_create(weft_op_context(region->op));
  WEFT_FOR_EACH (type, arguments) weft_block_add_argument(block, *type, region->op->loc);
  weft_region_insert(region, NULL, block);
  return block;
}

static void note_region_change(const WeftRegion *region) {
  if (region->op) context_note_change(weft_op_context(region->op));
}

void weft_region_insert(WeftRegion *region, WeftBlock *before, WeftBlock *block) {
  assert(!block->region && (!before || before->region == region));
  note_region_change(region);
  block->region = region;
  block->next = before;
  block->prev = before ? before->prev : region->last;
  *(block->prev ? &block->prev->next : &region->first) = block;
  *(before ? &before->prev : &region->last) = block;
}

void weft_block_detach(WeftBlock *block) {
  if (!block->region) return;
  note_region_change(block->region);
  *(block->prev ? &block->prev->next : &block->region->first) = block->next;
  *(block->next ? &block->next->prev : &block->region->last) = block->prev;
  block->region = NULL;
  block->prev = block->next = NULL;
}

void weft_region_take_blocks(WeftRegion *region, WeftRegion *from) {
  for (WeftBlock *block; (block = from->first);) {
    weft_block_detach(block);
    weft_region_insert(region, NULL, block);
  }
}

void weft_block_erase(WeftBlock *block) {
  WEFT_FOR_OPS (op, block) release_tree(op);
  weft_block_detach(block);
}

WeftBlock *weft_block_split(WeftOp *op) {
  WeftBlock *head = op->block, *tail = weft_block_create(weft_op_context(op));
  weft_region_insert(head->region, head->next, tail);
  for (WeftOp *next; op; op = next) {
    next = op->next;
    weft_op_move(op, tail, NULL);
    WEFT_FOR_PREDECESSORS (predecessor, op)
      if (predecessor->block == head) weft_edge_remove(predecessor, op);
  }
  return tail;
}
