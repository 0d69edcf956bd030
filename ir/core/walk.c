#include "core/rules.h"

#include <weft/walk.h>

// The first op of `parent` in `block` or later, where `block` is in the region numbered `region`.
static WeftOp *first_op_from(const WeftOp *parent, size_t region, const WeftBlock *block) {
  for (;; block = weft_op_body(parent, region)) {
    for (; block; block = block->next)
      if (block->first) return block->first;
    if (++region == parent->num_regions) return NULL;
  }
}

static WeftOp *first_child(const WeftOp *op) {
  return op->num_regions ? first_op_from(op, 0, weft_op_body(op, 0)) : NULL;
}

static WeftOp *next_sibling(const WeftOp *op) {
  prefetch_following_ops(op);
  if (op->next) return op->next;
  const WeftRegion *region = op->block->region;
  return first_op_from(region->op, weft_region_index(region), op->block->next);
}

WeftOp *weft_walk_skip(const WeftOp *root, const WeftOp *op) {
  for (; op != root; op = weft_op_parent(op)) {
    WeftOp *sibling = next_sibling(op);
    if (sibling) return sibling;
  }
  return NULL;
}

WeftOp *weft_walk_next(const WeftOp *root, const WeftOp *op) {
  WeftOp *child = first_child(op);
  return child ? child : weft_walk_skip(root, op);
}

static WeftOp *first_leaf(WeftOp *op) {
  for (WeftOp *child; (child = first_child(op));) op = child;
  return op;
}

WeftOp *weft_walk_first_post(const WeftOp *root) {
  WeftOp *child = first_child(root);
  return child ? first_leaf(child) : NULL;
}

WeftOp *weft_walk_next_post(const WeftOp *root, const WeftOp *op) {
  WeftOp *sibling = next_sibling(op);
  if (sibling) return first_leaf(sibling);
  WeftOp *parent = weft_op_parent(op);
  return parent == root ? NULL : parent;
}

size_t weft_op_count_nested(const WeftOp *root) {
  size_t count = 0;
  WEFT_FOR_NESTED_OPS (op, root) count++;
  return count;
}

WeftValues weft_op_captures(WeftArena *arena, const WeftOp *root) {
  WEFT_ARRAY(WeftValue *) captures = {arena};
  WeftMap seen = {arena};
  WEFT_FOR_NESTED_OPS (op, root) {
    WEFT_FOR_EACH (use, weft_op_operands(op))
      if (!weft_value_is_inside(use->value, root) && weft_map_add(&seen, use->value))
        WEFT_PUSH(&captures, use->value);
  }
  return (WeftValues){captures.items, captures.count};
}
