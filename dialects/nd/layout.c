// Facts about static sizes and strides.
#include "common.h"

WeftInts weft_nd_row_major(WeftArena *arena, WeftInts shape) {
  int64_t *strides = WEFT_NEW_ARRAY(arena, int64_t, shape.count);
  weft_row_major_strides(shape, strides);
  return weft_ints(strides, shape.count);
}

const WeftType *weft_nd_memref_type(WeftInts sizes, WeftInts strides, const WeftType *element) {
  int64_t row_major[WEFT_MAX_RANK];
  weft_row_major_strides(sizes, row_major);
  if (!weft_ints_contain(strides, WEFT_DYNAMIC) &&
      weft_ints_equal(strides, weft_ints(row_major, sizes.count)))
    return weft_type_memref(sizes, element);
  return weft_type_strided_memref(sizes, element, strides, 0);
}

const WeftType *weft_nd_contents(const WeftType *memref) {
  return weft_type_tensor(weft_type_shape(memref), memref->element);
}

bool weft_nd_layout_fits(const WeftType *type, WeftInts sizes, WeftInts strides) {
  if (weft_type_rank(type) != sizes.count || strides.count != sizes.count) return false;
  int64_t stated[WEFT_MAX_RANK], offset;
  weft_type_strides(type, stated, &offset);
  // Without a layout, the type ties its strides to the sizes, which may be better known here.
  int64_t implied[WEFT_MAX_RANK];
  weft_row_major_strides(sizes, implied);
  bool is_empty = weft_ints_contain(sizes, 0);
  for (size_t axis = 0; axis < sizes.count; axis++) {
    int64_t size = weft_type_size(type, axis), stride = strides.items[axis];
    if (size != WEFT_DYNAMIC && size != sizes.items[axis]) return false;
    if (is_empty || sizes.items[axis] == 1) continue; // this stride addresses nothing
    if (stated[axis] != WEFT_DYNAMIC && stated[axis] != stride) return false;
    if (!type->shaped.layout && !nd_may_equal(implied[axis], stride)) return false;
  }
  return true;
}

int64_t weft_nd_span(WeftInts sizes, WeftInts strides) {
  if (weft_ints_contain(sizes, 0)) return 0;
  int64_t span = 1, reach;
  for (size_t axis = 0; axis < sizes.count; axis++) {
    if (sizes.items[axis] == 1) continue;
    if (sizes.items[axis] == WEFT_DYNAMIC || strides.items[axis] == WEFT_DYNAMIC ||
        __builtin_mul_overflow(sizes.items[axis] - 1, strides.items[axis], &reach) ||
        __builtin_add_overflow(span, reach, &span))
      return WEFT_DYNAMIC;
  }
  return span;
}
