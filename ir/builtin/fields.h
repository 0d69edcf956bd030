// Interning by description: a type, attribute or affine expression lists the fields that make its
// identity once, and hashing, comparing and copying all follow from that list.
#ifndef WEFT_BUILTIN_FIELDS_H
#define WEFT_BUILTIN_FIELDS_H

#include <weft/context.h>

typedef enum {
  ARRAY_COPIED,
  ARRAY_TERMINATED, // copied, with a zero byte after it
} ArrayStorage;

typedef struct {
  const void *pointer; // to the object's pointer to the items
  size_t bytes;
  ArrayStorage storage;
} ArrayField;

typedef struct {
  size_t num_words, num_arrays;
  uint64_t words[6];
  ArrayField arrays[2];
} Fields;

static inline void add_word(Fields *fields, uint64_t word) {
  fields->words[fields->num_words++] = word;
}

static inline void add_pointer(Fields *fields, const void *pointer) {
  add_word(fields, (uintptr_t)pointer);
}

static inline void add_array(Fields *fields, const void *pointer, size_t bytes) {
  fields->arrays[fields->num_arrays++] = (ArrayField){pointer, bytes, ARRAY_COPIED};
}

static inline void add_string(Fields *fields, const WeftString *string) {
  fields->arrays[fields->num_arrays++] =
      (ArrayField){&string->data, string->size, ARRAY_TERMINATED};
}

#define ADD_SPAN(fields, span) add_array(fields, &(span).items, (span).count * sizeof *(span).items)

// One for each C struct that is interned.
typedef struct {
  WeftInternKind kind;
  size_t size;
  void (*describe)(const void *object, Fields *fields);
} Family;

// Returns the context's one object that equals `prototype`, which it copies if there is none. With
// `adopt`, the copy keeps the prototype's arrays rather than copy them.
const void *intern_described(WeftContext *ctx, const Family *family, const void *prototype,
                             bool adopt);

const WeftAttr *intern_attr(const WeftAttr *prototype);
const WeftAttr *intern_attr_adopting(const WeftAttr *prototype);

#endif
