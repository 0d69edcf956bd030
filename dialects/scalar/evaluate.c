#include "scalar/evaluate.h"

#include <weft/dialect/arith.h>
#include <weft/dialect/math.h>

WeftScalarCode weft_scalar_code(const WeftOp *op) {
  const WeftDialectDef *dialect = op ? op->info->dialect : NULL;
  if (dialect != &weft_arith_dialect && dialect != &weft_math_dialect) return WEFT_NOT_SCALAR_OP;
  return (WeftScalarCode)(intptr_t)weft_op_def(op)->data;
}

const WeftOpDef *weft_scalar_def(WeftScalarCode code) {
#define ARITH_ROW(CODE, name) [WEFT_ARITH_##CODE] = &weft_arith_##name##_op,
#define MATH_ROW(CODE, name) [WEFT_MATH_##CODE] = &weft_math_##name##_op,
  static const WeftOpDef *const defs[] = {WEFT_ARITH_OPS(ARITH_ROW) WEFT_MATH_OPS(MATH_ROW)};
  return defs[code];
}

WeftScalarOp weft_scalar_describe(const WeftOp *op) {
  // A predicate or a rounding mode is the only integer attribute, and comes first.
  const WeftAttr *mode = op->info->attr_count ? weft_op_attr(op, 0) : NULL;
  return (WeftScalarOp){
      .code = weft_scalar_code(op),
      .mode = mode && mode->kind == WEFT_ATTR_INTEGER ? (int)weft_attr_int_value(mode) : 0,
      .first = weft_type_element(weft_op_operand_type(op, 0)),
      .last = weft_type_element(weft_op_operand_type(op, op->num_operands - 1)),
      .result = weft_type_element(weft_op_result_type(op, 0)),
  };
}

static bool fits_bits(const WeftType *type) {
  return weft_type_is_scalar(type) && type->width <= 128;
}

static bool needs_doubles(WeftScalarCode code) {
#define CASE(CODE, name) case WEFT_MATH_##CODE:
  switch (code) {
    WEFT_MATH_LIBM_OPS(CASE)
    WEFT_MATH_OTHER_OPS(CASE)
  case WEFT_MATH_RSQRT:
  case WEFT_MATH_ATAN2:
  case WEFT_MATH_POWF:
  case WEFT_MATH_FPOWI: return true;
  default: return false;
  }
}

bool weft_scalar_can_evaluate(const WeftScalarOp *op) {
  return op->code && fits_bits(op->first) && fits_bits(op->last) && fits_bits(op->result) &&
         !(op->first->width > 64 && needs_doubles(op->code));
}

bool weft_scalar_evaluate(const WeftScalarOp *op, const WeftBits *operands, WeftBits *results) {
  if (op->code == WEFT_ARITH_SELECT || op->code == WEFT_ARITH_BITCAST) {
    results[0] = op->code == WEFT_ARITH_BITCAST ? operands[0] : operands[operands[0] ? 1 : 2];
    return true;
  }
  bool has_float = weft_type_is_float(op->first) || weft_type_is_float(op->result);
  if (!(has_float ? evaluate_floats : evaluate_integers)(op, operands, results)) return false;
  results[0] = weft_bits_truncate(results[0], op->result->width);
  return true;
}
