#include "requirements.h"

#include <weft/dialect/coll.h>
#include <weft/dialect/hop.h>
#include <weft/dialect/nd.h>

typedef struct {
  WeftSizes *sizes;
  WeftOp *op;
  Requirements *out;
} Checker;

static const WeftSize *number(const Checker *c, int64_t value) {
  return weft_size_constant(c->sizes, value);
}
static const WeftSize *mixed(const Checker *c, WeftMixed entry) {
  return weft_size_of_mixed(c->sizes, entry);
}
static const WeftSize *dim(const Checker *c, WeftValue *value, size_t axis) {
  return weft_size_of_dim(c->sizes, value, axis);
}
static WeftValue *operand(const Checker *c, size_t index) { return weft_op_operand(c->op, index); }
static WeftValue *result(const Checker *c) { return weft_op_result(c->op, 0); }
static WeftMixedList list(const Checker *c, unsigned field) {
  return weft_op_mixed(c->sizes->arena, c->op, field);
}
static size_t rank_of(const WeftValue *value) {
  return weft_type_rank(weft_coll_payload(value->type));
}

static void equal(const Checker *c, const WeftSize *a, const WeftSize *b, const char *what) {
  if (a != b) WEFT_PUSH(c->out, (Requirement){{weft_size_sub(c->sizes, b, a), true}, what});
}

static void at_most(const Checker *c, const WeftSize *a, const WeftSize *b, const char *what) {
  if (!weft_size_proves_le(c->sizes, a, b))
    WEFT_PUSH(c->out, (Requirement){{weft_size_sub(c->sizes, b, a)}, what});
}

static void not_negative(const Checker *c, WeftMixedList entries) {
  WEFT_FOR_EACH (entry, entries)
    if (entry->value)
      at_most(c, number(c, 0), mixed(c, *entry),
              "sizes, strides and offsets that are not negative");
}

// `except` is an axis, or -1.
static void same_shape(const Checker *c, WeftValue *a, WeftValue *b, int64_t except) {
  if (a->type == b->type && weft_type_is_static(a->type)) return;
  for (size_t axis = 0; axis < rank_of(a); axis++)
    if ((int64_t)axis != except)
      equal(c, dim(c, a, axis), dim(c, b, axis), "operands of matching sizes");
}

static void all_shaped_like(const Checker *c, WeftUses operands, WeftValue *model, int64_t except) {
  WEFT_FOR_EACH (use, operands)
    if (weft_type_is_ranked(use->value->type)) same_shape(c, use->value, model, except);
}

static void check_sizes(const Checker *c) { not_negative(c, list(c, WEFT_ND_SIZES)); }

static void check_broadcast(const Checker *c) {
  check_sizes(c);
  WeftInts dims = weft_op_ints(c->op, WEFT_BROADCAST_DIMS);
  for (size_t axis = 0; axis < dims.count; axis++)
    if (weft_type_size(operand(c, 0)->type, axis) != 1)
      equal(c, dim(c, operand(c, 0), axis), dim(c, result(c), (size_t)dims.items[axis]),
            "the input's axes to keep their sizes");
}

static void check_reshape(const Checker *c) {
  check_sizes(c);
  equal(c, weft_size_of_elements(c->sizes, operand(c, 0)),
        weft_size_of_elements(c->sizes, result(c)), "to keep the number of elements");
}

// low <= high, unless `size` is 0: an empty slice may start anywhere.
static void within_unless_empty(const Checker *c, const WeftSize *size, const WeftSize *low,
                                const WeftSize *high) {
  if (weft_size_proves_le(c->sizes, low, high)) return;
  const WeftSize *margin = weft_size_sub(c->sizes, high, low);
  const WeftSize *has_any = weft_size_min(c->sizes, size, number(c, 1));
  at_most(c, number(c, 0), weft_size_mul(c->sizes, margin, has_any), "a slice within its tensor");
}

