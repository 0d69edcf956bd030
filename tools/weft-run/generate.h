// Made-up values for row-major arrays.
#ifndef WEFT_RUN_GENERATE_H
#define WEFT_RUN_GENERATE_H

#include "array.h"

// Uniform in [low, high), before rounding to the type. The same for any number of threads.
void fill_random(WeftArena *arena, const WeftHostArray *array, uint64_t seed, double low,
                 double high);
// first, first + 1, ...
void fill_iota(const WeftHostArray *array, int64_t first);

#endif
