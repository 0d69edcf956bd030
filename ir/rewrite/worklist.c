#include "rewrite/worklist.h"
#include "core/rules.h"

#include <weft/walk.h>

static bool has_branching_region(const WeftOp *op) {
  for (size_t i = 0; i < op->num_regions; i++)
    if (weft_op_region(op, i)->first != weft_op_region(op, i)->last) return true;
  return false;
}

bool worklist_fill(Worklist *list) {
  bool branches = has_branching_region(list->root);
  WEFT_FOR_NESTED_OPS (op, list->root) {
    WEFT_PUSH(&list->stack, op);
    op->is_queued = true;
    branches |= has_branching_region(op);
  }
  WeftOp **ops = list->stack.items;
  for (size_t low = 0, high = list->stack.count; low + 1 < high; low++, high--) {
    WeftOp *first = ops[low];
    ops[low] = ops[high - 1];
    ops[high - 1] = first;
  }
  return branches;
}

WeftOp *worklist_pop(Worklist *list) {
  bool is_closed = weft_op_has_trait(list->root, WEFT_ISOLATED);
  while (list->stack.count || list->wide.count) {
    WeftOp *op = list->stack.count ? WEFT_POP(&list->stack) : WEFT_POP(&list->wide);
    op->is_queued = false;
    prefetch_following_ops(op);
    if (!op->is_erased && op->block && (is_closed || weft_op_contains(list->root, op))) return op;
  }
  return NULL;
}

void worklist_abandon(Worklist *list) {
  while (worklist_pop(list)) continue;
}
