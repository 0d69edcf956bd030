// MLIR's cf dialect: branches between blocks, and assertions.
#ifndef WEFT_DIALECT_CF_H
#define WEFT_DIALECT_CF_H

#include <weft/builder.h>

WEFT_BEGIN_DECLS

extern const WeftDialectDef weft_cf_dialect;
extern const WeftOpDef weft_cf_assert_op, weft_cf_br_op, weft_cf_cond_br_op, weft_cf_switch_op;

static inline WeftString weft_cf_assert_message(const WeftOp *op) {
  return weft_op_attr(op, 0)->string;
}

// The successor that a cf.switch takes when its flag has these bits; 0 is the default.
size_t weft_cf_switch_successor(const WeftOp *op, WeftBits flag);

WeftOp *weft_cf_assert(WeftBuilder *b, WeftValue *condition, const char *message);
WeftOp *weft_cf_br(WeftBuilder *b, WeftBlock *target, WeftValues arguments);
WeftOp *weft_cf_cond_br(WeftBuilder *b, WeftValue *condition, WeftBlock *if_true,
                        WeftValues true_arguments, WeftBlock *if_false, WeftValues false_arguments);

WEFT_END_DECLS

#endif
