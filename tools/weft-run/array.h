// Arrays in host memory. Here every WeftHostArray has strides.
#ifndef WEFT_RUN_ARRAY_H
#define WEFT_RUN_ARRAY_H

#include <weft/compiler.h>
#include <weft/interpreter.h>

// Whether weft-run has values of this element type.
bool is_supported_element(const WeftType *element);

WeftInts row_major_strides(WeftArena *arena, WeftInts sizes);
// Row-major and uninitialized. The size must not overflow.
WeftHostArray create_array(WeftArena *arena, const WeftType *element, WeftInts sizes);

int64_t count_elements(const WeftHostArray *array);
// The bytes from the first element to the end of the last, or -1 if that overflows.
int64_t span_bytes(const WeftHostArray *array);
// Where the element with this row-major number is, in bytes from the first.
int64_t element_offset(const WeftHostArray *array, int64_t index);
// Its indices, such as "[1, 2]".
const char *element_position(WeftArena *arena, const WeftHostArray *array, int64_t index);

uint64_t load_bits(const WeftHostArray *array, int64_t offset);
void store_bits(const WeftHostArray *array, int64_t offset, uint64_t bits);
bool is_poison(const WeftHostArray *array, int64_t offset);
// An integer's bits as a number; a bool is 0 or 1.
int64_t integer_value(const WeftType *element, uint64_t bits);

// The two have the same sizes and element type.
void copy_elements(const WeftHostArray *to, const WeftHostArray *from);

// `type` is that of an argument or result, which says whether the array is a scalar. The value
// refers to the array.
WeftRunValue to_run_value(const WeftType *type, const WeftHostArray *array, DLDevice device);
// A tensor's memory is not copied, wherever it is.
WeftHostArray from_run_value(WeftArena *arena, const WeftType *type, const WeftRunValue *value);

#endif
