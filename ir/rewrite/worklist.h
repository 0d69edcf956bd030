// The ops that a driver has yet to look at. A rewriter adds those that its changes concern.
#ifndef WEFT_REWRITE_WORKLIST_H
#define WEFT_REWRITE_WORKLIST_H

#include <weft/rewriter.h>

typedef struct WeftWorklist {
  WeftOp *root; // only ops inside it are handed out
  WEFT_ARRAY(WeftOp *) stack;
} Worklist;

static inline void worklist_push(Worklist *list, WeftOp *op) {
  if (op->is_queued || op == list->root) return;
  WEFT_PUSH(&list->stack, op);
  op->is_queued = true;
}

// Adds all ops inside the root, to be handed out in order, parents first. Returns whether any
// region has several blocks.
bool worklist_fill(Worklist *list);
// Returns NULL when none is left.
WeftOp *worklist_pop(Worklist *list);
void worklist_abandon(Worklist *list);

void rewriter_init(WeftRewriter *rw, WeftContext *ctx, WeftArena *scratch);
void rewriter_note_built(WeftRewriter *rw, WeftOp *op);
// Casts `value`, right where it is defined.
WeftValue *rewriter_cast(WeftValue *value, const WeftType *type);

#endif