static void check_window(const Checker *c, WeftValue *part, WeftMixedList starts, WeftInts steps) {
  for (size_t axis = 0; axis < starts.count; axis++) {
    const WeftSize *size = dim(c, part, axis), *first = mixed(c, starts.items[axis]);
    if (weft_size_is(size, 0)) continue;
    const WeftSize *reach =
        weft_size_scale(c->sizes, weft_size_offset(c->sizes, size, -1), steps.items[axis]);
    const WeftSize *last = weft_size_add(c->sizes, first, reach);
    const WeftSize *limit = weft_size_offset(c->sizes, dim(c, operand(c, 0), axis), -1);
    within_unless_empty(c, size, number(c, 0), steps.items[axis] > 0 ? first : last);
    within_unless_empty(c, size, steps.items[axis] > 0 ? last : first, limit);
  }
}

static void check_slice(const Checker *c) {
  check_sizes(c);
  check_window(c, result(c), list(c, WEFT_SLICE_STARTS), weft_op_ints(c->op, WEFT_SLICE_STEPS));
}

static void check_update(const Checker *c) {
  check_window(c, operand(c, 1), list(c, WEFT_UPDATE_STARTS),
               weft_op_ints(c->op, WEFT_UPDATE_STEPS));
}

static void check_concat(const Checker *c) {
  all_shaped_like(c, weft_op_operands(c->op), result(c), weft_op_int(c->op, WEFT_CONCAT_AXIS));
}

static void check_pad(const Checker *c) {
  not_negative(c, list(c, WEFT_PAD_LOW));
  not_negative(c, list(c, WEFT_PAD_HIGH));
}

static void check_indices(const Checker *c, WeftMixedList indices, WeftValue *moved) {
  for (size_t axis = 0; axis < indices.count; axis++) {
    WeftMixed index = indices.items[axis];
    if (index.value)
      same_shape(c, index.value, moved, -1);
    else
      at_most(c, dim(c, moved, (size_t)index.constant), dim(c, operand(c, 0), axis),
              "the axes that it passes through to fit");
  }
}

static void check_gather(const Checker *c) {
  check_indices(c, list(c, WEFT_GATHER_INDICES), result(c));
}
static void check_scatter(const Checker *c) {
  check_indices(c, list(c, WEFT_SCATTER_INDICES), operand(c, 1));
}

static void check_matmul(const Checker *c) {
  const char *what = "matrices of matching sizes";
  WeftValue *lhs = operand(c, 0), *rhs = operand(c, 1),
            *bias = weft_op_field_operand(c->op, WEFT_MATMUL_BIAS);
  WeftValue *out = c->op->num_results ? result(c) : weft_op_field_operand(c->op, WEFT_MATMUL_INTO);
  size_t column = rank_of(lhs) - 1, row = column - 1;
  equal(c, dim(c, lhs, column), dim(c, rhs, row), what);
  same_shape(c, lhs, out, (int64_t)column);
  same_shape(c, rhs, out, (int64_t)row);
  if (bias) equal(c, dim(c, bias, 0), dim(c, rhs, column), what);
}

static void check_item(const Checker *c) {
  equal(c, weft_size_of_elements(c->sizes, operand(c, 0)), number(c, 1), "exactly one element");
}

static void check_write(const Checker *c) { same_shape(c, operand(c, 0), operand(c, 1), -1); }

// The elements that a layout has, and those from its first to its last if it has any.
typedef struct {
  const WeftSize *elements, *span;
} Extent;

static Extent extend(const Checker *c, Extent extent, const WeftSize *size,
                     const WeftSize *stride) {
  const WeftSize *reach = weft_size_mul(c->sizes, weft_size_offset(c->sizes, size, -1), stride);
  return (Extent){weft_size_mul(c->sizes, extent.elements, size),
                  weft_size_add(c->sizes, extent.span, reach)};
}

static Extent extent_of_lists(const Checker *c, WeftMixedList sizes, WeftMixedList strides) {
  Extent extent = {number(c, 1), number(c, 1)};
  for (size_t axis = 0; axis < sizes.count; axis++)
    extent = extend(c, extent, mixed(c, sizes.items[axis]), mixed(c, strides.items[axis]));
  return extent;
}

