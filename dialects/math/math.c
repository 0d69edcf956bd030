#include <weft/dialect/math.h>

#include "scalar/tables.h"

#define FLOAT_FUNCTION FLOAT_UNARY, .traits = UNIFORM, .fold = fold_constants
MATH_OP(ABSF, absf, "The absolute value of a float.", FLOAT_FUNCTION);
MATH_OP(ACOS, acos, "The inverse cosine.", FLOAT_FUNCTION);
MATH_OP(ACOSH, acosh, "The inverse hyperbolic cosine.", FLOAT_FUNCTION);
MATH_OP(ASIN, asin, "The inverse sine.", FLOAT_FUNCTION);
MATH_OP(ASINH, asinh, "The inverse hyperbolic sine.", FLOAT_FUNCTION);
MATH_OP(ATAN, atan, "The inverse tangent.", FLOAT_FUNCTION);
MATH_OP(ATANH, atanh, "The inverse hyperbolic tangent.", FLOAT_FUNCTION);
MATH_OP(CBRT, cbrt, "The cube root.", FLOAT_FUNCTION);
MATH_OP(CEIL, ceil, "Rounds up to a whole number.", FLOAT_FUNCTION);
MATH_OP(COS, cos, "The cosine.", FLOAT_FUNCTION);
MATH_OP(COSH, cosh, "The hyperbolic cosine.", FLOAT_FUNCTION);
MATH_OP(ERF, erf, "The error function.", FLOAT_FUNCTION);
MATH_OP(ERFC, erfc, "1 - erf(x), accurate for large x.", FLOAT_FUNCTION);
MATH_OP(EXP, exp, "e to the power of x.", FLOAT_FUNCTION);
MATH_OP(EXP2, exp2, "2 to the power of x.", FLOAT_FUNCTION);
MATH_OP(EXPM1, expm1, "exp(x) - 1, accurate near zero.", FLOAT_FUNCTION);
MATH_OP(FLOOR, floor, "Rounds down to a whole number.", FLOAT_FUNCTION);
MATH_OP(LOG, log, "The natural logarithm.", FLOAT_FUNCTION);
MATH_OP(LOG10, log10, "The logarithm to base 10.", FLOAT_FUNCTION);
MATH_OP(LOG1P, log1p, "log(1 + x), accurate near zero.", FLOAT_FUNCTION);
MATH_OP(LOG2, log2, "The logarithm to base 2.", FLOAT_FUNCTION);
MATH_OP(ROUND, round, "Rounds to a whole number, with ties away from zero.", FLOAT_FUNCTION);
MATH_OP(ROUNDEVEN, roundeven, "Rounds to a whole number, with ties to even.", FLOAT_FUNCTION);
MATH_OP(RSQRT, rsqrt, "1 / sqrt(x).", FLOAT_FUNCTION);
MATH_OP(SIN, sin, "The sine.", FLOAT_FUNCTION);
MATH_OP(SINH, sinh, "The hyperbolic sine.", FLOAT_FUNCTION);
MATH_OP(SQRT, sqrt, "The square root.", FLOAT_FUNCTION);
MATH_OP(TAN, tan, "The tangent.", FLOAT_FUNCTION);
MATH_OP(TANH, tanh, "The hyperbolic tangent.", FLOAT_FUNCTION);
MATH_OP(TRUNC, trunc, "Rounds toward zero to a whole number.", FLOAT_FUNCTION);

#define OF_TWO_FLOATS FLOAT_BINARY, .traits = UNIFORM, .fold = fold_constants
MATH_OP(ATAN2, atan2, "The angle of the point (x, y) = (rhs, lhs).", OF_TWO_FLOATS);
MATH_OP(COPYSIGN, copysign, "The magnitude of `lhs` with the sign of `rhs`.", OF_TWO_FLOATS);
MATH_OP(POWF, powf, "A float to the power of a float.", OF_TWO_FLOATS);

#define OF_THREE_FLOATS(a, b, c, operands_format)                                                  \
  .operands = {{a, &float_like}, {b, &float_like}, {c, &float_like}}, .attrs = {FASTMATH_FIELD},   \
  .results = {{"result", &float_like}}, .traits = UNIFORM,                                         \
  .format = operands_format FASTMATH_FORMAT TYPE_FORMAT, .fold = fold_constants
