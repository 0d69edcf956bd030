// hop.cond => scf.if, hop.while_loop => scf.while, so that later passes know one kind of each.
#include <weft/dialect/hop.h>
#include <weft/dialect/nd.h>
#include <weft/dialect/scf.h>

static const WeftOpDef *counterpart(const WeftOp *op) {
  if (weft_op_is(op, &weft_hop_cond_op)) return &weft_scf_if_op;
  if (weft_op_is(op, &weft_hop_while_loop_op)) return &weft_scf_while_op;
  if (weft_op_is(op, &weft_hop_condition_op)) return &weft_scf_condition_op;
  return weft_op_is(op, &weft_hop_yield_op) && counterpart(weft_op_parent(op)) ? &weft_scf_yield_op
                                                                               : NULL;
}

static void lower(WeftRewriter *rw, WeftOp *op, const WeftOpDef *def) {
  WeftBuilder *b = weft_rewriter_before(rw, op);
  bool has_predicate = def == &weft_scf_if_op || def == &weft_scf_condition_op;
  if (has_predicate && weft_type_is_tensor(weft_op_operand_type(op, 0)))
    weft_op_set_operand(op, 0, weft_nd_item(b, weft_op_operand(op, 0)));
  WeftOp *lowered =
      WEFT_BUILD(b, *def, .operands = weft_op_operand_values(rw->scratch, op),
                 .types = weft_op_result_types(rw->scratch, op), .extra_attrs = op->extra_attrs);
  for (size_t region = 0; region < op->num_regions; region++)
    weft_region_take_blocks(weft_op_region(lowered, region), weft_op_region(op, region));
  weft_rewriter_replace_op(rw, op, lowered);
}

static WeftStatus lower_control_flow(WeftPass *pass, WEFT_UNUSED const void *options) {
  WEFT_FOR_NESTED_OPS_SAFE (op, pass->op)
    if (counterpart(op)) lower(pass->rewriter, op, counterpart(op));
  return WEFT_OK;
}

const WeftPassDef weft_lower_control_flow_pass = {
    .name = "lower-control-flow",
    .doc = "Turns hop.cond and hop.while_loop into scf, reading tensor predicates on the host.",
    .run = lower_control_flow,
};
