// Combining values with memory that other threads of a GPU may be changing.
#ifndef WEFT_KERNELS_ATOMICS_H
#define WEFT_KERNELS_ATOMICS_H

#include "code.h"

// Whether one instruction does that for a whole aligned vector.
bool atomics_take_vectors(Target target, int kind, const WeftType *element);
// `kind` is a WeftReduction. Each lane of `value` is one step.
void atomics_combine(Kernel *k, int kind, Address at, WeftValue *value);

#endif
