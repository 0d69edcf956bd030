#include <weft/bigint.h>

// The largest power of ten in a word, by which conversions take 19 digits at a time.
enum { CHUNK_DIGITS = 19 };
static const uint64_t CHUNK = 10000000000000000000u;

static uint64_t top_word_mask(uint32_t width) {
  if (width == 0) return 0;
  return UINT64_MAX >> (63 - (width - 1) % 64);
}

static bool sign_bit(const uint64_t *words, uint32_t width) {
  return width && words[(width - 1) / 64] >> (width - 1) % 64 & 1;
}

static void negate(uint64_t *words, uint32_t width) {
  size_t count = weft_bigint_words(width);
  bool carry = true;
  for (size_t i = 0; i < count; i++) carry = __builtin_add_overflow(~words[i], carry, &words[i]);
  words[count - 1] &= top_word_mask(width);
}

void weft_bigint_set(uint64_t *words, uint32_t width, WeftSignedBits value) {
  size_t count = weft_bigint_words(width);
  for (size_t i = 0; i < count; i++, value >>= 64) words[i] = (uint64_t)value;
  words[count - 1] &= top_word_mask(width);
}

// words = words * factor + addend; returns what does not fit.
static uint64_t multiply_add(uint64_t *words, size_t count, uint64_t factor, uint64_t addend) {
  for (size_t i = 0; i < count; i++) {
    WeftBits product = (WeftBits)words[i] * factor + addend;
    words[i] = (uint64_t)product;
    addend = (uint64_t)(product >> 64);
  }
  return addend;
}

// words /= divisor; returns the remainder.
static uint64_t divide(uint64_t *words, size_t count, uint64_t divisor) {
  uint64_t remainder = 0;
  while (count--) {
    WeftBits dividend = (WeftBits)remainder << 64 | words[count];
    words[count] = (uint64_t)(dividend / divisor);
    remainder = (uint64_t)(dividend % divisor);
  }
  return remainder;
}

static bool parse_decimal(uint64_t *words, size_t count, WeftString digits) {
  size_t used = 0;
  for (size_t i = 0; i < digits.size;) {
    uint64_t chunk = 0, scale = 1;
    for (; i < digits.size && scale < CHUNK; i++, scale *= 10)
      chunk = chunk * 10 + (digits.data[i] - '0');
    uint64_t carry = multiply_add(words, used, scale, chunk);
    if (carry && used == count) return false;
    if (carry) words[used++] = carry;
  }
  return true;
}

static bool parse_hex(uint64_t *words, size_t count, WeftString digits) {
  for (size_t i = 0; i < digits.size; i++) {
    char c = digits.data[digits.size - 1 - i];
    uint64_t nibble = c <= '9' ? c - '0' : (c | 0x20) - 'a' + 10;
    if (nibble && i / 16 >= count) return false;
    if (nibble) words[i / 16] |= nibble << i % 16 * 4;
  }
  return true;
}

bool weft_bigint_parse(uint64_t *words, uint32_t width, WeftSignedness signedness,
                       WeftString digits, bool negative) {
  size_t count = weft_bigint_words(width);
  weft_bigint_set(words, width, 0);
  bool fits = weft_string_starts_with(digits, "0x")
                  ? parse_hex(words, count, weft_string_slice(digits, 2, digits.size))
                  : parse_decimal(words, count, digits);
  if (!fits || words[count - 1] & ~top_word_mask(width)) return false;
  if (!negative) return signedness != WEFT_SIGNED || !sign_bit(words, width);
  negate(words, width);
  return signedness != WEFT_UNSIGNED && sign_bit(words, width);
}

static size_t format_word(char *text, uint64_t word, size_t min_digits) {
  size_t size = 1;
  for (uint64_t rest = word; rest >= 10; rest /= 10) size++;
  size = WEFT_MAX(size, min_digits);
  for (size_t i = size; i--; word /= 10) text[i] = (char)('0' + word % 10);
  return size;
}

// Consumes `words`.
static size_t format_magnitude(WeftArena *arena, char *text, uint64_t *words, size_t count) {
  uint64_t *chunks = WEFT_NEW_ARRAY(arena, uint64_t, 2 * count);
  size_t num_chunks = 0;
  do {
    chunks[num_chunks++] = divide(words, count, CHUNK);
    while (count && !words[count - 1]) count--;
  } while (count);
  size_t size = format_word(text, chunks[--num_chunks], 1);
  while (num_chunks) size += format_word(text + size, chunks[--num_chunks], CHUNK_DIGITS);
  return size;
}

size_t weft_bigint_format(char *text, const uint64_t *words, uint32_t width, bool is_signed) {
  bool negative = is_signed && sign_bit(words, width);
  if (negative) *text++ = '-';
  size_t count = weft_bigint_words(width);
  if (count == 1)
    return negative + format_word(text, negative ? -*words & top_word_mask(width) : *words, 1);

  WeftArena arena = {0};
  uint64_t *magnitude = weft_arena_copy(&arena, words, count * sizeof *words);
  if (negative) negate(magnitude, width);
  size_t size = format_magnitude(&arena, text, magnitude, count);
  weft_arena_destroy(&arena);
  return negative + size;
}
