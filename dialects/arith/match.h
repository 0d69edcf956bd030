// The vocabulary of arith's folds and patterns. A constant here is a number, or a vector or tensor
// that repeats one. The driver keeps the constant of a commutative op on its right.
#ifndef WEFT_ARITH_MATCH_H
#define WEFT_ARITH_MATCH_H

#include "scalar/tables.h"

static inline WeftValue *lhs(const WeftOp *op) { return weft_op_operand(op, 0); }
static inline WeftValue *rhs(const WeftOp *op) { return weft_op_operand(op, 1); }
static inline const WeftType *type_of(const WeftOp *op) { return weft_op_result_type(op, 0); }

static inline uint32_t element_width(const WeftType *type) {
  return weft_type_element(type)->width;
}

// The op of arith, such as `addi`, that defines a value; or NULL.
#define DEFINED_BY(value, name) weft_value_defined_by(value, &weft_arith_##name##_op)

// The operand of a binary op beside `value`, or NULL if `value` is none. `op` may be NULL.
static inline WeftValue *other_operand(const WeftOp *op, const WeftValue *value) {
  return !op ? NULL : lhs(op) == value ? rhs(op) : rhs(op) == value ? lhs(op) : NULL;
}

bool attr_repeats(const WeftAttr *attr, WeftBits *bits);

// Whether `value` is a constant of up to 128 bits, and which.
static inline bool constant_bits(const WeftValue *value, WeftBits *bits) {
  const WeftAttr *attr = weft_value_constant(value);
  return attr && attr_repeats(attr, bits);
}

// Whether `value` is the constant `number`, truncated to its type.
static inline bool is_int(const WeftValue *value, WeftSignedBits number) {
  WeftBits bits;
  return constant_bits(value, &bits) &&
         bits == weft_bits_truncate(number, element_width(value->type));
}

// Whether `value` is exactly the constant `number`: zeros differ by sign, and NaN is any NaN.
bool is_float(const WeftValue *value, double number);

// x, if `value` is xori(x, -1); else NULL.
static inline WeftValue *complemented(const WeftValue *value) {
  const WeftOp *op = DEFINED_BY(value, xori);
  return op && is_int(rhs(op), -1) ? lhs(op) : NULL;
}

static inline WeftFold folds_to(WeftValue *value) { return (WeftFold){.value = value}; }

// No constant has a dynamic shape, so such an op stays.
static inline WeftFold folds_to_int(const WeftOp *op, int64_t number) {
  return (WeftFold){.attr = weft_type_is_static(type_of(op)) ? weft_attr_int(type_of(op), number)
                                                             : NULL};
}

static inline WeftValue *build_bits(WeftRewriter *rw, const WeftType *type, WeftBits bits) {
  return weft_arith_constant(rw->builder, weft_attr_from_bits(type, bits));
}

// Builds an op like `op`, with its flags and result type, on other operands.
WeftValue *build_alike(WeftRewriter *rw, const WeftOp *op, WeftValues operands);

static inline bool replace(WeftRewriter *rw, WeftOp *op, WeftValue *value) {
  weft_rewriter_replace(rw, op, value);
  return true;
}

// The integer extension that defines both operands of `op`, from one type; or NULL.
const WeftOpDef *common_extension(const WeftOp *op);

// The operand of the op that defines `value`.
static inline WeftValue *source_of(const WeftValue *value) { return lhs(weft_value_op(value)); }

#endif
