// Strided arrays in host memory, and what a run of a program leaves behind.
#ifndef WEFT_TEST_ARRAYS_H
#define WEFT_TEST_ARRAYS_H

#include "generator.h"

#include <weft/interpreter.h>

int64_t array_count(const WeftHostArray *array);
// From the first element to the end of the last. The array must have strides.
size_t array_span_bytes(const WeftHostArray *array);

// Elements are numbered in row-major order. A float that is large or no number loads as 0.
int64_t array_load(const WeftHostArray *array, int64_t index);
void array_store(const WeftHostArray *array, int64_t index, int64_t value);

// The same small integers for each call with one program.
WeftHostArrays make_arguments(WeftArena *arena, const Program *program, const WeftOp *entry);

typedef struct Outcome {
  WeftHostArrays arguments, results;
  const void **addresses; // where each argument, and then each result, was on its device
  bool *is_memref;        // for the same; a tensor shares no memory, wherever it is
  const WeftOp *entry;    // of the expected outcome: says which arguments are expendable
} Outcome;

// Says how the values, strides or aliasing differ, or returns NULL. A zero's sign and a NaN's
// payload do not count, as sums leave them open.
const char *outcome_difference(WeftArena *arena, const Outcome *expected, const Outcome *found);

#endif
