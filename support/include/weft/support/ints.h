// Read-only lists of integers: shapes, strides, axes.
#ifndef WEFT_SUPPORT_INTS_H
#define WEFT_SUPPORT_INTS_H

#include <weft/support/arena.h>

WEFT_BEGIN_DECLS

typedef struct WeftInts {
  const int64_t *items;
  size_t count;
} WeftInts;

#define WEFT_INTS(...) WEFT_SPAN(WeftInts, const int64_t, __VA_ARGS__)

static inline WeftInts weft_ints(const int64_t *items, size_t count) {
  WeftInts ints = {items, count};
  return ints;
}

bool weft_ints_equal(WeftInts a, WeftInts b);
// The position of the first `value`, or -1.
ptrdiff_t weft_ints_find(WeftInts ints, int64_t value);
bool weft_ints_contain(WeftInts ints, int64_t value);
// Whether the list is 0, 1, 2, ...
bool weft_ints_are_iota(WeftInts ints);
// Whether the list holds each of 0 .. count-1 once.
bool weft_ints_are_permutation(WeftInts ints, size_t count);
// Returns false if the product overflows.
bool weft_ints_product(WeftInts ints, int64_t *product);

WeftInts weft_ints_copy(WeftArena *arena, WeftInts ints);
WeftInts weft_ints_iota(WeftArena *arena, size_t count);
// result[i] = source[indices[i]]
WeftInts weft_ints_gather(WeftArena *arena, WeftInts source, WeftInts indices);
// result[permutation[i]] = i
WeftInts weft_ints_invert(WeftArena *arena, WeftInts permutation);
// "[1, 2, 3]"
const char *weft_ints_text(WeftArena *arena, WeftInts ints);

WEFT_END_DECLS

#endif
