// Visiting nested ops, at any depth, without recursion or memory.
#ifndef WEFT_WALK_H
#define WEFT_WALK_H

#include <weft/op.h>

WEFT_BEGIN_DECLS

// Each visits the ops inside `root`, but not `root`, and returns NULL after the last.

// Parents before children. Start from `root` itself.
WeftOp *weft_walk_next(const WeftOp *root, const WeftOp *op);
// The same, but skips what is inside `op`.
WeftOp *weft_walk_skip(const WeftOp *root, const WeftOp *op);

// Children before parents.
WeftOp *weft_walk_first_post(const WeftOp *root);
WeftOp *weft_walk_next_post(const WeftOp *root, const WeftOp *op);

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declared, not evaluated
// Parents first. The body may insert ops, but must leave the current one where it is.
#define WEFT_FOR_NESTED_OPS(op, root)                                                              \
  for (WeftOp *op = weft_walk_next(root, root); op; op = weft_walk_next(root, op))

// Children first. The body may replace or erase the current op and earlier ones; ops that it
// inserts beside the current one are not visited.
#define WEFT_FOR_NESTED_OPS_SAFE(op, root)                                                         \
  for (WeftOp *op = weft_walk_first_post(root), *op##_next;                                        \
       op && (op##_next = weft_walk_next_post(root, op), 1); op = op##_next)
// NOLINTEND(bugprone-macro-parentheses)

size_t weft_op_count_nested(const WeftOp *root);
// The values from outside `root` that ops inside it use, each once, in the order of first use.
WeftValues weft_op_captures(WeftArena *arena, const WeftOp *root);

WEFT_END_DECLS

#endif
