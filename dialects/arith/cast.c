// Conversions between element types.
#include "arith/match.h"

static const WeftType *source_type(const WeftOp *op) { return weft_op_operand_type(op, 0); }

static WeftStatus cannot_cast(const WeftOp *op, const char *reason) {
  return weft_op_error(op, "cannot cast %s to %s: %s", weft_type_text(source_type(op)),
                       weft_type_text(type_of(op)), reason);
}

static WeftStatus verify_cast(WeftOp *op) {
  const WeftType *from = source_type(op), *to = type_of(op);
  bool same_container = weft_type_is_memref(from) && weft_type_is_memref(to)
                            ? weft_type_shapes_compatible(from, to)
                            : weft_type_with_element(from, weft_type_element(to)) == to;
  return same_container ? WEFT_OK : cannot_cast(op, "only the element type may change");
}

static WeftStatus verify_extension(WeftOp *op) {
  if (element_width(type_of(op)) <= element_width(source_type(op)))
    return cannot_cast(op, "the result must be wider");
  return verify_cast(op);
}

static WeftStatus verify_truncation(WeftOp *op) {
  if (element_width(type_of(op)) >= element_width(source_type(op)))
    return cannot_cast(op, "the result must be narrower");
  return verify_cast(op);
}

static WeftStatus verify_index_cast(WeftOp *op) {
  if (weft_type_element(source_type(op))->kind == weft_type_element(type_of(op))->kind)
    return cannot_cast(op, "exactly one side must be index");
  return verify_cast(op);
}

static WeftStatus verify_bitcast(WeftOp *op) {
  if (element_width(type_of(op)) != element_width(source_type(op)))
    return cannot_cast(op, "the widths must be equal");
  return verify_cast(op);
}

// cast(inner(x)) => cast(x)
static WeftFold skip_inner(WeftOp *op) {
  weft_op_set_operand(op, 0, source_of(lhs(op)));
  return (WeftFold){.in_place = true};
}

// Builds the same cast of the same value, to another type.
static WeftValue *recast(WeftRewriter *rw, const WeftOp *cast, const WeftType *type) {
  return build_scalar_op(rw->builder, weft_op_def(cast), WEFT_VALUES(lhs(cast)), type);
}

// ext(ext(x)) => ext(x)
static WeftFold fold_int_extension(WeftOp *op) {
  return weft_value_defined_by(lhs(op), weft_op_def(op)) ? skip_inner(op) : fold_constants(op);
}

// extsi(extui(x)) => extui(x)
static bool keep_zero_extension(WeftRewriter *rw, WeftOp *op) {
  if (!DEFINED_BY(lhs(op), extui)) return false;
  return replace(rw, op, weft_arith_extui(rw->builder, source_of(lhs(op)), type_of(op)));
}

static bool is_int_extension(const WeftValue *value) {
  return DEFINED_BY(value, extsi) || DEFINED_BY(value, extui);
}

// trunci(ext(x)) => x or trunci(x), and trunci(trunci(x)) => trunci(x)
static WeftFold fold_trunci(WeftOp *op) {
  if (!is_int_extension(lhs(op)) && !DEFINED_BY(lhs(op), trunci)) return fold_constants(op);
  WeftValue *x = source_of(lhs(op));
  if (x->type == type_of(op)) return folds_to(x);
  if (element_width(x->type) < element_width(type_of(op))) return (WeftFold){0};
  weft_arith_set_overflow(op, 0);
  return skip_inner(op);
}

// trunci(ext(x)) => ext(x), if x is the narrowest
static bool extend_less(WeftRewriter *rw, WeftOp *op) {
  if (!is_int_extension(lhs(op))) return false;
  const WeftOp *extension = weft_value_op(lhs(op));
  if (element_width(source_type(extension)) >= element_width(type_of(op))) return false;
  return replace(rw, op, recast(rw, extension, type_of(op)));
}

// trunci(shrsi(x, c)) => trunci(shrui(x, c)), if just the bits shifted in are cut off
static bool shift_without_sign(WeftRewriter *rw, WeftOp *op) {
  const WeftOp *shift = DEFINED_BY(lhs(op), shrsi);
  if (!shift || !weft_value_has_one_use(lhs(op)) ||
      !is_int(rhs(shift), element_width(source_type(op)) - element_width(type_of(op))))
    return false;
  WeftValue *shifted = weft_arith_shrui(rw->builder, lhs(shift), rhs(shift));
  return replace(rw, op, weft_arith_trunci(rw->builder, shifted, type_of(op)));
}

