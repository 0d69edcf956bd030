// Hashes for tables and for content addressing. None resists an adversary.
#ifndef WEFT_SUPPORT_HASH_H
#define WEFT_SUPPORT_HASH_H

#include <weft/support/base.h>

WEFT_BEGIN_DECLS

typedef struct WeftDigest {
  uint64_t low, high;
} WeftDigest;

// XXH3, so the same on every machine.
uint64_t weft_hash_bytes(const void *data, size_t size, uint64_t seed);
WeftDigest weft_digest_bytes(const void *data, size_t size);

// Folds one more word into a hash.
static inline uint64_t weft_hash_mix(uint64_t hash, uint64_t word) {
  __uint128_t product = (__uint128_t)(hash ^ word ^ 0x2545f4914f6cdd1du) * 0x9e3779b97f4a7c15u;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t weft_hash_pointer(uint64_t hash, const void *pointer) {
  return weft_hash_mix(hash, (uintptr_t)pointer);
}

WEFT_END_DECLS

#endif
