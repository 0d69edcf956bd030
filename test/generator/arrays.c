#include "arrays.h"

#include <inttypes.h>
#include <math.h>
#include <weft/dialect/func.h>

int64_t array_count(const WeftHostArray *array) {
  int64_t count;
  weft_ints_product(array->sizes, &count);
  return count;
}

static size_t offset_of(const WeftHostArray *array, int64_t index) {
  int64_t offset = 0;
  for (size_t axis = array->sizes.count; axis--; index /= array->sizes.items[axis])
    offset += index % array->sizes.items[axis] * array->strides.items[axis];
  return offset * weft_type_element_bytes(array->element);
}

size_t array_span_bytes(const WeftHostArray *array) {
  int64_t count = array_count(array);
  return count ? offset_of(array, count - 1) + weft_type_element_bytes(array->element) : 0;
}

static uint64_t bits_at(const WeftHostArray *array, int64_t index) {
  uint64_t bits = 0;
  memcpy(&bits, (char *)array->data + offset_of(array, index),
         weft_type_element_bytes(array->element));
  return bits;
}

static double float_at(const WeftHostArray *array, int64_t index) {
  return weft_float_to_double(array->element->format, bits_at(array, index));
}

int64_t array_load(const WeftHostArray *array, int64_t index) {
  if (!weft_type_is_float(array->element)) return (int64_t)bits_at(array, index);
  double value = float_at(array, index);
  return fabs(value) < 0x1p62 ? (int64_t)value : 0;
}

void array_store(const WeftHostArray *array, int64_t index, int64_t value) {
  const WeftType *element = array->element;
  uint64_t bits = weft_type_is_i1(element) ? value & 1 : value;
  if (weft_type_is_float(element)) bits = weft_float_from_double(element->format, (double)value);
  memcpy((char *)array->data + offset_of(array, index), &bits, weft_type_element_bytes(element));
}

WeftHostArrays make_arguments(WeftArena *arena, const Program *program, const WeftOp *entry) {
  WeftTypes types = weft_func_type(entry)->function.inputs;
  WeftHostArrays arguments = {WEFT_NEW_ARRAY(arena, WeftHostArray, types.count), types.count};
  arguments.items[0] =
      (WeftHostArray){types.items[0], weft_arena_copy(arena, &program->key, sizeof program->key)};
  uint64_t random = program->key;
  for (size_t i = 1; i < types.count; i++) {
    const Input *input = &program->inputs.items[i - 1];
    WeftHostArray *array = &arguments.items[i];
    *array = (WeftHostArray){types.items[i]->element, NULL, weft_ints(input->sizes, input->rank),
                             weft_ints(input->strides, input->rank)};
    array->data = weft_arena_calloc(arena, array_span_bytes(array) + 1, 1);
    for (int64_t j = 0; j < array_count(array); j++)
      array_store(array, j, (int64_t)(random_next(&random) % 9) - 4);
  }
  return arguments;
}

// Comparing

static bool same_element(const WeftHostArray *a, const WeftHostArray *b, int64_t index) {
  if (b->poison && b->poison[offset_of(b, index)]) return false;
  if (!weft_type_is_float(a->element)) return bits_at(a, index) == bits_at(b, index);
  double x = float_at(a, index), y = float_at(b, index);
  return x == y || (isnan(x) && isnan(y));
}

static const char *array_difference(WeftArena *arena, const WeftHostArray *expected,
                                    const WeftHostArray *found) {
  if (!weft_ints_equal(expected->sizes, found->sizes))
    return weft_arena_printf(arena, "has the sizes %s, not %s", weft_ints_text(arena, found->sizes),
                             weft_ints_text(arena, expected->sizes));
  int64_t count = array_count(expected);
  for (size_t axis = 0; count && axis < expected->sizes.count; axis++)
    if (expected->sizes.items[axis] > 1 &&
        expected->strides.items[axis] != found->strides.items[axis])
      return weft_arena_printf(arena, "has the strides %s, not %s",
                               weft_ints_text(arena, found->strides),
                               weft_ints_text(arena, expected->strides));
  for (int64_t i = 0; i < count; i++)
    if (!same_element(expected, found, i))
      return weft_arena_printf(arena,
                               "has the bits %#" PRIx64 ", not %#" PRIx64 ", in element %" PRId64,
                               bits_at(found, i), bits_at(expected, i), i);
  return NULL;
}

static const WeftHostArray *array_at(const Outcome *outcome, size_t index) {
  size_t count = outcome->arguments.count;
  return index < count ? &outcome->arguments.items[index] : &outcome->results.items[index - count];
}

static const char *array_name(WeftArena *arena, const Outcome *outcome, size_t index) {
  size_t count = outcome->arguments.count;
  return weft_arena_printf(arena, "%s #%zu", index < count ? "argument" : "result",
                           index < count ? index : index - count);
}

static bool share_memory(const Outcome *outcome, size_t i, size_t j) {
  uintptr_t a = (uintptr_t)outcome->addresses[i], b = (uintptr_t)outcome->addresses[j];
  return WEFT_MAX(a, b) < WEFT_MIN(a + array_span_bytes(array_at(outcome, i)),
                                   b + array_span_bytes(array_at(outcome, j)));
}

const char *outcome_difference(WeftArena *arena, const Outcome *expected, const Outcome *found) {
  for (size_t i = 1; i < expected->arguments.count + expected->results.count; i++) {
    bool is_expended =
        i < expected->arguments.count && weft_func_arg_is_expendable(expected->entry, i);
    const char *difference =
        is_expended ? NULL : array_difference(arena, array_at(expected, i), array_at(found, i));
    for (size_t j = 1; j < i && !difference; j++) {
      bool is_shared = share_memory(found, i, j);
      if (is_shared !=
          (share_memory(expected, i, j) && expected->is_memref[i] && expected->is_memref[j]))
        difference =
            weft_arena_printf(arena, "%s memory with %s", is_shared ? "shares" : "does not share",
                              array_name(arena, found, j));
    }
    if (difference)
      return weft_arena_printf(arena, "%s %s", array_name(arena, found, i), difference);
  }
  return NULL;
}
