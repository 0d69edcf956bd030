#include "layout.h"

#include <stdlib.h>

enum {
  STORE_WEIGHT = 8, // scattered stores cost much more than scattered loads
  MIN_TILE_EDGE = 16,
  MIN_TILED_ELEMENTS = 1 << 14,
  FAR = 1 << 20, // the stride of an axis along which data picks the position
};

// How one load or store moves with each axis of the domain.
typedef struct {
  int64_t strides[WEFT_MAX_RANK];
  double elements, weight;
  bool is_store;
} Walk;

typedef struct {
  const Job *job;
  const Nest *probe;
  int64_t extents[WEFT_MAX_RANK];
  WEFT_ARRAY(Walk) walks;
} Survey;

// Wraps on overflow, which only spoils a guess.
static uint64_t evaluate(const Expr *position, const uint64_t *values, int axis) {
  uint64_t size = weft_size_typical(position->size);
  switch (position->kind) {
  case EXPR_VAR: return position->number == axis;
  case EXPR_DIV: return size ? values[position->args[0]->id] / size : 0;
  case EXPR_MOD: return size ? values[position->args[0]->id] % size : 0;
  case EXPR_LOOKUP: return axis >= 0 && expr_varies_with(position, axis) ? FAR : 0;
  default:
    for (size_t i = 0; i < position->count; i++)
      size += weft_size_typical(position->factors[i]) * values[position->args[i]->id];
    return size;
  }
}

// Every position at the point that is 1 along `axis` and 0 along the others.
static const uint64_t *evaluate_all(const Nest *probe, int axis) {
  uint64_t *values = WEFT_NEW_ARRAY(probe->graph.arena, uint64_t, probe->graph.count);
  WEFT_FOR_EACH (expr, probe->exprs)
    if (expr_is_position(*expr)) values[(*expr)->id] = evaluate(*expr, values, axis);
  return values;
}

static void add_walk(Survey *s, const uint64_t *const *values, const WeftValue *memref,
                     const Expr *offset, bool is_store) {
  Walk walk = {.elements = 1, .is_store = is_store};
  for (size_t axis = 0; axis < s->job->shape.count; axis++) {
    if (!expr_varies_with(offset, axis)) continue;
    int64_t stride = values[axis + 1][offset->id] - values[0][offset->id];
    walk.strides[axis] = stride == INT64_MIN ? FAR : llabs(stride);
    walk.elements *= s->extents[axis];
  }
  walk.weight = walk.elements * weft_type_element_bytes(memref->type->element);
  if (is_store) walk.weight *= STORE_WEIGHT;
  WEFT_PUSH(&s->walks, walk);
}

static void find_walks(Survey *s) {
  const uint64_t *values[WEFT_MAX_RANK + 1];
  for (size_t i = 0; i <= s->job->shape.count; i++) values[i] = evaluate_all(s->probe, (int)i - 1);
  WEFT_FOR_EACH (store, s->probe->stores) add_walk(s, values, store->memref, store->offset, true);
  WEFT_FOR_EACH (expr, s->probe->exprs)
    if ((*expr)->kind == EXPR_LOAD) add_walk(s, values, (*expr)->value, (*expr)->args[0], false);
}

// An axis along which the walk stands still stays where it is among the others.
static void sort_axes(Axes *order, const Walk *walk) {
  for (size_t i = 0; i < order->count; i++)
    for (size_t j = i + 1; j < order->count; j++) {
      uint8_t outer = order->items[i], inner = order->items[j];
      if (!walk->strides[outer] || walk->strides[outer] >= walk->strides[inner]) continue;
      order->items[i] = inner;
      order->items[j] = outer;
    }
}

// Rows that read the same elements of the heaviest input become neighbors, and so share a cache.
static void gather_equal_rows(Axes *order, const Walk *walk, uint64_t swept) {
  if (!(swept & axes_innermost(*order, 1))) return;
  Axes sorted = {0};
  for (int rank = 0; rank < 3; rank++)
    WEFT_FOR_EACH (axis, *order)
      if (rank == (swept >> *axis & 1 ? 2 : !walk->strides[*axis]))
        sorted.items[sorted.count++] = *axis;
  *order = sorted;
}

static bool continues(const Survey *s, const Walk *walk, size_t inner, size_t outer) {
  return (uint64_t)walk->strides[outer] == (uint64_t)walk->strides[inner] * s->extents[inner];
}

static size_t count_linear_axes(const Survey *s, Axes order) {
  for (size_t count = 1; count < order.count; count++) {
    const uint8_t *inner = &order.items[order.count - count];
    WEFT_FOR_EACH (walk, s->walks)
      if (!continues(s, walk, inner[0], inner[-1])) return count;
  }
  return order.count;
}

