// Making layouts, and following them through view ops.
#include "analysis/layout.h"

#include <weft/dialect/coll.h>

static Layout *create(const Geometry *g, const WeftType *element, size_t rank) {
  Layout *layout = WEFT_NEW(g->arena, Layout);
  const WeftSize **lists = WEFT_NEW_ARRAY(g->arena, const WeftSize *, 2 * rank + 1);
  *layout = (Layout){element, rank, weft_size_constant(g->sizes, 0), lists, lists + rank};
  return layout;
}

// Its strides are left to fill.
static Layout *create_for(const Geometry *g, WeftValue *shaped) {
  const WeftType *type = weft_coll_payload(shaped->type);
  Layout *layout = create(g, type->element, weft_type_rank(type));
  for (size_t i = 0; i < layout->rank; i++)
    layout->sizes[i] = weft_size_of_dim(g->sizes, shaped, i);
  return layout;
}

static Layout *create_within(const Geometry *g, WeftValue *shaped, const Layout *whole) {
  Layout *layout = create_for(g, shaped);
  layout->offset = whole->offset;
  layout->distinct = whole->distinct;
  layout->whole = whole;
  return layout;
}

static Layout *duplicate(const Geometry *g, const Layout *from) {
  Layout *layout = create(g, from->element, from->rank);
  memcpy(layout->sizes, from->sizes, from->rank * sizeof *from->sizes);
  memcpy(layout->strides, from->strides, from->rank * sizeof *from->strides);
  layout->offset = from->offset;
  layout->distinct = from->distinct;
  return layout;
}

// An axis that repeats one element counts as the outermost.
static int64_t stride_rank(const Layout *layout, size_t axis) {
  const WeftSize *stride = layout->strides[axis];
  return weft_size_is(stride, 0) ? INT64_MAX : weft_size_typical(stride);
}

// Innermost first. Of axes with equal strides the later is the inner.
static void sort_axes(const Layout *layout, size_t axes[WEFT_MAX_RANK]) {
  for (size_t count = 0; count < layout->rank; count++) {
    size_t axis = layout->rank - 1 - count, at = count;
    int64_t stride = stride_rank(layout, axis);
    for (; at && stride_rank(layout, axes[at - 1]) > stride; at--) axes[at] = axes[at - 1];
    axes[at] = axis;
  }
}

// Each axis must step over all that the inner ones reach.
static bool proves_distinct(const Geometry *g, const Layout *layout) {
  if (layout_is_empty(layout)) return true;
  size_t axes[WEFT_MAX_RANK];
  sort_axes(layout, axes);
  const WeftSize *reach = weft_size_constant(g->sizes, 1);
  for (size_t i = 0; i < layout->rank; i++) {
    const WeftSize *size = layout->sizes[axes[i]], *stride = layout->strides[axes[i]];
    if (weft_size_is(size, 1)) continue;
    if (!weft_size_proves_le(g->sizes, reach, stride)) return false;
    const WeftSize *steps = weft_size_offset(g->sizes, size, -1);
    reach = weft_size_add(g->sizes, reach, weft_size_mul(g->sizes, steps, stride));
  }
  return true;
}

static const Layout *pack(const Geometry *g, Layout *layout, const size_t *axes) {
  const WeftSize *stride = weft_size_constant(g->sizes, 1);
  for (size_t i = 0; i < layout->rank; i++) {
    size_t axis = axes ? axes[i] : layout->rank - 1 - i;
    layout->strides[axis] = stride;
    stride = weft_size_mul(g->sizes, stride, layout->sizes[axis]);
  }
  layout->distinct = true;
  return layout;
}

const Layout *layout_row_major(const Geometry *g, WeftValue *shaped) {
  return pack(g, create_for(g, shaped), NULL);
}

const Layout *layout_strided(const Geometry *g, WeftValue *shaped, WeftMixedList strides) {
  if (!strides.count) return layout_row_major(g, shaped);
  Layout *layout = create_for(g, shaped);
  for (size_t i = 0; i < layout->rank; i++)
    layout->strides[i] = weft_size_of_mixed(g->sizes, strides.items[i]);
  layout->distinct = proves_distinct(g, layout);
  return layout;
}

const Layout *layout_ordered_like(const Geometry *g, WeftValue *shaped, const Layout *model) {
  if (layout_is_row_major(g, model)) return layout_row_major(g, shaped);
  size_t axes[WEFT_MAX_RANK];
  sort_axes(model, axes);
  return pack(g, create_for(g, shaped), axes);
}

