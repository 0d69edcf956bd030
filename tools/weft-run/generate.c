#include "generate.h"

#include <math.h>

// Rounding to a type is slow, so large arrays draw from this many values that were rounded before.
enum { PALETTE_SIZE = 1 << 16 };

static uint64_t random_word(uint64_t seed, uint64_t index) {
  return weft_hash_mix(weft_hash_mix(seed, index), seed);
}

static void draw_each(const WeftHostArray *array, uint64_t seed, double low, double high) {
  const WeftType *element = array->element;
  for (int64_t i = 0, count = count_elements(array); i < count; i++) {
    double value = low + (high - low) * ldexp(random_word(seed, i) >> 11, -53);
    uint64_t bits = weft_type_is_float(element)
                        ? (uint64_t)weft_float_from_double(element->format, value)
                        : (uint64_t)(int64_t)floor(value);
    store_bits(array, i * weft_type_element_bytes(element), bits);
  }
}

static inline void draw_from(char *out, int64_t count, size_t bytes, const char *palette,
                             uint64_t seed) {
#pragma omp for
  for (int64_t i = 0; i < count; i++)
    memcpy(out + i * bytes, palette + random_word(seed, i) % PALETTE_SIZE * bytes, bytes);
}

void fill_random(WeftArena *arena, const WeftHostArray *array, uint64_t seed, double low,
                 double high) {
  int64_t count = count_elements(array);
  if (count <= 16 * PALETTE_SIZE) {
    draw_each(array, seed, low, high);
    return;
  }
  WeftHostArray palette = create_array(arena, array->element, WEFT_INTS(PALETTE_SIZE));
  draw_each(&palette, ~seed, low, high);
  // A constant size turns each copy into one move.
#pragma omp parallel
  switch (weft_type_element_bytes(array->element)) {
  case 1: draw_from(array->data, count, 1, palette.data, seed); break;
  case 2: draw_from(array->data, count, 2, palette.data, seed); break;
  case 4: draw_from(array->data, count, 4, palette.data, seed); break;
  default: draw_from(array->data, count, 8, palette.data, seed);
  }
}

void fill_iota(const WeftHostArray *array, int64_t first) {
  const WeftType *element = array->element;
  for (int64_t i = 0, count = count_elements(array); i < count; i++) {
    uint64_t bits = first + i;
    if (weft_type_is_float(element)) bits = weft_float_from_double(element->format, first + i);
    store_bits(array, i * weft_type_element_bytes(element), bits);
  }
}
