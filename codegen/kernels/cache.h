// Compiled kernels on disk, found by a digest of all that went into them.
//
// The cache is only ever a short cut: an entry that is missing, damaged or someone else's is a
// miss, and a store that fails is dropped. Any number of threads and processes may share it.
#ifndef WEFT_CODEGEN_CACHE_H
#define WEFT_CODEGEN_CACHE_H

#include <weft/support.h>

typedef struct {
  const char *folder; // NULL if there is no cache
  uint64_t max_bytes;
} Cache;

// `dir` is as WeftCompileOptions.cache_dir. The cache lives as long as the arena.
Cache cache_open(WeftArena *arena, const char *dir);
bool cache_load(const Cache *cache, WeftArena *arena, WeftDigest key, WeftString *code);
void cache_store(const Cache *cache, WeftArena *scratch, WeftDigest key, WeftString code);

#endif
