// The encodings of all float formats, through one unpacked form.
#include <weft/floats.h>

#define IEEE WEFT_SPECIALS_IEEE
#define FN WEFT_SPECIALS_NAN_ALL_ONES
#define FNUZ WEFT_SPECIALS_NAN_NEGATIVE_ZERO

static const WeftFloatInfo formats[WEFT_FLOAT_FORMAT_COUNT] = {
    [WEFT_FLOAT_F32] = {"f32", 32, 8, 24, 127, IEEE},
    [WEFT_FLOAT_F64] = {"f64", 64, 11, 53, 1023, IEEE},
    [WEFT_FLOAT_F16] = {"f16", 16, 5, 11, 15, IEEE},
    [WEFT_FLOAT_BF16] = {"bf16", 16, 8, 8, 127, IEEE},
    [WEFT_FLOAT_TF32] = {"tf32", 19, 8, 11, 127, IEEE},
    [WEFT_FLOAT_F80] = {"f80", 80, 15, 64, 16383, IEEE},
    [WEFT_FLOAT_F128] = {"f128", 128, 15, 113, 16383, IEEE},
    [WEFT_FLOAT_F8E5M2] = {"f8E5M2", 8, 5, 3, 15, IEEE},
    [WEFT_FLOAT_F8E4M3] = {"f8E4M3", 8, 4, 4, 7, IEEE},
    [WEFT_FLOAT_F8E4M3FN] = {"f8E4M3FN", 8, 4, 4, 7, FN},
    [WEFT_FLOAT_F8E5M2FNUZ] = {"f8E5M2FNUZ", 8, 5, 3, 16, FNUZ},
    [WEFT_FLOAT_F8E4M3FNUZ] = {"f8E4M3FNUZ", 8, 4, 4, 8, FNUZ},
    [WEFT_FLOAT_F8E4M3B11FNUZ] = {"f8E4M3B11FNUZ", 8, 4, 4, 11, FNUZ},
    [WEFT_FLOAT_F8E3M4] = {"f8E3M4", 8, 3, 5, 3, IEEE},
    [WEFT_FLOAT_F8E8M0FNU] = {"f8E8M0FNU", 8, 8, 1, 127, FN},
    [WEFT_FLOAT_F6E2M3FN] = {"f6E2M3FN", 6, 2, 4, 1, WEFT_SPECIALS_NONE},
    [WEFT_FLOAT_F6E3M2FN] = {"f6E3M2FN", 6, 3, 3, 3, WEFT_SPECIALS_NONE},
    [WEFT_FLOAT_F4E2M1FN] = {"f4E2M1FN", 4, 2, 2, 1, WEFT_SPECIALS_NONE},
};

const WeftFloatInfo *weft_float_info(WeftFloatFormat format) { return &formats[format]; }

static WeftBits bit(int position) { return (WeftBits)1 << position; }

// f8E8M0FNU is a bare exponent: it has no sign, no zero and no subnormals.
static bool is_bare_exponent(const WeftFloatInfo *info) { return info->precision == 1; }

static int fraction_bits(const WeftFloatInfo *info) { return info->precision - 1; }

// A "magnitude" below is the exponent and fraction fields, which order as the numbers do.
static int magnitude_bits(const WeftFloatInfo *info) {
  return info->exponent_bits + fraction_bits(info);
}

static WeftBits top_exponent(const WeftFloatInfo *info) {
  return bit(magnitude_bits(info)) - bit(fraction_bits(info));
}

static WeftBits largest_finite(const WeftFloatInfo *info) {
  if (info->specials == IEEE) return top_exponent(info) - 1;
  return bit(magnitude_bits(info)) - (info->specials == FN ? 2 : 1);
}

// f80 alone stores its leading bit, between the fields.
static WeftBits magnitude_of(WeftFloatFormat format, WeftBits bits) {
  if (format == WEFT_FLOAT_F80) bits = bits >> 64 << 63 | weft_bits_truncate(bits, 63);
  return weft_bits_truncate(bits, magnitude_bits(&formats[format]));
}

static WeftBits encode(WeftFloatFormat format, bool negative, WeftBits magnitude) {
  const WeftFloatInfo *info = &formats[format];
  if (is_bare_exponent(info)) return negative ? UINT8_MAX : magnitude;
  if (info->specials == FNUZ && magnitude == 0) return 0;
  if (format == WEFT_FLOAT_F80 && magnitude >> 63)
    magnitude = magnitude >> 63 << 64 | bit(63) | weft_bits_truncate(magnitude, 63);
  return (WeftBits)negative << (info->width - 1) | magnitude;
}

