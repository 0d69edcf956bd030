// Hash maps that grow in an arena. Each starts as {arena}. None can be iterated, since the order
// would depend on addresses: keep an array beside it.
#ifndef WEFT_SUPPORT_MAP_H
#define WEFT_SUPPORT_MAP_H

#include <weft/support/hash.h>
#include <weft/support/string.h>

WEFT_BEGIN_DECLS

typedef struct WeftMapEntry {
  const void *key;
  void *value;
} WeftMapEntry;

// From pointers, or integers passed through WEFT_KEY, to pointers or integers. Any key is allowed.
typedef struct WeftMap {
  WeftArena *arena;
  WeftMapEntry *entries;
  size_t count, capacity;
  void *null_value; // a NULL key marks a free entry, so its value lives here
  bool has_null;
} WeftMap;

#define WEFT_KEY(integer) ((const void *)(intptr_t)(integer))

// The place of the key's value, or NULL. It is valid until the map next changes.
static inline void **weft_map_find(const WeftMap *map, const void *key) {
  if (WEFT_UNLIKELY(!key)) return map->has_null ? (void **)&map->null_value : NULL;
  if (!map->capacity) return NULL;
  for (size_t i = weft_hash_pointer(0, key);; i++) {
    WeftMapEntry *entry = &map->entries[i & (map->capacity - 1)];
    if (entry->key == key) return &entry->value;
    if (!entry->key) return NULL;
  }
}

// The same, but adds a missing key with the value NULL.
void **weft_map_slot(WeftMap *map, const void *key);
// Uses the map as a set. Returns whether the key is new.
bool weft_map_add(WeftMap *map, const void *key);
void weft_map_remove(WeftMap *map, const void *key);
// Takes constant time.
void weft_map_clear(WeftMap *map);

static inline bool weft_map_has(const WeftMap *map, const void *key) {
  return weft_map_find(map, key) != NULL;
}

static inline void *weft_map_get(const WeftMap *map, const void *key) {
  void **value = weft_map_find(map, key);
  return value ? *value : NULL;
}

static inline void weft_map_put(WeftMap *map, const void *key, const void *value) {
  *weft_map_slot(map, key) = (void *)value;
}

static inline int64_t weft_map_get_int(const WeftMap *map, const void *key, int64_t missing) {
  void **value = weft_map_find(map, key);
  return value ? (intptr_t)*value : missing;
}

static inline void weft_map_put_int(WeftMap *map, const void *key, int64_t value) {
  weft_map_put(map, key, WEFT_KEY(value));
}

typedef struct WeftTableEntry {
  uint64_t hash;
  void *item;
} WeftTableEntry;

// A set of non-NULL items that are found by content: the caller hashes and compares.
typedef struct WeftTable {
  WeftArena *arena;
  WeftTableEntry *entries;
  // A byte of each entry's hash, or 0 if it is free. These stay in the cache when the entries of a
  // large table do not, and they alone show that an item is missing.
  uint8_t *tags;
  size_t count, capacity;
} WeftTable;

static inline uint8_t weft_table_tag(uint64_t hash) { return (uint8_t)(hash >> 56) | 1; }

typedef bool WeftEqualFn(const void *item, const void *key);

static inline void *weft_table_find(const WeftTable *table, uint64_t hash, WeftEqualFn *equal,
                                    const void *key) {
  if (!table->capacity) return NULL;
  for (size_t i = hash;; i++) {
    i &= table->capacity - 1;
    if (!table->tags[i]) return NULL;
    const WeftTableEntry *entry = &table->entries[i];
    if (table->tags[i] == weft_table_tag(hash) && entry->hash == hash && equal(entry->item, key))
      return entry->item;
  }
}

// Adds the item without looking for an equal one.
void weft_table_insert(WeftTable *table, uint64_t hash, const void *item);
// Removes this very item, if it was inserted with this hash.
void weft_table_remove(WeftTable *table, uint64_t hash, const void *item);

// From strings to pointers. It keeps the keys' bytes by reference. Starts as {{arena}}.
typedef struct WeftStringMap {
  WeftTable table;
} WeftStringMap;

void *weft_string_map_get(const WeftStringMap *map, WeftString key);
// The place of the key's value, NULL at first. It stays valid as the map grows.
void **weft_string_map_slot(WeftStringMap *map, WeftString key);

WEFT_END_DECLS

#endif
