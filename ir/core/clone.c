// Cloning copies the structure first and connects it afterwards, since a use may precede its
// definition. It writes nothing to the original.
#include <weft/builder.h>
#include <weft/order.h>

static void copy_blocks(WeftRegion *region, const WeftRegion *from, WeftMap *map);
static void connect_blocks(WeftBlock *copy, const WeftRegion *from, const WeftMap *map);

static WeftOp *copy_unconnected(const WeftOp *op) {
  WeftArena *scratch = weft_scratch_begin(weft_op_context(op));
  WeftOpSpec spec = weft_op_spec(scratch, op);
  spec.operands.items = WEFT_NEW_ARRAY(scratch, WeftValue *, op->num_operands);
  spec.successors.items = WEFT_NEW_ARRAY(scratch, WeftBlock *, op->num_successors);
  WeftOp *copy = weft_op_create(op->info, op->loc, &spec);
  weft_scratch_end(weft_op_context(op), scratch);
  return copy;
}

static WeftOp *copy_op(const WeftOp *op, WeftMap *map) {
  WeftOp *copy = copy_unconnected(op);
  if (weft_op_has_edges(op)) weft_map_put(map, op, copy);
  for (size_t i = 0; i < op->num_results; i++)
    weft_map_put(map, weft_op_result(op, i), weft_op_result(copy, i));
  for (size_t i = 0; i < op->num_regions; i++)
    copy_blocks(weft_op_region(copy, i), weft_op_region(op, i), map);
  return copy;
}

static void copy_blocks(WeftRegion *region, const WeftRegion *from, WeftMap *map) {
  WEFT_FOR_BLOCKS (block, from) {
    WeftBlock *copy = weft_region_add_block(region, (WeftTypes){0});
    weft_map_put(map, block, copy);
    WEFT_FOR_EACH (argument, weft_block_arguments(block))
      weft_map_put(map, *argument,
                   weft_block_add_argument(copy, (*argument)->type, weft_value_loc(*argument)));
    WEFT_FOR_OPS (op, block) weft_block_append(copy, copy_op(op, map));
  }
}

static void connect_op(WeftOp *copy, const WeftOp *op, const WeftMap *map) {
  for (size_t i = 0; i < op->num_operands; i++)
    weft_op_set_operand(copy, i, weft_map_value(map, weft_op_operand(op, i)));
  for (size_t i = 0; i < op->num_successors; i++) {
    WeftBlock *target = weft_op_successor(op, i), *mapped = weft_map_get(map, target);
    weft_op_set_successor(copy, i, mapped ? mapped : target);
  }
  for (size_t i = 0; i < op->num_regions; i++)
    connect_blocks(weft_op_body(copy, i), weft_op_region(op, i), map);
}

// Connects the copies of the ops of `block` that stand before `end`.
static void connect_ops(WeftOp *copy, const WeftBlock *block, const WeftOp *end,
                        const WeftMap *map) {
  for (const WeftOp *op = block->first; op != end; op = op->next, copy = copy->next) {
    connect_op(copy, op, map);
    WEFT_FOR_PREDECESSORS (predecessor, op) weft_edge_add(weft_map_get(map, predecessor), copy);
  }
}

static void connect_blocks(WeftBlock *copy, const WeftRegion *from, const WeftMap *map) {
  for (const WeftBlock *block = from->first; block; block = block->next, copy = copy->next)
    connect_ops(copy->first, block, NULL, map);
}

WeftOp *weft_op_clone(const WeftOp *op, WeftMap *map) {
  WeftMap own = {weft_scratch_begin(weft_op_context(op))};
  WeftOp *copy = copy_op(op, map ? map : &own);
  connect_op(copy, op, map ? map : &own);
  weft_scratch_end(weft_op_context(op), own.arena);
  return copy;
}

WeftOp *weft_build_clone(WeftBuilder *b, const WeftOp *op, WeftMap *map) {
  return weft_builder_insert(b, weft_op_clone(op, map));
}

void weft_region_clone(WeftRegion *region, const WeftRegion *from, WeftMap *map) {
  WeftMap own = {weft_scratch_begin(weft_op_context(region->op))};
  const WeftBlock *old_last = region->last;
  copy_blocks(region, from, map ? map : &own);
  connect_blocks(old_last ? old_last->next : region->first, from, map ? map : &own);
  weft_scratch_end(weft_op_context(region->op), own.arena);
}

void weft_build_block_clone(WeftBuilder *b, const WeftBlock *block, WeftMap *map) {
  WeftMap own = {weft_scratch_begin(b->ctx)};
  const WeftOp *terminator = weft_block_terminator(block);
  WeftOp *first = NULL;
  for (const WeftOp *op = block->first; op != terminator; op = op->next) {
    WeftOp *copy = weft_builder_insert(b, copy_op(op, map ? map : &own));
    if (!first) first = copy;
  }
  connect_ops(first, block, terminator, map ? map : &own);
  weft_scratch_end(b->ctx, own.arena);
}
