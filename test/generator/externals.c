#include "externals.h"

static uint64_t *load_all(WeftArena *arena, const Call *call, size_t index) {
  const WeftHostArray *array = &call->arrays.items[index];
  if (call->fetch) call->fetch(call, index);
  uint64_t *values = WEFT_NEW_ARRAY(arena, uint64_t, array_count(array));
  for (int64_t i = 0; i < array_count(array); i++) values[i] = array_load(array, i);
  return values;
}

// Stores small integers that depend on `values`, or zeros if that is NULL.
static void store_all(const Call *call, size_t index, const uint64_t *values) {
  const WeftHostArray *array = &call->arrays.items[index];
  for (int64_t i = 0; i < array_count(array); i++)
    array_store(array, i, values ? (int64_t)(values[i] % 11) - 5 : 0);
  if (call->commit) call->commit(call, index);
}

static uint64_t digest(WeftArena *arena, const Call *call) {
  uint64_t sum = 0;
  for (size_t index = 0; index < call->arrays.count; index++) {
    const uint64_t *values = load_all(arena, call, index);
    for (int64_t i = 0; i < array_count(&call->arrays.items[index]); i++)
      sum = sum * 31 + values[i];
  }
  return sum;
}

Checksum external_mix(WeftArena *arena, const Call *call) {
  for (int64_t index = 0; index < call->number; index++) {
    uint64_t *values = load_all(arena, call, index);
    store_all(call, index, NULL);
    uint64_t others = digest(arena, call);
    for (int64_t i = 0; i < array_count(&call->arrays.items[index]); i++)
      values[i] += others + i + 1;
    store_all(call, index, values);
  }
  uint64_t sum = digest(arena, call);
  return (Checksum){{(int32_t)sum, (int32_t)(sum >> 32)}};
}

Checksum external_stamp(int64_t *highest, const Call *call) {
  *highest = WEFT_MAX(*highest, call->number);
  return (Checksum){{(int32_t)call->number, *highest > call->number}};
}
