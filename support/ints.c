#include <weft/support/buffer.h>
#include <weft/support/ints.h>

bool weft_ints_equal(WeftInts a, WeftInts b) {
  return a.count == b.count && (!a.count || !memcmp(a.items, b.items, a.count * sizeof(int64_t)));
}

ptrdiff_t weft_ints_find(WeftInts ints, int64_t value) {
  for (size_t i = 0; i < ints.count; i++)
    if (ints.items[i] == value) return (ptrdiff_t)i;
  return -1;
}

bool weft_ints_contain(WeftInts ints, int64_t value) { return weft_ints_find(ints, value) >= 0; }

bool weft_ints_are_iota(WeftInts ints) {
  for (size_t i = 0; i < ints.count; i++)
    if (ints.items[i] != (int64_t)i) return false;
  return true;
}

bool weft_ints_are_permutation(WeftInts ints, size_t count) {
  if (ints.count != count) return false;
  WeftArena arena = {0};
  bool few[64] = {0};
  bool *seen = count <= WEFT_COUNT(few) ? few : WEFT_NEW_ARRAY(&arena, bool, count);
  size_t i = 0;
  for (; i < count && (uint64_t)ints.items[i] < count && !seen[ints.items[i]]; i++)
    seen[ints.items[i]] = true;
  weft_arena_destroy(&arena);
  return i == count;
}

bool weft_ints_product(WeftInts ints, int64_t *product) {
  *product = weft_ints_contain(ints, 0) ? 0 : 1;
  for (size_t i = 0; i < ints.count; i++)
    if (__builtin_mul_overflow(*product, ints.items[i], product)) return false;
  return true;
}

WeftInts weft_ints_copy(WeftArena *arena, WeftInts ints) {
  return weft_ints(weft_arena_copy(arena, ints.items, ints.count * sizeof(int64_t)), ints.count);
}

WeftInts weft_ints_iota(WeftArena *arena, size_t count) {
  int64_t *items = WEFT_NEW_ARRAY(arena, int64_t, count);
  for (size_t i = 0; i < count; i++) items[i] = (int64_t)i;
  return weft_ints(items, count);
}

WeftInts weft_ints_gather(WeftArena *arena, WeftInts source, WeftInts indices) {
  int64_t *items = WEFT_NEW_ARRAY(arena, int64_t, indices.count);
  for (size_t i = 0; i < indices.count; i++) items[i] = source.items[indices.items[i]];
  return weft_ints(items, indices.count);
}

WeftInts weft_ints_invert(WeftArena *arena, WeftInts permutation) {
  int64_t *items = WEFT_NEW_ARRAY(arena, int64_t, permutation.count);
  for (size_t i = 0; i < permutation.count; i++) items[permutation.items[i]] = (int64_t)i;
  return weft_ints(items, permutation.count);
}

const char *weft_ints_text(WeftArena *arena, WeftInts ints) {
  WeftBuffer text = {arena};
  weft_buffer_putc(&text, '[');
  for (size_t i = 0; i < ints.count; i++) {
    if (i) weft_buffer_puts(&text, ", ");
    weft_buffer_put_int(&text, ints.items[i]);
  }
  weft_buffer_putc(&text, ']');
  return weft_buffer_string(&text).data;
}
