#include "text/hex.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a pair's first digit is its low byte");

// One step takes 8 bytes, which are 8 pairs of digits.
enum { STEP = 8 };
typedef uint8_t Bytes __attribute__((vector_size(STEP)));
typedef uint8_t Digits __attribute__((vector_size(2 * STEP)));
typedef uint16_t Pairs __attribute__((vector_size(2 * STEP)));
typedef int8_t Signed __attribute__((vector_size(2 * STEP)));

// Shifted so that one signed comparison does, since not all CPUs have an unsigned one.
static Digits in_range(Digits digits, uint8_t first, int8_t count) {
  return (Digits)((Signed)(digits - first + 128) < (int8_t)(INT8_MIN + count));
}

// Clears the lanes of `valid` that hold no digit.
static Bytes decode_step(Digits digits, Digits *valid) {
  Digits is_letter = in_range(digits | 0x20, 'a', 6);
  *valid &= is_letter | in_range(digits, '0', 10);
  Pairs nibbles = (Pairs)((digits & 15) + (is_letter & 9));
  return __builtin_convertvector(nibbles << 4 | nibbles >> 8, Bytes);
}

static Digits encode_step(Bytes bytes) {
  Pairs wide = __builtin_convertvector(bytes, Pairs);
  Digits nibbles = (Digits)(wide >> 4 | (wide & 15) << 8);
  return nibbles + '0' + ((Digits)((Signed)nibbles > 9) & ('A' - '0' - 10));
}

bool hex_decode(const char *digits, size_t size, uint8_t *bytes) {
  Digits in, valid = ~(Digits){0};
  for (; size >= STEP; size -= STEP, digits += sizeof in, bytes += STEP) {
    memcpy(&in, digits, sizeof in);
    Bytes out = decode_step(in, &valid);
    memcpy(bytes, &out, STEP);
  }
  if (size) {
    in = (Digits){0} + '0';
    memcpy(&in, digits, 2 * size);
    Bytes out = decode_step(in, &valid);
    memcpy(bytes, &out, size);
  }
  uint64_t halves[2];
  memcpy(halves, &valid, sizeof halves);
  return (halves[0] & halves[1]) == UINT64_MAX;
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
