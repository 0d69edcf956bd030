// Comparisons.
#include "arith/match.h"

#include <math.h>

static int predicate_of(const WeftOp *op) { return (int)weft_op_int(op, WEFT_CMP_PREDICATE); }

WeftCmpI weft_cmpi_invert(WeftCmpI predicate) {
  static const WeftCmpI inverse[] = {
      [WEFT_CMPI_EQ] = WEFT_CMPI_NE,   [WEFT_CMPI_NE] = WEFT_CMPI_EQ,
      [WEFT_CMPI_SLT] = WEFT_CMPI_SGE, [WEFT_CMPI_SGE] = WEFT_CMPI_SLT,
      [WEFT_CMPI_SLE] = WEFT_CMPI_SGT, [WEFT_CMPI_SGT] = WEFT_CMPI_SLE,
      [WEFT_CMPI_ULT] = WEFT_CMPI_UGE, [WEFT_CMPI_UGE] = WEFT_CMPI_ULT,
      [WEFT_CMPI_ULE] = WEFT_CMPI_UGT, [WEFT_CMPI_UGT] = WEFT_CMPI_ULE,
  };
  return inverse[predicate];
}

// c < x => x > c
static WeftFold swap_operands(WeftOp *op) {
  static const WeftCmpI swapped[] = {
      [WEFT_CMPI_EQ] = WEFT_CMPI_EQ,   [WEFT_CMPI_NE] = WEFT_CMPI_NE,
      [WEFT_CMPI_SLT] = WEFT_CMPI_SGT, [WEFT_CMPI_SGT] = WEFT_CMPI_SLT,
      [WEFT_CMPI_SLE] = WEFT_CMPI_SGE, [WEFT_CMPI_SGE] = WEFT_CMPI_SLE,
      [WEFT_CMPI_ULT] = WEFT_CMPI_UGT, [WEFT_CMPI_UGT] = WEFT_CMPI_ULT,
      [WEFT_CMPI_ULE] = WEFT_CMPI_UGE, [WEFT_CMPI_UGE] = WEFT_CMPI_ULE,
  };
  WeftValue *constant = lhs(op);
  weft_op_set_operand(op, 0, rhs(op));
  weft_op_set_operand(op, 1, constant);
  weft_op_set_attr(op, WEFT_CMP_PREDICATE,
                   weft_attr_i64(weft_op_context(op), swapped[predicate_of(op)]));
  return (WeftFold){.in_place = true};
}

// b != false => b, b == true => b, and ext(b) != 0 => b
static WeftValue *tested_bool(const WeftOp *op) {
  WeftValue *x = lhs(op);
  if (predicate_of(op) == WEFT_CMPI_NE && is_int(rhs(op), 0)) {
    if (DEFINED_BY(x, extsi) || DEFINED_BY(x, extui)) x = source_of(x);
  } else if (predicate_of(op) != WEFT_CMPI_EQ || !is_int(rhs(op), 1)) {
    return NULL;
  }
  return x->type == type_of(op) ? x : NULL;
}

static WeftFold fold_cmpi(WeftOp *op) {
  if (lhs(op) == rhs(op)) {
    // Whatever it is, x compares to itself as 0 does.
    WeftScalarOp scalar = weft_scalar_describe(op);
    WeftBits holds;
    weft_scalar_evaluate(&scalar, (WeftBits[]){0, 0}, &holds);
    return folds_to_int(op, (int64_t)holds);
  }
  if (weft_value_constant(lhs(op)))
    return weft_value_constant(rhs(op)) ? fold_constants(op) : swap_operands(op);
  return folds_to(tested_bool(op));
}

// ext(a) == ext(b) => a == b
static bool compare_unextended(WeftRewriter *rw, WeftOp *op) {
  if (!common_extension(op) || predicate_of(op) > WEFT_CMPI_NE) return false;
  return replace(rw, op, build_alike(rw, op, WEFT_VALUES(source_of(lhs(op)), source_of(rhs(op)))));
}

// A comparison with NaN holds if it is unordered.
static WeftFold fold_cmpf(WeftOp *op) {
  int predicate = predicate_of(op);
  if (predicate == WEFT_CMPF_FALSE || predicate == WEFT_CMPF_TRUE || is_float(lhs(op), NAN) ||
      is_float(rhs(op), NAN))
    return folds_to_int(op, predicate >= WEFT_CMPF_UEQ);
  return fold_constants(op);
}

// cmpf(sitofp(x), constant), as a function of x.
typedef struct {
  WeftScalarOp convert, compare;
  WeftBits constant;
  WeftSignedBits lowest, end; // the range of x
} ConvertedTest;

