#include <weft/support/hash.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t weft_hash_bytes(const void *data, size_t size, uint64_t seed) {
  return XXH3_64bits_withSeed(data, size, seed);
}

WeftDigest weft_digest_bytes(const void *data, size_t size) {
  XXH128_hash_t hash = XXH3_128bits(data, size);
  return (WeftDigest){hash.low64, hash.high64};
}
