// Arrays in .npy files. NumPy has no bf16, so that is saved as f32, and read from f32 or raw bytes.
#ifndef WEFT_RUN_FILES_H
#define WEFT_RUN_FILES_H

#include "array.h"

// Returns NULL, or why the file cannot be read as an array of `element`.
const char *load_array(WeftArena *arena, const char *path, const WeftType *element,
                       WeftHostArray *array);
// Leaves the reason for a failure in errno.
WeftStatus save_array(WeftArena *arena, const char *path, const WeftHostArray *array);

#endif
