// The ops that a driver has yet to look at. A rewriter adds those that its changes concern.
#ifndef WEFT_REWRITE_WORKLIST_H
#define WEFT_REWRITE_WORKLIST_H

#include <weft/rewriter.h>

enum { MAX_NARROW_WIDTH = 64 };

typedef struct WeftWorklist {
  WeftOp *root; // only ops inside it are handed out
  WEFT_ARRAY(WeftOp *) stack;
  // Looking at an op takes time in proportion to its width, and each neighbour's change asks for
  // another look. So wide ops wait here until the rest have settled.
  WEFT_ARRAY(WeftOp *) wide;
} Worklist;

static inline void worklist_push(Worklist *list, WeftOp *op) {
  if (op->is_queued || op == list->root) return;
  if (op->num_operands + op->num_results > MAX_NARROW_WIDTH)
    WEFT_PUSH(&list->wide, op);
  else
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
