// MLIR's arith dialect: arithmetic on scalars, and on each element of vectors and tensors.
//
// Each op that <weft/scalar.h> lists has a table, such as weft_arith_addi_op. Binary ops and casts
// have builders of these forms; no builder folds.
//
//   WeftValue *weft_arith_addi(WeftBuilder *b, WeftValue *lhs, WeftValue *rhs);
//   WeftValue *weft_arith_extf(WeftBuilder *b, WeftValue *in, const WeftType *element);
#ifndef WEFT_DIALECT_ARITH_H
#define WEFT_DIALECT_ARITH_H

#include <weft/scalar.h>

WEFT_BEGIN_DECLS

extern const WeftDialectDef weft_arith_dialect;
extern const WeftOpDef weft_arith_constant_op;

#define WEFT_DECLARE(CODE, name) extern const WeftOpDef weft_arith_##name##_op;
WEFT_ARITH_OPS(WEFT_DECLARE)
#undef WEFT_DECLARE

// The attribute field of cmpi and cmpf that holds a WeftCmpI or a WeftCmpF.
enum { WEFT_CMP_PREDICATE };
// The predicate that holds exactly where `predicate` does not.
WeftCmpI weft_cmpi_invert(WeftCmpI predicate);

// The operands of select.
enum { WEFT_SELECT_CONDITION, WEFT_SELECT_TRUE, WEFT_SELECT_FALSE };

// #arith.fastmath<nnan,ninf> and #arith.overflow<nsw>; the one parameter of each holds these bits.
extern const WeftAttrDef weft_arith_fastmath_attr, weft_arith_overflow_attr;

enum {
  WEFT_FAST_REASSOC = 1 << 0,
  WEFT_FAST_NNAN = 1 << 1,
  WEFT_FAST_NINF = 1 << 2,
  WEFT_FAST_NSZ = 1 << 3,
  WEFT_FAST_ARCP = 1 << 4,
  WEFT_FAST_CONTRACT = 1 << 5,
  WEFT_FAST_AFN = 1 << 6,
  WEFT_FAST_ALL = (1 << 7) - 1,
};
enum { WEFT_OVERFLOW_NSW = 1 << 0, WEFT_OVERFLOW_NUW = 1 << 1 };

// The flags of an op of arith or math; 0 if it has none.
unsigned weft_arith_fastmath(const WeftOp *op);
unsigned weft_arith_overflow(const WeftOp *op);
// The op must have a field for them.
void weft_arith_set_fastmath(WeftOp *op, unsigned flags);
void weft_arith_set_overflow(WeftOp *op, unsigned flags);

// Builders

// `value` is a number or elements.
WeftValue *weft_arith_constant(WeftBuilder *b, const WeftAttr *value);
WeftValue *weft_arith_index_constant(WeftBuilder *b, int64_t value);
WeftValue *weft_arith_bool_constant(WeftBuilder *b, bool value);
// `type` is a scalar or a static shaped type.
WeftValue *weft_arith_int_constant(WeftBuilder *b, const WeftType *type, int64_t value);
WeftValue *weft_arith_float_constant(WeftBuilder *b, const WeftType *type, double value);

WeftValue *weft_arith_negf(WeftBuilder *b, WeftValue *operand);
WeftValue *weft_arith_cmpi(WeftBuilder *b, WeftCmpI predicate, WeftValue *lhs, WeftValue *rhs);
WeftValue *weft_arith_cmpf(WeftBuilder *b, WeftCmpF predicate, WeftValue *lhs, WeftValue *rhs);
WeftValue *weft_arith_select(WeftBuilder *b, WeftValue *condition, WeftValue *if_true,
                             WeftValue *if_false);

#define WEFT_DECLARE(CODE, name)                                                                   \
  WeftValue *weft_arith_##name(WeftBuilder *b, WeftValue *lhs, WeftValue *rhs);
WEFT_ARITH_BINARY_OPS(WEFT_DECLARE)
#undef WEFT_DECLARE

// The result has the shape of `in`, and the element type of `element`.
#define WEFT_DECLARE(CODE, name)                                                                   \
  WeftValue *weft_arith_##name(WeftBuilder *b, WeftValue *in, const WeftType *element);
WEFT_ARITH_CAST_OPS(WEFT_DECLARE)
#undef WEFT_DECLARE

WEFT_END_DECLS

#endif
