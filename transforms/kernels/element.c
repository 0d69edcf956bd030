#include "element.h"
#include "monoid.h"

#include <weft/dialect/arith.h>

static Dims shape_of(const Elements *e, WeftValue *tensor) {
  return dims_of_shape(e->graph->arena, e->graph->sizes, tensor);
}

static const WeftSize *list_entry(const Elements *e, const WeftOp *op, unsigned field, size_t i) {
  return weft_size_of_mixed(e->graph->sizes, weft_op_mixed(e->graph->arena, op, field).items[i]);
}

static Point copy_point(const Elements *e, Point point) {
  return (Point){weft_arena_copy(e->graph->arena, point.items, point.count * sizeof(Expr *)),
                 point.count};
}

static const Expr *shift_down(Elements *e, const Expr *position, const WeftSize *amount) {
  return position_sub(e->graph, position, position_constant(e->graph, amount));
}

void element_note_bound(Elements *e, const WeftSize *bound) {
  WEFT_FOR_EACH (it, e->nest->bounds)
    if (*it == bound) return;
  WEFT_PUSH(&e->nest->bounds, bound);
}

//===--- Memory ----------------------------------------------------------------------------===//

static const WeftSize *span_of(const Elements *e, WeftValue *memref) {
  WeftSizes *sizes = e->graph->sizes;
  const WeftSize *span = weft_size_constant(sizes, 1);
  for (size_t axis = 0; axis < weft_type_rank(memref->type); axis++) {
    const WeftSize *last = weft_size_offset(sizes, weft_size_of_dim(sizes, memref, axis), -1);
    const WeftSize *stride = weft_size_of_stride(sizes, memref, axis);
    span = weft_size_add(sizes, span, weft_size_mul(sizes, last, stride));
  }
  return span;
}

// A view that may be misaligned is reached from its source, so that its offset can be peeled.
WeftValue *element_locate(Elements *e, WeftValue *memref, Dims strides, Point point,
                          const Expr **offset) {
  WeftSizes *sizes = e->graph->sizes;
  const WeftSize *origin = weft_size_constant(sizes, 0), *span = span_of(e, memref);
  int64_t vector = WEFT_KERNEL_ALIGNMENT / weft_type_element_bytes(memref->type->element);
  for (WeftOp *view; (view = weft_value_defined_by(memref, &weft_nd_view_op));) {
    WeftValue *source = weft_op_operand(view, 0);
    const WeftSize *start = list_entry(e, view, WEFT_VIEW_OFFSET, 0);
    if (size_is_multiple(start, vector) || source->type->element != memref->type->element) break;
    origin = weft_size_add(sizes, origin, start);
    memref = source;
  }
  element_note_bound(e, weft_size_add(sizes, origin, span));
  *offset = point_offset(e->graph, point, origin, strides);
  return memref;
}

static const Expr *load(Elements *e, WeftValue *memref, Dims strides, Point point,
                        const Expr *mask) {
  const Expr *offset;
  memref = element_locate(e, memref, strides, point, &offset);
  return expr_load(e->graph, memref, offset, mask);
}

static const Expr *input_at(Elements *e, const WeftValue *argument, Point point, const Expr *mask) {
  WeftValue *input = weft_op_operand(e->nest->job->body->op, argument->index);
  if (weft_type_is_scalar(input->type))
    return expr_intern(e->graph, (Expr){EXPR_SCALAR, .type = input->type, .value = input});
  return load(e, input, dims_of_strides(e->graph->arena, e->graph->sizes, input), point, mask);
}

//===--- Views -----------------------------------------------------------------------------===//

static bool same_shape(Dims a, Dims b) {
  return a.count == b.count && (!a.count || !memcmp(a.items, b.items, a.count * sizeof *a.items));
}

Point element_full_point(Elements *e, WeftValue *tensor) {
  Dims shape = shape_of(e, tensor);
  if (!e->nest->job->skipped && same_shape(shape, e->nest->job->shape)) return e->domain;
  return point_unflatten(e->graph, e->flat, shape);
}

