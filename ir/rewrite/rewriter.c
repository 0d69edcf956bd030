#include "rewrite/worklist.h"

#include <weft/module.h>
#include <weft/order.h>
#include <weft/walk.h>

void rewriter_init(WeftRewriter *rw, WeftContext *ctx, WeftArena *scratch) {
  *rw = (WeftRewriter){ctx, &rw->position, scratch, .position = {ctx, .rewriter = rw},
                       .built = {scratch}};
}

WeftRewriter *weft_rewriter_create(WeftContext *ctx, WeftArena *scratch) {
  WeftRewriter *rw = WEFT_NEW(scratch, WeftRewriter);
  rewriter_init(rw, ctx, scratch);
  return rw;
}

WeftBuilder *weft_rewriter_before(WeftRewriter *rw, WeftOp *op) {
  rw->position = (WeftBuilder){rw->ctx, op->block, op, op->loc, rw};
  rw->root = weft_op_has_edges(op) ? op : NULL;
  rw->built.count = 0;
  return rw->builder;
}

static void revisit(WeftRewriter *rw, WeftOp *op) {
  if (rw->worklist && op) worklist_push(rw->worklist, op);
}

void rewriter_note_built(WeftRewriter *rw, WeftOp *op) {
  if (rw->root) WEFT_PUSH(&rw->built, op);
  if (!rw->worklist) return;
  revisit(rw, op);
  WEFT_FOR_NESTED_OPS (nested, op) revisit(rw, nested);
}

void weft_rewriter_changed(WeftRewriter *rw, WeftOp *op) {
  if (!rw->worklist) return;
  WEFT_FOR_EACH (result, weft_op_results(op))
    WEFT_FOR_USES (use, result) revisit(rw, use->user);
  revisit(rw, op);
}

void weft_rewriter_set_operand(WeftRewriter *rw, WeftOp *op, size_t index, WeftValue *value) {
  revisit(rw, weft_value_op(weft_op_operand(op, index)));
  weft_op_set_operand(op, index, value);
  revisit(rw, op);
}

void weft_rewriter_set_attr(WeftRewriter *rw, WeftOp *op, unsigned field, const WeftAttr *value) {
  weft_op_set_attr(op, field, value);
  weft_rewriter_changed(rw, op);
}

WeftValue *rewriter_cast(WeftValue *value, const WeftType *type) {
  WeftOp *source = weft_value_op(value);
  WeftBuilder b =
      source ? weft_builder_after(source) : weft_builder_at_start(weft_value_block(value));
  return WEFT_BUILD_VALUE(&b, weft_builtin_unrealized_conversion_cast_op,
                          .operands = WEFT_VALUES(value), .type = type);
}

void weft_rewriter_replace_uses(WeftRewriter *rw, WeftValue *value, WeftValue *replacement) {
  if (!value->first_use) return;
  if (rw->bridges_types && replacement->type != value->type)
    replacement = rewriter_cast(replacement, value->type);
  if (rw->worklist)
    WEFT_FOR_USES (use, value) worklist_push(rw->worklist, use->user);
  weft_value_replace_uses(value, replacement);
}

// The handing over of one op's edges.
typedef struct {
  WeftOp *op;
  bool has_heir;
  bool is_covered; // an heir took all of them, so predecessors still precede successors
} Legacy;

static void bequeath(Legacy *legacy, WeftOp *heir) {
  WeftOp *op = legacy->op;
  if (!heir || heir == op || heir->block != op->block || weft_op_has_trait(heir, WEFT_CONSTANT))
    return;
  legacy->has_heir = true;
  legacy->is_covered |= weft_op_share_edges(op, heir);
}

static void hand_over_edges(WeftRewriter *rw, WeftOp *op, WeftValues replacements,
                            WeftOp *replacement) {
  Legacy legacy = {op};
  if (rw->root == op)
    WEFT_FOR_EACH (built, rw->built) bequeath(&legacy, *built);
  bequeath(&legacy, replacement);
  if (!legacy.has_heir)
    WEFT_FOR_EACH (value, replacements) bequeath(&legacy, weft_value_op(*value));
  if (legacy.is_covered) weft_op_drop_edges(op);
}

static void revisit_producers(WeftRewriter *rw, const WeftOp *root) {
  for (const WeftOp *op = root; op; op = weft_walk_next(root, op))
    WEFT_FOR_EACH (use, weft_op_operands(op))
      if (use->value) revisit(rw, weft_value_op(use->value));
}

static void retire(WeftRewriter *rw, WeftOp *op, WeftValues replacements, WeftOp *replacement) {
  for (size_t i = 0; i < replacements.count; i++)
    weft_rewriter_replace_uses(rw, weft_op_result(op, i), replacements.items[i]);
  if (weft_op_has_edges(op)) hand_over_edges(rw, op, replacements, replacement);
  if (rw->worklist) revisit_producers(rw, op);
  if (rw->position.before == op) rw->position.before = op->next;
  if (rw->root == op) rw->root = NULL;
  weft_op_erase(op);
}

void weft_rewriter_replace_all(WeftRewriter *rw, WeftOp *op, WeftValues values) {
  assert(values.count == op->num_results);
  retire(rw, op, values, NULL);
}

void weft_rewriter_replace(WeftRewriter *rw, WeftOp *op, WeftValue *value) {
  weft_rewriter_replace_all(rw, op, WEFT_VALUES(value));
}

void weft_rewriter_replace_op(WeftRewriter *rw, WeftOp *op, WeftOp *replacement) {
  assert(replacement->num_results == op->num_results);
  for (size_t i = 0; i < op->num_results; i++)
    weft_rewriter_replace_uses(rw, weft_op_result(op, i), weft_op_result(replacement, i));
  retire(rw, op, (WeftValues){0}, replacement);
}

void weft_rewriter_erase(WeftRewriter *rw, WeftOp *op) { retire(rw, op, (WeftValues){0}, NULL); }

void weft_rewriter_erase_block(WeftRewriter *rw, WeftBlock *block) {
  if (rw->worklist)
    WEFT_FOR_OPS (op, block) revisit_producers(rw, op);
  weft_block_erase(block);
}

void weft_rewriter_splice(WeftRewriter *rw, WeftBlock *block, WeftValues arguments, WeftBlock *into,
                          WeftOp *before) {
  assert(arguments.count == block->num_arguments);
  for (size_t i = 0; i < arguments.count; i++)
    weft_rewriter_replace_uses(rw, block->arguments[i], arguments.items[i]);
  WEFT_FOR_OPS_SAFE (op, block) {
    weft_op_move(op, into, before);
    if (rw->root) WEFT_PUSH(&rw->built, op);
    revisit(rw, op);
  }
  weft_block_detach(block);
}

void weft_rewriter_replace_with_block(WeftRewriter *rw, WeftOp *op, WeftBlock *block,
                                      WeftValues arguments) {
  if (rw->root != op) weft_rewriter_before(rw, op);
  WeftOp *terminator = weft_block_terminator(block);
  weft_rewriter_splice(rw, block, arguments, op->block, op);
  WeftValues results =
      terminator ? weft_op_operand_values(rw->scratch, terminator) : (WeftValues){0};
  if (terminator) weft_rewriter_erase(rw, terminator);
  weft_rewriter_replace_all(rw, op, results);
}
