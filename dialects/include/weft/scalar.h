// The ops of arith and math as functions on the bits of scalars. Folds and the reference
// interpreter both compute through weft_scalar_evaluate, so each op's arithmetic is written once.
#ifndef WEFT_SCALAR_H
#define WEFT_SCALAR_H

#include <weft/builder.h>

WEFT_BEGIN_DECLS

// The ops, by the form of their builders. Each row is X(CODE, name).
// clang-format off
#define WEFT_ARITH_BINARY_OPS(X)                                                                   \
  X(ADDI, addi) X(SUBI, subi) X(MULI, muli) X(DIVSI, divsi) X(DIVUI, divui)                        \
  X(CEILDIVSI, ceildivsi) X(CEILDIVUI, ceildivui) X(FLOORDIVSI, floordivsi)                        \
  X(REMSI, remsi) X(REMUI, remui) X(ANDI, andi) X(ORI, ori) X(XORI, xori)                          \
  X(SHLI, shli) X(SHRSI, shrsi) X(SHRUI, shrui)                                                    \
  X(MAXSI, maxsi) X(MAXUI, maxui) X(MINSI, minsi) X(MINUI, minui)                                  \
  X(ADDF, addf) X(SUBF, subf) X(MULF, mulf) X(DIVF, divf) X(REMF, remf)                            \
  X(MAXIMUMF, maximumf) X(MINIMUMF, minimumf) X(MAXNUMF, maxnumf) X(MINNUMF, minnumf)
#define WEFT_ARITH_CAST_OPS(X)                                                                     \
  X(EXTSI, extsi) X(EXTUI, extui) X(TRUNCI, trunci) X(EXTF, extf) X(TRUNCF, truncf)                \
  X(SITOFP, sitofp) X(UITOFP, uitofp) X(FPTOSI, fptosi) X(FPTOUI, fptoui)                          \
  X(INDEX_CAST, index_cast) X(INDEX_CASTUI, index_castui) X(BITCAST, bitcast)
#define WEFT_ARITH_OTHER_OPS(X)                                                                    \
  X(NEGF, negf) X(CMPI, cmpi) X(CMPF, cmpf) X(SELECT, select) X(ADDUI_EXTENDED, addui_extended)    \
  X(MULSI_EXTENDED, mulsi_extended) X(MULUI_EXTENDED, mului_extended)                              \
  X(SCALING_EXTF, scaling_extf) X(SCALING_TRUNCF, scaling_truncf)
#define WEFT_ARITH_OPS(X) WEFT_ARITH_BINARY_OPS(X) WEFT_ARITH_CAST_OPS(X) WEFT_ARITH_OTHER_OPS(X)

// These have the names of their functions in C's <math.h>.
#define WEFT_MATH_LIBM_OPS(X)                                                                      \
  X(ACOS, acos) X(ACOSH, acosh) X(ASIN, asin) X(ASINH, asinh) X(ATAN, atan) X(ATANH, atanh)        \
  X(CBRT, cbrt) X(CEIL, ceil) X(COS, cos) X(COSH, cosh) X(ERF, erf) X(ERFC, erfc) X(EXP, exp)      \
  X(EXP2, exp2) X(EXPM1, expm1) X(FLOOR, floor) X(LOG, log) X(LOG10, log10) X(LOG1P, log1p)        \
  X(LOG2, log2) X(ROUND, round) X(ROUNDEVEN, roundeven) X(SIN, sin) X(SINH, sinh) X(SQRT, sqrt)    \
  X(TAN, tan) X(TANH, tanh) X(TRUNC, trunc)
#define WEFT_MATH_UNARY_OPS(X)                                                                     \
  WEFT_MATH_LIBM_OPS(X) X(RSQRT, rsqrt) X(ABSF, absf)                                              \
  X(ISFINITE, isfinite) X(ISINF, isinf) X(ISNAN, isnan) X(ISNORMAL, isnormal)                      \
  X(ABSI, absi) X(CTLZ, ctlz) X(CTTZ, cttz) X(CTPOP, ctpop)
