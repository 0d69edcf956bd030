// Making arrays and views of them, and their lifetimes.
#include "machine.h"

#include <stdlib.h>

static void *allocate(Machine *m, size_t count, size_t size) {
  void *memory = calloc(WEFT_MAX(count, 1), size);
  if (!memory) machine_fail(m, "needs more memory than there is");
  return memory;
}

static void expect_layout(Machine *m, WeftInts sizes, WeftInts strides) {
  if (sizes.count > WEFT_MAX_RANK) machine_fail(m, "has a rank over %d", WEFT_MAX_RANK);
  int64_t count;
  WEFT_FOR_EACH (size, sizes)
    if (*size < 0) machine_fail(m, "has the negative size %lld", (long long)*size);
  if (!weft_ints_product(sizes, &count)) machine_fail(m, "has too many elements");
  if (strides.count && strides.count != sizes.count)
    machine_fail(m, "has %zu sizes, but %zu strides", sizes.count, strides.count);
}

// An array without memory.
static Array *describe(Machine *m, const WeftType *element, WeftInts sizes, WeftInts strides) {
  if (!weft_type_is_scalar(element) || element->width > 128)
    machine_fail(m, "cannot be interpreted on %s", weft_type_text(element));
  expect_layout(m, sizes, strides);
  if (!strides.count) strides = weft_nd_row_major(m->scratch, sizes);
  Array *array = allocate(m, 1, sizeof *array + 2 * sizes.count * sizeof(int64_t));
  int64_t *lists = (int64_t *)(array + 1);
  *array = (Array){element,           sizes.count,       lists, lists + sizes.count, .owner = array,
                   .next = m->arrays, .link = &m->arrays};
  if (m->arrays) m->arrays->link = &array->next;
  m->arrays = array;
  for (size_t axis = 0; axis < sizes.count; axis++) {
    array->sizes[axis] = sizes.items[axis];
    array->strides[axis] = strides.items[axis];
  }
  array_hold(m, array);
  return array;
}

// The bytes from the start of the first element to the end of the last.
static int64_t span_in_bytes(Machine *m, const Array *array) {
  if (weft_ints_contain(sizes_of(array), 0)) return 0;
  for (size_t axis = 0; axis < array->rank; axis++)
    if (array->strides[axis] < 0)
      machine_fail(m, "has the negative stride %lld", (long long)array->strides[axis]);
  int64_t span = weft_nd_span(sizes_of(array), strides_of(array));
  if (span == WEFT_DYNAMIC ||
      __builtin_mul_overflow(span, weft_type_element_bytes(array->element), &span))
    machine_fail(m, "spans too many bytes");
  return span;
}

static Array *create_owner(Machine *m, const WeftType *element, WeftInts sizes, WeftInts strides) {
  Array *array = describe(m, element, sizes, strides);
  array->bytes = span_in_bytes(m, array);
  array->shadow = allocate(m, array->bytes, sizeof(Shadow));
  return array;
}

Array *array_create(Machine *m, const WeftType *element, WeftInts sizes, WeftInts strides) {
  Array *array = create_owner(m, element, sizes, strides);
  array->data = allocate(m, array->bytes, 1);
  return array;
}

Array *array_create_poisoned(Machine *m, const WeftType *element, WeftInts sizes,
                             WeftInts strides) {
  Array *array = array_create(m, element, sizes, strides);
  memset(array->data, 0xFF, array->bytes);
  for (size_t i = 0; i < array->bytes; i++) array->shadow[i] = POISON;
  return array;
}

Array *array_borrow(Machine *m, const WeftHostArray *host) {
  Array *array = create_owner(m, host->element, host->sizes, host->strides);
  array->is_borrowed = true;
  array->data = host->data;
  return array;
}

static Array *view_as(Machine *m, Array *array, const WeftType *element, WeftInts sizes,
                      WeftInts strides) {
  Array *view = describe(m, element, sizes, strides);
  view->offset = array->offset;
  view->owner = array->owner;
  array_retain(view->owner);
  return view;
}

Array *array_view(Machine *m, Array *array, WeftInts sizes, WeftInts strides) {
  return view_as(m, array, array->element, sizes, strides);
}

Array *array_permute(Machine *m, Array *array, WeftInts dims) {
  return array_view(m, array, weft_ints_gather(m->scratch, sizes_of(array), dims),
                    weft_ints_gather(m->scratch, strides_of(array), dims));
}

// Narrows one axis of a new view.
static void narrow(Machine *m, Array *view, size_t axis, int64_t start, int64_t size,
                   int64_t step) {
  WeftSignedBits last = start + ((WeftSignedBits)size - 1) * step;
  int64_t limit = view->sizes[axis];
  if (size < 0 || (size > 0 && (start < 0 || start >= limit || last < 0 || last >= limit)))
    machine_fail(m, "takes %lld elements from %lld in steps of %lld, where axis %zu has %lld",
                 (long long)size, (long long)start, (long long)step, axis, (long long)limit);
  if (size > 0)
    view->offset += start * view->strides[axis] * (int64_t)weft_type_element_bytes(view->element);
  if (size > 1) view->strides[axis] *= step;
  view->sizes[axis] = size;
}

Array *array_slice(Machine *m, Array *array, WeftInts starts, WeftInts sizes, WeftInts steps) {
  Array *view = array_view(m, array, sizes_of(array), strides_of(array));
  for (size_t axis = 0; axis < view->rank; axis++)
    narrow(m, view, axis, starts.items[axis], sizes.items[axis],
           steps.count ? steps.items[axis] : 1);
  return view;
}

Array *array_slice_axis(Machine *m, Array *array, size_t axis, int64_t start, int64_t size) {
  Array *view = array_view(m, array, sizes_of(array), strides_of(array));
  narrow(m, view, axis, start, size, 1);
  return view;
}

Array *array_restride(Machine *m, Array *array, const WeftType *element, int64_t offset,
                      WeftInts sizes, WeftInts strides) {
  Array *view = view_as(m, array, element, sizes, strides);
  WeftSignedBits start = (WeftSignedBits)offset * (int64_t)weft_type_element_bytes(element);
  int64_t span = span_in_bytes(m, view), available = span_in_bytes(m, array);
  if (span && (start < 0 || start + span > available))
    machine_fail(m, "views %lld bytes from element %lld of a memref that spans %lld",
                 (long long)span, (long long)offset, (long long)available);
  if (span) view->offset += (int64_t)start;
  return view;
}

int64_t array_count(const Array *array) {
  int64_t count;
  weft_ints_product(sizes_of(array), &count);
  return count;
}

WeftInts with_size(Machine *m, WeftInts sizes, size_t axis, int64_t size) {
  int64_t *copy = weft_arena_copy(m->scratch, sizes.items, sizes.count * sizeof *copy);
  copy[axis] = size;
  return weft_ints(copy, sizes.count);
}

void array_retain(Array *array) {
  if (array) array->references++;
}

void array_hold(Machine *m, Array *array) {
  if (!array) return;
  WEFT_PUSH(&m->temporaries, array);
  array_retain(array);
}

void array_destroy(Array *array) {
  *array->link = array->next;
  if (array->next) array->next->link = array->link;
  if (!array->is_borrowed) free(array->data);
  free(array->shadow);
  free(array);
}

void array_release(Array *array) {
  if (!array || --array->references) return;
  if (array->owner != array) array_release(array->owner);
  array_destroy(array);
}
