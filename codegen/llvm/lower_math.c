// The math dialect. What can be exact is an intrinsic of LLVM's; the rest is the target's.
#include "llvm/floats.h"
#include "llvm/lower.h"

#include <math.h>
#include <weft/dialect/math.h>

static const WeftType *operand_element(const Site *site) {
  return weft_type_element(weft_op_operand_type(site->op, 0));
}

static LLVMValueRef target_math(const Build *b, const char *name, Values args) {
  return b->target->hooks->math(b, name, args, false);
}

// The flag that these take would make their results poison for some operand.
static LLVMValueRef lower_to_total_intrinsic(const Site *site) {
  LLVMValueRef never_poison = const_int(site->b, int_type(site->b, 1), 0);
  return build_intrinsic(site->b, site->rule->name, VALUES(site->args.items[0], never_poison));
}

// In f32, a product and sum of 16-bit floats would be rounded twice.
static LLVMValueRef lower_fma(const Site *site) {
  if (operand_element(site)->width == 16)
    WEFT_FOR_EACH (arg, site->args) *arg = float_convert(site->b, *arg, WEFT_FLOAT_F64);
  return lower_to_intrinsic(site);
}

// clampf(x, low, high) = maximum(minimum(x, high), low)
static LLVMValueRef lower_clamp(const Site *site) {
  const LLVMValueRef *args = site->args.items;
  LLVMValueRef capped = build_intrinsic(site->b, "llvm.minimum", VALUES(args[0], args[2]));
  return build_intrinsic(site->b, "llvm.maximum", VALUES(capped, args[1]));
}

static WeftStatus lower_sincos(const Site *site) {
  site->results.items[0] = target_math(site->b, "sin", site->args);
  site->results.items[1] = target_math(site->b, "cos", site->args);
  return WEFT_OK;
}

static LLVMValueRef compare_magnitude(const Site *site, LLVMRealPredicate predicate, double bound) {
  LLVMValueRef magnitude = build_intrinsic(site->b, "llvm.fabs", site->args);
  return LLVMBuildFCmp(site->b->ir, predicate, magnitude, float_like(site->b, magnitude, bound),
                       "");
}

static LLVMValueRef lower_classification(const Site *site) {
  return compare_magnitude(site, site->rule->code, INFINITY);
}

static LLVMValueRef lower_isnormal(const Site *site) {
  double smallest = ldexp(1, 1 - weft_float_info(operand_element(site)->format)->bias);
  return LLVMBuildAnd(site->b->ir, compare_magnitude(site, LLVMRealOGE, smallest),
                      compare_magnitude(site, LLVMRealOLT, INFINITY), "");
}

// pow in f64. The sign is set apart, since a long exponent loses its parity as a float.
static LLVMValueRef lower_fpowi(const Site *site) {
  const Build *b = site->b;
  LLVMValueRef base = float_convert(b, site->args.items[0], WEFT_FLOAT_F64);
  LLVMValueRef exponent = site->args.items[1];
  LLVMValueRef size = target_math(b, "pow",
                                  VALUES(build_intrinsic(b, "llvm.fabs", VALUES(base)),
                                         float_from_int(b, exponent, true, WEFT_FLOAT_F64)));
  LLVMValueRef odd = LLVMBuildTrunc(b->ir, exponent, shaped_like(exponent, int_type(b, 1)), "");
  return LLVMBuildSelect(b->ir, odd, build_intrinsic(b, "llvm.copysign", VALUES(size, base)), size,
                         "");
}

// Squares and multiplies until no lane's exponent, read as unsigned, has a bit left.
static LLVMValueRef unsigned_power(const Build *b, LLVMValueRef base, LLVMValueRef exponent) {
  LLVMBasicBlockRef before = LLVMGetInsertBlock(b->ir);
  LLVMBasicBlockRef loop = build_block(b, "power"), done = build_block(b, "endpower");
  LLVMBuildBr(b->ir, loop);
  LLVMPositionBuilderAtEnd(b->ir, loop);
  LLVMTypeRef type = LLVMTypeOf(base);
  LLVMValueRef product = LLVMBuildPhi(b->ir, type, ""), square = LLVMBuildPhi(b->ir, type, "");
  LLVMValueRef bits = LLVMBuildPhi(b->ir, type, ""), one = const_int(b, type, 1);
  add_incoming(product, one, before);
  add_incoming(square, base, before);
  add_incoming(bits, exponent, before);

  LLVMValueRef odd = LLVMBuildTrunc(b->ir, bits, shaped_like(bits, int_type(b, 1)), "");
  LLVMValueRef result =
      LLVMBuildMul(b->ir, product, LLVMBuildSelect(b->ir, odd, square, one, ""), "");
  LLVMValueRef rest = LLVMBuildLShr(b->ir, bits, one, "");
  add_incoming(product, result, loop);
  add_incoming(square, LLVMBuildMul(b->ir, square, square, ""), loop);
  add_incoming(bits, rest, loop);
  if (is_vector(type)) rest = build_intrinsic(b, "llvm.vector.reduce.or", VALUES(rest));
  LLVMBuildCondBr(b->ir, LLVMBuildIsNotNull(b->ir, rest, ""), loop, done);
  LLVMPositionBuilderAtEnd(b->ir, done);
  return result;
}

