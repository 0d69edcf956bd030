// Floats to and from decimal text. Where the power of five fits a word, the conversions are exact
// 128-bit arithmetic; the rest go to libc, in spellings that no locale changes.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/floats.h>

// digits * 10^exponent
typedef struct {
  uint64_t digits;
  int exponent;
} Decimal;

enum {
  MAX_POWER = 27,        // of five, in a word
  WORD_DIGITS = 19,      // that always fit a word
  DOUBLE_DIGITS = 17,    // that tell any two doubles apart
  ROUNDING_DIGITS = 768, // past these, only whether any is non-zero can affect a double
  MAX_EXPONENT = 1 << 28,
};

static const uint64_t powers_of_five[MAX_POWER + 1] = {
    1,
    5,
    25,
    125,
    625,
    3125,
    15625,
    78125,
    390625,
    1953125,
    9765625,
    48828125,
    244140625,
    1220703125,
    6103515625,
    30517578125,
    152587890625,
    762939453125,
    3814697265625,
    19073486328125,
    95367431640625,
    476837158203125,
    2384185791015625,
    11920928955078125,
    59604644775390625,
    298023223876953125,
    1490116119384765625,
    7450580596923828125,
};

static uint64_t power_of_ten(int power) { return powers_of_five[power] << power; }

static double decimal_to_double(Decimal decimal) {
  int power = abs(decimal.exponent);
  if (!decimal.digits) return 0;
  if (decimal.digits >> 53 == 0 && power <= 22) {
    // Both operands are exact, so the one operation rounds correctly.
    double digits = (double)decimal.digits;
    double scale = (double)powers_of_five[power] * (double)(1 << power);
    return decimal.exponent < 0 ? digits / scale : digits * scale;
  }
  if (power > MAX_POWER) {
    char text[WEFT_FLOAT_TEXT_SIZE];
    snprintf(text, sizeof text, "%llue%d", (unsigned long long)decimal.digits, decimal.exponent);
    return strtod(text, NULL);
  }
  if (decimal.exponent >= 0)
    return ldexp((double)((WeftBits)decimal.digits * powers_of_five[power]), power);
  int shift = 128 - weft_bits_length(decimal.digits);
  WeftBits dividend = (WeftBits)decimal.digits << shift;
  WeftBits quotient = dividend / powers_of_five[power];
  bool inexact = quotient * powers_of_five[power] != dividend;
  return ldexp((double)(quotient | inexact), -shift - power);
}

// Reads what follows the `e` of a literal.
static int parse_exponent(const char *at, const char *end) {
  bool negative = at < end && *at == '-';
  if (at < end && (*at == '-' || *at == '+')) at++;
  int64_t value = 0;
  for (; at < end; at++) value = WEFT_MIN(value * 10 + (*at - '0'), MAX_EXPONENT);
  return (int)(negative ? -value : value);
}

double weft_float_parse(WeftString literal) {
  char digits[ROUNDING_DIGITS + 24];
  const char *at = literal.data, *end = at + literal.size;
  uint64_t word = 0;
  int64_t exponent = 0;
  int count = 0;
  for (bool in_fraction = false; at < end && (*at | 0x20) != 'e'; at++) {
    if (*at == '.') {
      in_fraction = true;
      continue;
    }
    exponent -= in_fraction;
    if (count > ROUNDING_DIGITS) {
      exponent++;
      if (*at != '0') digits[ROUNDING_DIGITS] = '1';
    } else if (count || *at != '0') {
      digits[count++] = *at;
      word = word * 10 + (*at - '0');
    }
  }
  if (at < end) exponent += parse_exponent(at + 1, end);
  exponent = WEFT_MAX(WEFT_MIN(exponent, MAX_EXPONENT), -MAX_EXPONENT);
  if (count <= WORD_DIGITS) return decimal_to_double((Decimal){word, (int)exponent});
  snprintf(digits + count, sizeof digits - count, "e%d", (int)exponent);
  return strtod(digits, NULL);
}

// Sets `digits` to a positive double times 10^power, rounded, unless that takes over 128 bits.
static bool scale_exactly(WeftFloatParts parts, int power, uint64_t *digits) {
  if (abs(power) > MAX_POWER) return false;
  WeftBits numerator = parts.significand * (power > 0 ? powers_of_five[power] : 1);
  WeftBits denominator = power < 0 ? powers_of_five[-power] : 1;
  int shift = parts.exponent + power;
  WeftBits *shifted = shift > 0 ? &numerator : &denominator;
  if (weft_bits_length(*shifted) + abs(shift) > 126) return false;
  *shifted <<= abs(shift);
  numerator += denominator / 2;
  *digits = (uint64_t)(power >= 0 && shift < 0 ? numerator >> -shift : numerator / denominator);
  return true;
}