static bool holds_at(ConvertedTest test, WeftCmpF predicate, WeftSignedBits x) {
  WeftBits bits = weft_bits_truncate(x, test.convert.first->width), holds;
  WeftBits operands[] = {0, test.constant};
  test.compare.mode = predicate;
  weft_scalar_evaluate(&test.convert, &bits, operands);
  weft_scalar_evaluate(&test.compare, operands, &holds);
  return holds;
}

// The first x at which a rising `predicate` holds, or the end. Conversion never reverses order.
static WeftSignedBits first_holding(ConvertedTest test, WeftCmpF predicate) {
  WeftSignedBits low = test.lowest, high = test.end;
  while (low < high) {
    WeftSignedBits middle = low + (high - low) / 2;
    if (holds_at(test, predicate, middle))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

// Builds whether x lies in [from, to), or with `negate` outside it; NULL if that takes two tests.
static WeftValue *build_range_test(WeftRewriter *rw, const WeftOp *op, const ConvertedTest *test,
                                   WeftSignedBits from, WeftSignedBits to, bool negate) {
  bool is_signed = test->lowest < 0, from_start = from == test->lowest;
  if (from == to || (from_start && to == test->end))
    return build_bits(rw, type_of(op), (from < to) != negate);
  WeftCmpI predicate = negate ? WEFT_CMPI_NE : WEFT_CMPI_EQ;
  WeftSignedBits bound = from;
  if (to - from > 1) {
    if (!from_start && to != test->end) return NULL;
    if (from_start != negate)
      predicate = is_signed ? WEFT_CMPI_SLT : WEFT_CMPI_ULT;
    else
      predicate = is_signed ? WEFT_CMPI_SGE : WEFT_CMPI_UGE;
    bound = from_start ? to : from;
  }
  WeftValue *x = source_of(lhs(op));
  return weft_arith_cmpi(rw->builder, predicate, x, build_bits(rw, x->type, bound));
}

// sitofp(x) < 2.5 => x < 3
static bool compare_unconverted(WeftRewriter *rw, WeftOp *op) {
  const WeftOp *convert = weft_value_op(lhs(op));
  bool is_signed = weft_op_is(convert, &weft_arith_sitofp_op);
  WeftBits constant;
  if ((!is_signed && !weft_op_is(convert, &weft_arith_uitofp_op)) ||
      !constant_bits(rhs(op), &constant))
    return false;
  ConvertedTest test = {weft_scalar_describe(convert), weft_scalar_describe(op), constant};
  uint32_t width = test.convert.first->width;
  // Formats without infinities overflow to NaN, which has no order.
  if (width == 0 || width > 126 ||
      weft_float_info(test.compare.first->format)->specials != WEFT_SPECIALS_IEEE)
    return false;
  test.end = (WeftSignedBits)1 << (width - is_signed);
  test.lowest = is_signed ? -test.end : 0;

  // The predicate is constant on each of three ranges: below the constant, at it and above it.
  WeftSignedBits at = first_holding(test, WEFT_CMPF_OGE),
                 above = first_holding(test, WEFT_CMPF_OGT);
  bool if_below = holds_at(test, predicate_of(op), test.lowest);
  bool if_above = holds_at(test, predicate_of(op), test.end - 1);
  bool if_at = at < above ? holds_at(test, predicate_of(op), at) : if_below;
  WeftSignedBits from = if_at != if_below ? at : above,
                 to = if_above != if_below ? test.end : above;
  WeftValue *result = build_range_test(rw, op, &test, from, to, if_below);
  return result && replace(rw, op, result);
}

static const WeftAttrConstraint int_predicate = WEFT_ENUM(
    "an integer predicate", "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge");
static const WeftAttrConstraint float_predicate =
    WEFT_ENUM("a float predicate", "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq",
              "ugt", "uge", "ult", "ule", "une", "uno", "true");

#define COMPARISON(type, flags)                                                                    \
  .operands = {{"lhs", &(type)}, {"rhs", &(type)}}, .results = {{"result", &bool_like}},           \
  .traits = MAPS | WEFT_SAME_OPERAND_TYPES,                                                        \
  .format = "$predicate `,` $lhs `,` $rhs" flags " attr-dict `:` type($lhs)",                      \
  .infer = infer_bools, .verify = verify_bools

ARITH_OP(CMPI, cmpi, "Compares integers, as signed (s) or unsigned (u).", COMPARISON(int_like, ""),
         .attrs = {{"predicate", &int_predicate}}, .fold = fold_cmpi,
         .patterns = {compare_unextended});
ARITH_OP(CMPF, cmpf, "Compares floats. With a NaN, ordered (o) is false and unordered (u) true.",
         COMPARISON(float_like, FASTMATH_FORMAT),
         .attrs = {{"predicate", &float_predicate}, FASTMATH_FIELD}, .fold = fold_cmpf,
         .patterns = {compare_unconverted});
