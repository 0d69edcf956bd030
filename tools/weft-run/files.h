// Arrays in .npy files. NumPy has no bf16, so that is saved as f32, and read from f32 or raw bytes.
#ifndef WEFT_RUN_FILES_H
#define WEFT_RUN_FILES_H

#include "array.h"

// Returns NULL, or why the file cannot be read as an array of `element`.
const char *load_array(WeftArena *arena, const char *path, const WeftType *element,
                       WeftHostArray *array);

typedef struct {
  const char *path;
  WeftString header, data;
  WeftOutput output;
} ArrayFile;

typedef WEFT_ARRAY(ArrayFile) ArrayFiles;

// Writes nothing yet, and may refer to the array's memory.
void add_array_file(ArrayFiles *files, const char *path, const WeftHostArray *array);
// Replaces no file until all are written. Returns NULL, or the path that failed, and why in errno.
const char *save_array_files(ArrayFiles *files);

#endif