static double count_elements(const Survey *s, uint64_t axes) {
  double count = 1;
  for (size_t axis = 0; axis < s->job->shape.count; axis++)
    if (axes >> axis & 1) count *= s->extents[axis];
  return count;
}

static int find_axis(const Walk *walk, Axes order, uint64_t stride, uint64_t taken) {
  WEFT_FOR_EACH (axis, order)
    if ((uint64_t)walk->strides[*axis] == stride && !(taken >> *axis & 1)) return *axis;
  return -1;
}

// Without a tile, a GPU would read an input once for each position across it. Up to four
// times, that is still faster than so thin a tile.
static int narrowest_tile(const Survey *s) {
  return s->job->body->host->target.is_gpu ? 5 : MIN_TILE_EDGE;
}

// Takes axes for both edges of a tile until they are long enough.
static void fit_tile(const Survey *s, Layout *layout, const Walk *input) {
  Axes order = layout->order, crosswise = {0};
  int axis = find_axis(input, order, 1, 0);
  size_t columns = 1;
  while (count_elements(s, axes_innermost(order, columns)) < TILE_EDGE &&
         order.items[order.count - 1 - columns] != axis)
    columns++;
  uint64_t column_axes = axes_innermost(order, columns), taken = 0;
  for (uint64_t stride = 1; axis >= 0 && stride < TILE_EDGE;) {
    memmove(crosswise.items + 1, crosswise.items, crosswise.count++);
    crosswise.items[0] = axis;
    taken |= UINT64_C(1) << axis;
    stride *= s->extents[axis];
    axis = find_axis(input, order, stride, taken | column_axes);
  }
  if (count_elements(s, taken) < narrowest_tile(s) ||
      count_elements(s, column_axes) < MIN_TILE_EDGE)
    return;
  layout->crosswise = crosswise;
  layout->tile_columns = columns;
}

static void find_crosswise_input(const Survey *s, Layout *layout) {
  double elements = count_elements(s, UINT64_MAX);
  uint8_t innermost = layout->order.items[layout->order.count - 1];
  if (elements < MIN_TILED_ELEMENTS) return;
  WEFT_FOR_EACH (walk, s->walks)
    if (!walk->is_store && walk->elements >= elements / MIN_TILE_EDGE &&
        walk->strides[innermost] >= narrowest_tile(s) && find_axis(walk, layout->order, 1, 0) >= 0)
      return fit_tile(s, layout, walk);
}

Layout layout_choose(const Job *job) {
  Layout layout = {0};
  Survey s = {job, .walks = {job->body->host->arena}};
  for (size_t axis = 0; axis < job->shape.count; axis++) {
    s.extents[axis] = weft_size_typical(job->shape.items[axis]);
    if (!weft_size_is(job->shape.items[axis], 1)) layout.order.items[layout.order.count++] = axis;
  }
  layout.linear = layout.order.count;
  if (layout.order.count < 2) return layout;

  s.probe = nest_create_probe(job);
  find_walks(&s);
  const Walk *heaviest = NULL;
  WEFT_FOR_EACH (walk, s.walks)
    if (!heaviest || walk->weight > heaviest->weight) heaviest = walk;
  if (heaviest) sort_axes(&layout.order, heaviest);
  if (heaviest && !heaviest->is_store && !job->by_products.count)
    gather_equal_rows(&layout.order, heaviest, job->swept);
  layout.linear = count_linear_axes(&s, layout.order);
  find_crosswise_input(&s, &layout);
  return layout;
}

bool layout_runs_across(const Job *job, const Layout *layout) {
  return layout->order.count && !(job->swept & axes_innermost(layout->order, 1));
}

Nest *layout_nest(const Job *job, const Layout *layout, uint64_t columns, uint64_t crosswise) {
  Axes axes[VAR_COUNT] = {0};
  if (crosswise) axes[VAR_CROSSWISE] = layout->crosswise;
  WEFT_FOR_EACH (axis, layout->order) {
    Axes *owner = &axes[columns >> *axis & 1 ? VAR_COLUMN : VAR_ROW];
    if (!(crosswise >> *axis & 1)) owner->items[owner->count++] = *axis;
  }
  return nest_create(job, axes);
}

uint64_t axes_innermost(Axes axes, size_t count) {
  uint64_t bits = 0;
  for (size_t i = axes.count - count; i < axes.count; i++) bits |= UINT64_C(1) << axes.items[i];
  return bits;
}
