// Float arithmetic. Formats of up to 64 bits compute in double and then round: a double has over
// twice the precision of each narrower one, so for + - * / and sqrt that equals rounding once.
#include "scalar/evaluate.h"

#include <math.h>

static WeftFloatClass classify(const WeftType *type, WeftBits bits) {
  return weft_float_unpack(type->format, bits).category;
}

static bool is_nan(const WeftType *type, WeftBits bits) {
  return classify(type, bits) == WEFT_CLASS_NAN;
}

static bool is_negative(const WeftType *type, WeftBits bits) {
  return weft_float_unpack(type->format, bits).negative;
}

// Changes only the sign bit, even of a NaN, where the format has both signs of that value.
static WeftBits with_sign(const WeftType *type, WeftBits bits, bool negative) {
  WeftFloatParts parts = weft_float_unpack(type->format, bits);
  if (parts.negative == negative) return bits;
  if (weft_float_info(type->format)->specials == WEFT_SPECIALS_IEEE)
    return bits ^ (WeftBits)1 << (type->width - 1);
  parts.negative = negative;
  return weft_float_pack(type->format, parts, WEFT_ROUND_NEAREST_EVEN);
}

// Orders numbers as they order, with -0 at -1 and +0 at 0.
static WeftSignedBits rank(const WeftType *type, WeftBits bits) {
  if (!is_negative(type, bits)) return (WeftSignedBits)bits;
  return -(WeftSignedBits)weft_bits_truncate(bits, type->width - 1) - 1;
}

static bool compare(WeftCmpF predicate, const WeftType *type, WeftBits a, WeftBits b) {
  if (is_nan(type, a) || is_nan(type, b)) return predicate >= WEFT_CMPF_UEQ;
  bool equal =
      a == b || (classify(type, a) == WEFT_CLASS_ZERO && classify(type, b) == WEFT_CLASS_ZERO);
  bool less = !equal && rank(type, a) < rank(type, b);
  switch (predicate) {
  case WEFT_CMPF_OEQ:
  case WEFT_CMPF_UEQ: return equal;
  case WEFT_CMPF_OGT:
  case WEFT_CMPF_UGT: return !equal && !less;
  case WEFT_CMPF_OGE:
  case WEFT_CMPF_UGE: return !less;
  case WEFT_CMPF_OLT:
  case WEFT_CMPF_ULT: return less;
  case WEFT_CMPF_OLE:
  case WEFT_CMPF_ULE: return less || equal;
  case WEFT_CMPF_ONE:
  case WEFT_CMPF_UNE: return !equal;
  default: return predicate == WEFT_CMPF_ORD || predicate == WEFT_CMPF_TRUE;
  }
}

static WeftBits extremum(WeftScalarCode code, const WeftType *type, WeftBits a, WeftBits b) {
  bool spreads_nan = code == WEFT_ARITH_MAXIMUMF || code == WEFT_ARITH_MINIMUMF;
  if (is_nan(type, a)) return spreads_nan ? a : b;
  if (is_nan(type, b)) return spreads_nan ? b : a;
  bool wants_larger = code == WEFT_ARITH_MAXIMUMF || code == WEFT_ARITH_MAXNUMF;
  return (rank(type, a) > rank(type, b)) == wants_larger ? a : b;
}

static WeftBits from_integer(const WeftScalarOp *op, WeftBits bits) {
  WeftSignedBits value = weft_bits_signed(bits, op->first->width);
  bool negative = op->code == WEFT_ARITH_SITOFP && value < 0;
  WeftFloatParts parts = {WEFT_CLASS_NORMAL, negative, 0, negative ? -(WeftBits)value : bits};
  return weft_float_pack(op->result->format, parts, WEFT_ROUND_NEAREST_EVEN);
}

static bool to_integer(const WeftScalarOp *op, WeftBits bits, WeftBits *result) {
  WeftFloatParts parts = weft_float_unpack(op->first->format, bits);
  uint32_t width = op->result->width;
  if (parts.category >= WEFT_CLASS_INFINITE) return false;
  int length = weft_bits_length(parts.significand) + parts.exponent;
  if (length > (int)width) return false;
  WeftBits magnitude = length <= 0          ? 0
                       : parts.exponent < 0 ? parts.significand >> -parts.exponent
                                            : parts.significand << parts.exponent;
  *result = parts.negative ? -magnitude : magnitude;
  bool reads_negative = op->code == WEFT_ARITH_FPTOSI && weft_bits_signed(*result, width) < 0;
  return !magnitude || reads_negative == parts.negative;
}

// For formats narrower than double, whose product is exact in one. The sum is rounded to an odd
// last bit if it is inexact, which keeps the later rounding right.
static double narrow_fma(double x, double y, double z) {
  double product = x * y, sum = product + z;
  double part = sum - product, error = (product - (sum - part)) + (z - part);
  if (!isfinite(sum) || error == 0 || weft_float_from_double(WEFT_FLOAT_F64, sum) & 1) return sum;
  return nextafter(sum, error > 0 ? INFINITY : -INFINITY);
}

