// Small helpers that all parts of the runtime use.
#ifndef WEFT_RUNTIME_COMMON_H
#define WEFT_RUNTIME_COMMON_H

#include <stdlib.h>
#include <string.h>
#include <weft/runtime/value.h>
#include <weft/support/clock.h>

// Puts "<text>: " before the message and returns WEFT_FAILED.
WeftStatus prefix_error(WeftRunError *error, const char *format, ...) WEFT_PRINTF(2, 3);
WeftStatus fail_out_of_memory(WeftRunError *error);

// calloc that reports failure, and never takes an empty request for one.
void *allocate_zeroed(size_t count, size_t size, WeftRunError *error);

// Time-outs of 0 never pass.
static inline bool has_timed_out(double start, double timeout) {
  return timeout > 0 && weft_monotonic_seconds() - start > timeout;
}

static inline bool dtypes_equal(DLDataType a, DLDataType b) {
  return a.code == b.code && a.bits == b.bits && a.lanes == b.lanes;
}

static inline bool is_integer_dtype(DLDataType dtype) {
  return dtype.code == kDLInt || dtype.code == kDLUInt;
}

// A shared library, and the struct of pointers into which its symbols go.
typedef struct {
  const char *name;
  size_t offset;
} LibrarySymbol;

typedef struct {
  const char *title, *default_path;
  const char *remedy; // what to do if it is missing
  const LibrarySymbol *symbols;
  size_t symbol_count;
  bool global; // its own plugins need to see its symbols
} LibrarySpec;

// Libraries stay loaded, since several of them leave threads behind. `path` may be NULL.
WeftStatus load_library(const LibrarySpec *spec, const char *path, void *table,
                        WeftRunError *error);

#endif
