// Affine expressions. The simplifications, and their order, are the ones that MLIR applies on
// construction: two spellings must be the same attribute in weft exactly when they are in MLIR.
#include <weft/affine.h>

#include "builtin/fields.h"

typedef WeftAffineExpr Expr;

static void describe(const void *object, Fields *fields) {
  const Expr *expr = object;
  add_word(fields, expr->kind);
  add_word(fields, expr->value);
  add_pointer(fields, expr->lhs);
  add_pointer(fields, expr->rhs);
}

static const Expr *intern(Expr prototype) {
  static const Family family = {WEFT_INTERN_AFFINE, sizeof(Expr), describe};
  return intern_described(prototype.context, &family, &prototype, false);
}

const Expr *weft_affine_constant(WeftContext *ctx, int64_t value) {
  int64_t divisor = value == INT64_MIN ? 1 : WEFT_MAX(value, -value);
  return intern((Expr){ctx, WEFT_AFFINE_CONSTANT, .divisor = divisor, .value = value});
}

const Expr *weft_affine_dim(WeftContext *ctx, int64_t position) {
  return intern((Expr){ctx, WEFT_AFFINE_DIM, .has_dims = true, .divisor = 1, .value = position});
}

const Expr *weft_affine_symbol(WeftContext *ctx, int64_t position) {
  return intern((Expr){ctx, WEFT_AFFINE_SYMBOL, .divisor = 1, .value = position});
}

static bool is_constant(const Expr *e) { return e->kind == WEFT_AFFINE_CONSTANT; }
static bool is_number(const Expr *e, int64_t value) { return is_constant(e) && e->value == value; }
static bool is_multiple(const Expr *e, int64_t factor) { return e->divisor % factor == 0; }

// Whether `e` is `x KIND constant`.
static bool ends_in_constant(const Expr *e, WeftAffineKind kind) {
  return e->kind == kind && is_constant(e->rhs);
}

static const Expr *add(const Expr *a, const Expr *b) {
  return weft_affine_binary(WEFT_AFFINE_ADD, a, b);
}

static const Expr *mul(const Expr *a, const Expr *b) {
  return weft_affine_binary(WEFT_AFFINE_MUL, a, b);
}

static const Expr *mod(const Expr *a, const Expr *b) {
  return weft_affine_binary(WEFT_AFFINE_MOD, a, b);
}

