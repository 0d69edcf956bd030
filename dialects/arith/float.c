// Float arithmetic. Without fast-math flags, no rewrite changes the bits of a result, except in
// which NaN a NaN is: the ops leave that open.
#include "arith/match.h"

#include <math.h>

// op(x, neutral) => x
static WeftFold fold_neutral(WeftOp *op, double neutral) {
  return is_float(rhs(op), neutral) ? folds_to(lhs(op)) : fold_constants(op);
}

static WeftFold fold_addf(WeftOp *op) { return fold_neutral(op, -0.0); }
static WeftFold fold_subf(WeftOp *op) { return fold_neutral(op, 0.0); }
static WeftFold fold_divf(WeftOp *op) { return fold_neutral(op, 1.0); }

// x * 0 => 0, if there are no NaNs and the sign of zero does not matter
static WeftFold fold_mulf(WeftOp *op) {
  unsigned needed = WEFT_FAST_NNAN | WEFT_FAST_NSZ;
  if ((is_float(rhs(op), 0.0) || is_float(rhs(op), -0.0)) &&
      (weft_arith_fastmath(op) & needed) == needed)
    return folds_to(rhs(op));
  return fold_neutral(op, 1.0);
}

// --x => x
static WeftFold fold_negf(WeftOp *op) {
  return DEFINED_BY(lhs(op), negf) ? folds_to(source_of(lhs(op))) : fold_constants(op);
}

// -x * -y => x * y, and likewise for /
static bool cancel_negations(WeftRewriter *rw, WeftOp *op) {
  if (!DEFINED_BY(lhs(op), negf) || !DEFINED_BY(rhs(op), negf)) return false;
  return replace(rw, op, build_alike(rw, op, WEFT_VALUES(source_of(lhs(op)), source_of(rhs(op)))));
}

ARITH_OP(NEGF, negf, "Flips the sign of a float.", FLOAT_UNARY, .traits = UNIFORM,
         .fold = fold_negf);
ARITH_OP(ADDF, addf, "Adds floats.", FLOAT_BINARY, .traits = COMMUTES, .fold = fold_addf);
ARITH_OP(SUBF, subf, "Subtracts floats.", FLOAT_BINARY, .traits = UNIFORM, .fold = fold_subf);
ARITH_OP(MULF, mulf, "Multiplies floats.", FLOAT_BINARY, .traits = COMMUTES, .fold = fold_mulf,
         .patterns = {cancel_negations});
ARITH_OP(DIVF, divf, "Divides floats.", FLOAT_BINARY, .traits = UNIFORM, .fold = fold_divf,
         .patterns = {cancel_negations});
ARITH_OP(REMF, remf, "The remainder of a division, with the sign of the dividend.", FLOAT_BINARY,
         .traits = UNIFORM, .fold = fold_constants);

// max(x, x) => x, and max(x, neutral) => x
static WeftFold fold_extremum(WeftOp *op) {
  if (lhs(op) == rhs(op)) return folds_to(lhs(op));
  if (weft_op_is(op, &weft_arith_maximumf_op)) return fold_neutral(op, -INFINITY);
  return fold_neutral(op, weft_op_is(op, &weft_arith_minimumf_op) ? INFINITY : NAN);
}

#define EXTREMUM FLOAT_BINARY, .traits = COMMUTES, .fold = fold_extremum
ARITH_OP(MAXIMUMF, maximumf, "The larger float, or NaN if either is. -0 is less than +0.",
         EXTREMUM);
ARITH_OP(MINIMUMF, minimumf, "The smaller float, or NaN if either is. -0 is less than +0.",
         EXTREMUM);
ARITH_OP(MAXNUMF, maxnumf, "The larger float; if one is NaN, the other.", EXTREMUM);
ARITH_OP(MINNUMF, minnumf, "The smaller float; if one is NaN, the other.", EXTREMUM);
