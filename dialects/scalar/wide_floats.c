// Float arithmetic on significands, for f80 and f128. Each result keeps more bits than any format
// has, and sets the lowest if it lost any, so that packing rounds it correctly.
#include "scalar/evaluate.h"

typedef WeftFloatParts Parts;

enum { TOP = 125 }; // where a normalized significand has its leading bit

static const Parts not_a_number = {WEFT_CLASS_NAN};

static bool is_zero(Parts x) { return x.category == WEFT_CLASS_ZERO; }
static bool is_infinite(Parts x) { return x.category == WEFT_CLASS_INFINITE; }

static Parts normalize(Parts x) {
  if (is_zero(x) || x.category >= WEFT_CLASS_INFINITE) return x;
  int shift = TOP + 1 - weft_bits_length(x.significand);
  return (Parts){x.category, x.negative, x.exponent - shift, x.significand << shift};
}

static bool is_smaller(Parts a, Parts b) {
  return a.exponent != b.exponent ? a.exponent < b.exponent : a.significand < b.significand;
}

static Parts add(Parts a, Parts b) {
  if (is_infinite(a)) return is_infinite(b) && a.negative != b.negative ? not_a_number : a;
  if (is_zero(a) && is_zero(b)) return (Parts){WEFT_CLASS_ZERO, a.negative && b.negative};
  if (is_zero(b)) return a;
  if (is_infinite(b) || is_zero(a) || is_smaller(a, b)) return add(b, a);
  int shift = WEFT_MIN(a.exponent - b.exponent, TOP + 1);
  WeftBits aligned = b.significand >> shift | (weft_bits_truncate(b.significand, shift) != 0);
  a.significand += a.negative == b.negative ? aligned : -aligned;
  return a.significand ? a : (Parts){WEFT_CLASS_ZERO};
}

static Parts multiply(Parts a, Parts b) {
  bool negative = a.negative != b.negative;
  if (is_infinite(a) || is_infinite(b))
    return is_zero(a) || is_zero(b) ? not_a_number : (Parts){WEFT_CLASS_INFINITE, negative};
  WeftBits high = product_high_half(a.significand, b.significand);
  bool inexact = a.significand * b.significand != 0;
  return (Parts){WEFT_CLASS_NORMAL, negative, a.exponent + b.exponent + 128, high | inexact};
}

// Divides `*rest` * 2^shift by `divisor`. Returns the quotient's low bits; leaves the remainder.
static WeftBits long_division(WeftBits *rest, WeftBits divisor, int shift) {
  for (WeftBits quotient = 0;; quotient <<= 1, *rest <<= 1) {
    if (*rest >= divisor) {
      *rest -= divisor;
      quotient |= 1;
    }
    if (shift-- == 0) return quotient;
  }
}

static Parts divide(Parts a, Parts b) {
  bool negative = a.negative != b.negative;
  if ((is_zero(a) && is_zero(b)) || (is_infinite(a) && is_infinite(b))) return not_a_number;
  if (is_infinite(a) || is_zero(b)) return (Parts){WEFT_CLASS_INFINITE, negative};
  if (is_infinite(b)) return (Parts){WEFT_CLASS_ZERO, negative};
  WeftBits quotient = long_division(&a.significand, b.significand, TOP);
  return (Parts){WEFT_CLASS_NORMAL, negative, a.exponent - b.exponent - TOP,
                 quotient | (a.significand != 0)};
}

static Parts modulo(Parts a, Parts b) {
  if (is_infinite(a) || is_zero(b)) return not_a_number;
  if (is_zero(a) || is_infinite(b) || is_smaller(a, b)) return a;
  long_division(&a.significand, b.significand, a.exponent - b.exponent);
  a.exponent = b.exponent;
  return a;
}

static Parts compute(WeftScalarCode code, Parts a, Parts b) {
  if (a.category == WEFT_CLASS_NAN || b.category == WEFT_CLASS_NAN) return not_a_number;
  switch (code) {
  case WEFT_ARITH_SUBF: b.negative = !b.negative; return add(a, b);
  case WEFT_ARITH_ADDF: return add(a, b);
  case WEFT_ARITH_MULF: return multiply(a, b);
  case WEFT_ARITH_DIVF: return divide(a, b);
  default: assert(code == WEFT_ARITH_REMF); return modulo(a, b);
  }
}

WeftBits exact_arithmetic(WeftScalarCode code, WeftFloatFormat format, WeftBits a, WeftBits b) {
  Parts x = normalize(weft_float_unpack(format, a)), y = normalize(weft_float_unpack(format, b));
  return weft_float_pack(format, compute(code, x, y), WEFT_ROUND_NEAREST_EVEN);
}
