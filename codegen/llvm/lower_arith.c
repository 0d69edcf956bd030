// The arith dialect. Where it leaves a result undefined, we give some value, and never poison or a
// trap.
#include "llvm/floats.h"
#include "llvm/lower.h"

#include <weft/dialect/arith.h>

static LLVMValueRef lhs(const Site *site) { return site->args.items[0]; }
static LLVMValueRef rhs(const Site *site) { return site->args.items[1]; }

static LLVMValueRef scalar_constant(const Build *b, LLVMTypeRef type, WeftBits bits) {
  LLVMTypeRef integer =
      LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? type : int_type(b, 8 * lane_bytes(b, type));
  return LLVMConstBitCast(const_int(b, integer, (int64_t)bits), type);
}

static WeftStatus lower_constant(const Site *site) {
  const Build *b = site->b;
  const WeftAttr *attr = weft_op_attr(site->op, 0), *splat = weft_attr_as_splat(attr);
  LLVMTypeRef type = result_type(site), lane = lane_type(type);
  if (!splat && attr->kind != WEFT_ATTR_DENSE)
    return weft_op_error(site->op, "must be a number or dense<...> in a kernel");
  LLVMValueRef *lanes = WEFT_NEW_ARRAY(b->arena, LLVMValueRef, lane_count(type));
  for (unsigned i = 0; i < lane_count(type); i++)
    lanes[i] =
        scalar_constant(b, lane, splat ? weft_attr_bits(splat) : weft_attr_element_bits(attr, i));
  site->results.items[0] = is_vector(type) ? LLVMConstVector(lanes, lane_count(type)) : lanes[0];
  return WEFT_OK;
}

// `value` has just been built, or folded to a constant.
static LLVMValueRef with_flags(const Site *site, LLVMValueRef value) {
  static const LLVMFastMathFlags FAST[] = {LLVMFastMathAllowReassoc,    LLVMFastMathNoNaNs,
                                           LLVMFastMathNoInfs,          LLVMFastMathNoSignedZeros,
                                           LLVMFastMathAllowReciprocal, LLVMFastMathAllowContract,
                                           LLVMFastMathApproxFunc};
  if (!LLVMIsAInstruction(value)) return value;
  unsigned overflow = weft_arith_overflow(site->op), fast = weft_arith_fastmath(site->op);
  if (overflow & WEFT_OVERFLOW_NSW) LLVMSetNSW(value, true);
  if (overflow & WEFT_OVERFLOW_NUW) LLVMSetNUW(value, true);
  LLVMFastMathFlags flags = LLVMFastMathNone;
  for (size_t i = 0; i < WEFT_COUNT(FAST); i++)
    if (fast >> i & 1) flags |= FAST[i];
  if (flags && LLVMCanValueUseFastMathFlags(value)) LLVMSetFastMathFlags(value, flags);
  return value;
}

static LLVMValueRef lower_binary(const Site *site) {
  return with_flags(site, LLVMBuildBinOp(site->b->ir, site->rule->code, lhs(site), rhs(site), ""));
}

LLVMValueRef lower_to_intrinsic(const Site *site) {
  return with_flags(site, build_intrinsic(site->b, site->rule->name, site->args));
}

LLVMValueRef lower_to_target_math(const Site *site) {
  bool approximate = weft_arith_fastmath(site->op) & WEFT_FAST_AFN;
  return site->b->target->hooks->math(site->b, site->rule->name, site->args, approximate);
}

// Integers

static LLVMValueRef lower_shift(const Site *site) {
  LLVMValueRef count = LLVMBuildAnd(site->b->ir, rhs(site),
                                    int_like(site->b, rhs(site), int_bits(rhs(site)) - 1), "");
  return LLVMBuildBinOp(site->b->ir, site->rule->code, lhs(site), count, "");
}

static LLVMValueRef equals(const Build *b, LLVMValueRef value, int64_t constant) {
  return LLVMBuildICmp(b->ir, LLVMIntEQ, value, int_like(b, value, constant), "");
}

// The divisor, but 1 where the division would trap.
static LLVMValueRef safe_divisor(const Site *site, bool is_signed) {
  const Build *b = site->b;
  LLVMValueRef traps = equals(b, rhs(site), 0), by_minus_one = equals(b, rhs(site), -1);
  if (is_signed && !LLVMIsNull(by_minus_one)) {
    LLVMValueRef lowest = equals(b, lhs(site), (int64_t)(UINT64_MAX << (int_bits(lhs(site)) - 1)));
    traps = LLVMBuildOr(b->ir, traps, LLVMBuildAnd(b->ir, by_minus_one, lowest, ""), "");
  }
  return LLVMBuildSelect(b->ir, traps, int_like(b, rhs(site), 1), rhs(site), "");
}