// Of a memref, or of a tensor with these strides, which are row-major if there are none.
static Extent extent_of(const Checker *c, WeftValue *value, WeftMixedList strides) {
  Extent extent = {number(c, 1), number(c, 1)};
  for (size_t axis = rank_of(value); axis--;) {
    const WeftSize *stride = weft_type_is_memref(value->type)
                                 ? weft_size_of_stride(c->sizes, value, axis)
                             : strides.count ? mixed(c, strides.items[axis])
                                             : extent.elements;
    extent = extend(c, extent, dim(c, value, axis), stride);
  }
  return extent;
}

static Extent in_bytes(const Checker *c, Extent extent, const WeftType *type) {
  return (Extent){extent.elements,
                  weft_size_scale(c->sizes, extent.span, (int64_t)weft_type_element_bytes(type))};
}

static const WeftSize *span_or_zero(const Checker *c, Extent extent) {
  return weft_size_mul(c->sizes, extent.span,
                       weft_size_min(c->sizes, extent.elements, number(c, 1)));
}

static void check_within(const Checker *c, Extent view, Extent source) {
  bool empty_together = weft_size_exact_div(c->sizes, view.elements, source.elements);
  if (empty_together && weft_size_proves_le(c->sizes, view.span, source.span)) return;
  at_most(c, span_or_zero(c, view), span_or_zero(c, source), "a view within its source");
}

static Extent offset_by(const Checker *c, Extent extent, WeftMixed offset) {
  return (Extent){extent.elements, weft_size_add(c->sizes, extent.span, mixed(c, offset))};
}

// A type without a layout promises row-major strides, wherever they address something.
static void check_strides(const Checker *c, WeftMixedList strides) {
  not_negative(c, strides);
  if (result(c)->type->shaped.layout) return;
  const WeftSize *row_major = number(c, 1), *elements = weft_size_of_elements(c->sizes, result(c));
  for (size_t axis = strides.count; axis--;) {
    const WeftSize *size = dim(c, result(c), axis);
    const WeftSize *error = weft_size_sub(c->sizes, mixed(c, strides.items[axis]), row_major);
    error = weft_size_mul(c->sizes, error, weft_size_offset(c->sizes, size, -1));
    equal(c, weft_size_mul(c->sizes, error, elements), number(c, 0),
          "row-major strides, as its type says");
    row_major = weft_size_mul(c->sizes, row_major, size);
  }
}

static void check_alloc(const Checker *c) {
  check_sizes(c);
  check_strides(c, list(c, WEFT_ND_STRIDES));
}

static void check_copy(const Checker *c) { check_strides(c, list(c, WEFT_COPY_STRIDES)); }

static void check_view(const Checker *c) {
  check_alloc(c);
  WeftMixedList offset = list(c, WEFT_VIEW_OFFSET);
  not_negative(c, offset);
  Extent view = offset_by(c, extent_of(c, result(c), (WeftMixedList){0}), offset.items[0]);
  Extent source = extent_of(c, operand(c, 0), (WeftMixedList){0});
  check_within(c, in_bytes(c, view, result(c)->type), in_bytes(c, source, operand(c, 0)->type));
}

static void check_auto_functionalized(const Checker *c) {
  WeftAutoFunctionalized call = weft_hop_decode(c->sizes->arena, c->op);
  WEFT_FOR_EACH (base, call.bases) not_negative(c, base->strides);
  WEFT_FOR_EACH (view, call.arguments) {
    if (view->kind == WEFT_HOP_SLICE) {
      const char *what = "a slice within its base";
      at_most(c, number(c, 0), mixed(c, view->start), what);
      at_most(c, mixed(c, view->start), mixed(c, view->end), what);
      at_most(c, mixed(c, view->end), dim(c, call.bases.items[view->base].value, view->axis), what);
    } else if (view->kind == WEFT_HOP_STRIDED) {
      const WeftHopBase *base = &call.bases.items[view->base];
      not_negative(c, (WeftMixedList){&view->offset, 1});
      not_negative(c, view->sizes);
      not_negative(c, view->strides);
      check_within(c, offset_by(c, extent_of_lists(c, view->sizes, view->strides), view->offset),
                   extent_of(c, base->value, base->strides));
    }
  }
}

