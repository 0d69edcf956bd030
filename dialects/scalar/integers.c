// Integer arithmetic, in 128 bits.
#include "scalar/evaluate.h"

// An operand in both of its readings.
typedef struct {
  WeftBits u;
  WeftSignedBits s;
} Int;

static Int read_int(WeftBits bits, uint32_t width) {
  return (Int){bits, weft_bits_signed(bits, width)};
}

WeftBits product_high_half(WeftBits a, WeftBits b) {
  WeftBits a0 = (uint64_t)a, a1 = a >> 64, b0 = (uint64_t)b, b1 = b >> 64;
  WeftBits middle = a1 * b0 + (a0 * b0 >> 64);
  return a1 * b1 + (middle >> 64) + ((a0 * b1 + (uint64_t)middle) >> 64);
}

// The `width` bits of the full product that lie above its low `width`.
static WeftBits multiply_high(Int a, Int b, uint32_t width, bool is_signed) {
  if (width == 0) return 0;
  WeftBits high = product_high_half(a.u << (128 - width), b.u);
  // A negative factor is its unsigned reading less 2^width.
  if (is_signed) high -= (a.s < 0 ? b.u : 0) + (b.s < 0 ? a.u : 0);
  return weft_bits_truncate(high, width);
}

static bool compare(WeftCmpI predicate, Int a, Int b) {
  switch (predicate) {
  case WEFT_CMPI_EQ: return a.u == b.u;
  case WEFT_CMPI_NE: return a.u != b.u;
  case WEFT_CMPI_SLT: return a.s < b.s;
  case WEFT_CMPI_SLE: return a.s <= b.s;
  case WEFT_CMPI_SGT: return a.s > b.s;
  case WEFT_CMPI_SGE: return a.s >= b.s;
  case WEFT_CMPI_ULT: return a.u < b.u;
  case WEFT_CMPI_ULE: return a.u <= b.u;
  case WEFT_CMPI_UGT: return a.u > b.u;
  default: return a.u >= b.u;
  }
}

static WeftBits power(Int base, Int exponent) {
  if (exponent.s < 0) return base.s == -1 && exponent.u & 1 ? base.u : base.s == 1 || base.s == -1;
  WeftBits result = 1;
  for (WeftBits square = base.u, rest = exponent.u; rest; rest >>= 1, square *= square)
    if (rest & 1) result *= square;
  return result;
}

static bool is_defined(WeftScalarCode code, Int a, Int b, uint32_t width) {
  switch (code) {
  case WEFT_ARITH_DIVSI:
  case WEFT_ARITH_CEILDIVSI:
  case WEFT_ARITH_FLOORDIVSI: return b.u && !(b.s == -1 && a.u == (WeftBits)1 << (width - 1));
  case WEFT_ARITH_DIVUI:
  case WEFT_ARITH_CEILDIVUI:
  case WEFT_ARITH_REMSI:
  case WEFT_ARITH_REMUI: return b.u;
  case WEFT_ARITH_SHLI:
  case WEFT_ARITH_SHRSI:
  case WEFT_ARITH_SHRUI: return b.u < width;
  case WEFT_MATH_IPOWI: return a.u || b.s >= 0;
  default: return true;
  }
}

static WeftBits binary(const WeftScalarOp *op, Int a, Int b) {
  switch (op->code) {
  case WEFT_ARITH_ADDI:
  case WEFT_ARITH_ADDUI_EXTENDED: return a.u + b.u;
  case WEFT_ARITH_SUBI: return a.u - b.u;
  case WEFT_ARITH_MULI:
  case WEFT_ARITH_MULSI_EXTENDED:
  case WEFT_ARITH_MULUI_EXTENDED: return a.u * b.u;
  case WEFT_ARITH_DIVSI: return a.s / b.s;
  case WEFT_ARITH_DIVUI: return a.u / b.u;
  case WEFT_ARITH_CEILDIVSI: return a.s / b.s + (a.s % b.s && (a.s < 0) == (b.s < 0));
  case WEFT_ARITH_CEILDIVUI: return a.u / b.u + (a.u % b.u != 0);
  case WEFT_ARITH_FLOORDIVSI: return a.s / b.s - (a.s % b.s && (a.s < 0) != (b.s < 0));
  case WEFT_ARITH_REMSI: return b.s == -1 ? 0 : a.s % b.s;
  case WEFT_ARITH_REMUI: return a.u % b.u;
  case WEFT_ARITH_ANDI: return a.u & b.u;
  case WEFT_ARITH_ORI: return a.u | b.u;
  case WEFT_ARITH_XORI: return a.u ^ b.u;
  case WEFT_ARITH_SHLI: return a.u << b.u;
  case WEFT_ARITH_SHRSI: return a.s >> b.u;
  case WEFT_ARITH_SHRUI: return a.u >> b.u;
  case WEFT_ARITH_MAXSI: return WEFT_MAX(a.s, b.s);
  case WEFT_ARITH_MAXUI: return WEFT_MAX(a.u, b.u);
  case WEFT_ARITH_MINSI: return WEFT_MIN(a.s, b.s);
  case WEFT_ARITH_MINUI: return WEFT_MIN(a.u, b.u);
  case WEFT_ARITH_CMPI: return compare(op->mode, a, b);
  default: assert(op->code == WEFT_MATH_IPOWI); return power(a, b);
  }
}

static int count_ones(WeftBits bits) {
  return __builtin_popcountll((uint64_t)bits) + __builtin_popcountll((uint64_t)(bits >> 64));
}

// Returns false if the op is not unary.
static bool unary(WeftScalarCode code, Int a, uint32_t width, WeftBits *result) {
  switch (code) {
  case WEFT_ARITH_EXTSI:
  case WEFT_ARITH_INDEX_CAST: *result = a.s; break;
  case WEFT_ARITH_EXTUI:
  case WEFT_ARITH_TRUNCI:
  case WEFT_ARITH_INDEX_CASTUI: *result = a.u; break;
  case WEFT_MATH_ABSI: *result = a.s < 0 ? -a.u : a.u; break;
  case WEFT_MATH_CTLZ: *result = width - weft_bits_length(a.u); break;
  case WEFT_MATH_CTTZ: *result = a.u ? (uint32_t)count_ones(~a.u & (a.u - 1)) : width; break;
  case WEFT_MATH_CTPOP: *result = count_ones(a.u); break;
  default: return false;
  }
  return true;
}

bool evaluate_integers(const WeftScalarOp *op, const WeftBits *operands, WeftBits *results) {
  uint32_t width = op->first->width;
  Int a = read_int(operands[0], width);
  if (unary(op->code, a, width, results)) return true;
  Int b = read_int(operands[1], width);
  if (!is_defined(op->code, a, b, width)) return false;
  results[0] = binary(op, a, b);
  if (op->code == WEFT_ARITH_ADDUI_EXTENDED)
    results[1] = weft_bits_truncate(results[0], width) < a.u;
  if (op->code == WEFT_ARITH_MULSI_EXTENDED || op->code == WEFT_ARITH_MULUI_EXTENDED)
    results[1] = multiply_high(a, b, width, op->code == WEFT_ARITH_MULSI_EXTENDED);
  return true;
}