static Decimal round_with_libc(double value, int precision) {
  char text[WEFT_FLOAT_TEXT_SIZE];
  const char *end = text + snprintf(text, sizeof text, "%.*e", precision - 1, value);
  uint64_t digits = 0;
  const char *at = text;
  for (; *at != 'e'; at++)
    if (*at >= '0' && *at <= '9') digits = digits * 10 + (*at - '0');
  return (Decimal){digits, parse_exponent(at + 1, end) - (precision - 1)};
}

// Rounds a value that is not negative to `precision` significant digits.
static Decimal round_to_digits(double value, int precision) {
  if (value == 0) return (Decimal){0, 1 - precision};
  WeftFloatParts parts =
      weft_float_unpack(WEFT_FLOAT_F64, weft_float_from_double(WEFT_FLOAT_F64, value));
  // floor(log10(value)), or one less: 78913 / 2^18 is log10(2).
  int magnitude = (parts.exponent + weft_bits_length(parts.significand) - 1) * 78913 >> 18;
  for (Decimal decimal = {0, magnitude - (precision - 1)};; decimal.exponent++) {
    if (!scale_exactly(parts, -decimal.exponent, &decimal.digits))
      return round_with_libc(value, precision);
    if (decimal.digits < power_of_ten(precision)) return decimal;
  }
}

static char *put_digits(char *out, uint64_t number, int count) {
  for (int i = count; i--; number /= 10) out[i] = (char)('0' + number % 10);
  return out + count;
}

// Writes `count` digits, with a point before the last `fraction` of them.
static char *put_fixed(char *out, uint64_t digits, int count, int fraction) {
  put_digits(out + 1, digits, count);
  for (int i = 0; i < count - fraction; i++) out[i] = out[i + 1];
  out[count - fraction] = '.';
  return out + count + 1;
}

static char *put_exponent(char *out, char letter, int exponent, int min_digits) {
  *out++ = letter;
  *out++ = exponent < 0 ? '-' : '+';
  int size = abs(exponent) >= 100 ? 3 : abs(exponent) >= 10 ? 2 : min_digits;
  return put_digits(out, abs(exponent), size);
}

// The spellings below are mlir-opt's, though its last digit is not always correctly rounded.

// Six digits and a zero, as in 1.234560e+02. Returns NULL if they read back as another value.
static char *put_short(char *out, WeftFloatFormat format, double value) {
  Decimal decimal = round_to_digits(value, 6);
  if (weft_float_from_double(format, decimal_to_double(decimal)) !=
      weft_float_from_double(format, value))
    return NULL;
  return put_exponent(put_fixed(out, decimal.digits * 10, 7, 6), 'e', decimal.exponent + 5, 2);
}

// Enough digits for any value of the format. Returns NULL if they would look like an integer.
static char *put_long(char *out, WeftFloatFormat format, double value) {
  enum { MAX_PADDING = 3 };
  int precision = WEFT_MIN(2 + weft_float_info(format)->precision * 59 / 196, DOUBLE_DIGITS);
  Decimal decimal = round_to_digits(value, precision);
  int count = precision;
  for (; count > 2 && decimal.digits % 10 == 0; count--, decimal.exponent++) decimal.digits /= 10;
  int magnitude = decimal.exponent + count - 1;
  if (decimal.exponent > MAX_PADDING || magnitude >= precision || magnitude < -MAX_PADDING)
    return put_exponent(put_fixed(out, decimal.digits, count, count - 1), 'E', magnitude, 1);
  if (decimal.exponent >= 0) return NULL;
  return put_fixed(out, decimal.digits, WEFT_MAX(count, 1 - decimal.exponent), -decimal.exponent);
}

static char *put_hex(char *out, WeftBits bits) {
  *out++ = '0';
  *out++ = 'x';
  for (int i = (weft_bits_length(bits | 1) + 3) / 4; i--;)
    *out++ = "0123456789ABCDEF"[bits >> 4 * i & 15];
  return out;
}

size_t weft_float_format(char text[WEFT_FLOAT_TEXT_SIZE], WeftFloatFormat format, WeftBits bits) {
  double value = weft_float_to_double(format, bits);
  char *end = NULL;
  if (isfinite(value) && weft_float_from_double(format, value) == bits) {
    char *out = text;
    if (signbit(value)) *out++ = '-';
    end = put_short(out, format, fabs(value));
    if (!end) end = put_long(out, format, fabs(value));
  }
  return (end ? end : put_hex(text, bits)) - text;
}
