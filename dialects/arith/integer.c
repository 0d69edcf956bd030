// Integer addition, multiplication, division and extrema. Rewrites drop overflow flags, which a
// regrouped computation need not honour.
#include "arith/match.h"

// x + 0 => x, and (a - b) + b => a
static WeftFold fold_addi(WeftOp *op) {
  if (is_int(rhs(op), 0)) return folds_to(lhs(op));
  for (int i = 0; i < 2; i++) {
    const WeftOp *sub = DEFINED_BY(weft_op_operand(op, i), subi);
    if (sub && rhs(sub) == weft_op_operand(op, 1 - i)) return folds_to(lhs(sub));
  }
  return fold_constants(op);
}

// x - x => 0, x - 0 => x, (a + b) - b => a, and a - (a - b) => b
static WeftFold fold_subi(WeftOp *op) {
  if (lhs(op) == rhs(op)) return folds_to_int(op, 0);
  if (is_int(rhs(op), 0)) return folds_to(lhs(op));
  WeftValue *rest = other_operand(DEFINED_BY(lhs(op), addi), rhs(op));
  if (rest) return folds_to(rest);
  const WeftOp *sub = DEFINED_BY(rhs(op), subi);
  return sub && lhs(sub) == lhs(op) ? folds_to(rhs(sub)) : fold_constants(op);
}

// offset + x, or offset - x
typedef struct {
  WeftValue *x;
  bool negated;
  WeftBits offset;
} Offset;

static bool match_offset(const WeftOp *op, Offset *match) {
  bool subtracts = weft_op_is(op, &weft_arith_subi_op);
  if (!subtracts && !weft_op_is(op, &weft_arith_addi_op)) return false;
  WeftBits bits;
  if (constant_bits(rhs(op), &bits))
    *match = (Offset){lhs(op), false, subtracts ? -bits : bits};
  else if (subtracts && constant_bits(lhs(op), &bits))
    *match = (Offset){rhs(op), true, bits};
  else
    return false;
  return true;
}

// (x + c1) + c2 => x + (c1 + c2), and the same with any of them subtracted
static bool merge_offsets(WeftRewriter *rw, WeftOp *op) {
  Offset outer, inner;
  if (!match_offset(op, &outer) || !match_offset(weft_value_op(outer.x), &inner)) return false;
  WeftBits offset = outer.offset + (outer.negated ? -inner.offset : inner.offset);
  WeftBuilder *b = rw->builder;
  if (outer.negated != inner.negated)
    return replace(rw, op, weft_arith_subi(b, build_bits(rw, type_of(op), offset), inner.x));
  if (!outer.negated && weft_op_is(op, &weft_arith_subi_op) && DEFINED_BY(outer.x, subi))
    return replace(rw, op, weft_arith_subi(b, inner.x, build_bits(rw, type_of(op), -offset)));
  return replace(rw, op, weft_arith_addi(b, inner.x, build_bits(rw, type_of(op), offset)));
}

// x + y * -1 => x - y
static bool subtract_negated(WeftRewriter *rw, WeftOp *op) {
  for (int i = 2; i--;) {
    const WeftOp *mul = DEFINED_BY(weft_op_operand(op, i), muli);
    if (mul && is_int(rhs(mul), -1))
      return replace(rw, op, weft_arith_subi(rw->builder, weft_op_operand(op, 1 - i), lhs(mul)));
  }
  return false;
}

// (a - b) - a => 0 - b
static bool cancel_minuend(WeftRewriter *rw, WeftOp *op) {
  const WeftOp *sub = DEFINED_BY(lhs(op), subi);
  if (!sub || lhs(sub) != rhs(op) || !weft_type_is_static(type_of(op))) return false;
  return replace(rw, op, weft_arith_subi(rw->builder, build_bits(rw, type_of(op), 0), rhs(sub)));
}

ARITH_OP(ADDI, addi, "Adds integers, wrapping around.", WRAPPING_BINARY, .traits = COMMUTES,
         .fold = fold_addi, .patterns = {merge_offsets, subtract_negated});
