// --bufferize: puts every tensor in memory, as the planner in placement/ decides.
#include "bufferize/function.h"

#include <weft/dialect/func.h>
#include <weft/dialect/hop.h>

enum { COPIES };

static void bufferize_signature(WeftPass *pass, WeftOp *op, unsigned field) {
  const WeftType *type = bufferized_signature(pass->scratch, weft_op_attr(op, field)->type);
  weft_op_set_attr(op, field, weft_attr_type(type));
}

// Only calls of what the embedder supplies can stay.
static WeftStatus check_calls(const WeftOp *function) {
  WEFT_FOR_NESTED_OPS (op, function)
    if (weft_op_is(op, &weft_hop_call_op) && weft_op_body(weft_hop_callee(op), 0))
      return weft_op_error(op,
                           "cannot be bufferized, as its callee has a body; run --inline first");
  return WEFT_OK;
}

static WeftStatus bufferize_func(WeftPass *pass, WeftOp *function) {
  if (weft_func_body(function)) {
    WEFT_TRY(check_calls(function));
    WEFT_TRY(bufferize_function(pass->scratch, function, &pass->statistics[COPIES]));
  }
  bufferize_signature(pass, function, WEFT_FUNC_TYPE);
  return WEFT_OK;
}

static WeftStatus bufferize(WeftPass *pass, const void *options WEFT_UNUSED) {
  if (!weft_op_is(pass->op, &weft_builtin_module_op))
    return weft_op_error(pass->op,
                         "is not a module; --bufferize changes signatures, so it needs one");
  WeftBlock *body = weft_module_body(pass->op);
  WEFT_FOR_OPS (op, body)
    if (weft_op_is(op, &weft_func_func_op)) WEFT_TRY(bufferize_func(pass, op));
  WEFT_FOR_OPS_SAFE (op, body) {
    if (!weft_op_is(op, &weft_hop_custom_op_op)) continue;
    if (weft_op_body(op, 0))
      weft_rewriter_erase(pass->rewriter, op); // nothing calls it any more
    else
      bufferize_signature(pass, op, WEFT_CUSTOM_OP_TYPE);
  }
  return WEFT_OK;
}

const WeftPassDef weft_bufferize_pass = {
    .name = "bufferize",
    .doc = "Replaces tensors with memrefs, computing in place wherever that is safe.",
    .statistics = {[COPIES] = {"copies", "copy kernels that were needed"}},
    .run = bufferize,
};