// The point of a view's input that `point` of its result shows.
static Point viewed_point(Elements *e, const WeftOp *op, Point point) {
  Graph *graph = e->graph;
  WeftValue *input = weft_op_operand(op, 0);
  if (weft_op_is(op, &weft_nd_reshape_op)) {
    const Expr *flat = point_flatten(graph, point, shape_of(e, weft_op_result(op, 0)));
    return point_unflatten(graph, flat, shape_of(e, input));
  }
  Point source = point_create(graph, weft_type_rank(input->type));
  for (size_t i = 0; i < source.count; i++) {
    if (weft_op_is(op, &weft_nd_permute_op)) {
      source.items[weft_op_ints(op, WEFT_PERMUTE_DIMS).items[i]] = point.items[i];
    } else if (weft_op_is(op, &weft_nd_slice_op)) {
      const Expr *start = position_constant(graph, list_entry(e, op, WEFT_SLICE_STARTS, i));
      const WeftSize *step = size_of(host_of(e->nest), weft_op_ints(op, WEFT_SLICE_STEPS).items[i]);
      source.items[i] = position_add(graph, start, step, point.items[i]);
    } else {
      const Expr *kept = point.items[weft_op_ints(op, WEFT_BROADCAST_DIMS).items[i]];
      source.items[i] = weft_type_size(input->type, i) == 1 ? position_zero(graph) : kept;
    }
  }
  return source;
}

//===--- Ops that choose among their operands ----------------------------------------------===//

// `tensor` at `point` where `inside` holds, and `other` elsewhere.
static const Expr *overlay(Elements *e, WeftValue *tensor, Point point, const Expr *inside,
                           const Expr *mask, const Expr *other) {
  const Expr *value = element_at(e, tensor, point, expr_and(e->graph, mask, inside));
  return other ? expr_select(e->graph, inside, value, other) : value;
}

static const Expr *concat_at(Elements *e, const WeftOp *op, Point point, const Expr *mask) {
  size_t axis = weft_op_int(op, WEFT_CONCAT_AXIS);
  const WeftSize *start = size_of(host_of(e->nest), 0);
  const Expr *value = NULL;
  WEFT_FOR_EACH (piece, weft_op_operands(op)) {
    const WeftSize *size = weft_size_of_dim(e->graph->sizes, piece->value, axis);
    Point inner = copy_point(e, point);
    inner.items[axis] = shift_down(e, point.items[axis], start);
    const Expr *inside = position_below(e->graph, inner.items[axis], size);
    value = overlay(e, piece->value, inner, inside, mask, value);
    start = weft_size_add(e->graph->sizes, start, size);
  }
  return value;
}

// Of nd.pad and nd.update, which place a tensor at `starts`, with `steps` if there are any.
static const Expr *window_at(Elements *e, const WeftOp *op, size_t placed, unsigned starts,
                             WeftInts steps, Point point, const Expr *mask) {
  Graph *graph = e->graph;
  WeftValue *tensor = weft_op_operand(op, placed);
  Dims shape = shape_of(e, tensor), whole = shape_of(e, weft_op_result(op, 0));
  Point inner = copy_point(e, point);
  const Expr *inside = NULL;
  for (size_t i = 0; i < point.count; i++) {
    if (shape.items[i] == whole.items[i]) continue;
    const WeftSize *step = size_of(host_of(e->nest), steps.count ? steps.items[i] : 1);
    const Expr *distance = shift_down(e, point.items[i], list_entry(e, op, starts, i));
    const WeftSize *length = weft_size_mul(graph->sizes, shape.items[i], step);
    const Expr *miss = position_mod(graph, distance, step);
    inside = expr_and(graph, inside, position_below(graph, distance, length));
    inside = expr_and(graph, inside, position_below(graph, miss, size_of(host_of(e->nest), 1)));
    inner.items[i] = position_div(graph, distance, step);
  }
  const Expr *other = element_at(e, weft_op_operand(op, 1 - placed), point, mask);
  return overlay(e, tensor, inner, inside, mask, other);
}

//===--- Indexing by data ------------------------------------------------------------------===//