ARITH_OP(SUBI, subi, "Subtracts integers, wrapping around.", WRAPPING_BINARY, .traits = UNIFORM,
         .fold = fold_subi, .patterns = {merge_offsets, cancel_minuend});

// x * 0 => 0, and x * 1 => x
static WeftFold fold_muli(WeftOp *op) {
  if (is_int(rhs(op), 0)) return folds_to(rhs(op));
  return is_int(rhs(op), 1) ? folds_to(lhs(op)) : fold_constants(op);
}

// (x * c1) * c2 => x * (c1 * c2)
static bool merge_factors(WeftRewriter *rw, WeftOp *op) {
  const WeftOp *inner = DEFINED_BY(lhs(op), muli);
  WeftBits c1, c2;
  if (!inner || !constant_bits(rhs(inner), &c1) || !constant_bits(rhs(op), &c2)) return false;
  return replace(rw, op,
                 weft_arith_muli(rw->builder, lhs(inner), build_bits(rw, type_of(op), c1 * c2)));
}

ARITH_OP(MULI, muli, "Multiplies integers, wrapping around.", WRAPPING_BINARY, .traits = COMMUTES,
         .fold = fold_muli, .patterns = {merge_factors});

// An extended op whose second result is unused is the plain op.
static bool drop_extension(WeftRewriter *rw, WeftOp *op) {
  if (weft_value_has_uses(weft_op_result(op, 1))) return false;
  bool adds = weft_op_is(op, &weft_arith_addui_extended_op);
  WeftValue *plain = (adds ? weft_arith_addi : weft_arith_muli)(rw->builder, lhs(op), rhs(op));
  weft_rewriter_replace_uses(rw, weft_op_result(op, 0), plain);
  weft_rewriter_erase(rw, op);
  return true;
}

// x + 0 => (x, false), x * 0 => (0, 0), and unsigned x * 1 => (x, 0)
static bool drop_neutral_extension(WeftRewriter *rw, WeftOp *op) {
  WeftValue *low = NULL;
  if (is_int(rhs(op), 0)) low = weft_op_is(op, &weft_arith_addui_extended_op) ? lhs(op) : rhs(op);
  if (is_int(rhs(op), 1) && weft_op_is(op, &weft_arith_mului_extended_op)) low = lhs(op);
  const WeftType *high = weft_op_result_type(op, 1);
  if (!low || !weft_type_is_static(high)) return false;
  weft_rewriter_replace_all(rw, op, WEFT_VALUES(low, build_bits(rw, high, 0)));
  return true;
}

// The low half of signed x * 1 is x.
static bool forward_low_half(WeftRewriter *rw, WeftOp *op) {
  if (!is_int(rhs(op), 1) || !weft_value_has_uses(weft_op_result(op, 0))) return false;
  weft_rewriter_replace_uses(rw, weft_op_result(op, 0), lhs(op));
  return true;
}

static bool infer_sum_and_carry(WeftInference *inference) {
  WEFT_PUSH(&inference->results, inference->operands.items[0]->type);
  return infer_bools(inference);
}

#define EXTENDED_PATTERNS fold_constant_pair, drop_neutral_extension, drop_extension
#define EXTENDED_PRODUCT                                                                           \
  .operands = {{"lhs", &int_like}, {"rhs", &int_like}},                                            \
  .results = {{"low", &int_like}, {"high", &int_like}}, .traits = COMMUTES,                        \
  .format = "$lhs `,` $rhs attr-dict `:` type($lhs)"

ARITH_OP(ADDUI_EXTENDED, addui_extended, "Adds unsigned integers, and gives the carry too.",
         .operands = {{"lhs", &int_like, .same_as = "sum"}, {"rhs", &int_like, .same_as = "sum"}},
         .results = {{"sum", &int_like}, {"overflow", &bool_like}},
         .traits = MAPS | WEFT_COMMUTATIVE,
         .format = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
         .infer = infer_sum_and_carry, .patterns = {EXTENDED_PATTERNS});
