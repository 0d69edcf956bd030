// Converts elements to and from the type in which the CPU accumulates them: f64 for f64, f32 for
// other floats, and 64 bits for integers and bools.
#ifndef WEFT_RUNTIME_CPU_WIDEN_H
#define WEFT_RUNTIME_CPU_WIDEN_H

#include "common.h"

// Has 0 bits if the CPU cannot compute in `dtype`.
DLDataType wide_dtype(DLDataType dtype);

// The wide elements are contiguous; the others lie `stride` elements apart.
void widen_elements(DLDataType dtype, void *wide, const void *narrow, int64_t stride,
                    int64_t count);
// Floats round to nearest even, integers wrap, and a bool is whether the value is not 0.
void narrow_elements(DLDataType dtype, void *narrow, int64_t stride, const void *wide,
                     int64_t count);

#endif