static void check_splits(const Checker *c, WeftMixedList splits, const WeftSize *rows) {
  const WeftSize *sum = number(c, 0);
  not_negative(c, splits);
  WEFT_FOR_EACH (split, splits) sum = weft_size_add(c->sizes, sum, mixed(c, *split));
  equal(c, sum, rows, "splits that add up to the rows");
  equal(c, number(c, (int64_t)splits.count), size_of_group(c->sizes, c->op),
        "a split for each rank");
}

static void check_rows(const Checker *c, const WeftCollective *start, const WeftSize *in,
                       const WeftSize *out) {
  const char *what = "sizes that match the number of ranks in its group";
  const WeftSize *ranks = size_of_group(c->sizes, c->op);
  if (start->kind == WEFT_COLL_ALL_GATHER) {
    equal(c, weft_size_mul(c->sizes, in, ranks), out, what);
  } else if (start->kind == WEFT_COLL_REDUCE_SCATTER) {
    equal(c, weft_size_mul(c->sizes, out, ranks), in, what);
  } else if (start->in_splits.count) {
    check_splits(c, start->in_splits, in);
    check_splits(c, start->out_splits, out);
  } else {
    equal(c, in, out, what);
    equal(c, weft_size_mul(c->sizes, weft_size_floor_div(c->sizes, in, ranks), ranks), in, what);
  }
}

static void check_collective(const Checker *c) {
  WeftCollective start = weft_coll_decode(c->sizes->arena, c->op);
  bool splits_rows = start.kind >= WEFT_COLL_ALL_GATHER && start.kind <= WEFT_COLL_ALL_TO_ALL;
  for (size_t i = 0; i < start.inputs.count; i++) {
    WeftValue *in = operand(c, i), *out = weft_op_result(c->op, i);
    same_shape(c, in, out, splits_rows ? 0 : -1);
    if (splits_rows) check_rows(c, &start, dim(c, in, 0), dim(c, out, 0));
  }
}

static const struct {
  const WeftOpDef *op;
  void (*check)(const Checker *c);
} checks[] = {
    {&weft_nd_empty_op, check_sizes},
    {&weft_nd_iota_op, check_sizes},
    {&weft_nd_broadcast_op, check_broadcast},
    {&weft_nd_reshape_op, check_reshape},
    {&weft_nd_slice_op, check_slice},
    {&weft_nd_update_op, check_update},
    {&weft_nd_concat_op, check_concat},
    {&weft_nd_pad_op, check_pad},
    {&weft_nd_gather_op, check_gather},
    {&weft_nd_scatter_op, check_scatter},
    {&weft_nd_matmul_op, check_matmul},
    {&weft_nd_item_op, check_item},
    {&weft_nd_write_op, check_write},
    {&weft_nd_alloc_op, check_alloc},
    {&weft_nd_view_op, check_view},
    {&weft_nd_to_memref_op, check_copy},
    {&weft_nd_clone_op, check_copy},
    {&weft_hop_auto_functionalized_v2_op, check_auto_functionalized},
};

void size_requirements(WeftSizes *sizes, WeftOp *op, Requirements *out) {
  const Checker c = {sizes, op, out};
  if (weft_op_has_trait(op, WEFT_ELEMENTWISE)) {
    if (weft_type_is_tensor(result(&c)->type))
      all_shaped_like(&c, weft_op_operands(op), result(&c), -1);
    return;
  }
  if (weft_coll_is_start(op)) check_collective(&c);
  for (size_t i = 0; i < WEFT_COUNT(checks); i++)
    if (weft_op_is(op, checks[i].op)) checks[i].check(&c);
}