ARITH_OP(MULSI_EXTENDED, mulsi_extended, "Gives both halves of a signed product.", EXTENDED_PRODUCT,
         .patterns = {EXTENDED_PATTERNS, forward_low_half});
ARITH_OP(MULUI_EXTENDED, mului_extended, "Gives both halves of an unsigned product.",
         EXTENDED_PRODUCT, .patterns = {EXTENDED_PATTERNS});

// x / 1 => x
static WeftFold fold_division(WeftOp *op) {
  return is_int(rhs(op), 1) ? folds_to(lhs(op)) : fold_constants(op);
}

// (a * b) / b => a, if the product cannot wrap
static WeftFold fold_truncating_division(WeftOp *op) {
  const WeftOp *mul = DEFINED_BY(lhs(op), muli);
  unsigned needed = weft_op_is(op, &weft_arith_divsi_op) ? WEFT_OVERFLOW_NSW : WEFT_OVERFLOW_NUW;
  WeftValue *factor = other_operand(mul, rhs(op));
  return factor && weft_arith_overflow(mul) & needed ? folds_to(factor) : fold_division(op);
}

// x % 1 => 0
static WeftFold fold_remainder(WeftOp *op) {
  return is_int(rhs(op), 1) ? folds_to_int(op, 0) : fold_constants(op);
}

ARITH_OP(DIVSI, divsi, "Divides signed integers, rounding toward zero.", EXACT_BINARY,
         .traits = UNIFORM, .fold = fold_truncating_division);
ARITH_OP(DIVUI, divui, "Divides unsigned integers, rounding down.", EXACT_BINARY, .traits = UNIFORM,
         .fold = fold_truncating_division);
ARITH_OP(CEILDIVSI, ceildivsi, "Divides signed integers, rounding up.", INT_BINARY,
         .traits = UNIFORM, .fold = fold_division);
ARITH_OP(CEILDIVUI, ceildivui, "Divides unsigned integers, rounding up.", INT_BINARY,
         .traits = UNIFORM, .fold = fold_division);
ARITH_OP(FLOORDIVSI, floordivsi, "Divides signed integers, rounding down.", INT_BINARY,
         .traits = UNIFORM, .fold = fold_division);
ARITH_OP(REMSI, remsi, "The remainder of divsi, which has the sign of the dividend.", INT_BINARY,
         .traits = UNIFORM, .fold = fold_remainder);
ARITH_OP(REMUI, remui, "The remainder of divui.", INT_BINARY, .traits = UNIFORM,
         .fold = fold_remainder);

// max(x, x) => x, max(x, lowest) => x and max(x, highest) => highest; likewise for min
static WeftFold fold_extremum(WeftOp *op) {
  if (lhs(op) == rhs(op)) return folds_to(lhs(op));
  WeftScalarCode code = weft_scalar_code(op);
  bool is_signed = code == WEFT_ARITH_MAXSI || code == WEFT_ARITH_MINSI;
  bool is_max = code == WEFT_ARITH_MAXSI || code == WEFT_ARITH_MAXUI;
  WeftSignedBits highest = weft_bits_truncate(-1, element_width(type_of(op))) >> is_signed;
  if (is_int(rhs(op), highest)) return folds_to(is_max ? rhs(op) : lhs(op));
  if (is_int(rhs(op), ~highest)) return folds_to(is_max ? lhs(op) : rhs(op));
  return fold_constants(op);
}

#define EXTREMUM INT_BINARY, .traits = COMMUTES, .fold = fold_extremum
ARITH_OP(MAXSI, maxsi, "The larger of two signed integers.", EXTREMUM);
ARITH_OP(MAXUI, maxui, "The larger of two unsigned integers.", EXTREMUM);
ARITH_OP(MINSI, minsi, "The smaller of two signed integers.", EXTREMUM);
ARITH_OP(MINUI, minui, "The smaller of two unsigned integers.", EXTREMUM);