MATH_OP(FMA, fma, "a * b + c, rounded once.", OF_THREE_FLOATS("a", "b", "c", "$a `,` $b `,` $c"));
MATH_OP(CLAMPF, clampf, "Limits a float to a range.",
        OF_THREE_FLOATS("value", "min", "max", "$value `to` ` ` `[` $min `,` $max `]`"));

#define FLOAT_TEST                                                                                 \
  .operands = {{"operand", &float_like}}, .attrs = {FASTMATH_FIELD},                               \
  .results = {{"result", &bool_like}}, .traits = MAPS,                                             \
  .format = "$operand attr-dict `:` type($operand)", .infer = infer_bools, .verify = verify_bools, \
  .fold = fold_constants
MATH_OP(ISFINITE, isfinite, "Whether a float is neither infinite nor NaN.", FLOAT_TEST);
MATH_OP(ISINF, isinf, "Whether a float is infinite.", FLOAT_TEST);
MATH_OP(ISNAN, isnan, "Whether a float is NaN.", FLOAT_TEST);
MATH_OP(ISNORMAL, isnormal, "Whether a float is finite, and neither zero nor subnormal.",
        FLOAT_TEST);

#define INT_FUNCTION INT_UNARY, .traits = UNIFORM, .fold = fold_constants
MATH_OP(ABSI, absi, "The absolute value of a signed integer.", INT_FUNCTION);
MATH_OP(CTLZ, ctlz, "Counts the zeros above the highest set bit.", INT_FUNCTION);
MATH_OP(CTTZ, cttz, "Counts the zeros below the lowest set bit.", INT_FUNCTION);
MATH_OP(CTPOP, ctpop, "Counts the set bits.", INT_FUNCTION);

static WeftStatus verify_fpowi(WeftOp *op) {
  const WeftType *base = weft_op_operand_type(op, 0), *exponent = weft_op_operand_type(op, 1);
  if (weft_type_shapes_compatible(base, exponent)) return WEFT_OK;
  return weft_op_error(op, "the exponent must have the shape of %s, but is %s",
                       weft_type_text(base), weft_type_text(exponent));
}

MATH_OP(IPOWI, ipowi, "A signed integer to the power of another.", INT_BINARY, .traits = UNIFORM,
        .fold = fold_constants);
MATH_OP(FPOWI, fpowi, "A float to the power of a signed integer.",
        .operands = {{"lhs", &float_like}, {"rhs", &int_like}}, .attrs = {FASTMATH_FIELD},
        .results = {{"result", &float_like, .same_as = "lhs"}}, .traits = MAPS,
        .format = "$lhs `,` $rhs" FASTMATH_FORMAT " attr-dict `:` type($lhs) `,` type($rhs)",
        .verify = verify_fpowi, .fold = fold_constants);
MATH_OP(SINCOS, sincos, "The sine and the cosine.", .operands = {{"operand", &float_like}},
        .attrs = {FASTMATH_FIELD}, .results = {{"sin", &float_like}, {"cos", &float_like}},
        .traits = UNIFORM, .format = "$operand" FASTMATH_FORMAT " attr-dict `:` type($operand)",
        .patterns = {fold_constant_pair});

#define ADDRESS(CODE, name) &weft_math_##name##_op,

const WeftDialectDef weft_math_dialect = {
    .name = "math",
    .doc = "Mathematical functions, of scalars and of each element of vectors and tensors.",
    .ops = (const WeftOpDef *const[]){WEFT_MATH_OPS(ADDRESS) NULL},
    .needs = WEFT_DIALECT_LIST(&weft_arith_dialect),
};

#define DEFINE_UNARY(CODE, name)                                                                   \
  WeftValue *weft_math_##name(WeftBuilder *b, WeftValue *operand) {                                \
    return build_scalar_op(b, &weft_math_##name##_op, WEFT_VALUES(operand), NULL);                 \
  }
WEFT_MATH_UNARY_OPS(DEFINE_UNARY)

#define DEFINE_BINARY(CODE, name)                                                                  \
  WeftValue *weft_math_##name(WeftBuilder *b, WeftValue *lhs, WeftValue *rhs) {                    \
    return build_scalar_op(b, &weft_math_##name##_op, WEFT_VALUES(lhs, rhs), lhs->type);           \
  }
WEFT_MATH_BINARY_OPS(DEFINE_BINARY)

WeftValue *weft_math_fma(WeftBuilder *b, WeftValue *x, WeftValue *y, WeftValue *z) {
  return build_scalar_op(b, &weft_math_fma_op, WEFT_VALUES(x, y, z), x->type);
}
