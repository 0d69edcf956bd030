// Putting a callee's ops in the place of a call.
#include <weft/flow.h>
#include <weft/rewriter.h>

static void add_call_site(WeftOp *op, WeftLoc caller) {
  if (!caller.attr) return;
  op->loc = weft_loc_call_site(weft_op_context(op), op->loc, caller);
  for (size_t i = 0; i < op->num_regions; i++)
    WEFT_FOR_BLOCKS (block, weft_op_region(op, i)) weft_block_add_call_site(block, caller);
}

void weft_block_add_call_site(WeftBlock *block, WeftLoc caller) {
  if (!caller.attr) return;
  WEFT_FOR_EACH (value, weft_block_arguments(block)) {
    WeftArgument *argument = (WeftArgument *)*value;
    argument->loc = weft_loc_call_site(caller.attr->context, argument->loc, caller);
  }
  WEFT_FOR_OPS (op, block) add_call_site(op, caller);
}

void weft_rewriter_inline(WeftRewriter *rw, WeftOp *call, const WeftOp *callee) {
  const WeftBlock *body = weft_op_body(callee, 0);
  assert(body && !body->next);
  WeftArena *scratch = weft_scratch_begin(rw->ctx);
  WeftMap map = {scratch};
  WeftUses arguments = weft_call_arguments(call);
  for (size_t i = 0; i < arguments.count; i++)
    weft_map_put(&map, weft_block_argument(body, i), arguments.items[i].value);
  const WeftOp *before = call->prev;
  weft_build_block_clone(weft_rewriter_before(rw, call), body, &map);
  for (WeftOp *op = call->prev; op != before; op = op->prev) add_call_site(op, call->loc);
  for (size_t i = 0; i < call->num_results; i++)
    weft_rewriter_replace_uses(rw, weft_op_result(call, i),
                               weft_map_value(&map, weft_op_operand(body->last, i)));
  weft_rewriter_erase(rw, call);
  weft_scratch_end(rw->ctx, scratch);
}
