#include "text/hex.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a pair's first digit is its low byte");

// One step takes 8 bytes, which are 8 pairs of digits.
enum { STEP = 8 };
typedef uint8_t Bytes __attribute__((vector_size(STEP)));
typedef uint8_t Digits __attribute__((vector_size(2 * STEP)));
typedef uint16_t Pairs __attribute__((vector_size(2 * STEP)));

// Sets the lanes of `invalid` that hold no digit.
static Bytes decode_step(Digits digits, Digits *invalid) {
  Digits decimal = digits - '0', letter = (digits | 0x20) - 'a';
  Digits is_decimal = (Digits)(decimal < 10), is_letter = (Digits)(letter < 6);
  *invalid |= ~(is_decimal | is_letter);
  Pairs nibbles = (Pairs)((decimal & is_decimal) | ((letter + 10) & is_letter));
  return __builtin_convertvector(nibbles << 4 | nibbles >> 8, Bytes);
}

static Digits encode_step(Bytes bytes) {
  Pairs wide = __builtin_convertvector(bytes, Pairs);
  Digits nibbles = (Digits)(wide >> 4 | (wide & 15) << 8);
  return nibbles + '0' + ((Digits)(nibbles > 9) & ('A' - '0' - 10));
}

bool hex_decode(const char *digits, size_t size, uint8_t *bytes) {
  Digits in, invalid = {0};
  for (; size >= STEP; size -= STEP, digits += sizeof in, bytes += STEP) {
    memcpy(&in, digits, sizeof in);
    Bytes out = decode_step(in, &invalid);
    memcpy(bytes, &out, STEP);
  }
  if (size) {
    in = (Digits){0} + '0';
    memcpy(&in, digits, 2 * size);
    Bytes out = decode_step(in, &invalid);
    memcpy(bytes, &out, size);
  }
  uint64_t halves[2];
  memcpy(halves, &invalid, sizeof halves);
  return !(halves[0] | halves[1]);
}

void hex_encode(const uint8_t *bytes, size_t size, char *digits) {
  Bytes in = {0};
  for (; size >= STEP; size -= STEP, bytes += STEP, digits += sizeof(Digits)) {
    memcpy(&in, bytes, STEP);
    Digits out = encode_step(in);
    memcpy(digits, &out, sizeof out);
  }
  if (size) {
    memcpy(&in, bytes, size);
    Digits out = encode_step(in);
    memcpy(digits, &out, 2 * size);
  }
}
