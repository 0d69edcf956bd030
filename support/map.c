// Both kinds of map probe linearly, and close the gap on removal so that they need no tombstones.
#include <weft/support/map.h>

enum { MIN_CAPACITY = 16 };

static bool is_crowded(size_t count, size_t capacity) { return 3 * (count + 1) > 2 * capacity; }

// Whether the entry at `position`, whose probe starts at `home`, is still found if moved to `gap`.
static bool can_fill_gap(size_t home, size_t gap, size_t position, size_t mask) {
  return ((position - home) & mask) >= ((position - gap) & mask);
}

static WeftMapEntry *probe(const WeftMap *map, const void *key) {
  for (size_t i = weft_hash_pointer(0, key);; i++) {
    WeftMapEntry *entry = &map->entries[i & (map->capacity - 1)];
    if (entry->key == key || !entry->key) return entry;
  }
}

static void grow_map(WeftMap *map) {
  WeftMap old = *map;
  size_t capacity = WEFT_MAX(2 * old.capacity, MIN_CAPACITY);
  map->entries = WEFT_NEW_ARRAY(map->arena, WeftMapEntry, capacity);
  map->capacity = capacity;
  for (size_t i = 0; i < old.capacity; i++)
    if (old.entries[i].key) *probe(map, old.entries[i].key) = old.entries[i];
}

void **weft_map_slot(WeftMap *map, const void *key) {
  if (!key) {
    map->count += !map->has_null;
    map->has_null = true;
    return &map->null_value;
  }
  if (is_crowded(map->count, map->capacity)) grow_map(map);
  WeftMapEntry *entry = probe(map, key);
  map->count += !entry->key;
  entry->key = key;
  return &entry->value;
}

bool weft_map_add(WeftMap *map, const void *key) {
  size_t before = map->count;
  weft_map_slot(map, key);
  return map->count > before;
}

void weft_map_remove(WeftMap *map, const void *key) {
  if (!weft_map_has(map, key)) return;
  map->count--;
  if (!key) {
    map->has_null = false;
    map->null_value = NULL;
    return;
  }
  size_t mask = map->capacity - 1, gap = probe(map, key) - map->entries;
  for (size_t i = (gap + 1) & mask; map->entries[i].key; i = (i + 1) & mask) {
    if (!can_fill_gap(weft_hash_pointer(0, map->entries[i].key), gap, i, mask)) continue;
    map->entries[gap] = map->entries[i];
    gap = i;
  }
  map->entries[gap] = (WeftMapEntry){0};
}

void weft_map_clear(WeftMap *map) {
  if (map->count) *map = (WeftMap){map->arena};
}

static void place(WeftTable *table, WeftTableEntry entry) {
  size_t mask = table->capacity - 1, i = entry.hash & mask;
  while (table->tags[i]) i = (i + 1) & mask;
  table->tags[i] = weft_table_tag(entry.hash);
  table->entries[i] = entry;
}

static void grow_table(WeftTable *table) {
  WeftTable old = *table;
  size_t capacity = WEFT_MAX(2 * old.capacity, MIN_CAPACITY);
  WeftTableEntry *entries = weft_arena_alloc(table->arena, capacity * sizeof *entries);
  uint8_t *tags = WEFT_NEW_ARRAY(table->arena, uint8_t, capacity);
  *table = (WeftTable){old.arena, entries, tags, old.count, capacity};
  for (size_t i = 0; i < old.capacity; i++)
    if (old.tags[i]) place(table, old.entries[i]);
}

void weft_table_insert(WeftTable *table, uint64_t hash, const void *item) {
  if (is_crowded(table->count, table->capacity)) grow_table(table);
  place(table, (WeftTableEntry){hash, (void *)item});
  table->count++;
}

void weft_table_remove(WeftTable *table, uint64_t hash, const void *item) {
  if (!table->count) return;
  size_t mask = table->capacity - 1, gap = hash & mask;
  while (table->tags[gap] && table->entries[gap].item != item) gap = (gap + 1) & mask;
  if (!table->tags[gap]) return;
  for (size_t i = (gap + 1) & mask; table->tags[i]; i = (i + 1) & mask) {
    if (!can_fill_gap(table->entries[i].hash, gap, i, mask)) continue;
    table->tags[gap] = table->tags[i];
    table->entries[gap] = table->entries[i];
    gap = i;
  }
  table->tags[gap] = 0;
  table->count--;
}

typedef struct {
  WeftString key;
  void *value;
} StringEntry;

static bool has_key(const void *item, const void *key) {
  return weft_string_equal(((const StringEntry *)item)->key, *(const WeftString *)key);
}

void *weft_string_map_get(const WeftStringMap *map, WeftString key) {
  uint64_t hash = weft_hash_bytes(key.data, key.size, 0);
  const StringEntry *entry = weft_table_find(&map->table, hash, has_key, &key);
  return entry ? entry->value : NULL;
}

void **weft_string_map_slot(WeftStringMap *map, WeftString key) {
  uint64_t hash = weft_hash_bytes(key.data, key.size, 0);
  StringEntry *entry = weft_table_find(&map->table, hash, has_key, &key);
  if (!entry) {
    entry = WEFT_NEW(map->table.arena, StringEntry);
    entry->key = key;
    weft_table_insert(&map->table, hash, entry);
  }
  return &entry->value;
}
