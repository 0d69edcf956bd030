#include "builtin/fields.h"

typedef struct {
  const Family *family;
  const void *prototype;
  bool adopt;
  Fields fields;
} Key;

static void describe(const Family *family, const void *object, Fields *fields) {
  fields->num_words = fields->num_arrays = 0;
  family->describe(object, fields);
}

// The object's pointer has a type of its own, so it is read and written as bytes.
static const void *items_of(const ArrayField *array) {
  const void *items;
  memcpy(&items, array->pointer, sizeof items);
  return items;
}

static uint64_t hash_fields(const Fields *fields) {
  uint64_t hash = 0;
  for (size_t i = 0; i < fields->num_words; i++) hash = weft_hash_mix(hash, fields->words[i]);
  for (size_t i = 0; i < fields->num_arrays; i++) {
    const ArrayField *array = &fields->arrays[i];
    hash =
        weft_hash_mix(hash, array->bytes ? weft_hash_bytes(items_of(array), array->bytes, 0) : 0);
  }
  return hash;
}

static bool equal(const void *object, const void *data) {
  const Key *key = data;
  Fields fields;
  describe(key->family, object, &fields);
  // The first word is the kind, so if that matches, so does the number of fields.
  for (size_t i = 0; i < fields.num_words; i++)
    if (fields.words[i] != key->fields.words[i]) return false;
  for (size_t i = 0; i < fields.num_arrays; i++) {
    const ArrayField *a = &fields.arrays[i], *b = &key->fields.arrays[i];
    if (a->bytes != b->bytes || (a->bytes && memcmp(items_of(a), items_of(b), a->bytes) != 0))
      return false;
  }
  return true;
}

static void copy_array(WeftArena *arena, const ArrayField *array) {
  char *copy = weft_arena_alloc(arena, array->bytes + (array->storage == ARRAY_TERMINATED));
  if (array->bytes) memcpy(copy, items_of(array), array->bytes);
  if (array->storage == ARRAY_TERMINATED) copy[array->bytes] = 0;
  memcpy((void *)array->pointer, &copy, sizeof copy);
}

static const void *construct(WeftArena *arena, const void *data) {
  const Key *key = data;
  void *object = weft_arena_copy(arena, key->prototype, key->family->size);
  Fields fields;
  describe(key->family, object, &fields);
  for (size_t i = 0; i < fields.num_arrays && !key->adopt; i++)
    copy_array(arena, &fields.arrays[i]);
  return object;
}

const void *intern_described(WeftContext *ctx, const Family *family, const void *prototype,
                             bool adopt) {
  Key key; // left uninitialized, as clearing the fields would cost more than filling them
  key.family = family;
  key.prototype = prototype;
  key.adopt = adopt;
  describe(family, prototype, &key.fields);
  return weft_context_intern(ctx, family->kind, hash_fields(&key.fields), &key, equal, construct);
}
