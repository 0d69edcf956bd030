// Affine expressions. They are interned, so they compare by pointer and live as long as their
// context. Maps and sets of them are attributes (<weft/attrs.h>).
#ifndef WEFT_AFFINE_H
#define WEFT_AFFINE_H

#include <weft/support.h>

WEFT_BEGIN_DECLS

typedef struct WeftContext WeftContext;

typedef enum WeftAffineKind {
  WEFT_AFFINE_ADD,
  WEFT_AFFINE_MUL,
  WEFT_AFFINE_MOD,
  WEFT_AFFINE_FLOOR_DIV,
  WEFT_AFFINE_CEIL_DIV,
  WEFT_AFFINE_CONSTANT,
  WEFT_AFFINE_DIM,
  WEFT_AFFINE_SYMBOL,
} WeftAffineKind;

typedef struct WeftAffineExpr WeftAffineExpr;
struct WeftAffineExpr {
  WeftContext *context;
  WeftAffineKind kind;
  bool has_dims;                   // false if made of symbols and constants alone
  uint32_t depth;                  // 0 for a leaf; lets a reader of text bound recursion
  int64_t divisor;                 // the largest number known to divide it
  int64_t value;                   // of a constant, or the position of a dim or symbol
  const WeftAffineExpr *lhs, *rhs; // NULL in a leaf
};

typedef struct WeftAffineExprs {
  const WeftAffineExpr *const *items;
  size_t count;
} WeftAffineExprs;

const WeftAffineExpr *weft_affine_constant(WeftContext *ctx, int64_t value);
const WeftAffineExpr *weft_affine_dim(WeftContext *ctx, int64_t position);
const WeftAffineExpr *weft_affine_symbol(WeftContext *ctx, int64_t position);

// Simplifies as MLIR does on construction, so `2 + d0 + 3` is `d0 + 5`. The result is affine only
// if one factor of a product, and every divisor, has no dims; the caller checks that.
const WeftAffineExpr *weft_affine_binary(WeftAffineKind kind, const WeftAffineExpr *lhs,
                                         const WeftAffineExpr *rhs);
// expr * -1
const WeftAffineExpr *weft_affine_negate(const WeftAffineExpr *expr);
// lhs + rhs * -1
const WeftAffineExpr *weft_affine_subtract(const WeftAffineExpr *lhs, const WeftAffineExpr *rhs);

WEFT_END_DECLS

#endif