#define WEFT_MATH_BINARY_OPS(X)                                                                    \
  X(ATAN2, atan2) X(COPYSIGN, copysign) X(POWF, powf) X(FPOWI, fpowi) X(IPOWI, ipowi)
#define WEFT_MATH_OTHER_OPS(X) X(FMA, fma) X(CLAMPF, clampf) X(SINCOS, sincos)
#define WEFT_MATH_OPS(X) WEFT_MATH_UNARY_OPS(X) WEFT_MATH_BINARY_OPS(X) WEFT_MATH_OTHER_OPS(X)

// A code for each of them, to switch on: WEFT_ARITH_ADDI, WEFT_MATH_EXP.
#define WEFT_ARITH_CODE(CODE, name) WEFT_ARITH_##CODE,
#define WEFT_MATH_CODE(CODE, name) WEFT_MATH_##CODE,
typedef enum WeftScalarCode {
  WEFT_NOT_SCALAR_OP, // any other op, arith.constant included
  WEFT_ARITH_OPS(WEFT_ARITH_CODE)
  WEFT_MATH_OPS(WEFT_MATH_CODE)
  WEFT_SCALAR_CODE_COUNT
} WeftScalarCode;
#undef WEFT_ARITH_CODE
#undef WEFT_MATH_CODE
// clang-format on

typedef enum WeftCmpI {
  WEFT_CMPI_EQ,
  WEFT_CMPI_NE,
  WEFT_CMPI_SLT,
  WEFT_CMPI_SLE,
  WEFT_CMPI_SGT,
  WEFT_CMPI_SGE,
  WEFT_CMPI_ULT,
  WEFT_CMPI_ULE,
  WEFT_CMPI_UGT,
  WEFT_CMPI_UGE,
} WeftCmpI;

// If an operand is NaN, the ordered (O) predicates are false and the unordered (U) ones true.
typedef enum WeftCmpF {
  WEFT_CMPF_FALSE,
  WEFT_CMPF_OEQ,
  WEFT_CMPF_OGT,
  WEFT_CMPF_OGE,
  WEFT_CMPF_OLT,
  WEFT_CMPF_OLE,
  WEFT_CMPF_ONE,
  WEFT_CMPF_ORD,
  WEFT_CMPF_UEQ,
  WEFT_CMPF_UGT,
  WEFT_CMPF_UGE,
  WEFT_CMPF_ULT,
  WEFT_CMPF_ULE,
  WEFT_CMPF_UNE,
  WEFT_CMPF_UNO,
  WEFT_CMPF_TRUE,
} WeftCmpF;

// `op` may be NULL.
WeftScalarCode weft_scalar_code(const WeftOp *op);
const WeftOpDef *weft_scalar_def(WeftScalarCode code);

enum { WEFT_SCALAR_MAX_OPERANDS = 3, WEFT_SCALAR_MAX_RESULTS = 2 };

// What an op does to one element.
typedef struct WeftScalarOp {
  WeftScalarCode code;
  int mode;               // a WeftCmpI, a WeftCmpF or a truncation's WeftRounding; else 0
  const WeftType *first;  // the element type of the first operand,
  const WeftType *last;   // of the last,
  const WeftType *result; // and of the first result
} WeftScalarOp;

WeftScalarOp weft_scalar_describe(const WeftOp *op);

// An op whose operands and result all have the scalar type `type`.
static inline WeftScalarOp weft_scalar_op(WeftScalarCode code, const WeftType *type) {
  WeftScalarOp op = {code, 0, type, type, type};
  return op;
}

// Whether weft_scalar_evaluate takes the op. It takes no integer of over 128 bits, and no f80 or
// f128 in math's transcendental functions.
bool weft_scalar_can_evaluate(const WeftScalarOp *op);

// Returns false if the result is undefined: on integer division by zero or overflow in it, a shift
// by the width or more, or a float outside its integer's range. Flags such as `nsw` are ignored.
// Floats round once, to their type; transcendentals are libm's in double precision, then rounded.
bool weft_scalar_evaluate(const WeftScalarOp *op, const WeftBits *operands, WeftBits *results);

WEFT_END_DECLS

#endif
