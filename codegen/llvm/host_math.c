// Transcendentals on the host. A scalar takes the same code as a vector, so that a result never
// depends on how a loop was vectorised. docs/numerics.md gives the error bounds.
#include "llvm/floats.h"
#include "llvm/host.h"
#include "llvm/jit.h"

#include <math.h>

// Adding this to an f32 rounds it to an integer, which it leaves in the low bits.
static const double ROUNDING_SHIFT = 0x1.8p23;

static LLVMValueRef multiply_add(const Build *b, LLVMValueRef x, LLVMValueRef y, LLVMValueRef z) {
  return build_intrinsic(b, "llvm.fmuladd", VALUES(x, y, z));
}

static LLVMValueRef polynomial(const Build *b, LLVMValueRef x, const float *descending,
                               size_t count) {
  LLVMValueRef sum = float_like(b, x, descending[0]);
  for (size_t i = 1; i < count; i++) sum = multiply_add(b, sum, x, float_like(b, x, descending[i]));
  return sum;
}

// 2^n, for an integer n whose result is a normal f32
static LLVMValueRef power_of_two(const Build *b, LLVMValueRef n) {
  LLVMValueRef biased = LLVMBuildAdd(b->ir, n, int_like(b, n, 127), "");
  LLVMValueRef bits = LLVMBuildShl(b->ir, biased, int_like(b, n, 23), "");
  return build_bitcast(b, bits, LLVMFloatTypeInContext(b->context));
}

static LLVMValueRef scale_by_avx512(const Build *b, LLVMValueRef y, LLVMValueRef n) {
  LLVMValueRef all_lanes = const_int(b, int_type(b, 16), -1);
  LLVMValueRef usual_rounding = const_int(b, int_type(b, 32), 4), result = y;
  for (unsigned first = 0; first < lane_count(LLVMTypeOf(y)); first += 16) {
    LLVMValueRef part = build_slice(b, y, first, 16);
    part =
        build_overload(b, "llvm.x86.avx512.mask.scalef.ps.512", NULL, 0,
                       VALUES(part, build_slice(b, n, first, 16), part, all_lanes, usual_rounding));
    result = build_overlay(b, result, part, first);
  }
  return result;
}

// y * 2^n, rounded once, for a y near 1. `shifted` is n + ROUNDING_SHIFT.
static LLVMValueRef scale(const Build *b, LLVMValueRef y, LLVMValueRef n, LLVMValueRef shifted) {
  if (b->target->vector_bytes == 64 && lane_count(LLVMTypeOf(y)) % 16 == 0)
    return scale_by_avx512(b, y, n);
  // Two steps reach the denormals and infinity.
  LLVMTypeRef word = int_type(b, 32);
  LLVMValueRef whole = LLVMBuildSub(b->ir, build_bitcast(b, shifted, word),
                                    build_bitcast(b, float_like(b, y, ROUNDING_SHIFT), word), "");
  LLVMValueRef half = LLVMBuildAShr(b->ir, whole, int_like(b, whole, 1), "");
  y = LLVMBuildFMul(b->ir, y, power_of_two(b, half), "");
  return LLVMBuildFMul(b->ir, y, power_of_two(b, LLVMBuildSub(b->ir, whole, half, "")), "");
}

// exp(x) = 2^n exp(r), where x = n ln 2 + r and |r| <= ln 2 / 2
//
// This is the one function that is not left to glibc, whose vector code falls back to scalar calls
// on underflow, which is what a masked softmax is full of.
static LLVMValueRef exp_f32(const Build *b, LLVMValueRef x) {
  // A minimax fit of the relative error, which stays under 0.06 ulp.
  static const float EXP[] = {
      0x1.6a23a8p-10F, 0x1.123a36p-7F, 0x1.5558f4p-5F, 0x1.55549p-3F, 0x1.fffffcp-2F, 1, 1};
  const double log2_e = 0x1.715476p0, ln2_high = 0x1.63p-1, ln2_low = -0x1.bd0106p-13;
  LLVMValueRef zero = float_like(b, x, 0), limit = float_like(b, x, 89);

  // Lanes that round to 0 stay out of the arithmetic, where underflow is slow on some processors.
  LLVMValueRef vanishes = LLVMBuildFCmp(b->ir, LLVMRealOLT, x, float_like(b, x, -104), "");
  x = LLVMBuildSelect(b->ir, LLVMBuildFCmp(b->ir, LLVMRealOGT, x, limit, ""), limit, x, "");
  x = LLVMBuildSelect(b->ir, vanishes, zero, x, "");

  LLVMValueRef shift = float_like(b, x, ROUNDING_SHIFT);
  LLVMValueRef shifted = multiply_add(b, x, float_like(b, x, log2_e), shift);
  LLVMValueRef n = LLVMBuildFSub(b->ir, shifted, shift, "");
  LLVMValueRef r = multiply_add(b, n, float_like(b, x, -ln2_high), x);
  r = multiply_add(b, n, float_like(b, x, -ln2_low), r);

  LLVMValueRef y = scale(b, polynomial(b, r, EXP, WEFT_COUNT(EXP)), n, shifted);
  return LLVMBuildSelect(b->ir, vanishes, zero, y, "");
}