static int64_t known_divisor(WeftAffineKind kind, const Expr *lhs, const Expr *rhs) {
  int64_t a = lhs->divisor, b = rhs->divisor, product;
  if (kind == WEFT_AFFINE_MUL) return __builtin_mul_overflow(a, b, &product) ? 1 : product;
  if (kind == WEFT_AFFINE_FLOOR_DIV || kind == WEFT_AFFINE_CEIL_DIV)
    return is_constant(rhs) && b && a % b == 0 ? a / b : 1;
  while (b) {
    int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

// Returns NULL if the result is undefined or overflows.
static const Expr *fold_constants(WeftAffineKind kind, const Expr *lhs, const Expr *rhs) {
  WeftSignedBits a = lhs->value, b = rhs->value, result;
  if (kind == WEFT_AFFINE_ADD)
    result = a + b;
  else if (kind == WEFT_AFFINE_MUL)
    result = a * b;
  else if (b == 0 || (kind == WEFT_AFFINE_MOD && b < 0))
    return NULL;
  else if (kind == WEFT_AFFINE_MOD)
    result = (a % b + b) % b;
  else if (kind == WEFT_AFFINE_FLOOR_DIV)
    result = a / b - (a % b && (a < 0) != (b < 0));
  else
    result = a / b + (a % b && (a < 0) == (b < 0));
  return result == (int64_t)result ? weft_affine_constant(lhs->context, (int64_t)result) : NULL;
}

// (x KIND c1) KIND c2 => x KIND (c1 KIND c2), and (x KIND c) KIND y => (x KIND y) KIND c
static const Expr *move_constant_last(WeftAffineKind kind, const Expr *lhs, const Expr *rhs) {
  if (!ends_in_constant(lhs, kind) || is_constant(lhs->lhs)) return NULL;
  if (!is_constant(rhs))
    return weft_affine_binary(kind, weft_affine_binary(kind, lhs->lhs, rhs), lhs->rhs);
  const Expr *merged = fold_constants(kind, lhs->rhs, rhs);
  return merged ? weft_affine_binary(kind, lhs->lhs, merged) : NULL;
}

// x * c1 + x * c2 => x * (c1 + c2)
static const Expr *merge_like_terms(const Expr *lhs, const Expr *rhs) {
  bool lhs_scaled = ends_in_constant(lhs, WEFT_AFFINE_MUL);
  bool rhs_scaled = ends_in_constant(rhs, WEFT_AFFINE_MUL);
  const Expr *term = lhs_scaled ? lhs->lhs : lhs;
  int64_t sum;
  if (term != (rhs_scaled ? rhs->lhs : rhs) ||
      __builtin_add_overflow(lhs_scaled ? lhs->rhs->value : 1, rhs_scaled ? rhs->rhs->value : 1,
                             &sum))
    return NULL;
  return mul(term, weft_affine_constant(term->context, sum));
}

static const Expr *simplify(WeftAffineKind kind, const Expr *lhs, const Expr *rhs);

// x - (x floordiv q) * q => x mod q
static const Expr *recognize_mod(const Expr *x, const Expr *rhs) {
  if (rhs->kind != WEFT_AFFINE_MUL) return NULL;
  const Expr *inner = rhs->lhs;
  if (is_number(rhs->rhs, -1) && inner->kind == WEFT_AFFINE_MUL) {
    const Expr *quotient = inner->lhs, *q = inner->rhs;
    bool matches =
        quotient->kind == WEFT_AFFINE_FLOOR_DIV && quotient->lhs == x && quotient->rhs == q;
    return matches ? mod(x, q) : NULL;
  }
  if (inner->kind != WEFT_AFFINE_FLOOR_DIV) return NULL;
  const Expr *q = inner->rhs;
  if (inner->lhs == x && is_constant(q) && q->value > 0 && is_number(rhs->rhs, -q->value))
    return mod(x, q);
  // In a sum, the last term may be the x.
  const Expr *last = x->kind == WEFT_AFFINE_ADD ? simplify(WEFT_AFFINE_ADD, x->rhs, rhs) : NULL;
  return last ? add(x->lhs, last) : NULL;
}

static const Expr *simplify_add(const Expr *lhs, const Expr *rhs) {
  if (is_constant(lhs) || (!lhs->has_dims && rhs->has_dims)) return add(rhs, lhs);
  if (is_number(rhs, 0)) return lhs;
  const Expr *result = merge_like_terms(lhs, rhs);
  if (!result) result = move_constant_last(WEFT_AFFINE_ADD, lhs, rhs);
  return result ? result : recognize_mod(lhs, rhs);
}

static const Expr *simplify_mul(const Expr *lhs, const Expr *rhs) {
  if (lhs->has_dims && rhs->has_dims) return NULL;
  if (is_constant(lhs) || rhs->has_dims) return mul(rhs, lhs);
  if (is_number(rhs, 1)) return lhs;
  if (is_number(rhs, 0)) return rhs;
  return move_constant_last(WEFT_AFFINE_MUL, lhs, rhs);
}

static const Expr *simplify_div(WeftAffineKind kind, const Expr *lhs, const Expr *rhs) {
  if (!is_constant(rhs) || rhs->value == 0) return NULL;
  if (rhs->value == 1) return lhs;
  // (x * 8) div 4 => x * 2
  if (ends_in_constant(lhs, WEFT_AFFINE_MUL) && is_multiple(lhs->rhs, rhs->value))
    return mul(lhs->lhs, weft_affine_binary(kind, lhs->rhs, rhs));
  // (x * 8 + y) floordiv 4 => x * 2 + y floordiv 4
  if (kind == WEFT_AFFINE_FLOOR_DIV && lhs->kind == WEFT_AFFINE_ADD &&
      (is_multiple(lhs->lhs, rhs->value) || is_multiple(lhs->rhs, rhs->value)))
    return add(weft_affine_binary(kind, lhs->lhs, rhs), weft_affine_binary(kind, lhs->rhs, rhs));
  return NULL;
}

static const Expr *simplify_mod(const Expr *lhs, const Expr *rhs) {
  if (!is_constant(rhs) || rhs->value < 1) return NULL;
  if (is_multiple(lhs, rhs->value)) return weft_affine_constant(lhs->context, 0);
  if (lhs->kind == WEFT_AFFINE_ADD && is_multiple(lhs->lhs, rhs->value)) return mod(lhs->rhs, rhs);
  if (lhs->kind == WEFT_AFFINE_ADD && is_multiple(lhs->rhs, rhs->value)) return mod(lhs->lhs, rhs);
  // (x mod 8) mod 4 => x mod 4
  if (ends_in_constant(lhs, WEFT_AFFINE_MOD) && lhs->rhs->value >= 1 &&
      is_multiple(lhs->rhs, rhs->value))
    return mod(lhs->lhs, rhs);
  return NULL;
}

// Returns NULL if no rule applies.
static const Expr *simplify(WeftAffineKind kind, const Expr *lhs, const Expr *rhs) {
  if (is_constant(lhs) && is_constant(rhs)) return fold_constants(kind, lhs, rhs);
  switch (kind) {
  case WEFT_AFFINE_ADD: return simplify_add(lhs, rhs);
  case WEFT_AFFINE_MUL: return simplify_mul(lhs, rhs);
  case WEFT_AFFINE_MOD: return simplify_mod(lhs, rhs);
  default: return simplify_div(kind, lhs, rhs);
  }
}

const Expr *weft_affine_binary(WeftAffineKind kind, const Expr *lhs, const Expr *rhs) {
  const Expr *simpler = simplify(kind, lhs, rhs);
  if (simpler) return simpler;
  // d1 + d0 => d0 + d1
  bool commutes = kind == WEFT_AFFINE_ADD || kind == WEFT_AFFINE_MUL;
  bool swap =
      commutes && lhs->kind >= WEFT_AFFINE_DIM && lhs->kind == rhs->kind && lhs->value > rhs->value;
  return intern((Expr){
      .context = lhs->context,
      .kind = kind,
      .has_dims = lhs->has_dims || rhs->has_dims,
      .depth = WEFT_MAX(lhs->depth, rhs->depth) + 1,
      .divisor = known_divisor(kind, lhs, rhs),
      .lhs = swap ? rhs : lhs,
      .rhs = swap ? lhs : rhs,
  });
}

const Expr *weft_affine_negate(const Expr *expr) {
  return mul(expr, weft_affine_constant(expr->context, -1));
}

const Expr *weft_affine_subtract(const Expr *lhs, const Expr *rhs) {
  return add(lhs, weft_affine_negate(rhs));
}
