#include "position.h"

Dims dims_create(WeftArena *arena, size_t count) {
  return (Dims){WEFT_NEW_ARRAY(arena, const WeftSize *, count), count};
}

Dims dims_of_shape(WeftArena *arena, WeftSizes *sizes, WeftValue *shaped) {
  Dims shape = dims_create(arena, weft_type_rank(shaped->type));
  for (size_t i = 0; i < shape.count; i++) shape.items[i] = weft_size_of_dim(sizes, shaped, i);
  return shape;
}

Dims dims_of_strides(WeftArena *arena, WeftSizes *sizes, WeftValue *memref) {
  Dims strides = dims_create(arena, weft_type_rank(memref->type));
  for (size_t i = 0; i < strides.count; i++)
    strides.items[i] = weft_size_of_stride(sizes, memref, i);
  return strides;
}

Dims dims_row_major(WeftArena *arena, WeftSizes *sizes, Dims shape) {
  Dims strides = dims_create(arena, shape.count);
  const WeftSize *stride = weft_size_constant(sizes, 1);
  for (size_t i = shape.count; i--;) {
    strides.items[i] = stride;
    stride = weft_size_mul(sizes, stride, shape.items[i]);
  }
  return strides;
}

const WeftSize *dims_product(WeftSizes *sizes, Dims dims) {
  const WeftSize *product = weft_size_constant(sizes, 1);
  WEFT_FOR_EACH (it, dims) product = weft_size_mul(sizes, product, *it);
  return product;
}

//===--- Sums ------------------------------------------------------------------------------===//

// An EXPR_SUM under construction. Its atoms, which are no sums, stand in the order of their ids.
typedef struct {
  Graph *graph;
  const WeftSize *constant;
  Exprs atoms;
  WEFT_ARRAY(const WeftSize *) factors;
} Sum;

static const WeftSize *size_of(const Graph *graph, int64_t value) {
  return weft_size_constant(graph->sizes, value);
}

static Sum sum_begin(Graph *graph) {
  return (Sum){graph, size_of(graph, 0), {graph->arena}, {graph->arena}};
}

// A term that cancels stays, with the factor 0, so that indices into the sum remain valid.
static void add_term(Sum *sum, const WeftSize *factor, const Expr *atom) {
  for (size_t i = 0; i < sum->atoms.count; i++) {
    if (sum->atoms.items[i] != atom) continue;
    sum->factors.items[i] = weft_size_add(sum->graph->sizes, sum->factors.items[i], factor);
    return;
  }
  WEFT_PUSH(&sum->atoms, atom);
  WEFT_PUSH(&sum->factors, factor);
  size_t i = sum->atoms.count - 1;
  for (; i && sum->atoms.items[i - 1]->id > atom->id; i--) {
    sum->atoms.items[i] = sum->atoms.items[i - 1];
    sum->factors.items[i] = sum->factors.items[i - 1];
  }
  sum->atoms.items[i] = atom;
  sum->factors.items[i] = factor;
}

static void sum_add(Sum *sum, const WeftSize *factor, const Expr *position) {
  WeftSizes *sizes = sum->graph->sizes;
  if (position->kind != EXPR_SUM) return add_term(sum, factor, position);
  sum->constant = weft_size_add(sizes, sum->constant, weft_size_mul(sizes, factor, position->size));
  for (size_t i = 0; i < position->count; i++)
    add_term(sum, weft_size_mul(sizes, factor, position->factors[i]), position->args[i]);
}

static Sum sum_of(Graph *graph, const Expr *position) {
  Sum sum = sum_begin(graph);
  sum_add(&sum, size_of(graph, 1), position);
  return sum;
}

// x % n + n * (x / n) => x, and x % n + n * (x / n % m) => x % (n * m)
static bool join_digit(Sum *sum, size_t low) {
  Graph *graph = sum->graph;
  const Expr *digit = sum->atoms.items[low];
  const WeftSize *factor = sum->factors.items[low];
  if (digit->kind != EXPR_MOD || weft_size_is(factor, 0)) return false;
  const WeftSize *wanted = weft_size_mul(graph->sizes, factor, digit->size);
  for (size_t i = 0; i < sum->atoms.count; i++) {
    if (sum->factors.items[i] != wanted || i == low) continue;
    const Expr *high = sum->atoms.items[i], *whole = digit->args[0];
    const Expr *quotient = position_div(graph, whole, digit->size);
    if (high->kind == EXPR_MOD && high->args[0] == quotient)
      whole = position_mod(graph, whole, weft_size_mul(graph->sizes, digit->size, high->size));
    else if (high != quotient)
      continue;
    sum->factors.items[low] = sum->factors.items[i] = size_of(graph, 0);
    sum_add(sum, factor, whole);
    return true;
  }
  return false;
}

