// Logic on bits, and shifts.
#include "arith/match.h"

// For andi, whose `neutral` is -1, and ori, whose is 0. In terms of andi:
// x & x => x, x & -1 => x, x & 0 => 0, x & ~x => 0, and x & (x & y) => x & y
static WeftFold fold_lattice(WeftOp *op, int neutral) {
  if (lhs(op) == rhs(op) || is_int(rhs(op), neutral)) return folds_to(lhs(op));
  if (is_int(rhs(op), ~neutral)) return folds_to(rhs(op));
  for (int i = 0; i < 2; i++) {
    WeftValue *x = weft_op_operand(op, i), *other = weft_op_operand(op, 1 - i);
    if (complemented(other) == x) return folds_to_int(op, ~neutral);
    if (other_operand(weft_value_defined_by(other, weft_op_def(op)), x)) return folds_to(other);
  }
  return fold_constants(op);
}

static WeftFold fold_andi(WeftOp *op) { return fold_lattice(op, -1); }
static WeftFold fold_ori(WeftOp *op) { return fold_lattice(op, 0); }

// x ^ 0 => x, x ^ x => 0, and x ^ (x ^ y) => y
static WeftFold fold_xori(WeftOp *op) {
  if (is_int(rhs(op), 0)) return folds_to(lhs(op));
  if (lhs(op) == rhs(op)) return folds_to_int(op, 0);
  WeftValue *rest = other_operand(DEFINED_BY(lhs(op), xori), rhs(op));
  if (!rest) rest = other_operand(DEFINED_BY(rhs(op), xori), lhs(op));
  return rest ? folds_to(rest) : fold_constants(op);
}

// ext(x) & ext(y) => ext(x & y), and likewise for | and ^
static bool extend_afterwards(WeftRewriter *rw, WeftOp *op) {
  const WeftOpDef *extension = common_extension(op);
  if (!extension) return false;
  WeftValue *narrow =
      WEFT_BUILD_VALUE(rw->builder, *weft_op_def(op),
                       .operands = WEFT_VALUES(source_of(lhs(op)), source_of(rhs(op))));
  return replace(rw, op, build_alike(rw, weft_value_op(lhs(op)), WEFT_VALUES(narrow)));
}

// ~(a < b) => a >= b
static bool invert_comparison(WeftRewriter *rw, WeftOp *op) {
  const WeftOp *cmp = DEFINED_BY(lhs(op), cmpi);
  if (!cmp || !is_int(rhs(op), 1)) return false;
  WeftCmpI predicate = weft_cmpi_invert(weft_op_int(cmp, WEFT_CMP_PREDICATE));
  return replace(rw, op, weft_arith_cmpi(rw->builder, predicate, lhs(cmp), rhs(cmp)));
}

ARITH_OP(ANDI, andi, "Bitwise and.", INT_BINARY, .traits = COMMUTES, .fold = fold_andi,
         .patterns = {extend_afterwards});
ARITH_OP(ORI, ori, "Bitwise or.", INT_BINARY, .traits = COMMUTES, .fold = fold_ori,
         .patterns = {extend_afterwards});
ARITH_OP(XORI, xori, "Bitwise exclusive or.", INT_BINARY, .traits = COMMUTES, .fold = fold_xori,
         .patterns = {invert_comparison, extend_afterwards});

// x << 0 => x
static WeftFold fold_shift(WeftOp *op) {
  return is_int(rhs(op), 0) ? folds_to(lhs(op)) : fold_constants(op);
}

ARITH_OP(SHLI, shli, "Shifts left, by less than the width.", WRAPPING_BINARY, .traits = UNIFORM,
         .fold = fold_shift);
ARITH_OP(SHRSI, shrsi, "Shifts right, by less than the width, filling with the sign.", EXACT_BINARY,
         .traits = UNIFORM, .fold = fold_shift);
ARITH_OP(SHRUI, shrui, "Shifts right, by less than the width, filling with zeros.", EXACT_BINARY,
         .traits = UNIFORM, .fold = fold_shift);
