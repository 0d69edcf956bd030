// What the tables of arith and math are made of. An op's table is its name and doc, one of the
// families below for its fields and format, and then its own traits and hooks.
#ifndef WEFT_SCALAR_TABLES_H
#define WEFT_SCALAR_TABLES_H

#include <weft/dialect/arith.h>
#include <weft/ir.h>

// Each also admits vectors and tensors of such elements.
extern const WeftTypeConstraint int_like, fixed_int_like, float_like, bool_like;
extern const WeftAttrConstraint fastmath_kind, overflow_kind;

// The result has the shape of the first operand, in i1.
bool infer_bools(WeftInference *inference);
WeftStatus verify_bools(WeftOp *op);

// With default attributes. A NULL `type` is inferred.
WeftValue *build_scalar_op(WeftBuilder *b, const WeftOpDef *def, WeftValues operands,
                           const WeftType *type);

// Folds an op of one result whose operands are all constants.
WeftFold fold_constants(WeftOp *op);
// The same, as a pattern, for an op of two results.
bool fold_constant_pair(WeftRewriter *rw, WeftOp *op);

#define SCALAR_OP(dialect, code, op, text, ...)                                                    \
  const WeftOpDef weft_##dialect##_##op##_op = {                                                   \
      .name = #dialect "." #op, .doc = text, .data = WEFT_KEY(code), __VA_ARGS__}
#define ARITH_OP(CODE, ...) SCALAR_OP(arith, WEFT_ARITH_##CODE, __VA_ARGS__)
#define MATH_OP(CODE, ...) SCALAR_OP(math, WEFT_MATH_##CODE, __VA_ARGS__)

enum {
  MAPS = WEFT_PURE | WEFT_ELEMENTWISE,
  UNIFORM = MAPS | WEFT_SAME_TYPES,
  COMMUTES = UNIFORM | WEFT_COMMUTATIVE,
};

#define FASTMATH_FIELD {"fastmath", &fastmath_kind, .default_value = "#arith.fastmath<none>"}
#define OVERFLOW_FIELD {"overflowFlags", &overflow_kind, .default_value = "#arith.overflow<none>"}
#define FASTMATH_FORMAT " (`fastmath` `` $fastmath^)?"
#define OVERFLOW_FORMAT " (`overflow` `` $overflowFlags^)?"
#define TYPE_FORMAT " attr-dict `:` type($result)"

#define UNARY(type, flags)                                                                         \
  .operands = {{"operand", &(type)}}, .results = {{"result", &(type)}},                            \
  .format = "$operand" flags TYPE_FORMAT
#define BINARY(type, flags)                                                                        \
  .operands = {{"lhs", &(type)}, {"rhs", &(type)}}, .results = {{"result", &(type)}},              \
  .format = "$lhs `,` $rhs" flags TYPE_FORMAT

#define INT_UNARY UNARY(int_like, "")
#define INT_BINARY BINARY(int_like, "")
#define WRAPPING_BINARY BINARY(int_like, OVERFLOW_FORMAT), .attrs = {OVERFLOW_FIELD}
#define EXACT_BINARY                                                                               \
  BINARY(int_like, " (`exact` $isExact^)?"), .attrs = {{"isExact", &weft_unit_attr, WEFT_OPTIONAL}}
#define FLOAT_UNARY UNARY(float_like, FASTMATH_FORMAT), .attrs = {FASTMATH_FIELD}
#define FLOAT_BINARY BINARY(float_like, FASTMATH_FORMAT), .attrs = {FASTMATH_FIELD}

#endif
