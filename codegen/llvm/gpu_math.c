// Transcendentals on a GPU. They are libdevice's, but for the few that nearly every model uses:
// those are built here, so that most kernels need not link it. docs/numerics.md gives the bounds.
#include "llvm/gpu.h"

#include <math.h>

static LLVMValueRef fused(const Build *b, LLVMValueRef x, LLVMValueRef y, LLVMValueRef z) {
  return build_intrinsic(b, "llvm.fma", VALUES(x, y, z));
}

// Runs a PTX instruction on each lane of some f32 values.
static LLVMValueRef instruction(const Build *b, const char *name, Values args) {
  const char *text =
      weft_arena_printf(b->arena, "%s $0%.*s;", name, 4 * (int)args.count, ", $1, $2, $3");
  const char *constraints = weft_arena_printf(b->arena, "=f%.*s", 2 * (int)args.count, ",f,f,f");
  LLVMTypeRef f32 = LLVMFloatTypeInContext(b->context), params[] = {f32, f32, f32};
  LLVMTypeRef type = LLVMFunctionType(f32, params, args.count, false);
  return build_lane_calls(b, inline_assembly(type, text, constraints, false), args);
}

// exp(x) = 2^n * 2^f, where n is x log2(e) rounded into [-126, 127] and f is the rest
static LLVMValueRef exp_f32(const Build *b, LLVMValueRef x) {
  const double log2_e = 0x1.715476p0, log2_e_low = 0x1.4ae0cp-26, span = 253;
  // Mapped onto [0, 1], the exponent is clamped for free.
  LLVMValueRef fraction =
      instruction(b, "fma.rn.sat.f32",
                  VALUES(x, float_like(b, x, log2_e / span), float_like(b, x, 126 / span)));
  // Adding 1.5 * 2^23 rounds to an integer, here n + 127, and leaves it in the low bits.
  LLVMValueRef shifted = fused(b, fraction, float_like(b, x, span), float_like(b, x, 0x1.8p23 + 1));
  LLVMValueRef minus_n = LLVMBuildFSub(b->ir, float_like(b, x, 0x1.8p23 + 127), shifted, "");
  LLVMValueRef f = fused(b, x, float_like(b, x, log2_e), minus_n);
  f = fused(b, x, float_like(b, x, log2_e_low), f);
  LLVMValueRef bits = build_bitcast(b, shifted, int_type(b, 32));
  bits = LLVMBuildShl(b->ir, bits, int_like(b, bits, 23), "");
  LLVMValueRef scale = LLVMBuildBitCast(b->ir, bits, LLVMTypeOf(x), "");
  return LLVMBuildFMul(b->ir, instruction(b, "ex2.approx.ftz.f32", VALUES(f)), scale, "");
}

static LLVMValueRef rough_exp_f32(const Build *b, LLVMValueRef x) {
  LLVMValueRef exponent = LLVMBuildFMul(b->ir, x, float_like(b, x, M_LOG2E), "");
  return instruction(b, "ex2.approx.ftz.f32", VALUES(exponent));
}

// What to multiply a divisor by so that neither it nor its reciprocal is denormal.
static LLVMValueRef divisor_scale(const Build *b, LLVMValueRef y) {
  LLVMValueRef size = build_intrinsic(b, "llvm.fabs", VALUES(y));
  LLVMValueRef huge = LLVMBuildFCmp(b->ir, LLVMRealOGT, size, float_like(b, y, 0x1p126), "");
  LLVMValueRef tiny = LLVMBuildFCmp(b->ir, LLVMRealOLT, size, float_like(b, y, 0x1p-126), "");
  LLVMValueRef scale =
      LLVMBuildSelect(b->ir, huge, float_like(b, y, 0.25), float_like(b, y, 1), "");
  return LLVMBuildSelect(b->ir, tiny, float_like(b, y, 0x1p24), scale, "");
}

static LLVMValueRef spread(const Build *b, LLVMValueRef value, LLVMValueRef like) {
  LLVMTypeRef type = LLVMTypeOf(like);
  return LLVMTypeOf(value) == type ? value : build_splat(b, value, lane_count(type));
}

// x / y = q + (x - q y) / y, where q is x times the approximate reciprocal of y
//
// div.rn would branch for each element. This does not, shares all work on a common divisor, and
// unlike div.full it is exact where the quotient is.
static LLVMValueRef divide_f32(const Build *b, LLVMValueRef x, LLVMValueRef y) {
  y = unsplat(y);
  LLVMValueRef scale = divisor_scale(b, y);
  y = LLVMBuildFMul(b->ir, y, scale, "");
  LLVMValueRef reciprocal = spread(b, instruction(b, "rcp.approx.ftz.f32", VALUES(y)), x);
  x = LLVMBuildFMul(b->ir, x, spread(b, scale, x), "");
  y = spread(b, y, x);
  LLVMValueRef guess = LLVMBuildFMul(b->ir, x, reciprocal, "");
  LLVMValueRef residual = fused(b, LLVMBuildFNeg(b->ir, y, ""), guess, x);
  LLVMValueRef refined = fused(b, residual, reciprocal, guess);
  // Zeros and infinities are right in the guess, and lose their sign or turn to NaN after it.
  LLVMValueRef usable = LLVMBuildFCmp(b->ir, LLVMRealONE, refined, float_like(b, x, 0), "");
  return LLVMBuildSelect(b->ir, usable, refined, guess, "");
}

static LLVMValueRef call_libdevice(const Build *b, const char *name, Values args) {
  const char *symbol =
      weft_arena_printf(b->arena, "__nv_%s%s", name, is_f64(args.items[0]) ? "" : "f");
  return build_lane_calls(b, declare_lane_function(b, symbol, args), args);
}

LLVMValueRef gpu_math(const Build *b, const char *name, Values args, bool approximate) {
  LLVMValueRef x = args.items[0];
  if (strcmp(name, "maximum") == 0) return build_intrinsic(b, "llvm.maximum", args);
  if (strcmp(name, "minimum") == 0) return build_intrinsic(b, "llvm.minimum", args);
  bool divides = strcmp(name, "div") == 0;
  if (is_f64(x))
    return divides ? LLVMBuildFDiv(b->ir, x, args.items[1], "") : call_libdevice(b, name, args);
  if (divides)
    return approximate ? instruction(b, "div.full.f32", args) : divide_f32(b, x, args.items[1]);
  if (strcmp(name, "exp") == 0) return approximate ? rough_exp_f32(b, x) : exp_f32(b, x);
  if (strcmp(name, "rsqrt") == 0) return instruction(b, "rsqrt.approx.f32", args);
  return call_libdevice(b, name, args);
}
