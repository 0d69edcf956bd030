// The custom ops that generated programs leave to their embedder.
#ifndef WEFT_TEST_EXTERNALS_H
#define WEFT_TEST_EXTERNALS_H

#include "arrays.h"

// The arrays of one call. `fetch` and `commit` keep them in step with a device; both may be NULL.
typedef struct Call {
  int64_t number; // the leading scalar
  WeftHostArrays arrays;
  void (*fetch)(const struct Call *call, size_t index);
  void (*commit)(const struct Call *call, size_t index);
} Call;

// Each gives a result of two i32s.
typedef struct Checksum {
  int32_t values[2];
} Checksum;

// Mutates the first `number` arrays, one after another. It clears each before it reads the others,
// so its results show any aliasing among them.
Checksum external_mix(WeftArena *arena, const Call *call);

// Says whether a call with a higher number came first. `*highest` starts as 0 in each run.
Checksum external_stamp(int64_t *highest, const Call *call);

#endif