static const Expr *sum_end(Sum *sum) {
  for (size_t i = 0; i < sum->atoms.count;) i = join_digit(sum, i) ? 0 : i + 1;
  size_t count = 0;
  for (size_t i = 0; i < sum->atoms.count; i++) {
    if (weft_size_is(sum->factors.items[i], 0)) continue;
    sum->atoms.items[count] = sum->atoms.items[i];
    sum->factors.items[count++] = sum->factors.items[i];
  }
  if (count == 1 && weft_size_is(sum->factors.items[0], 1) && weft_size_is(sum->constant, 0))
    return sum->atoms.items[0];
  return expr_intern(sum->graph, (Expr){EXPR_SUM, .size = sum->constant, .args = sum->atoms.items,
                                        .factors = sum->factors.items, .count = count});
}

const Expr *position_constant(Graph *graph, const WeftSize *value) {
  return expr_intern(graph, (Expr){EXPR_SUM, .size = value});
}

const Expr *position_zero(Graph *graph) { return position_constant(graph, size_of(graph, 0)); }

const Expr *position_var(Graph *graph, int var, const WeftSize *extent) {
  if (weft_size_is(extent, 1)) return position_zero(graph);
  return expr_intern(graph, (Expr){EXPR_VAR, var, .size = extent});
}

const Expr *position_add(Graph *graph, const Expr *a, const WeftSize *factor, const Expr *b) {
  Sum sum = sum_of(graph, a);
  sum_add(&sum, factor, b);
  return sum_end(&sum);
}

const Expr *position_sub(Graph *graph, const Expr *a, const Expr *b) {
  return position_add(graph, a, size_of(graph, -1), b);
}

//===--- Ranges ----------------------------------------------------------------------------===//

static bool is_natural(const Graph *graph, const WeftSize *size) {
  return weft_size_proves_le(graph->sizes, size_of(graph, 0), size);
}

static const WeftSize *extent_of(Graph *graph, const Expr *position);

static const WeftSize *extent_of_sum(Graph *graph, const Expr *sum) {
  WeftSizes *sizes = graph->sizes;
  if (!is_natural(graph, sum->size)) return NULL;
  const WeftSize *extent = weft_size_offset(sizes, sum->size, 1);
  for (size_t i = 0; i < sum->count; i++) {
    const WeftSize *inner = extent_of(graph, sum->args[i]);
    if (!inner || !is_natural(graph, sum->factors[i])) return NULL;
    const WeftSize *last = weft_size_offset(sizes, inner, -1);
    extent = weft_size_add(sizes, extent, weft_size_mul(sizes, sum->factors[i], last));
  }
  return extent;
}

// A size that the position stays below, if it is also known not to be negative; else NULL.
static const WeftSize *extent_of(Graph *graph, const Expr *position) {
  if (position->kind == EXPR_SUM) return extent_of_sum(graph, position);
  if (position->kind != EXPR_DIV) return position->size;
  const WeftSize *whole = extent_of(graph, position->args[0]);
  if (!whole) return NULL;
  const WeftSize *exact = weft_size_exact_div(graph->sizes, whole, position->size);
  if (exact || !weft_size_is_constant(position->size, NULL)) return exact;
  return weft_size_ceil_div(graph->sizes, whole, position->size);
}

static bool stays_below(Graph *graph, const Expr *position, const WeftSize *bound) {
  const WeftSize *extent = extent_of(graph, position);
  return extent && weft_size_proves_le(graph->sizes, extent, bound);
}

const Expr *position_below(Graph *graph, const Expr *a, const WeftSize *bound) {
  if (stays_below(graph, a, bound)) return NULL;
  return expr_intern(
      graph, (Expr){EXPR_BELOW, .type = weft_type_i1(graph->ctx), .size = bound, EXPR_ARGS(a)});
}

//===--- Digits ----------------------------------------------------------------------------===//

typedef struct {
  const Expr *multiples, *rest; // a == divisor * multiples + rest
} Split;

