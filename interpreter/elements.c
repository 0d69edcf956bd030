// Reading and writing the elements of arrays, with every check that the shadow allows.
#include "machine.h"

Cursor cursor_start(WeftInts sizes) { return (Cursor){sizes, weft_ints_contain(sizes, 0)}; }

void cursor_advance(Cursor *cursor) {
  for (size_t axis = cursor->sizes.count; axis--;) {
    if (++cursor->at[axis] < cursor->sizes.items[axis]) return;
    cursor->at[axis] = 0;
  }
  cursor->is_done = true;
}

// The bytes of one element.
typedef struct {
  char *data;
  Shadow *shadow;
  size_t size;
} Bytes;

static Bytes locate(const Array *array, const int64_t *at) {
  int64_t position = 0, size = (array->element->width + 7) / 8;
  for (size_t axis = 0; axis < array->rank; axis++) position += at[axis] * array->strides[axis];
  position = array->offset + position * size;
  assert(position >= 0 && (size_t)(position + size) <= array->owner->bytes);
  return (Bytes){array->owner->data + position, array->owner->shadow + position, size};
}

static unsigned state_of(Bytes bytes) {
  unsigned state = 0;
  for (size_t i = 0; i < bytes.size; i++) state |= bytes.shadow[i];
  return state;
}

Scalar load_element(Machine *m, const Array *array, const int64_t *at) {
  Bytes bytes = locate(array, at);
  unsigned state = state_of(bytes);
  if (state & RECEIVING) machine_fail(m, "reads memory that a collective in flight is writing");
  Scalar scalar = {0, state & POISON};
  memcpy(&scalar.bits, bytes.data, bytes.size);
  scalar.bits = weft_bits_truncate(scalar.bits, array->element->width);
  return scalar;
}

void store_element(Machine *m, Array *array, const int64_t *at, Scalar scalar) {
  Bytes bytes = locate(array, at);
  unsigned state = state_of(bytes);
  if (state >= RECEIVING) machine_fail(m, "writes memory that a collective in flight is using");
  if (array->owner->is_read_only) machine_fail(m, "writes to a constant");
  if (scalar.is_poison) scalar.bits = ~(WeftBits)0;
  memcpy(bytes.data, &scalar.bits, bytes.size);
  // Most shadows are never written, and so take no physical memory.
  for (size_t i = 0; (state || scalar.is_poison) && i < bytes.size; i++)
    bytes.shadow[i] = scalar.is_poison;
}

Array *scalar_array(Machine *m, const WeftType *type, Scalar scalar) {
  Array *array = array_create(m, type, (WeftInts){0}, (WeftInts){0});
  array_fill(m, array, scalar);
  return array;
}

Scalar array_item(Machine *m, const Array *array) {
  if (array_count(array) != 1)
    machine_fail(m, "needs one element, but has the sizes %s",
                 weft_ints_text(m->scratch, sizes_of(array)));
  return load_element(m, array, cursor_start(sizes_of(array)).at);
}

void expect_sizes(Machine *m, const Array *array, WeftInts sizes) {
  if (weft_ints_equal(sizes_of(array), sizes)) return;
  machine_fail(m, "needs the sizes %s, but has %s", weft_ints_text(m->scratch, sizes),
               weft_ints_text(m->scratch, sizes_of(array)));
}

void array_fill(Machine *m, Array *array, Scalar scalar) {
  WEFT_FOR_POSITIONS (c, array) store_element(m, array, c.at, scalar);
}

void array_copy(Machine *m, Array *to, const Array *from) {
  expect_sizes(m, from, sizes_of(to));
  WEFT_FOR_POSITIONS (c, to) store_element(m, to, c.at, load_element(m, from, c.at));
}

// With strides, there may be gaps.
Array *array_clone(Machine *m, const Array *array, WeftInts strides) {
  Array *clone = (strides.count ? array_create_poisoned : array_create)(m, array->element,
                                                                        sizes_of(array), strides);
  array_copy(m, clone, array);
  return clone;
}

void array_add_shadow(Array *array, int amount) {
  WEFT_FOR_POSITIONS (c, array) {
    Bytes bytes = locate(array, c.at);
    for (size_t i = 0; i < bytes.size; i++) bytes.shadow[i] += amount;
  }
}

bool arrays_identical(const Array *a, const Array *b) {
  if (a->owner != b->owner || a->offset != b->offset ||
      !weft_ints_equal(sizes_of(a), sizes_of(b)) ||
      weft_type_element_bytes(a->element) != weft_type_element_bytes(b->element))
    return false;
  for (size_t axis = 0; axis < a->rank; axis++)
    if (a->sizes[axis] > 1 && a->strides[axis] != b->strides[axis]) return false;
  return true;
}

static void set_marks(Array *array, Shadow mark) {
  WEFT_FOR_POSITIONS (c, array) {
    Bytes bytes = locate(array, c.at);
    for (size_t i = 0; i < bytes.size; i++) bytes.shadow[i] = (bytes.shadow[i] & ~MARKED) | mark;
  }
}

bool arrays_overlap(Array *a, const Array *b) {
  if (a->owner != b->owner) return false;
  unsigned state = 0;
  set_marks(a, MARKED);
  WEFT_FOR_POSITIONS (c, b) state |= state_of(locate(b, c.at));
  set_marks(a, 0);
  return state & MARKED;
}