static LLVMValueRef lower_division(const Site *site) {
  LLVMOpcode opcode = site->rule->code;
  // The only i1 that divides is 1, or -1.
  if (int_bits(lhs(site)) == 1)
    return opcode == LLVMSDiv || opcode == LLVMUDiv ? lhs(site) : int_like(site->b, lhs(site), 0);
  LLVMValueRef divisor = safe_divisor(site, opcode == LLVMSDiv || opcode == LLVMSRem);
  return LLVMBuildBinOp(site->b->ir, opcode, lhs(site), divisor, "");
}

enum { CEIL_UNSIGNED, CEIL_SIGNED, FLOOR_SIGNED };

// Moves an inexact quotient by one where truncation went the other way than is wanted.
static LLVMValueRef lower_rounded_division(const Site *site) {
  const Build *b = site->b;
  int mode = site->rule->code;
  if (int_bits(lhs(site)) == 1) return lhs(site);
  LLVMValueRef x = lhs(site), y = safe_divisor(site, mode != CEIL_UNSIGNED);
  LLVMValueRef quotient =
      LLVMBuildBinOp(b->ir, mode == CEIL_UNSIGNED ? LLVMUDiv : LLVMSDiv, x, y, "");
  LLVMValueRef moves = LLVMBuildICmp(b->ir, LLVMIntNE, LLVMBuildMul(b->ir, quotient, y, ""), x, "");
  if (mode != CEIL_UNSIGNED) {
    LLVMValueRef on_side = LLVMBuildICmp(b->ir, mode == CEIL_SIGNED ? LLVMIntSGE : LLVMIntSLT,
                                         LLVMBuildXor(b->ir, x, y, ""), int_like(b, x, 0), "");
    moves = LLVMBuildAnd(b->ir, moves, on_side, "");
  }
  LLVMValueRef step =
      LLVMBuildCast(b->ir, mode == FLOOR_SIGNED ? LLVMSExt : LLVMZExt, moves, LLVMTypeOf(x), "");
  return LLVMBuildAdd(b->ir, quotient, step, "");
}

static WeftStatus lower_add_extended(const Site *site) {
  LLVMValueRef sum = LLVMBuildAdd(site->b->ir, lhs(site), rhs(site), "");
  site->results.items[0] = sum;
  site->results.items[1] = LLVMBuildICmp(site->b->ir, LLVMIntULT, sum, lhs(site), "");
  return WEFT_OK;
}

static WeftStatus lower_multiply_extended(const Site *site) {
  const Build *b = site->b;
  unsigned bits = int_bits(lhs(site));
  // LLVM cannot select the high half of an i1 product for a GPU.
  LLVMTypeRef wide = shaped_like(lhs(site), int_type(b, WEFT_MAX(2 * bits, 16)));
  LLVMValueRef product =
      LLVMBuildMul(b->ir, LLVMBuildCast(b->ir, site->rule->code, lhs(site), wide, ""),
                   LLVMBuildCast(b->ir, site->rule->code, rhs(site), wide, ""), "");
  LLVMValueRef high = LLVMBuildLShr(b->ir, product, const_int(b, wide, bits), "");
  site->results.items[0] = LLVMBuildMul(b->ir, lhs(site), rhs(site), "");
  site->results.items[1] = LLVMBuildTrunc(b->ir, high, result_type(site), "");
  return WEFT_OK;
}

// Floats

LLVMValueRef lower_sign_change(const Site *site) {
  const Build *b = site->b;
  int change = site->rule->code;
  LLVMValueRef x = lhs(site);
  if (LLVMGetTypeKind(lane_type(LLVMTypeOf(x))) != LLVMIntegerTypeKind) {
    if (change == SIGN_FLIP) return LLVMBuildFNeg(b->ir, x, "");
    return build_intrinsic(b, change == SIGN_CLEAR ? "llvm.fabs" : "llvm.copysign", site->args);
  }
  LLVMValueRef sign = int_like(b, x, 0x8000);
  if (change == SIGN_FLIP) return LLVMBuildXor(b->ir, x, sign, "");
  LLVMValueRef magnitude = LLVMBuildAnd(b->ir, x, int_like(b, x, 0x7fff), "");
  if (change == SIGN_CLEAR) return magnitude;
  return LLVMBuildOr(b->ir, magnitude, LLVMBuildAnd(b->ir, rhs(site), sign, ""), "");
}