// The point of operand 0 that a gather or scatter names at `point`.
static Point look_up(Elements *e, const WeftOp *op, unsigned field, Point point, const Expr *mask,
                     const Expr **valid) {
  Graph *graph = e->graph;
  WeftMixedList indices = weft_op_mixed(graph->arena, op, field);
  Dims shape = shape_of(e, weft_op_operand(op, 0));
  Point target = point_create(graph, indices.count);
  *valid = NULL;
  for (size_t i = 0; i < indices.count; i++) {
    if (!indices.items[i].value) {
      target.items[i] = point.items[indices.items[i].constant];
      continue;
    }
    const Expr *index = element_at(e, indices.items[i].value, point, mask);
    const char *message = weft_arena_printf(
        graph->arena, "%s: an index is out of range for axis %zu", weft_op_name(op), i);
    const Expr *fits = expr_intern(graph, (Expr){EXPR_FITS, .type = weft_type_i1(graph->ctx),
                                                 .size = shape.items[i],
                                                 .attr = weft_attr_cstring(graph->ctx, message),
                                                 .mask = mask, EXPR_ARGS(index)});
    target.items[i] =
        expr_intern(graph, (Expr){EXPR_LOOKUP, .size = shape.items[i], EXPR_ARGS(index)});
    *valid = expr_and(graph, *valid, fits);
  }
  return target;
}

Point element_scatter_target(Elements *e, const WeftOp *scatter, Point point, const Expr *mask,
                             const Expr **valid) {
  return look_up(e, scatter, WEFT_SCATTER_INDICES, point, mask, valid);
}

static const Expr *gather_at(Elements *e, const WeftOp *op, Point point, const Expr *mask) {
  const Expr *valid;
  Point source = look_up(e, op, WEFT_GATHER_INDICES, point, mask, &valid);
  const Expr *value =
      element_at(e, weft_op_operand(op, 0), source, expr_and(e->graph, mask, valid));
  // This costs nothing, but keeps the check even if the source turns out to need no load.
  return expr_intern(e->graph,
                     (Expr){EXPR_SELECT, .type = value->type, EXPR_ARGS(valid, value, value)});
}

static const Expr *combine(Elements *e, WeftReduction kind, const Expr *a, const Expr *b) {
  return expr_intern(e->graph, (Expr){EXPR_COMBINE, kind, a->type, EXPR_ARGS(a, b)});
}

// Asks whether the one element of the source that could land here does.
static const Expr *scatter_at(Elements *e, const WeftOp *op, Point point, const Expr *mask) {
  Graph *graph = e->graph;
  WeftValue *source = weft_op_operand(op, 1);
  Dims shape = shape_of(e, source), whole = shape_of(e, weft_op_result(op, 0));
  WeftInts entries = weft_op_ints(op, WEFT_SCATTER_INDICES);
  Point from = point_create(graph, shape.count);
  const Expr *exists = NULL, *hits;
  for (size_t axis = 0; axis < from.count; axis++) {
    ptrdiff_t passed = weft_ints_find(entries, axis);
    from.items[axis] = passed < 0 ? position_zero(graph) : point.items[passed];
    if (passed >= 0 && shape.items[axis] != whole.items[passed])
      exists = expr_and(graph, exists, position_below(graph, from.items[axis], shape.items[axis]));
  }
  const Expr *source_mask = expr_and(graph, mask, exists);
  Point target = element_scatter_target(e, op, from, source_mask, &hits);
  for (size_t i = 0; i < target.count; i++) {
    if (entries.items[i] != WEFT_DYNAMIC) continue;
    const Expr *miss = position_sub(graph, point.items[i], target.items[i]);
    hits = expr_and(graph, hits, position_below(graph, miss, size_of(host_of(e->nest), 1)));
  }
  WeftScatterKind kind = weft_op_int(op, WEFT_SCATTER_KIND);
  const Expr *base = element_at(e, weft_op_operand(op, 0), point, mask);
  const Expr *value = element_at(e, source, from, source_mask);
  if (kind != WEFT_SCATTER_SET) value = combine(e, scatter_reduction(kind), base, value);
  return expr_select(graph, expr_and(graph, exists, hits), value, base);
}

//===--- Reductions ------------------------------------------------------------------------===//

const WeftType *accumulator_type(const WeftType *element) {
  if (element->width >= 32) return element;
  return weft_type_is_float(element) ? weft_type_f32(element->context)
                                     : weft_type_i32(element->context);
}

static size_t first_axis(const WeftOp *reduce) {
  return weft_op_ints(reduce, WEFT_REDUCE_AXES).items[0];
}

const WeftType *position_type(const Host *host, const WeftOp *reduce) {
  const WeftSize *count =
      weft_size_of_dim(host->sizes, weft_op_operand(reduce, 0), first_axis(reduce));
  return weft_type_int(host->ctx, size_at_most(host, count, INT32_MAX) ? 32 : 64);
}

