// Integers of any width. A value is weft_bigint_words(width) 64-bit words, the least significant
// first, in two's complement, with the bits above `width` clear. The caller owns the words.
#ifndef WEFT_BIGINT_H
#define WEFT_BIGINT_H

#include <weft/support.h>

WEFT_BEGIN_DECLS

// The bits of any float, or of an integer of up to 128 bits, zero-extended. It is aligned as arenas
// are, so that it can be stored in one.
__extension__ typedef unsigned __int128 WeftBits __attribute__((aligned(8)));
__extension__ typedef __int128 WeftSignedBits __attribute__((aligned(8)));

typedef enum WeftSignedness { WEFT_SIGNLESS, WEFT_SIGNED, WEFT_UNSIGNED } WeftSignedness;

enum { WEFT_MAX_INT_WIDTH = (1 << 24) - 1 };

// Keeps the low `width` bits.
static inline WeftBits weft_bits_truncate(WeftBits bits, uint32_t width) {
  return width >= 128 ? bits : bits & (((WeftBits)1 << width) - 1);
}

// Reads the low `width` bits as a signed number.
static inline WeftSignedBits weft_bits_signed(WeftBits bits, uint32_t width) {
  if (width == 0) return 0;
  uint32_t spare = width >= 128 ? 0 : 128 - width;
  return (WeftSignedBits)(bits << spare) >> spare;
}

// The position of the highest set bit, plus one; 0 if none is set.
static inline int weft_bits_length(WeftBits bits) {
  if (bits >> 64) return 128 - __builtin_clzll((uint64_t)(bits >> 64));
  return bits ? 64 - __builtin_clzll((uint64_t)bits) : 0;
}

static inline size_t weft_bigint_words(uint32_t width) { return width ? (width + 63) / 64 : 1; }

// Sets `words` to `value`, sign-extended or truncated to `width`.
void weft_bigint_set(uint64_t *words, uint32_t width, WeftSignedBits value);

// Reads a literal: decimal digits, or hex digits after "0x". Returns false if it is out of range.
// A signless integer takes the values of both readings, so i8 takes -128 to 255.
bool weft_bigint_parse(uint64_t *words, uint32_t width, WeftSignedness signedness,
                       WeftString digits, bool negative);

// The room that weft_bigint_format needs.
static inline size_t weft_bigint_text_size(uint32_t width) { return width / 3 + 24; }

// Writes the value in decimal, without a terminator, and returns its length.
size_t weft_bigint_format(char *text, const uint64_t *words, uint32_t width, bool is_signed);

WEFT_END_DECLS

#endif