// Comparisons and casts

static LLVMValueRef lower_cmpi(const Site *site) {
  static const LLVMIntPredicate PREDICATES[] = {
      [WEFT_CMPI_EQ] = LLVMIntEQ,   [WEFT_CMPI_NE] = LLVMIntNE,   [WEFT_CMPI_SLT] = LLVMIntSLT,
      [WEFT_CMPI_SLE] = LLVMIntSLE, [WEFT_CMPI_SGT] = LLVMIntSGT, [WEFT_CMPI_SGE] = LLVMIntSGE,
      [WEFT_CMPI_ULT] = LLVMIntULT, [WEFT_CMPI_ULE] = LLVMIntULE, [WEFT_CMPI_UGT] = LLVMIntUGT,
      [WEFT_CMPI_UGE] = LLVMIntUGE};
  LLVMIntPredicate predicate = PREDICATES[weft_op_int(site->op, WEFT_CMP_PREDICATE)];
  return LLVMBuildICmp(site->b->ir, predicate, lhs(site), rhs(site), "");
}

static LLVMValueRef lower_cmpf(const Site *site) {
  static const LLVMRealPredicate PREDICATES[] = {[WEFT_CMPF_FALSE] = LLVMRealPredicateFalse,
                                                 [WEFT_CMPF_TRUE] = LLVMRealPredicateTrue,
                                                 [WEFT_CMPF_OEQ] = LLVMRealOEQ,
                                                 [WEFT_CMPF_OGT] = LLVMRealOGT,
                                                 [WEFT_CMPF_OGE] = LLVMRealOGE,
                                                 [WEFT_CMPF_OLT] = LLVMRealOLT,
                                                 [WEFT_CMPF_OLE] = LLVMRealOLE,
                                                 [WEFT_CMPF_ONE] = LLVMRealONE,
                                                 [WEFT_CMPF_ORD] = LLVMRealORD,
                                                 [WEFT_CMPF_UEQ] = LLVMRealUEQ,
                                                 [WEFT_CMPF_UGT] = LLVMRealUGT,
                                                 [WEFT_CMPF_UGE] = LLVMRealUGE,
                                                 [WEFT_CMPF_ULT] = LLVMRealULT,
                                                 [WEFT_CMPF_ULE] = LLVMRealULE,
                                                 [WEFT_CMPF_UNE] = LLVMRealUNE,
                                                 [WEFT_CMPF_UNO] = LLVMRealUNO};
  LLVMRealPredicate predicate = PREDICATES[weft_op_int(site->op, WEFT_CMP_PREDICATE)];
  return LLVMBuildFCmp(site->b->ir, predicate, lhs(site), rhs(site), "");
}

static LLVMValueRef lower_select(const Site *site) {
  const LLVMValueRef *args = site->args.items;
  return LLVMBuildSelect(site->b->ir, args[WEFT_SELECT_CONDITION], args[WEFT_SELECT_TRUE],
                         args[WEFT_SELECT_FALSE], "");
}

// The rule's code says whether the operand is signed.
static LLVMValueRef lower_int_cast(const Site *site) {
  return LLVMBuildIntCast2(site->b->ir, lhs(site), result_type(site), site->rule->code, "");
}

static LLVMValueRef lower_int_to_float(const Site *site) {
  WeftFloatFormat format = weft_type_element(weft_op_result_type(site->op, 0))->format;
  return float_from_int(site->b, lhs(site), site->rule->code, format);
}

// For a GPU, LLVM turns a float into the opposite of its i1, so that goes by way of an i8.
static LLVMValueRef lower_float_to_int(const Site *site) {
  const Build *b = site->b;
  LLVMTypeRef type = result_type(site);
  LLVMValueRef whole = LLVMBuildCast(b->ir, site->rule->code, lhs(site), whole_bytes(b, type), "");
  return LLVMBuildTruncOrBitCast(b->ir, LLVMBuildFreeze(b->ir, whole, ""), type, "");
}

static LLVMValueRef lower_bitcast(const Site *site) {
  return LLVMBuildBitCast(site->b->ir, lhs(site), result_type(site), "");
}

// Widening the operand and rounding the result is all that there is to it.
static WeftStatus lower_float_cast(const Site *site) {
  if (weft_scalar_describe(site->op).mode != WEFT_ROUND_NEAREST_EVEN)
    return weft_op_error(site->op, "can only round to nearest even in a kernel");
  site->results.items[0] = lhs(site);
  return WEFT_OK;
}