// extf(truncf(x)) => x, if both may be contracted
static WeftFold fold_extf(WeftOp *op) {
  const WeftOp *trunc = DEFINED_BY(lhs(op), truncf);
  if (trunc && source_type(trunc) == type_of(op) &&
      weft_arith_fastmath(op) & weft_arith_fastmath(trunc) & WEFT_FAST_CONTRACT)
    return folds_to(lhs(trunc));
  return fold_constants(op);
}

static const WeftFloatInfo *float_info(const WeftType *type) {
  return weft_float_info(weft_type_element(type)->format);
}

// More bits do not always hold more: f16 lacks the range of f8E8M0FNU.
static bool is_lossless_extf(const WeftOp *op) {
  const WeftFloatInfo *from = float_info(source_type(op)), *to = float_info(type_of(op));
  bool both_ieee = from->specials == WEFT_SPECIALS_IEEE && to->specials == WEFT_SPECIALS_IEEE;
  return to->precision >= from->precision && to->specials == WEFT_SPECIALS_IEEE &&
         to->exponent_bits >= from->exponent_bits + !both_ieee;
}

// truncf(extf(x)) => x or truncf(x)
static WeftFold fold_truncf(WeftOp *op) {
  const WeftOp *ext = DEFINED_BY(lhs(op), extf);
  if (!ext || !is_lossless_extf(ext)) return fold_constants(op);
  if (source_type(ext) == type_of(op)) return folds_to(lhs(ext));
  return element_width(source_type(ext)) > element_width(type_of(op)) ? skip_inner(op)
                                                                      : (WeftFold){0};
}

// truncf(sitofp(x)) => sitofp(x), if the first conversion is exact; else two roundings could differ
// from one
static bool convert_directly(WeftRewriter *rw, WeftOp *op) {
  const WeftOp *inner = weft_value_op(lhs(op));
  bool is_signed = weft_op_is(inner, &weft_arith_sitofp_op);
  if (!is_signed && !weft_op_is(inner, &weft_arith_uitofp_op)) return false;
  const WeftFloatInfo *middle = float_info(source_type(op));
  int digits = (int)element_width(source_type(inner)) - is_signed;
  if (weft_scalar_describe(op).mode != WEFT_ROUND_NEAREST_EVEN ||
      digits > WEFT_MIN(middle->precision, middle->bias) || middle->specials != WEFT_SPECIALS_IEEE)
    return false;
  return replace(rw, op, recast(rw, inner, type_of(op)));
}

// index_cast(extsi(x)) => index_cast(x), and index_cast(index_cast(x)) => x if no bits were lost
static WeftFold fold_index_cast(WeftOp *op) {
  bool is_signed = weft_op_is(op, &weft_arith_index_cast_op);
  if (is_signed ? DEFINED_BY(lhs(op), extsi) : DEFINED_BY(lhs(op), extui)) return skip_inner(op);
  const WeftOp *inner = weft_value_defined_by(lhs(op), weft_op_def(op));
  if (inner && source_type(inner) == type_of(op) &&
      element_width(source_type(op)) >= element_width(type_of(op)))
    return folds_to(lhs(inner));
  return fold_constants(op);
}

// bitcast(x) => x in its own type, and bitcast(bitcast(x)) => bitcast(x)
static WeftFold fold_bitcast(WeftOp *op) {
  if (source_type(op) == type_of(op)) return folds_to(lhs(op));
  bool chains = DEFINED_BY(lhs(op), bitcast) &&
                weft_type_shapes_compatible(source_of(lhs(op))->type, type_of(op));
  return chains ? skip_inner(op) : fold_constants(op);
}

static bool holds_index_castable(const WeftType *type) {
  return weft_type_is_signless(weft_type_element(type)) ||
         weft_type_is_index(weft_type_element(type));
}

static bool holds_bitcastable(const WeftType *type) {
  return weft_type_is_signless(weft_type_element(type)) ||
         weft_type_is_float(weft_type_element(type));
}

static const WeftTypeConstraint index_castable = {
    "a signless integer or index, or a shaped type of them", holds_index_castable};
static const WeftTypeConstraint bitcastable = {
    "a signless integer or a float, or a shaped type of them", holds_bitcastable};

