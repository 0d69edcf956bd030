#include "arith/match.h"

#include <math.h>

bool attr_repeats(const WeftAttr *attr, WeftBits *bits) {
  bool is_splat = attr->kind == WEFT_ATTR_DENSE && attr->dense.count == 1;
  if (!is_splat && attr->kind != WEFT_ATTR_INTEGER && attr->kind != WEFT_ATTR_FLOAT) return false;
  const WeftType *element = weft_type_element(attr->type);
  if (!weft_type_is_scalar(element) || element->width > 128) return false;
  *bits = is_splat ? weft_attr_element_bits(attr, 0) : weft_attr_bits(attr);
  return true;
}

bool is_float(const WeftValue *value, double number) {
  WeftBits bits;
  if (!constant_bits(value, &bits)) return false;
  WeftFloatFormat format = weft_type_element(value->type)->format;
  double actual = weft_float_to_double(format, bits);
  if (isnan(number)) return isnan(actual);
  // The first test tells a format that lacks `number`; the second, one wider than a double.
  return actual == number && bits == weft_float_from_double(format, number);
}

WeftValue *build_alike(WeftRewriter *rw, const WeftOp *op, WeftValues operands) {
  WeftOpSpec spec = {.operands = operands, .type = type_of(op)};
  for (unsigned i = 0; i < op->info->attr_count; i++) spec.attrs[i] = weft_op_attr(op, i);
  return weft_op_result(weft_build(rw->builder, weft_op_def(op), &spec), 0);
}

const WeftOpDef *common_extension(const WeftOp *op) {
  const WeftOp *first = weft_value_op(lhs(op));
  if (!weft_op_is(first, &weft_arith_extsi_op) && !weft_op_is(first, &weft_arith_extui_op))
    return NULL;
  const WeftOp *second = weft_value_defined_by(rhs(op), weft_op_def(first));
  return second && lhs(first)->type == lhs(second)->type ? weft_op_def(first) : NULL;
}
