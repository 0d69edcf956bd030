#include "array.h"

#include <weft/dialect/coll.h>

bool is_supported_element(const WeftType *element) {
  uint32_t width = element->width;
  if (weft_type_is_float(element)) return element->format <= WEFT_FLOAT_BF16;
  return weft_type_is_int_or_index(element) &&
         (width == 1 || width == 8 || width == 16 || width == 32 || width == 64);
}

WeftInts row_major_strides(WeftArena *arena, WeftInts sizes) {
  int64_t *strides = WEFT_NEW_ARRAY(arena, int64_t, sizes.count);
  uint64_t stride = 1;
  for (size_t i = sizes.count; i--; stride *= WEFT_MAX(sizes.items[i], 1)) strides[i] = stride;
  return weft_ints(strides, sizes.count);
}

WeftHostArray create_array(WeftArena *arena, const WeftType *element, WeftInts sizes) {
  WeftHostArray array = {element, NULL, sizes, row_major_strides(arena, sizes)};
  array.data = weft_arena_alloc(arena, span_bytes(&array));
  return array;
}

int64_t count_elements(const WeftHostArray *array) {
  uint64_t count = 1;
  WEFT_FOR_EACH (size, array->sizes) count *= *size;
  return count;
}

int64_t span_bytes(const WeftHostArray *array) {
  if (weft_ints_contain(array->sizes, 0)) return 0;
  int64_t span = 1, reach;
  for (size_t i = 0; i < array->sizes.count; i++)
    if (__builtin_mul_overflow(array->sizes.items[i] - 1, array->strides.items[i], &reach) ||
        __builtin_add_overflow(span, reach, &span))
      return -1;
  return __builtin_mul_overflow(span, weft_type_element_bytes(array->element), &span) ? -1 : span;
}

int64_t element_offset(const WeftHostArray *array, int64_t index) {
  int64_t offset = 0;
  for (size_t i = array->sizes.count; i--; index /= array->sizes.items[i])
    offset += index % array->sizes.items[i] * array->strides.items[i];
  return offset * weft_type_element_bytes(array->element);
}

const char *element_position(WeftArena *arena, const WeftHostArray *array, int64_t index) {
  int64_t *indices = WEFT_NEW_ARRAY(arena, int64_t, array->sizes.count);
  for (size_t i = array->sizes.count; i--; index /= array->sizes.items[i])
    indices[i] = index % array->sizes.items[i];
  return weft_ints_text(arena, weft_ints(indices, array->sizes.count));
}

uint64_t load_bits(const WeftHostArray *array, int64_t offset) {
  uint64_t bits = 0;
  memcpy(&bits, (const char *)array->data + offset, weft_type_element_bytes(array->element));
  return bits;
}

void store_bits(const WeftHostArray *array, int64_t offset, uint64_t bits) {
  if (array->element->width == 1) bits &= 1;
  memcpy((char *)array->data + offset, &bits, weft_type_element_bytes(array->element));
}

bool is_poison(const WeftHostArray *array, int64_t offset) {
  for (size_t i = 0; array->poison && i < weft_type_element_bytes(array->element); i++)
    if (array->poison[offset + i]) return true;
  return false;
}

int64_t integer_value(const WeftType *element, uint64_t bits) {
  return element->width == 1 ? (int64_t)bits : (int64_t)weft_bits_signed(bits, element->width);
}

void copy_elements(const WeftHostArray *to, const WeftHostArray *from) {
  size_t rank = to->sizes.count, bytes = weft_type_element_bytes(to->element);
  int64_t count = count_elements(to), length = rank ? to->sizes.items[rank - 1] : 1;
  int64_t to_step = rank ? to->strides.items[rank - 1] : 1;
  int64_t from_step = rank ? from->strides.items[rank - 1] : 1;
  for (int64_t first = 0; first < count; first += length) {
    char *out = (char *)to->data + element_offset(to, first);
    const char *in = (const char *)from->data + element_offset(from, first);
    if (to_step == 1 && from_step == 1)
      memcpy(out, in, length * bytes);
    else
      for (int64_t i = 0; i < length; i++)
        memcpy(out + i * to_step * bytes, in + i * from_step * bytes, bytes);
  }
}

WeftRunValue to_run_value(const WeftType *type, const WeftHostArray *array, DLDevice device) {
  if (!weft_type_is_scalar(type)) {
    DLTensor view = {array->data,
                     device,
                     array->sizes.count,
                     weft_dtype_of(array->element),
                     (int64_t *)array->sizes.items,
                     (int64_t *)array->strides.items};
    return (WeftRunValue){WEFT_RUN_TENSOR, .tensor = {view}};
  }
  uint64_t bits = load_bits(array, 0);
  if (weft_type_is_float(type))
    return (WeftRunValue){WEFT_RUN_FLOAT, .real = weft_float_to_double(type->format, bits)};
  return (WeftRunValue){type->width == 1 ? WEFT_RUN_BOOL : WEFT_RUN_INT,
                        .integer = integer_value(type, bits)};
}

WeftHostArray from_run_value(WeftArena *arena, const WeftType *type, const WeftRunValue *value) {
  const WeftType *element = weft_type_element(weft_coll_payload(type));
  if (!weft_type_is_scalar(type)) {
    const DLTensor *view = &value->tensor.view;
    return (WeftHostArray){element, weft_tensor_address(&value->tensor),
                           weft_ints_copy(arena, weft_ints(view->shape, view->ndim)),
                           weft_ints_copy(arena, weft_ints(view->strides, view->ndim))};
  }
  WeftHostArray array = create_array(arena, element, (WeftInts){0});
  bool is_float = weft_type_is_float(type);
  store_bits(&array, 0,
             is_float ? (uint64_t)weft_float_from_double(type->format, value->real)
                      : (uint64_t)value->integer);
  return array;
}
