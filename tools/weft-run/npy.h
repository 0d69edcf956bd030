// NumPy's .npy format, versions 1 to 3, for arrays of numbers.
#ifndef WEFT_RUN_NPY_H
#define WEFT_RUN_NPY_H

#include <weft/support.h>

typedef struct {
  char kind; // NumPy's: 'f', 'i', 'u', 'b', or 'V' for raw bytes
  int element_bytes;
  bool fortran_order;
  WeftInts shape;
  WeftString data; // little-endian, of any alignment
} NpyArray;

// Returns NULL, or what is wrong with the file. The array refers to `file` and `arena`.
const char *npy_parse(WeftArena *arena, WeftString file, NpyArray *array);

// All that precedes the data.
WeftString npy_header(WeftArena *arena, const NpyArray *array);

#endif
