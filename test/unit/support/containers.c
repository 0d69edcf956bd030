// RUN: unit-support-containers
#include "check.h"

#include <weft/support.h>

enum { KEYS = 200, STEPS = 20000 };

static uint64_t next_random(uint64_t *state) { return *state = weft_hash_mix(*state, 1); }

static bool is_same(const void *item, const void *key) { return item == key; }

// The table's hashes collide on purpose, so that removals have gaps to close.
static void maps_agree_with_an_array(WeftArena *arena) {
  WeftMap map = {arena};
  WeftTable table = {arena};
  int64_t values[KEYS] = {0};
  size_t count = 0;
  for (uint64_t state = 1, step = 1; step < STEPS; step++) {
    size_t key = next_random(&state) % KEYS;
    CHECK(weft_map_get_int(&map, WEFT_KEY(key), 0) == values[key]);
    CHECK(!weft_table_find(&table, key % 7 - 3, is_same, &values[key]) == !values[key]);
    if (values[key]) {
      weft_map_remove(&map, WEFT_KEY(key));
      weft_table_remove(&table, key % 7 - 3, &values[key]);
      values[key] = 0;
      count--;
    } else {
      weft_map_put_int(&map, WEFT_KEY(key), values[key] = (int64_t)step);
      weft_table_insert(&table, key % 7 - 3, &values[key]);
      count++;
    }
    CHECK(map.count == count && table.count == count);
  }
}

static void buffers_grow(WeftArena *arena) {
  WeftBuffer text = {arena};
  weft_buffer_put_int(&text, INT64_MIN);
  weft_buffer_printf(&text, "%1000s", "x");
  WeftString string = weft_buffer_string(&text);
  CHECK(weft_string_starts_with(string, "-9223372036854775808 "));
  CHECK(string.size == 1020 && strlen(string.data) == 1020 && string.data[1019] == 'x');
}

static void ints_know_their_kind(WeftArena *arena) {
  int64_t product;
  CHECK(weft_ints_are_permutation(WEFT_INTS(2, 0, 1), 3));
  CHECK(!weft_ints_are_permutation(WEFT_INTS(2, 0, 2), 3));
  CHECK(!weft_ints_are_permutation(WEFT_INTS(-1, 0), 2));
  CHECK(weft_ints_are_permutation(weft_ints_iota(arena, 100), 100));
  CHECK(weft_ints_equal(weft_ints_invert(arena, WEFT_INTS(2, 0, 1)), WEFT_INTS(1, 2, 0)));
  CHECK(!weft_ints_product(WEFT_INTS(INT64_MAX, 2), &product));
  CHECK(weft_ints_product(WEFT_INTS(INT64_MAX, 2, 0), &product) && product == 0);
}

static void ask_too_much(void *arena) { weft_arena_calloc(arena, SIZE_MAX / 2, 4); }

static void running_out_unwinds(WeftArena *arena) {
  CHECK(!weft_guard(ask_too_much, arena));
  CHECK(*WEFT_NEW(arena, int) == 0);
}

int main(void) {
  WeftArena arena = {0};
  maps_agree_with_an_array(&arena);
  weft_arena_reset(&arena);
  buffers_grow(&arena);
  ints_know_their_kind(&arena);
  running_out_unwinds(&arena);
  weft_arena_destroy(&arena);
}