const Layout *layout_of_memref(const Geometry *g, WeftValue *memref) {
  Layout *layout = create_for(g, memref);
  for (size_t i = 0; i < layout->rank; i++)
    layout->strides[i] = weft_size_of_stride(g->sizes, memref, i);
  layout->distinct = proves_distinct(g, layout);
  return layout;
}

const Layout *layout_shifted(const Geometry *g, const Layout *layout, const WeftSize *amount) {
  if (weft_size_is(amount, 0)) return layout;
  Layout *shifted = weft_arena_copy(g->arena, layout, sizeof *layout);
  shifted->whole = NULL;
  shifted->offset = weft_size_add(g->sizes, layout->offset, amount);
  return shifted;
}

const Layout *layout_as_distinct(const Geometry *g, const Layout *layout) {
  Layout *trusted = weft_arena_copy(g->arena, layout, sizeof *layout);
  trusted->distinct = true;
  return trusted;
}

const Layout *layout_squeezed(const Geometry *g, const Layout *layout) {
  Layout *squeezed = duplicate(g, layout);
  const WeftSize *one = weft_size_constant(g->sizes, 1);
  // An axis that may be empty must stay so: there may be no element to read.
  for (size_t i = 0; i < layout->rank; i++)
    if (weft_size_is(layout->strides[i], 0))
      squeezed->sizes[i] = weft_size_min(g->sizes, layout->sizes[i], one);
  return squeezed;
}

const Layout *layout_with_row_major_strides(const Geometry *g, const Layout *layout) {
  return pack(g, duplicate(g, layout), NULL);
}

const Layout *layout_packed(const Geometry *g, const Layout *layout) {
  Layout *packed = duplicate(g, layout);
  size_t axes[WEFT_MAX_RANK];
  sort_axes(layout, axes);
  packed->offset = weft_size_constant(g->sizes, 0);
  return pack(g, packed, axes);
}

const Layout *layout_stretched(const Geometry *g, const Layout *squeezed, const Layout *full) {
  Layout *layout = duplicate(g, squeezed);
  for (size_t i = 0; i < layout->rank; i++) {
    if (layout->sizes[i] == full->sizes[i]) continue;
    layout->sizes[i] = full->sizes[i];
    layout->strides[i] = full->strides[i];
    layout->distinct = false;
  }
  return layout;
}

static void advance(const Geometry *g, Layout *layout, const WeftSize *steps,
                    const WeftSize *stride) {
  layout->offset = weft_size_add(g->sizes, layout->offset, weft_size_mul(g->sizes, steps, stride));
}

const Layout *layout_part(const Geometry *g, const Layout *whole, WeftValue *shaped,
                          WeftMixedList starts, WeftInts steps) {
  Layout *part = create_within(g, shaped, whole);
  for (size_t i = 0; i < part->rank; i++) {
    advance(g, part, weft_size_of_mixed(g->sizes, starts.items[i]), whole->strides[i]);
    part->strides[i] = weft_size_scale(g->sizes, whole->strides[i], steps.items[i]);
  }
  return part;
}

const Layout *layout_range(const Geometry *g, const Layout *whole, size_t axis, WeftMixed start,
                           WeftMixed end) {
  Layout *part = duplicate(g, whole);
  part->whole = whole;
  const WeftSize *first = weft_size_of_mixed(g->sizes, start);
  advance(g, part, first, whole->strides[axis]);
  part->sizes[axis] = weft_size_sub(g->sizes, weft_size_of_mixed(g->sizes, end), first);
  return part;
}

const Layout *layout_window(const Geometry *g, const Layout *whole, WeftMixed offset,
                            WeftMixedList sizes, WeftMixedList strides) {
  Layout *window = create(g, whole->element, sizes.count);
  window->offset = weft_size_add(g->sizes, whole->offset, weft_size_of_mixed(g->sizes, offset));
  for (size_t i = 0; i < window->rank; i++) {
    window->sizes[i] = weft_size_of_mixed(g->sizes, sizes.items[i]);
    window->strides[i] = weft_size_of_mixed(g->sizes, strides.items[i]);
  }
  return window;
}

// Takes the longest run of axes, inward of `*end`, that steps through memory as one axis would.
static void take_run(const Geometry *g, const Layout *layout, size_t *end, const WeftSize **count,
                     const WeftSize **stride) {
  *count = *stride = weft_size_constant(g->sizes, 1);
  for (; *end; --*end) {
    size_t axis = *end - 1;
    if (weft_size_is(layout->sizes[axis], 1)) continue;
    if (weft_size_is(*count, 1)) *stride = layout->strides[axis];
    if (layout->strides[axis] != weft_size_mul(g->sizes, *stride, *count)) return;
    *count = weft_size_mul(g->sizes, *count, layout->sizes[axis]);
  }
}