static double in_double(const WeftScalarOp *op, const WeftBits *operands) {
#define OPERAND(i) weft_float_to_double(op->first->format, operands[i])
#define LIBM_CASE(CODE, name)                                                                      \
  case WEFT_MATH_##CODE: return name(x);
  double x = OPERAND(0);
  switch (op->code) {
    WEFT_MATH_LIBM_OPS(LIBM_CASE)
  case WEFT_ARITH_ADDF: return x + OPERAND(1);
  case WEFT_ARITH_SUBF: return x - OPERAND(1);
  case WEFT_ARITH_MULF: return x * OPERAND(1);
  case WEFT_ARITH_DIVF: return x / OPERAND(1);
  case WEFT_ARITH_REMF: return fmod(x, OPERAND(1));
  case WEFT_MATH_RSQRT: return 1 / sqrt(x);
  case WEFT_MATH_ATAN2: return atan2(x, OPERAND(1));
  case WEFT_MATH_POWF: return pow(x, OPERAND(1));
  case WEFT_MATH_FPOWI: {
    // The exponent's parity may not survive its conversion.
    double exponent = (double)weft_bits_signed(operands[1], op->last->width);
    return copysign(pow(fabs(x), exponent), operands[1] & 1 ? x : 1);
  }
  default:
    assert(op->code == WEFT_MATH_FMA);
    return (op->first->width == 64 ? fma : narrow_fma)(x, OPERAND(1), OPERAND(2));
  }
}

static WeftBits arithmetic(const WeftScalarOp *op, const WeftBits *operands) {
  if (op->first->width > 64)
    return exact_arithmetic(op->code, op->first->format, operands[0], operands[1]);
  double value = in_double(op, operands);
  // Processors disagree on the sign and payload of a NaN, and a fold must not depend on the host.
  return weft_float_from_double(op->result->format, isnan(value) ? NAN : value);
}

static WeftBits apply(WeftScalarCode code, const WeftType *type, WeftBits a, WeftBits b) {
  WeftScalarOp op = weft_scalar_op(code, type);
  return arithmetic(&op, (WeftBits[]){a, b});
}

static WeftBits convert(const WeftScalarOp *op, WeftBits bits) {
  return weft_float_pack(op->result->format, weft_float_unpack(op->first->format, bits), op->mode);
}

// The scale counts as an f8E8M0FNU, and is applied in the wider type.
static WeftBits convert_scaled(const WeftScalarOp *op, WeftBits bits, WeftBits scale) {
  bool extends = op->code == WEFT_ARITH_SCALING_EXTF;
  const WeftType *wide = extends ? op->result : op->first;
  scale = weft_float_convert(WEFT_FLOAT_F8E8M0FNU, op->last->format, scale);
  scale = weft_float_convert(wide->format, WEFT_FLOAT_F8E8M0FNU, scale);
  return extends ? apply(WEFT_ARITH_MULF, wide, convert(op, bits), scale)
                 : convert(op, apply(WEFT_ARITH_DIVF, wide, bits, scale));
}

static WeftBits first_result(const WeftScalarOp *op, const WeftBits *operands) {
  const WeftType *type = op->first;
  WeftBits x = operands[0];
  switch (op->code) {
  case WEFT_ARITH_NEGF: return with_sign(type, x, !is_negative(type, x));
  case WEFT_MATH_ABSF: return with_sign(type, x, false);
  case WEFT_MATH_COPYSIGN: return with_sign(type, x, is_negative(type, operands[1]));
  case WEFT_MATH_ISFINITE: return classify(type, x) < WEFT_CLASS_INFINITE;
  case WEFT_MATH_ISINF: return classify(type, x) == WEFT_CLASS_INFINITE;
  case WEFT_MATH_ISNAN: return is_nan(type, x);
  case WEFT_MATH_ISNORMAL: return classify(type, x) == WEFT_CLASS_NORMAL;
  case WEFT_ARITH_CMPF: return compare(op->mode, type, x, operands[1]);
  case WEFT_ARITH_MAXIMUMF:
  case WEFT_ARITH_MINIMUMF:
  case WEFT_ARITH_MAXNUMF:
  case WEFT_ARITH_MINNUMF: return extremum(op->code, type, x, operands[1]);
  case WEFT_MATH_CLAMPF:
    x = extremum(WEFT_ARITH_MINIMUMF, type, x, operands[2]);
    return extremum(WEFT_ARITH_MAXIMUMF, type, x, operands[1]);
  case WEFT_MATH_SINCOS: return apply(WEFT_MATH_SIN, type, x, 0);
  case WEFT_ARITH_EXTF:
  case WEFT_ARITH_TRUNCF: return convert(op, x);
  case WEFT_ARITH_SCALING_EXTF:
  case WEFT_ARITH_SCALING_TRUNCF: return convert_scaled(op, x, operands[1]);
  case WEFT_ARITH_SITOFP:
  case WEFT_ARITH_UITOFP: return from_integer(op, x);
  default: return arithmetic(op, operands);
  }
}

bool evaluate_floats(const WeftScalarOp *op, const WeftBits *operands, WeftBits *results) {
  if (op->code == WEFT_ARITH_FPTOSI || op->code == WEFT_ARITH_FPTOUI)
    return to_integer(op, operands[0], results);
  if (op->code == WEFT_MATH_SINCOS) results[1] = apply(WEFT_MATH_COS, op->first, operands[0], 0);
  results[0] = first_result(op, operands);
  return true;
}