WeftFloatParts weft_float_unpack(WeftFloatFormat format, WeftBits bits) {
  const WeftFloatInfo *info = &formats[format];
  WeftBits magnitude = magnitude_of(format, bits);
  WeftBits fraction = weft_bits_truncate(magnitude, fraction_bits(info));
  int field = (int)(magnitude >> fraction_bits(info));
  bool negative = !is_bare_exponent(info) && bits >> (info->width - 1) & 1;

  if (magnitude > largest_finite(info)) {
    if (info->specials != IEEE) return (WeftFloatParts){WEFT_CLASS_NAN, negative};
    if (!fraction) return (WeftFloatParts){WEFT_CLASS_INFINITE, negative};
    return (WeftFloatParts){WEFT_CLASS_NAN, negative, 0, fraction << (128 - fraction_bits(info))};
  }
  int exponent = field - info->bias - fraction_bits(info);
  if (field || is_bare_exponent(info))
    return (WeftFloatParts){WEFT_CLASS_NORMAL, negative, exponent,
                            fraction | bit(fraction_bits(info))};
  if (fraction) return (WeftFloatParts){WEFT_CLASS_SUBNORMAL, negative, exponent + 1, fraction};
  bool is_nan = negative && info->specials == FNUZ;
  return (WeftFloatParts){is_nan ? WEFT_CLASS_NAN : WEFT_CLASS_ZERO, negative};
}

static WeftBits pack_nan(WeftFloatFormat format, bool negative, WeftBits payload) {
  const WeftFloatInfo *info = &formats[format];
  if (info->specials == FNUZ) return bit(magnitude_bits(info));
  if (info->specials != IEEE) return encode(format, negative, bit(magnitude_bits(info)) - 1);
  WeftBits quiet_fraction = (payload | bit(127)) >> (128 - fraction_bits(info));
  return encode(format, negative, top_exponent(info) | quiet_fraction);
}

static WeftBits pack_infinity(WeftFloatFormat format, bool negative) {
  const WeftFloatInfo *info = &formats[format];
  return info->specials == IEEE ? encode(format, negative, top_exponent(info))
                                : pack_nan(format, negative, 0);
}

static bool rounds_inward(WeftRounding rounding, bool negative) {
  return rounding == WEFT_ROUND_TOWARD_ZERO ||
         rounding == (negative ? WEFT_ROUND_UPWARD : WEFT_ROUND_DOWNWARD);
}

// Drops the low `shift` bits of a non-zero significand.
static WeftBits round_off(WeftFloatParts parts, int shift, WeftRounding rounding) {
  if (shift <= 0) return parts.significand << -shift;
  WeftBits kept = shift < 128 ? parts.significand >> shift : 0;
  WeftBits lost = weft_bits_truncate(parts.significand, shift);
  if (!lost || rounds_inward(rounding, parts.negative)) return kept;
  if (rounding == WEFT_ROUND_UPWARD || rounding == WEFT_ROUND_DOWNWARD) return kept + 1;
  if (shift > 128) return kept;
  if (lost == bit(shift - 1)) return kept + (rounding == WEFT_ROUND_NEAREST_AWAY || kept & 1);
  return kept + (lost > bit(shift - 1));
}

static WeftBits pack_finite(WeftFloatFormat format, WeftFloatParts parts, WeftRounding rounding) {
  const WeftFloatInfo *info = &formats[format];
  int field = parts.exponent + weft_bits_length(parts.significand) - 1 + info->bias;
  if (field < 0 && is_bare_exponent(info)) return encode(format, parts.negative, 0);
  if (field < 1 && !is_bare_exponent(info)) field = 1;

  if (field < 1 << info->exponent_bits) {
    int last_place = field - info->bias - fraction_bits(info);
    WeftBits rounded = round_off(parts, last_place - parts.exponent, rounding);
    // The leading bit, if any, and a carry from rounding both add to the exponent field.
    WeftBits magnitude = ((WeftBits)(field - 1) << fraction_bits(info)) + rounded;
    if (magnitude <= largest_finite(info)) return encode(format, parts.negative, magnitude);
  }
  return rounds_inward(rounding, parts.negative)
             ? encode(format, parts.negative, largest_finite(info))
             : pack_infinity(format, parts.negative);
}

WeftBits weft_float_pack(WeftFloatFormat format, WeftFloatParts parts, WeftRounding rounding) {
  if (parts.category == WEFT_CLASS_NAN) return pack_nan(format, parts.negative, parts.significand);
  if (parts.category == WEFT_CLASS_INFINITE) return pack_infinity(format, parts.negative);
  if (!parts.significand)
    return encode(format, parts.negative && !is_bare_exponent(&formats[format]), 0);
  return pack_finite(format, parts, rounding);
}

WeftBits weft_float_convert(WeftFloatFormat to, WeftFloatFormat from, WeftBits bits) {
  if (to == from) return bits;
  return weft_float_pack(to, weft_float_unpack(from, bits), WEFT_ROUND_NEAREST_EVEN);
}

typedef union {
  float value;
  uint32_t bits;
} Single;

typedef union {
  double value;
  uint64_t bits;
} Double;

WeftBits weft_float_from_double(WeftFloatFormat format, double value) {
  if (format == WEFT_FLOAT_F32) return (Single){.value = (float)value}.bits;
  return weft_float_convert(format, WEFT_FLOAT_F64, (Double){.value = value}.bits);
}

double weft_float_to_double(WeftFloatFormat format, WeftBits bits) {
  if (format == WEFT_FLOAT_F32) return (Single){.bits = (uint32_t)bits}.value;
  return (Double){.bits = (uint64_t)weft_float_convert(WEFT_FLOAT_F64, format, bits)}.value;
}
