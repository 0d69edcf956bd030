// MLIR's floating-point formats, and conversions among their bits, doubles, integers and text.
// Every conversion rounds once, to nearest with ties to even unless told otherwise.
#ifndef WEFT_FLOATS_H
#define WEFT_FLOATS_H

#include <weft/bigint.h>

WEFT_BEGIN_DECLS

typedef enum WeftFloatFormat {
  WEFT_FLOAT_F32,
  WEFT_FLOAT_F64,
  WEFT_FLOAT_F16,
  WEFT_FLOAT_BF16,
  WEFT_FLOAT_TF32,
  WEFT_FLOAT_F80,
  WEFT_FLOAT_F128,
  WEFT_FLOAT_F8E5M2,
  WEFT_FLOAT_F8E4M3,
  WEFT_FLOAT_F8E4M3FN,
  WEFT_FLOAT_F8E5M2FNUZ,
  WEFT_FLOAT_F8E4M3FNUZ,
  WEFT_FLOAT_F8E4M3B11FNUZ,
  WEFT_FLOAT_F8E3M4,
  WEFT_FLOAT_F8E8M0FNU,
  WEFT_FLOAT_F6E2M3FN,
  WEFT_FLOAT_F6E3M2FN,
  WEFT_FLOAT_F4E2M1FN,
  WEFT_FLOAT_FORMAT_COUNT
} WeftFloatFormat;

// How a format spells what is not a finite number.
typedef enum WeftFloatSpecials {
  WEFT_SPECIALS_IEEE,              // the top exponent holds infinities and NaNs
  WEFT_SPECIALS_NAN_ALL_ONES,      // no infinity
  WEFT_SPECIALS_NAN_NEGATIVE_ZERO, // no infinity, and one zero
  WEFT_SPECIALS_NONE,              // overflow saturates
} WeftFloatSpecials;

typedef struct WeftFloatInfo {
  const char *name; // the type's keyword
  uint32_t width;
  int exponent_bits;
  int precision; // significant bits, the leading one included
  int bias;
  WeftFloatSpecials specials;
} WeftFloatInfo;

const WeftFloatInfo *weft_float_info(WeftFloatFormat format);

// In the order of arith's rounding modes.
typedef enum WeftRounding {
  WEFT_ROUND_NEAREST_EVEN,
  WEFT_ROUND_DOWNWARD,
  WEFT_ROUND_UPWARD,
  WEFT_ROUND_TOWARD_ZERO,
  WEFT_ROUND_NEAREST_AWAY,
} WeftRounding;

typedef enum WeftFloatClass {
  WEFT_CLASS_ZERO,
  WEFT_CLASS_SUBNORMAL,
  WEFT_CLASS_NORMAL,
  WEFT_CLASS_INFINITE,
  WEFT_CLASS_NAN,
} WeftFloatClass;

// A number apart from any format. A finite one is significand * 2^exponent. A NaN keeps its
// fraction in the top bits of `significand`.
typedef struct WeftFloatParts {
  WeftFloatClass category;
  bool negative;
  int exponent;
  WeftBits significand;
} WeftFloatParts;

WeftFloatParts weft_float_unpack(WeftFloatFormat format, WeftBits bits);
// A NaN comes out quiet.
WeftBits weft_float_pack(WeftFloatFormat format, WeftFloatParts parts, WeftRounding rounding);

WeftBits weft_float_convert(WeftFloatFormat to, WeftFloatFormat from, WeftBits bits);
WeftBits weft_float_from_double(WeftFloatFormat format, double value);
// Exact for all formats but f80 and f128.
double weft_float_to_double(WeftFloatFormat format, WeftBits bits);

// Reads an unsigned decimal literal such as 1.5e-3. As in MLIR, a literal is a double, which
// weft_float_from_double then rounds to its type.
double weft_float_parse(WeftString literal);

enum { WEFT_FLOAT_TEXT_SIZE = 48 };

// Writes a literal that reads back as the same bits, without a terminator, and returns its length.
// It is hex ("0x7FC00000") where no decimal would do.
size_t weft_float_format(char text[WEFT_FLOAT_TEXT_SIZE], WeftFloatFormat format, WeftBits bits);

WEFT_END_DECLS

#endif