// A negative power truncates to 0, unless the base is 1 or -1, for which only its parity matters.
static LLVMValueRef lower_ipowi(const Site *site) {
  const Build *b = site->b;
  LLVMValueRef base = site->args.items[0], exponent = site->args.items[1];
  LLVMValueRef zero = int_like(b, base, 0), one = int_like(b, base, 1);
  if (int_bits(base) == 1) return LLVMBuildSelect(b->ir, exponent, base, one, "");
  LLVMValueRef is_large = LLVMBuildICmp(b->ir, LLVMIntUGT, LLVMBuildAdd(b->ir, base, one, ""),
                                        int_like(b, base, 2), "");
  LLVMValueRef vanishes =
      LLVMBuildAnd(b->ir, LLVMBuildICmp(b->ir, LLVMIntSLT, exponent, zero, ""), is_large, "");
  return LLVMBuildSelect(b->ir, vanishes, zero, unsigned_power(b, base, exponent), "");
}

#define EXACT(function)                                                                            \
  {&weft_math_##function##_op, lower_to_intrinsic, RULE_WIDENS, .name = "llvm." #function}
#define INEXACT(function)                                                                          \
  {&weft_math_##function##_op, lower_to_target_math, RULE_WIDENS, .name = #function}

const Rule MATH_RULES[] = {
    EXACT(ceil),
    EXACT(floor),
    EXACT(round),
    EXACT(roundeven),
    EXACT(sqrt),
    EXACT(trunc),
    INEXACT(acos),
    INEXACT(acosh),
    INEXACT(asin),
    INEXACT(asinh),
    INEXACT(atan),
    INEXACT(atan2),
    INEXACT(atanh),
    INEXACT(cbrt),
    INEXACT(cos),
    INEXACT(cosh),
    INEXACT(erf),
    INEXACT(erfc),
    INEXACT(exp),
    INEXACT(exp2),
    INEXACT(expm1),
    INEXACT(log),
    INEXACT(log10),
    INEXACT(log1p),
    INEXACT(log2),
    INEXACT(rsqrt),
    INEXACT(sin),
    INEXACT(sinh),
    INEXACT(tan),
    INEXACT(tanh),
    {&weft_math_powf_op, lower_to_target_math, RULE_WIDENS, .name = "pow"},
    {&weft_math_fpowi_op, lower_fpowi, RULE_WIDENS},
    {&weft_math_sincos_op, NULL, RULE_WIDENS, .lower = lower_sincos},
    {&weft_math_fma_op, lower_fma, RULE_WIDENS, .name = "llvm.fma"},
    {&weft_math_clampf_op, lower_clamp, RULE_WIDENS},
    {&weft_math_absf_op, lower_sign_change, .code = SIGN_CLEAR},
    {&weft_math_copysign_op, lower_sign_change, .code = SIGN_COPY},
    {&weft_math_isfinite_op, lower_classification, RULE_WIDENS, LLVMRealOLT},
    {&weft_math_isinf_op, lower_classification, RULE_WIDENS, LLVMRealOEQ},
    {&weft_math_isnan_op, lower_classification, RULE_WIDENS, LLVMRealUNO},
    {&weft_math_isnormal_op, lower_isnormal, RULE_WIDENS},

    {&weft_math_absi_op, lower_to_total_intrinsic, .name = "llvm.abs"},
    {&weft_math_ctlz_op, lower_to_total_intrinsic, .name = "llvm.ctlz"},
    {&weft_math_cttz_op, lower_to_total_intrinsic, .name = "llvm.cttz"},
    {&weft_math_ctpop_op, lower_to_intrinsic, .name = "llvm.ctpop"},
    {&weft_math_ipowi_op, lower_ipowi},
    {0},
};