const Expr *element_term(Elements *e, const WeftOp *op, Point point, const Expr *mask) {
  const Expr *term = element_at(e, weft_op_operand(op, 0), point, mask);
  WeftReduction kind = weft_op_int(op, WEFT_REDUCE_KIND);
  bool is_unsigned = kind == WEFT_REDUCE_UMAX || kind == WEFT_REDUCE_UMIN;
  return expr_cast(e->graph, term, accumulator_type(term->type),
                   !is_unsigned && !weft_type_is_i1(term->type));
}

static const Expr *number_at(Elements *e, const Expr *position, const WeftType *type) {
  return expr_intern(e->graph, (Expr){EXPR_NUMBER, .type = type, EXPR_ARGS(position)});
}

// What brings a part's sum from its own maximum to that of the whole row.
static const Expr *rescaling(Elements *e, const Progress *sum) {
  const Expr *maximum = element_reduction(e, sum->maximum);
  const Expr *difference =
      expr_intern(e->graph, (Expr){EXPR_APPLY, .type = maximum->type, .op = sum->difference,
                                   EXPR_ARGS(maximum->args[0], maximum)});
  return expr_intern(
      e->graph, (Expr){EXPR_APPLY, .type = maximum->type, .op = sum->power, EXPR_ARGS(difference)});
}

const Expr *element_reduction(Elements *e, const WeftOp *reduce) {
  Graph *graph = e->graph;
  const Progress *progress = weft_map_get(&e->nest->job->body->progress, reduce);
  WeftReduction kind = weft_op_int(reduce, WEFT_REDUCE_KIND);
  size_t count = 1 + reduction_has_positions(kind);
  const Expr *state[2];
  if (progress) {
    const Expr *offset = position_add(graph, e->row, e->rows, e->column);
    for (size_t i = 0; i < count; i++)
      state[i] = expr_load(graph, progress->partial[i], offset, NULL);
    if (progress->maximum)
      state[0] = combine(e, WEFT_REDUCE_PROD, state[0], rescaling(e, progress));
  } else {
    Point point = element_full_point(e, weft_op_operand(reduce, 0));
    state[0] = element_term(e, reduce, point, NULL);
    if (count == 2)
      state[1] =
          number_at(e, point.items[first_axis(reduce)], position_type(host_of(e->nest), reduce));
  }
  return expr_intern(
      graph, (Expr){EXPR_REDUCED, kind, state[count - 1]->type, .args = state, .count = count});
}

static const Expr *private_reduction(Elements *e, const WeftOp *op, Point point, const Expr *mask) {
  const WeftType *input = weft_op_operand_type(op, 0), *type = weft_op_result_type(op, 0)->element;
  WeftInts axes = weft_op_ints(op, WEFT_REDUCE_AXES);
  WeftReduction kind = weft_op_int(op, WEFT_REDUCE_KIND);
  if (reduction_has_positions(kind)) return expr_constant(e->graph, weft_attr_int(type, 0));
  uint64_t count = 1;
  WEFT_FOR_EACH (axis, axes) count *= weft_type_size(input, *axis);
  if (!count) return expr_constant(e->graph, reduction_identity(kind, type));

  const Expr *total = NULL;
  for (uint64_t n = 0; n < count; n++) {
    Point source = point_create(e->graph, weft_type_rank(input));
    int64_t digits = n;
    for (size_t axis = source.count, kept = point.count; axis--;) {
      bool is_reduced = weft_ints_contain(axes, axis);
      int64_t size = is_reduced ? weft_type_size(input, axis) : 1;
      source.items[axis] =
          is_reduced ? position_constant(e->graph, size_of(host_of(e->nest), digits % size))
                     : point.items[--kept];
      digits /= size;
    }
    const Expr *term = element_term(e, op, source, mask);
    total = total ? combine(e, kind, total, term) : term;
  }
  return expr_cast(e->graph, total, type, true);
}

// The extremes of a wide integer, which an empty row gives, would not survive truncation.
static const Expr *narrow_result(Elements *e, const Expr *reduced, const WeftType *type) {
  WeftReduction kind = reduced->number;
  bool is_extreme = kind == WEFT_REDUCE_MAX || kind == WEFT_REDUCE_MIN;
  if (is_extreme && weft_type_is_integer(type) && type != reduced->type && type->width > 1) {
    const Expr *extreme = expr_constant(e->graph, reduction_identity(kind, type));
    reduced = combine(e, kind, reduced, expr_cast(e->graph, extreme, reduced->type, true));
  }
  return expr_cast(e->graph, reduced, type, true);
}

