// The types and attributes that are asked for so often that they skip the interner.
#ifndef WEFT_BUILTIN_CACHE_H
#define WEFT_BUILTIN_CACHE_H

#include <weft/attrs.h>

enum { CACHED_INT_WIDTHS = 7 }; // i1, i2, i4, ... i64

typedef struct BuiltinCache {
  const WeftType *ints[CACHED_INT_WIDTHS];
  const WeftType *floats[WEFT_FLOAT_FORMAT_COUNT];
  const WeftType *index;
  const WeftAttr *unit, *bools[2];
} BuiltinCache;

// Fills the context's cache; its interner must be ready.
void builtin_cache_init(WeftContext *ctx);

#endif
