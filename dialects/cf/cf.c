// The dialect, its builders, and its ops but for cf.switch.
#include <weft/dialect/arith.h>

#include "cf/branches.h"

static bool drop_true_assertion(WeftRewriter *rw, WeftOp *op) {
  const WeftAttr *condition = weft_value_constant(weft_op_operand(op, 0));
  if (condition != weft_attr_bool(rw->ctx, true)) return false;
  weft_rewriter_erase(rw, op);
  return true;
}

const WeftOpDef weft_cf_assert_op = {
    .name = "cf.assert",
    .doc = "Ends the run with a message unless a condition holds.",
    .operands = {{"arg", &weft_only_i1}},
    .attrs = {{"msg", &weft_string_attr}},
    .traits = WEFT_GUARD,
    .format = "$arg `,` $msg attr-dict",
    .patterns = {drop_true_assertion},
};

const WeftOpDef weft_cf_br_op = {
    .name = "cf.br",
    .doc = "Goes to a block.",
    .operands = {{"destOperands", .flags = WEFT_VARIADIC}},
    .successors = {{"dest", "destOperands"}},
    .traits = WEFT_PURE | WEFT_TERMINATOR,
    .format = "$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict",
    .patterns = {merge_with_successor, skip_forwarding_blocks, REGION_PATTERNS},
};

static WeftStatus verify_weights(WeftOp *op) {
  const WeftAttr *weights = weft_op_attr(op, 0);
  if (!weights || !weights->dense.count) return WEFT_OK;
  if (weights->dense.count != 2)
    return weft_op_error(op, "needs 2 branch weights, but has %zu", weights->dense.count);
  if (!weft_attr_element_bits(weights, 0) && !weft_attr_element_bits(weights, 1))
    return weft_op_error(op, "branch weights cannot both be zero");
  return WEFT_OK;
}

const WeftOpDef weft_cf_cond_br_op = {
    .name = "cf.cond_br",
    .doc = "Goes to one of two blocks.",
    .operands = {[FLAG] = {"condition", &weft_only_i1},
                 [FIRST_ARGUMENTS] = {"trueDestOperands", .flags = WEFT_VARIADIC},
                 [OTHER_ARGUMENTS] = {"falseDestOperands", .flags = WEFT_VARIADIC}},
    .attrs = {{"branch_weights", &weft_i32_array, WEFT_OPTIONAL}},
    .successors = {{"trueDest", "trueDestOperands"}, {"falseDest", "falseDestOperands"}},
    .traits = WEFT_PURE | WEFT_TERMINATOR,
    .format = "$condition (`weights` `(` $branch_weights^ `)`)? `,` "
              "$trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,` "
              "$falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict",
    .verify = verify_weights,
    .patterns = {take_known_exit, skip_forwarding_blocks, merge_equal_exits, select_arguments,
                 propagate_branch_condition, REGION_PATTERNS},
};

const WeftDialectDef weft_cf_dialect = {
    .name = "cf",
    .doc = "Branches between blocks, and assertions.",
    .ops =
        WEFT_OP_LIST(&weft_cf_assert_op, &weft_cf_br_op, &weft_cf_cond_br_op, &weft_cf_switch_op),
    .needs = WEFT_DIALECT_LIST(&weft_arith_dialect),
};

WeftOp *weft_cf_assert(WeftBuilder *b, WeftValue *condition, const char *message) {
  return WEFT_BUILD(b, weft_cf_assert_op, .operands = WEFT_VALUES(condition),
                    .attrs = {weft_attr_cstring(b->ctx, message)});
}

WeftOp *weft_cf_br(WeftBuilder *b, WeftBlock *target, WeftValues arguments) {
  return WEFT_BUILD(b, weft_cf_br_op, .operands = arguments, .successors = WEFT_BLOCKS(target));
}

WeftOp *weft_cf_cond_br(WeftBuilder *b, WeftValue *condition, WeftBlock *if_true,
                        WeftValues true_arguments, WeftBlock *if_false,
                        WeftValues false_arguments) {
  return WEFT_BUILD(b, weft_cf_cond_br_op,
                    .groups = {WEFT_VALUES(condition), true_arguments, false_arguments},
                    .successors = WEFT_BLOCKS(if_true, if_false));
}
