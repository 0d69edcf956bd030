// The algebra of positions. Splitting a position into digits and joining them again cancels out, so
// axes that are contiguous in a buffer merge, whatever views lie between the buffer and the kernel.
#ifndef WEFT_KERNELS_POSITION_H
#define WEFT_KERNELS_POSITION_H

#include "expr.h"

// A shape, or strides.
typedef struct {
  const WeftSize **items;
  size_t count;
} Dims;

// A position along each axis of a tensor.
typedef struct {
  const Expr **items;
  size_t count;
} Point;

Dims dims_create(WeftArena *arena, size_t count);
Dims dims_of_shape(WeftArena *arena, WeftSizes *sizes, WeftValue *shaped);
Dims dims_of_strides(WeftArena *arena, WeftSizes *sizes, WeftValue *memref);
Dims dims_row_major(WeftArena *arena, WeftSizes *sizes, Dims shape);
const WeftSize *dims_product(WeftSizes *sizes, Dims dims);

const Expr *position_var(Graph *graph, int var, const WeftSize *extent);
const Expr *position_constant(Graph *graph, const WeftSize *value);
const Expr *position_zero(Graph *graph);
// a + factor * b
const Expr *position_add(Graph *graph, const Expr *a, const WeftSize *factor, const Expr *b);
const Expr *position_sub(Graph *graph, const Expr *a, const Expr *b);
// These two are meaningful only where `a` is not negative.
const Expr *position_div(Graph *graph, const Expr *a, const WeftSize *divisor);
const Expr *position_mod(Graph *graph, const Expr *a, const WeftSize *divisor);
// The condition 0 <= a < bound; NULL if it always holds.
const Expr *position_below(Graph *graph, const Expr *a, const WeftSize *bound);
// Whether it is a sum of multiples of coordinates.
bool position_is_linear(const Expr *a);

Point point_create(Graph *graph, size_t rank);
// origin + the sum of strides[i] * point[i]
const Expr *point_offset(Graph *graph, Point point, const WeftSize *origin, Dims strides);
// To and from the row-major position within `shape`.
const Expr *point_flatten(Graph *graph, Point point, Dims shape);
Point point_unflatten(Graph *graph, const Expr *flat, Dims shape);

#endif