// Each run of the old axes must be split among whole new ones.
static const Layout *reshape(const Geometry *g, const Layout *old, WeftValue *shaped) {
  Layout *new = create_within(g, shaped, old);
  if (layout_is_empty(old)) return pack(g, new, NULL);
  size_t old_end = old->rank, new_end = new->rank;
  do {
    const WeftSize *count, *stride, *filled = weft_size_constant(g->sizes, 1);
    take_run(g, old, &old_end, &count, &stride);
    for (; new_end && (filled != count || !old_end); new_end--) {
      new->strides[new_end - 1] = weft_size_mul(g->sizes, stride, filled);
      filled = weft_size_mul(g->sizes, filled, new->sizes[new_end - 1]);
    }
    if (old_end && filled != count) return NULL;
  } while (old_end);
  return new;
}

static const Layout *permute(const Geometry *g, const Layout *old, WeftValue *shaped,
                             WeftInts dims) {
  Layout *new = create_within(g, shaped, old);
  for (size_t i = 0; i < new->rank; i++) new->strides[i] = old->strides[dims.items[i]];
  return new;
}

static const Layout *broadcast(const Geometry *g, const Layout *old, WeftOp *op) {
  Layout *new = create_within(g, weft_op_result(op, 0), old);
  WeftInts dims = weft_op_ints(op, WEFT_BROADCAST_DIMS);
  for (size_t i = 0; i < new->rank; i++) {
    ptrdiff_t axis = weft_ints_find(dims, i);
    bool repeats = axis < 0 || weft_size_is(old->sizes[axis], 1);
    new->strides[i] = repeats ? weft_size_constant(g->sizes, 0) : old->strides[axis];
    if (repeats && !weft_size_is(new->sizes[i], 1)) new->distinct = false;
  }
  return new;
}

const Layout *layout_through_view(const Geometry *g, const Layout *input, WeftOp *view) {
  WeftValue *result = weft_op_result(view, 0);
  if (weft_op_is(view, &weft_nd_reshape_op)) return reshape(g, input, result);
  if (weft_op_is(view, &weft_nd_broadcast_op)) return broadcast(g, input, view);
  if (weft_op_is(view, &weft_nd_permute_op))
    return permute(g, input, result, weft_op_ints(view, WEFT_PERMUTE_DIMS));
  if (!layout_can_view(view)) return NULL;
  return layout_part(g, input, result, weft_op_mixed(g->arena, view, WEFT_SLICE_STARTS),
                     weft_op_ints(view, WEFT_SLICE_STEPS));
}

const Layout *layout_before_view(const Geometry *g, const Layout *result, WeftOp *view) {
  WeftValue *input = weft_op_operand(view, 0);
  if (weft_op_is(view, &weft_nd_reshape_op)) return reshape(g, result, input);
  if (!weft_op_is(view, &weft_nd_permute_op)) return NULL;
  WeftInts dims = weft_op_ints(view, WEFT_PERMUTE_DIMS);
  return permute(g, result, input, weft_ints_invert(g->arena, dims));
}

bool layout_can_view(const WeftOp *op) {
  if (!op || !weft_nd_is_tensor_view(op)) return false;
  if (!weft_op_is(op, &weft_nd_slice_op)) return true;
  WEFT_FOR_EACH (step, weft_op_ints(op, WEFT_SLICE_STEPS))
    if (*step < 0) return false;
  return true;
}

static const Layout *with_unit_axis(const Geometry *g, const Layout *layout, size_t inner,
                                    size_t outer) {
  const WeftSize *length = layout->sizes[inner];
  if (!weft_size_is(length, 1) && !weft_size_is(layout->strides[inner], 1)) return NULL;
  bool one_line = weft_size_is(layout->sizes[outer], 1);
  if (!one_line && !weft_size_proves_le(g->sizes, length, layout->strides[outer])) return NULL;
  Layout *matrix = duplicate(g, layout);
  matrix->whole = layout;
  matrix->strides[inner] = weft_size_constant(g->sizes, 1);
  if (one_line) matrix->strides[outer] = length;
  return matrix;
}

const Layout *layout_as_matrix(const Geometry *g, const Layout *layout) {
  if (layout_is_empty(layout)) return layout_with_row_major_strides(g, layout);
  size_t row = layout->rank - 2, column = layout->rank - 1;
  const Layout *by_rows = with_unit_axis(g, layout, column, row);
  return by_rows ? by_rows : with_unit_axis(g, layout, row, column);
}
