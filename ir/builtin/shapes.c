// Questions about shaped types, and types derived from them.
#include <weft/attrs.h>

size_t weft_type_count_dynamic(const WeftType *type) {
  WeftInts shape = weft_type_shape(type);
  size_t count = 0;
  WEFT_FOR_EACH (size, shape) count += *size == WEFT_DYNAMIC;
  return count;
}

static bool is_unranked(const WeftType *type) {
  return weft_type_is_shaped(type) && type->shaped.unranked;
}

bool weft_type_is_static(const WeftType *type) {
  return !is_unranked(type) && weft_type_count_dynamic(type) == 0;
}

int64_t weft_type_count_elements(const WeftType *type) {
  int64_t count;
  bool known = weft_type_is_static(type) && weft_ints_product(weft_type_shape(type), &count);
  return known ? count : WEFT_DYNAMIC;
}

size_t weft_type_element_bytes(const WeftType *type) {
  const WeftType *element = weft_type_element(type);
  if (element->kind == WEFT_TYPE_COMPLEX) return 2 * weft_type_element_bytes(element->element);
  return (element->width + 7) / 8;
}

bool weft_type_shapes_compatible(const WeftType *a, const WeftType *b) {
  if (weft_type_is_shaped(a) != weft_type_is_shaped(b)) return false;
  if (is_unranked(a) || is_unranked(b)) return true;
  if (weft_type_rank(a) != weft_type_rank(b)) return false;
  for (size_t axis = 0; axis < weft_type_rank(a); axis++) {
    int64_t m = weft_type_size(a, axis), n = weft_type_size(b, axis);
    if (m != n && m != WEFT_DYNAMIC && n != WEFT_DYNAMIC) return false;
  }
  return true;
}

const WeftType *weft_type_with_element(const WeftType *type, const WeftType *element) {
  if (!weft_type_is_shaped(type)) return element;
  return type->element == element ? type : weft_type_shaped(type->kind, element, type->shaped);
}

const WeftType *weft_type_with_shape(const WeftType *type, WeftInts shape) {
  WeftShaped shaped = {
      .shape = shape,
      .encoding = type->shaped.encoding,
      .memory_space = type->shaped.memory_space,
  };
  return weft_type_shaped(type->kind, type->element, shaped);
}

void weft_row_major_strides(WeftInts shape, int64_t *strides) {
  int64_t stride = 1;
  for (size_t axis = shape.count; axis--;) {
    strides[axis] = stride;
    if (stride == WEFT_DYNAMIC || shape.items[axis] == WEFT_DYNAMIC ||
        __builtin_mul_overflow(stride, shape.items[axis], &stride))
      stride = WEFT_DYNAMIC;
  }
}

bool weft_type_strides(const WeftType *memref, int64_t *strides, int64_t *offset) {
  const WeftAttr *layout = memref->shaped.layout;
  if (layout && layout->kind != WEFT_ATTR_STRIDED) return false;
  if (offset) *offset = layout ? layout->strided.offset : 0;
  if (!layout) weft_row_major_strides(memref->shaped.shape, strides);
  for (size_t axis = 0; layout && axis < layout->strided.strides.count; axis++)
    strides[axis] = layout->strided.strides.items[axis];
  return true;
}