const Rule ARITH_RULES[] = {
    {&weft_arith_constant_op, .lower = lower_constant},
    {&weft_arith_select_op, lower_select},

    {&weft_arith_addi_op, lower_binary, .code = LLVMAdd},
    {&weft_arith_subi_op, lower_binary, .code = LLVMSub},
    {&weft_arith_muli_op, lower_binary, .code = LLVMMul},
    {&weft_arith_andi_op, lower_binary, .code = LLVMAnd},
    {&weft_arith_ori_op, lower_binary, .code = LLVMOr},
    {&weft_arith_xori_op, lower_binary, .code = LLVMXor},
    {&weft_arith_shli_op, lower_shift, .code = LLVMShl},
    {&weft_arith_shrsi_op, lower_shift, .code = LLVMAShr},
    {&weft_arith_shrui_op, lower_shift, .code = LLVMLShr},
    {&weft_arith_divsi_op, lower_division, .code = LLVMSDiv},
    {&weft_arith_divui_op, lower_division, .code = LLVMUDiv},
    {&weft_arith_remsi_op, lower_division, .code = LLVMSRem},
    {&weft_arith_remui_op, lower_division, .code = LLVMURem},
    {&weft_arith_ceildivui_op, lower_rounded_division, .code = CEIL_UNSIGNED},
    {&weft_arith_ceildivsi_op, lower_rounded_division, .code = CEIL_SIGNED},
    {&weft_arith_floordivsi_op, lower_rounded_division, .code = FLOOR_SIGNED},
    {&weft_arith_maxsi_op, lower_to_intrinsic, .name = "llvm.smax"},
    {&weft_arith_maxui_op, lower_to_intrinsic, .name = "llvm.umax"},
    {&weft_arith_minsi_op, lower_to_intrinsic, .name = "llvm.smin"},
    {&weft_arith_minui_op, lower_to_intrinsic, .name = "llvm.umin"},
    {&weft_arith_addui_extended_op, .lower = lower_add_extended},
    {&weft_arith_mulsi_extended_op, .code = LLVMSExt, .lower = lower_multiply_extended},
    {&weft_arith_mului_extended_op, .code = LLVMZExt, .lower = lower_multiply_extended},
    {&weft_arith_cmpi_op, lower_cmpi},

    {&weft_arith_addf_op, lower_binary, RULE_WIDENS, LLVMFAdd},
    {&weft_arith_subf_op, lower_binary, RULE_WIDENS, LLVMFSub},
    {&weft_arith_mulf_op, lower_binary, RULE_WIDENS, LLVMFMul},
    {&weft_arith_divf_op, lower_to_target_math, RULE_WIDENS, .name = "div"},
    {&weft_arith_remf_op, lower_to_target_math, RULE_WIDENS, .name = "fmod"},
    {&weft_arith_maximumf_op, lower_to_target_math, RULE_WIDENS, .name = "maximum"},
    {&weft_arith_minimumf_op, lower_to_target_math, RULE_WIDENS, .name = "minimum"},
    {&weft_arith_maxnumf_op, lower_to_intrinsic, RULE_WIDENS, .name = "llvm.maxnum"},
    {&weft_arith_minnumf_op, lower_to_intrinsic, RULE_WIDENS, .name = "llvm.minnum"},
    {&weft_arith_negf_op, lower_sign_change, .code = SIGN_FLIP},
    {&weft_arith_cmpf_op, lower_cmpf, RULE_WIDENS},

    {&weft_arith_extsi_op, lower_int_cast, .code = true},
    {&weft_arith_extui_op, lower_int_cast, .code = false},
    {&weft_arith_trunci_op, lower_int_cast},
    {&weft_arith_index_cast_op, lower_int_cast, .code = true},
    {&weft_arith_index_castui_op, lower_int_cast, .code = false},
    {&weft_arith_sitofp_op, lower_int_to_float, .code = true},
    {&weft_arith_uitofp_op, lower_int_to_float, .code = false},
    {&weft_arith_fptosi_op, lower_float_to_int, RULE_WIDENS, LLVMFPToSI},
    {&weft_arith_fptoui_op, lower_float_to_int, RULE_WIDENS, LLVMFPToUI},
    {&weft_arith_extf_op, NULL, RULE_WIDENS, .lower = lower_float_cast},
    {&weft_arith_truncf_op, NULL, RULE_WIDENS, .lower = lower_float_cast},
    {&weft_arith_bitcast_op, lower_bitcast},
    {0},
};
