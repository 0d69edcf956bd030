#include "plan/leftovers.h"

#include <weft/dialect/arith.h>
#include <weft/dialect/coll.h>
#include <weft/dialect/func.h>
#include <weft/dialect/hop.h>
#include <weft/dialect/kernel.h>
#include <weft/dialect/nd.h>
#include <weft/dialect/scf.h>

static bool computes_tensor(const WeftOp *op) {
  static const WeftOpDef *const OPS[] = {
      &weft_nd_iota_op, &weft_nd_concat_op, &weft_nd_pad_op,     &weft_nd_reduce_op,
      &weft_nd_scan_op, &weft_nd_gather_op, &weft_nd_scatter_op, &weft_nd_update_op};
  for (size_t i = 0; i < WEFT_COUNT(OPS); i++)
    if (weft_op_is(op, OPS[i])) return true;
  return weft_scalar_code(op);
}

static bool has_tensor_result(const WeftOp *op) {
  WEFT_FOR_EACH (result, weft_op_results(op))
    if (weft_type_is_tensor(weft_coll_payload(result->type))) return true;
  return false;
}

static const char *missed_pass(const WeftOp *op) {
  const WeftDialectDef *dialect = op->info->dialect;
  if (weft_op_is(op, &weft_hop_cond_op) || weft_op_is(op, &weft_hop_while_loop_op))
    return "lower-control-flow";
  if (weft_op_is(op, &weft_hop_auto_functionalized_v2_op))
    return "canonicalize-auto-functionalized";
  if (weft_op_is(op, &weft_func_call_op)) return "inline";
  if (weft_op_is(op, &weft_hop_call_op) && weft_op_body(weft_hop_callee(op), 0)) return "inline";
  if (weft_op_is(op, &weft_kernel_fused_op)) return op->num_results ? "bufferize" : "lower-kernels";
  if (computes_tensor(op)) return "fuse";
  if (dialect == &weft_nd_dialect || weft_op_is(op, &weft_func_func_op)) return "bufferize";
  bool carries_tensors = dialect == &weft_arith_dialect || dialect == &weft_coll_dialect ||
                         dialect == &weft_hop_dialect || dialect == &weft_scf_dialect;
  return carries_tensors && has_tensor_result(op) ? "bufferize" : NULL;
}

WeftStatus report_leftover(const WeftOp *op) {
  const char *pass = missed_pass(op);
  if (!pass)
    return weft_op_error(op, "cannot be compiled: no pass of the standard pipeline lowers it, so "
                             "one that does must run first");
  weft_op_error(op, "cannot be compiled: it was not lowered by the pass '%s'", pass);
  const WeftOp *callee = weft_call_callee(op);
  if (callee && strcmp(pass, "inline") == 0)
    weft_op_note(callee, weft_op_body(callee, 0)
                             ? "the callee may be recursive, or marked no_inline"
                             : "the callee has no body; declare a hop.custom_op "
                               "for a function that the embedder supplies");
  return WEFT_FAILED;
}