static const WeftAttrConstraint rounding_kind = {
    .summary = "a rounding mode",
    .type = weft_type_i32,
    .cases = (const char *const[]){"to_nearest_even", "downward", "upward", "toward_zero",
                                   "to_nearest_away", NULL},
    .syntax = &weft_enum_syntax,
};

#define OPTIONAL_FASTMATH {"fastmath", &fastmath_kind, WEFT_OPTIONAL}
#define ROUNDING_FIELDS {"roundingmode", &rounding_kind, WEFT_OPTIONAL}, OPTIONAL_FASTMATH
#define ROUNDING_FORMAT " ($roundingmode^)?" FASTMATH_FORMAT

#define CAST(from, to, flags)                                                                      \
  .operands = {{"in", &(from)}}, .results = {{"out", &(to)}}, .traits = MAPS,                      \
  .format = "$in" flags " attr-dict `:` type($in) `to` type($out)"
#define CONVERSION(from, to) CAST(from, to, ""), .verify = verify_cast, .fold = fold_constants
#define INT_EXTENSION                                                                              \
  CAST(fixed_int_like, fixed_int_like, ""), .verify = verify_extension, .fold = fold_int_extension
#define INDEX_CONVERSION                                                                           \
  CAST(index_castable, index_castable, ""), .verify = verify_index_cast, .fold = fold_index_cast
#define SCALING_CAST(flags)                                                                        \
  .operands = {{"in", &float_like}, {"scale", &float_like}}, .results = {{"out", &float_like}},    \
  .traits = MAPS,                                                                                  \
  .format = "$in `,` $scale" flags " attr-dict `:` type($in) `,` type($scale) `to` type($out)"

ARITH_OP(EXTSI, extsi, "Widens an integer, repeating its sign.", INT_EXTENSION,
         .patterns = {keep_zero_extension});
ARITH_OP(EXTUI, extui, "Widens an integer with zeros.", INT_EXTENSION);
ARITH_OP(TRUNCI, trunci, "Keeps the low bits of an integer.",
         CAST(fixed_int_like, fixed_int_like, OVERFLOW_FORMAT), .attrs = {OVERFLOW_FIELD},
         .verify = verify_truncation, .fold = fold_trunci,
         .patterns = {extend_less, shift_without_sign});
ARITH_OP(EXTF, extf, "Converts a float to a wider format.",
         CAST(float_like, float_like, FASTMATH_FORMAT), .attrs = {OPTIONAL_FASTMATH},
         .verify = verify_extension, .fold = fold_extf);
ARITH_OP(TRUNCF, truncf, "Rounds a float to a narrower format, by default to nearest even.",
         CAST(float_like, float_like, ROUNDING_FORMAT), .attrs = {ROUNDING_FIELDS},
         .verify = verify_truncation, .fold = fold_truncf, .patterns = {convert_directly});
ARITH_OP(SCALING_EXTF, scaling_extf, "Widens a float, then multiplies it by a power of two.",
         SCALING_CAST(FASTMATH_FORMAT), .attrs = {OPTIONAL_FASTMATH}, .verify = verify_extension);
ARITH_OP(SCALING_TRUNCF, scaling_truncf, "Divides a float by a power of two, then narrows it.",
         SCALING_CAST(ROUNDING_FORMAT), .attrs = {ROUNDING_FIELDS}, .verify = verify_truncation);
ARITH_OP(SITOFP, sitofp, "The float nearest to a signed integer.",
         CONVERSION(fixed_int_like, float_like));
ARITH_OP(UITOFP, uitofp, "The float nearest to an unsigned integer.",
         CONVERSION(fixed_int_like, float_like));
ARITH_OP(FPTOSI, fptosi, "Rounds a float toward zero, to a signed integer that can hold it.",
         CONVERSION(float_like, fixed_int_like));
ARITH_OP(FPTOUI, fptoui, "Rounds a float toward zero, to an unsigned integer that can hold it.",
         CONVERSION(float_like, fixed_int_like));
ARITH_OP(INDEX_CAST, index_cast, "Converts between index and a signed integer.", INDEX_CONVERSION);
ARITH_OP(INDEX_CASTUI, index_castui, "Converts between index and an unsigned integer.",
         INDEX_CONVERSION);
ARITH_OP(BITCAST, bitcast, "Reads the same bits as another type.",
         CAST(bitcastable, bitcastable, ""), .verify = verify_bitcast, .fold = fold_bitcast);