// We give up errno, and keep LLVM from replacing a call by its own idea of the result.
static LLVMValueRef declare_glibc(const Build *b, const char *name, LLVMTypeRef type,
                                  size_t arity) {
  LLVMTypeRef params[] = {type, type};
  assert(arity <= WEFT_COUNT(params));
  LLVMValueRef function = declare_function(b, name, LLVMFunctionType(type, params, arity, false));
  add_attribute(b, function, LLVMAttributeFunctionIndex, "nobuiltin", 0);
  mark_pure(b, function);
  return function;
}

// Calls a function of vectors with `width` lanes as often as it takes to cover the arguments.
static LLVMValueRef call_in_pieces(const Build *b, LLVMValueRef function, unsigned width,
                                   Values args) {
  LLVMTypeRef type = LLVMTypeOf(args.items[0]);
  Values pieces = {WEFT_NEW_ARRAY(b->arena, LLVMValueRef, args.count), args.count};
  if (!is_vector(type)) {
    for (size_t i = 0; i < args.count; i++) pieces.items[i] = build_splat(b, args.items[i], width);
    return build_lane(b, build_call(b, function, pieces), 0);
  }
  LLVMValueRef result = LLVMGetPoison(type);
  for (unsigned first = 0; first < lane_count(type); first += width) {
    for (size_t i = 0; i < args.count; i++)
      pieces.items[i] = build_slice(b, args.items[i], first, width);
    result = build_overlay(b, result, build_call(b, function, pieces), first);
  }
  return result;
}

// libmvec's functions are named by the vector function ABI, as in _ZGVdN8vv_powf. Which of them
// exist depends on the processor and on the version of glibc.
static LLVMValueRef call_glibc(const Build *b, const char *name, Values args) {
  LLVMTypeRef lane = lane_type(LLVMTypeOf(args.items[0]));
  unsigned width = b->target->vector_bytes / lane_bytes(b, lane);
  const char *scalar = weft_arena_printf(b->arena, "%s%s", name, is_f64(args.items[0]) ? "" : "f");
  const char *vector = weft_arena_printf(b->arena, "_ZGV%cN%u%.*s_%s", b->target->vector_abi, width,
                                         (int)args.count, "vv", scalar);
  if (!jit_library_function(vector))
    return build_lane_calls(b, declare_glibc(b, scalar, lane, args.count), args);
  LLVMValueRef function = declare_glibc(b, vector, LLVMVectorType(lane, width), args.count);
  return call_in_pieces(b, function, width, args);
}

// Choosing in both orders gives the same but for zeros and NaNs, which the bits then settle. In a
// reduction, LLVM's own code for x86 has twice the latency.
static LLVMValueRef extremum(const Build *b, LLVMValueRef x, LLVMValueRef y, bool greatest) {
  LLVMRealPredicate beats = greatest ? LLVMRealOGT : LLVMRealOLT;
  LLVMTypeRef word = int_type(b, 8 * lane_bytes(b, LLVMTypeOf(x)));
  LLVMValueRef one = LLVMBuildSelect(b->ir, LLVMBuildFCmp(b->ir, beats, x, y, ""), x, y, "");
  LLVMValueRef other = LLVMBuildSelect(b->ir, LLVMBuildFCmp(b->ir, beats, y, x, ""), y, x, "");
  LLVMValueRef bits =
      LLVMBuildBinOp(b->ir, greatest ? LLVMAnd : LLVMOr, build_bitcast(b, one, word),
                     build_bitcast(b, other, word), "");
  LLVMValueRef unordered = LLVMBuildFCmp(b->ir, LLVMRealUNO, x, y, "");
  return LLVMBuildSelect(b->ir, unordered, float_like(b, x, NAN),
                         LLVMBuildBitCast(b->ir, bits, LLVMTypeOf(x), ""), "");
}

LLVMValueRef host_math(const Build *b, const char *name, Values args,
                       WEFT_UNUSED bool approximate) {
  LLVMValueRef x = args.items[0];
  if (strcmp(name, "maximum") == 0) return extremum(b, x, args.items[1], true);
  if (strcmp(name, "minimum") == 0) return extremum(b, x, args.items[1], false);
  if (strcmp(name, "div") == 0) return LLVMBuildFDiv(b->ir, x, args.items[1], "");
  if (strcmp(name, "rsqrt") == 0)
    return LLVMBuildFDiv(b->ir, float_like(b, x, 1), build_intrinsic(b, "llvm.sqrt", args), "");
  if (strcmp(name, "exp") == 0 && !is_f64(x)) return exp_f32(b, x);
  // Programs round this to count digits, and in f32 libmvec misses the powers of ten.
  if (strcmp(name, "log10") == 0 && !is_f64(x))
    return float_convert(b, call_glibc(b, name, VALUES(float_convert(b, x, WEFT_FLOAT_F64))),
                         WEFT_FLOAT_F32);
  return call_glibc(b, name, args);
}
