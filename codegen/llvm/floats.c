#include "llvm/floats.h"

#include "llvm/target.h"

static LLVMTypeRef f32s(const Build *b, LLVMValueRef like) {
  return shaped_like(like, LLVMFloatTypeInContext(b->context));
}

static LLVMTypeRef f64s(const Build *b, LLVMValueRef like) {
  return shaped_like(like, LLVMDoubleTypeInContext(b->context));
}

// A GPU holds two lanes in a register, from which a shift and a mask each take one.
static LLVMValueRef widen_bf16_pairs(const Build *b, LLVMValueRef value) {
  unsigned lanes = lane_count(LLVMTypeOf(value));
  LLVMTypeRef word = int_type(b, 32);
  LLVMValueRef pairs = LLVMBuildBitCast(b->ir, value, LLVMVectorType(word, lanes / 2), "");
  LLVMValueRef wide = LLVMGetPoison(LLVMVectorType(word, lanes));
  for (unsigned i = 0; i < lanes; i += 2) {
    LLVMValueRef pair = build_lane(b, pairs, i / 2);
    wide = build_with_lane(b, wide, i, LLVMBuildShl(b->ir, pair, const_int(b, word, 16), ""));
    wide =
        build_with_lane(b, wide, i + 1, LLVMBuildAnd(b->ir, pair, const_int(b, word, ~0xffff), ""));
  }
  return LLVMBuildBitCast(b->ir, wide, f32s(b, value), "");
}

LLVMValueRef float_widen(const Build *b, LLVMValueRef value, WeftFloatFormat format) {
  if (format == WEFT_FLOAT_F16) {
    LLVMValueRef half = build_bitcast(b, value, LLVMHalfTypeInContext(b->context));
    return LLVMBuildFPExt(b->ir, half, f32s(b, value), "");
  }
  if (format != WEFT_FLOAT_BF16) return value;
  if (target_is_gpu(b->target) && lane_count(LLVMTypeOf(value)) % 2 == 0)
    return widen_bf16_pairs(b, value);
  LLVMValueRef bits = LLVMBuildZExt(b->ir, value, shaped_like(value, int_type(b, 32)), "");
  bits = LLVMBuildShl(b->ir, bits, int_like(b, bits, 16), "");
  return LLVMBuildBitCast(b->ir, bits, f32s(b, value), "");
}

// Rounds to whichever neighbour is odd, after which a rounding to fewer bits is as good as direct.
static LLVMValueRef f64_to_odd_f32(const Build *b, LLVMValueRef value) {
  LLVMValueRef nearest = LLVMBuildFPTrunc(b->ir, value, f32s(b, value), "");
  LLVMValueRef back = LLVMBuildFPExt(b->ir, nearest, f64s(b, value), "");
  LLVMValueRef inexact = LLVMBuildFCmp(b->ir, LLVMRealONE, back, value, "");
  LLVMValueRef grew =
      LLVMBuildFCmp(b->ir, LLVMRealOGT, build_intrinsic(b, "llvm.fabs", VALUES(back)),
                    build_intrinsic(b, "llvm.fabs", VALUES(value)), "");
  LLVMValueRef bits = build_bitcast(b, nearest, int_type(b, 32));
  bits = LLVMBuildSub(b->ir, bits, LLVMBuildZExt(b->ir, grew, LLVMTypeOf(bits), ""), "");
  bits = LLVMBuildOr(b->ir, bits, LLVMBuildZExt(b->ir, inexact, LLVMTypeOf(bits), ""), "");
  return LLVMBuildBitCast(b->ir, bits, f32s(b, value), "");
}

// (bits + 0x7fff + lowest kept bit) >> 16, except that a NaN must not carry
static LLVMValueRef f32_to_bf16_by_bits(const Build *b, LLVMValueRef value) {
  LLVMValueRef bits = build_bitcast(b, value, int_type(b, 32));
  LLVMValueRef sixteen = int_like(b, bits, 16);
  LLVMValueRef odd =
      LLVMBuildAnd(b->ir, LLVMBuildLShr(b->ir, bits, sixteen, ""), int_like(b, bits, 1), "");
  LLVMValueRef rounded =
      LLVMBuildAdd(b->ir, LLVMBuildAdd(b->ir, bits, int_like(b, bits, 0x7fff), ""), odd, "");
  LLVMValueRef is_nan = LLVMBuildFCmp(b->ir, LLVMRealUNO, value, value, "");
  LLVMValueRef quiet = LLVMBuildOr(b->ir, bits, int_like(b, bits, 0x400000), "");
  bits = LLVMBuildLShr(b->ir, LLVMBuildSelect(b->ir, is_nan, quiet, rounded, ""), sixteen, "");
  return LLVMBuildTrunc(b->ir, bits, shaped_like(value, int_type(b, 16)), "");
}

LLVMValueRef float_convert(const Build *b, LLVMValueRef value, WeftFloatFormat format) {
  if (format == WEFT_FLOAT_F64) return LLVMBuildFPCast(b->ir, value, f64s(b, value), "");
  if (format == WEFT_FLOAT_F32) return LLVMBuildFPCast(b->ir, value, f32s(b, value), "");
  if (is_f64(value)) value = f64_to_odd_f32(b, value);
  if (format == WEFT_FLOAT_BF16 && !b->target->rounds_to_bf16) return f32_to_bf16_by_bits(b, value);
  LLVMTypeRef narrow = format == WEFT_FLOAT_F16 ? LLVMHalfTypeInContext(b->context)
                                                : LLVMBFloatTypeInContext(b->context);
  value = LLVMBuildFPTrunc(b->ir, value, shaped_like(value, narrow), "");
  return build_bitcast(b, value, int_type(b, 16));
}

// Folds the low 11 bits of an i64 that is too long for an f64 into the next, rounding to odd.
static LLVMValueRef fit_i64_to_f64(const Build *b, LLVMValueRef value, bool is_signed) {
  LLVMValueRef low_bits = int_like(b, value, 0x7ff);
  LLVMValueRef carry = LLVMBuildAdd(b->ir, LLVMBuildAnd(b->ir, value, low_bits, ""), low_bits, "");
  LLVMValueRef odd =
      LLVMBuildAnd(b->ir, LLVMBuildOr(b->ir, value, carry, ""), int_like(b, value, ~0x7ff), "");
  LLVMValueRef magnitude =
      is_signed ? build_intrinsic(b, "llvm.abs", VALUES(value, const_int(b, int_type(b, 1), 0)))
                : value;
  LLVMValueRef fits =
      LLVMBuildICmp(b->ir, LLVMIntULT, magnitude, int_like(b, value, INT64_C(1) << 53), "");
  return LLVMBuildSelect(b->ir, fits, value, odd, "");
}

LLVMValueRef float_from_int(const Build *b, LLVMValueRef value, bool is_signed,
                            WeftFloatFormat format) {
  // What an f32 cannot hold exactly overflows an f16, but not a bf16.
  bool rounds_twice = format == WEFT_FLOAT_BF16 && int_bits(value) > 24;
  if (rounds_twice && int_bits(value) > 53) value = fit_i64_to_f64(b, value, is_signed);
  LLVMTypeRef wide = rounds_twice || format == WEFT_FLOAT_F64 ? f64s(b, value) : f32s(b, value);
  value = LLVMBuildCast(b->ir, is_signed ? LLVMSIToFP : LLVMUIToFP, value, wide, "");
  return float_convert(b, value, format);
}