static const Expr *reduce_at(Elements *e, const WeftOp *op, Point point, const Expr *mask) {
  if (!weft_kernel_is_shared_reduction(op)) return private_reduction(e, op, point, mask);
  WeftValue *result = weft_op_result(op, 0);
  const Progress *progress = weft_map_get(&e->nest->job->body->progress, op);
  if (!progress || !progress->finished)
    return narrow_result(e, element_reduction(e, op), result->type->element);
  Dims strides = dims_row_major(e->graph->arena, e->graph->sizes, shape_of(e, result));
  return load(e, progress->finished, strides, point, mask);
}

//===--- Any op ----------------------------------------------------------------------------===//

static const Expr *elementwise_at(Elements *e, const WeftValue *result, Point point,
                                  const Expr *mask) {
  const WeftOp *op = weft_value_op(result);
  const WeftType *type = weft_type_element(result->type);
  const Expr *args[WEFT_SCALAR_MAX_OPERANDS];
  for (size_t i = 0; i < op->num_operands; i++)
    args[i] = element_at(e, weft_op_operand(op, i), point, mask);
  if (weft_scalar_code(op) == WEFT_ARITH_EXTF) return expr_cast(e->graph, args[0], type, true);
  return expr_intern(e->graph, (Expr){EXPR_APPLY, result->index, type, .op = op, .args = args,
                                      .count = op->num_operands});
}

static const Expr *compute_at(Elements *e, WeftValue *value, Point point, const Expr *mask) {
  const WeftOp *op = weft_value_op(value);
  if (!op) return input_at(e, value, point, mask);
  const WeftOpDef *def = weft_op_def(op);
  if (def == &weft_arith_constant_op)
    return expr_constant(e->graph, weft_attr_as_splat(weft_op_attr(op, 0)));
  if (weft_scalar_code(op)) return elementwise_at(e, value, point, mask);

  element_note_bound(e, weft_size_of_elements(e->graph->sizes, value));
  if (def == &weft_nd_iota_op)
    return number_at(e, point.items[weft_op_int(op, WEFT_IOTA_AXIS)], value->type->element);
  if (def == &weft_nd_reduce_op) return reduce_at(e, op, point, mask);
  if (def == &weft_nd_concat_op) return concat_at(e, op, point, mask);
  if (def == &weft_nd_gather_op) return gather_at(e, op, point, mask);
  if (def == &weft_nd_scatter_op) return scatter_at(e, op, point, mask);
  if (def == &weft_nd_pad_op) return window_at(e, op, 0, WEFT_PAD_LOW, (WeftInts){0}, point, mask);
  if (def == &weft_nd_update_op)
    return window_at(e, op, 1, WEFT_UPDATE_STARTS, weft_op_ints(op, WEFT_UPDATE_STEPS), point,
                     mask);
  return element_at(e, weft_op_operand(op, 0), viewed_point(e, op, point), mask);
}

typedef struct {
  const WeftValue *value;
  Point point;
  const Expr *mask, *element;
} Known;

static bool same_question(const void *item, const void *key) {
  const Known *a = item, *b = key;
  if (a->value != b->value || a->mask != b->mask) return false;
  for (size_t i = 0; i < a->point.count; i++)
    if (a->point.items[i] != b->point.items[i]) return false;
  return true;
}

const Expr *element_at(Elements *e, WeftValue *tensor, Point point, const Expr *mask) {
  if (weft_type_is_scalar(tensor->type)) point.count = 0;
  uint64_t hash = weft_hash_pointer(weft_hash_pointer(0, tensor), mask);
  WEFT_FOR_EACH (position, point) hash = weft_hash_pointer(hash, *position);
  Known question = {tensor, point, mask};
  const Known *known = weft_table_find(&e->known, hash, same_question, &question);
  if (known) return known->element;
  question.element = compute_at(e, tensor, point, mask);
  weft_table_insert(&e->known, hash, weft_arena_copy(e->graph->arena, &question, sizeof question));
  return question.element;
}
