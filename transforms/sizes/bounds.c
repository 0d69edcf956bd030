// What can be said of a size's value: that it is not negative, and what it is likely to be.
#include "polynomial.h"

#include <math.h>

// How many minima, maxima and divisions one proof may take apart.
enum { PROOF_DEPTH = 3 };

static int64_t least_of(const WeftSize *size);

static int64_t least_of_unknown(const Unknown *unknown) {
  if (unknown_is_leaf(unknown)) return unknown->least;
  int64_t a = least_of(unknown->left), b = least_of(unknown->right), divisor;
  if (unknown->kind == UNKNOWN_MAX) return WEFT_MAX(a, b);
  if (unknown->kind == UNKNOWN_MIN) return WEFT_MIN(a, b);
  if (a < 0 || b < 0) return UNBOUNDED;
  bool divides =
      unknown->kind == UNKNOWN_FLOOR_DIV && weft_size_is_constant(unknown->right, &divisor);
  return divides && divisor ? a / divisor : 0;
}

// A lower bound from those of the unknowns.
static int64_t least_of(const WeftSize *size) {
  int64_t sum = 0;
  WEFT_FOR_EACH (term, *size) {
    int64_t product = term->coefficient;
    if (term->degree && product < 0) return UNBOUNDED;
    for (uint32_t i = 0; i < term->degree; i++) {
      int64_t least = least_of_unknown(term->factors[i]);
      if (least == UNBOUNDED || (least < 0 && term->degree > 1) ||
          __builtin_mul_overflow(product, least, &product))
        return UNBOUNDED;
    }
    if (__builtin_add_overflow(sum, product, &sum)) return UNBOUNDED;
  }
  return sum;
}

static bool proves_not_negative(WeftSizes *sizes, const WeftSize *size, int depth);

// Whether rest + coefficient * value >= 0.
static bool holds_with(WeftSizes *sizes, const WeftSize *rest, int64_t coefficient,
                       const WeftSize *value, int depth) {
  const WeftSize *sum = weft_size_add(sizes, rest, weft_size_scale(sizes, value, coefficient));
  return proves_not_negative(sizes, sum, depth - 1);
}

// Proves size >= 0 by bounding one term, which is a multiple of a minimum, maximum or quotient.
static bool proves_by_term(WeftSizes *sizes, const WeftSize *size, const Term *term, int depth) {
  const Unknown *unknown = term->factors[0];
  const WeftSize *rest = size_without_term(sizes, size, term);
  int64_t c = term->coefficient, k;
  if (unknown->kind == UNKNOWN_MIN || unknown->kind == UNKNOWN_MAX) {
    bool either_suffices = (unknown->kind == UNKNOWN_MAX) == (c > 0);
    if (holds_with(sizes, rest, c, unknown->left, depth) == either_suffices) return either_suffices;
    return holds_with(sizes, rest, c, unknown->right, depth);
  }
  if (unknown->kind != UNKNOWN_FLOOR_DIV || !weft_size_is_constant(unknown->right, &k) || k < 1)
    return false;
  // p - k + 1 <= k * floor(p / k) <= p; and an integer is not negative if k times it is above -k.
  const WeftSize *bound = c > 0 ? weft_size_offset(sizes, unknown->left, 1 - k) : unknown->left;
  return holds_with(sizes, weft_size_offset(sizes, weft_size_scale(sizes, rest, k), k - 1), c,
                    bound, depth);
}

static bool proves_not_negative(WeftSizes *sizes, const WeftSize *size, int depth) {
  if (least_of(size) >= 0) return true;
  if (!depth) return false;
  WEFT_FOR_EACH (term, *size)
    if (term->degree == 1 && !unknown_is_leaf(term->factors[0]) &&
        proves_by_term(sizes, size, term, depth))
      return true;
  return false;
}

bool weft_size_proves_le(WeftSizes *sizes, const WeftSize *a, const WeftSize *b) {
  int64_t x, y;
  if (weft_size_is_constant(a, &x) && weft_size_is_constant(b, &y)) return x <= y;
  return a == b || proves_not_negative(sizes, weft_size_sub(sizes, b, a), PROOF_DEPTH);
}

static double estimate(const WeftSize *size);

static double estimate_unknown(const Unknown *unknown) {
  if (unknown_is_leaf(unknown)) return (double)unknown->typical;
  double a = estimate(unknown->left), b = estimate(unknown->right);
  switch (unknown->kind) {
  case UNKNOWN_FLOOR_DIV: return floor(a / fmax(b, 1));
  case UNKNOWN_MIN: return fmin(a, b);
  case UNKNOWN_MAX: return fmax(a, b);
  case UNKNOWN_SUM: return a + b;
  default: return a * b;
  }
}

static double estimate(const WeftSize *size) {
  double sum = 0;
  WEFT_FOR_EACH (term, *size) {
    double product = (double)term->coefficient;
    for (uint32_t i = 0; i < term->degree; i++) product *= estimate_unknown(term->factors[i]);
    sum += product;
  }
  return sum;
}

int64_t weft_size_typical(const WeftSize *size) {
  // Guesses multiply up quickly. This leaves callers room to add some and to count them in bytes.
  const double limit = 0x1p40;
  int64_t constant;
  if (weft_size_is_constant(size, &constant)) return constant;
  return (int64_t)fmax(fmin(estimate(size), limit), -limit);
}

static bool is_hinted(const Unknown *unknown) {
  if (unknown_is_leaf(unknown)) return unknown->is_hinted;
  return weft_size_is_hinted(unknown->left) && weft_size_is_hinted(unknown->right);
}

bool weft_size_is_hinted(const WeftSize *size) {
  WEFT_FOR_EACH (term, *size)
    for (uint32_t i = 0; i < term->degree; i++)
      if (!is_hinted(term->factors[i])) return false;
  return true;
}
