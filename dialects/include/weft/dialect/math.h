// MLIR's math dialect: functions of scalars, and of each element of vectors and tensors.
//
// Each op that <weft/scalar.h> lists has a table, such as weft_math_exp_op. Unary and binary ops
// have builders of these forms:
//
//   WeftValue *weft_math_exp(WeftBuilder *b, WeftValue *operand);
//   WeftValue *weft_math_powf(WeftBuilder *b, WeftValue *lhs, WeftValue *rhs);
#ifndef WEFT_DIALECT_MATH_H
#define WEFT_DIALECT_MATH_H

#include <weft/scalar.h>

WEFT_BEGIN_DECLS

extern const WeftDialectDef weft_math_dialect;

#define WEFT_DECLARE(CODE, name) extern const WeftOpDef weft_math_##name##_op;
WEFT_MATH_OPS(WEFT_DECLARE)
#undef WEFT_DECLARE

#define WEFT_DECLARE(CODE, name) WeftValue *weft_math_##name(WeftBuilder *b, WeftValue *operand);
WEFT_MATH_UNARY_OPS(WEFT_DECLARE)
#undef WEFT_DECLARE

#define WEFT_DECLARE(CODE, name)                                                                   \
  WeftValue *weft_math_##name(WeftBuilder *b, WeftValue *lhs, WeftValue *rhs);
WEFT_MATH_BINARY_OPS(WEFT_DECLARE)
#undef WEFT_DECLARE

// x * y + z
WeftValue *weft_math_fma(WeftBuilder *b, WeftValue *x, WeftValue *y, WeftValue *z);

WEFT_END_DECLS

#endif