// Takes the multiples of `divisor` out of `a`, unless what is left could be negative.
static Split split_multiples(Graph *graph, const Expr *a, const WeftSize *divisor) {
  Sum all = sum_of(graph, a), multiples = sum_begin(graph), rest = sum_begin(graph);
  for (size_t i = 0; i < all.atoms.count; i++) {
    const WeftSize *factor = all.factors.items[i];
    const WeftSize *quotient = weft_size_exact_div(graph->sizes, factor, divisor);
    add_term(quotient ? &multiples : &rest, quotient ? quotient : factor, all.atoms.items[i]);
  }
  const WeftSize *quotient = weft_size_exact_div(graph->sizes, all.constant, divisor);
  if (quotient)
    multiples.constant = quotient;
  else
    rest.constant = all.constant;
  Split split = {sum_end(&multiples), sum_end(&rest)};
  return extent_of(graph, split.rest) ? split : (Split){position_zero(graph), a};
}

static const Expr *divide_rest(Graph *graph, const Expr *a, const WeftSize *divisor) {
  if (stays_below(graph, a, divisor)) return position_zero(graph);
  if (a->kind == EXPR_DIV)
    return position_div(graph, a->args[0], weft_size_mul(graph->sizes, a->size, divisor));
  const WeftSize *digits =
      a->kind == EXPR_MOD ? weft_size_exact_div(graph->sizes, a->size, divisor) : NULL;
  if (digits) return position_mod(graph, position_div(graph, a->args[0], divisor), digits);
  return expr_intern(graph, (Expr){EXPR_DIV, .size = divisor, EXPR_ARGS(a)});
}

// A divisor of 0 is an axis of an empty tensor, whose positions are never used.
static bool is_trivial(const WeftSize *divisor) {
  return weft_size_is(divisor, 0) || weft_size_is(divisor, 1);
}

const Expr *position_div(Graph *graph, const Expr *a, const WeftSize *divisor) {
  if (is_trivial(divisor) || a == position_zero(graph)) return a;
  Split split = split_multiples(graph, a, divisor);
  if (split.rest == position_zero(graph)) return split.multiples;
  const Expr *more = divide_rest(graph, split.rest, divisor);
  return position_add(graph, split.multiples, size_of(graph, 1), more);
}

const Expr *position_mod(Graph *graph, const Expr *a, const WeftSize *divisor) {
  if (is_trivial(divisor)) return position_zero(graph);
  a = split_multiples(graph, a, divisor).rest;
  if (a == position_zero(graph) || stays_below(graph, a, divisor)) return a;
  if (a->kind == EXPR_MOD && weft_size_exact_div(graph->sizes, a->size, divisor))
    return position_mod(graph, a->args[0], divisor);
  return expr_intern(graph, (Expr){EXPR_MOD, .size = divisor, EXPR_ARGS(a)});
}

//===--- Points ----------------------------------------------------------------------------===//

bool position_is_linear(const Expr *a) {
  for (size_t i = 0; i < a->count; i++)
    if (a->kind != EXPR_SUM || a->args[i]->kind != EXPR_VAR) return false;
  return true;
}

Point point_create(Graph *graph, size_t rank) {
  return (Point){WEFT_NEW_ARRAY(graph->arena, const Expr *, rank), rank};
}

const Expr *point_offset(Graph *graph, Point point, const WeftSize *origin, Dims strides) {
  Sum sum = sum_begin(graph);
  if (origin) sum.constant = origin;
  for (size_t i = 0; i < point.count; i++) sum_add(&sum, strides.items[i], point.items[i]);
  return sum_end(&sum);
}

const Expr *point_flatten(Graph *graph, Point point, Dims shape) {
  return point_offset(graph, point, NULL, dims_row_major(graph->arena, graph->sizes, shape));
}

Point point_unflatten(Graph *graph, const Expr *flat, Dims shape) {
  Point point = point_create(graph, shape.count);
  size_t outermost = 0;
  while (outermost < shape.count && weft_size_is(shape.items[outermost], 1))
    point.items[outermost++] = position_zero(graph);
  for (size_t i = shape.count; i-- > outermost;) {
    point.items[i] = i == outermost ? flat : position_mod(graph, flat, shape.items[i]);
    if (i > outermost) flat = position_div(graph, flat, shape.items[i]);
  }
  return point;
}
