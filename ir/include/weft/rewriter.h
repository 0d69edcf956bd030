// Changing IR so that order edges survive and drivers hear of it.
#ifndef WEFT_REWRITER_H
#define WEFT_REWRITER_H

#include <weft/builder.h>

WEFT_BEGIN_DECLS

struct WeftRewriter {
  WeftContext *ctx;
  WeftBuilder *builder;
  WeftArena *scratch; // in a pattern, lives until it returns; in a pass, until the pass ends

  // The rest is the core's.
  WeftBuilder position;
  WeftOp *root;                  // what is being rewritten, if it has edges
  WEFT_ARRAY(WeftOp *) built;    // for that root
  struct WeftWorklist *worklist; // the driver's
  bool bridges_types;            // with casts, during a conversion
};

// It lives in `scratch`. Passes and patterns are handed one.
WeftRewriter *weft_rewriter_create(WeftContext *ctx, WeftArena *scratch);

// Starts the rewrite of `op`, as drivers do before a pattern: puts the builder before it, with its
// location, and returns the builder. When `op` is then replaced or erased, each op built in its
// block since this call inherits its edges.
WeftBuilder *weft_rewriter_before(WeftRewriter *rw, WeftOp *op);

// Each redirects the uses of the op's results and erases it. Where no op was built for it, those
// that define the replacements inherit its edges, short of a cycle, and move if they must.
void weft_rewriter_replace(WeftRewriter *rw, WeftOp *op, WeftValue *value);
void weft_rewriter_replace_all(WeftRewriter *rw, WeftOp *op, WeftValues values);
void weft_rewriter_replace_op(WeftRewriter *rw, WeftOp *op, WeftOp *replacement);
// Its results must be unused.
void weft_rewriter_erase(WeftRewriter *rw, WeftOp *op);
void weft_rewriter_erase_block(WeftRewriter *rw, WeftBlock *block);

void weft_rewriter_replace_uses(WeftRewriter *rw, WeftValue *value, WeftValue *replacement);
void weft_rewriter_set_operand(WeftRewriter *rw, WeftOp *op, size_t index, WeftValue *value);
void weft_rewriter_set_attr(WeftRewriter *rw, WeftOp *op, unsigned field, const WeftAttr *value);
// Says that `op` was changed by other means, so that it and its users are looked at again.
void weft_rewriter_changed(WeftRewriter *rw, WeftOp *op);

// Moves all ops of `block` before `before`, or to the end of `into` if that is NULL, replaces its
// arguments and erases it.
void weft_rewriter_splice(WeftRewriter *rw, WeftBlock *block, WeftValues arguments, WeftBlock *into,
                          WeftOp *before);
// Replaces `op` with the ops of `block`, which inherit its edges, and its results with the operands
// of the block's terminator.
void weft_rewriter_replace_with_block(WeftRewriter *rw, WeftOp *op, WeftBlock *block,
                                      WeftValues arguments);
// Replaces a call with a copy of the body of `callee`, which has one block.
void weft_rewriter_inline(WeftRewriter *rw, WeftOp *call, const WeftOp *callee);
// Says of all in an inlined block that it was called from `caller`, as the function above does.
void weft_block_add_call_site(WeftBlock *block, WeftLoc caller);

// The greedy driver

typedef struct WeftRule {
  const WeftOpDef *root; // NULL matches every op
  WeftPattern *pattern;
} WeftRule;

typedef struct WeftGreedyOptions {
  const WeftRule *rules; // ends with {0}
  bool canonicalize;     // also apply the patterns of the ops' own tables
} WeftGreedyOptions;

typedef struct WeftGreedyCounts {
  int64_t folded, rewritten, erased;
} WeftGreedyCounts;

// Applies folds and patterns inside `root` until none applies; erases dead ops and unreachable
// blocks; merges constants at the start of each isolated region. Patterns that do not converge are
// an error. Adds to `counts`, if that is not NULL.
WeftStatus weft_rewrite_greedily(WeftOp *root, WeftGreedyOptions options, WeftGreedyCounts *counts);

WEFT_END_DECLS

#endif
