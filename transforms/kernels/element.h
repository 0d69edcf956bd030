// The element of a tensor of the body at a point, as an expression.
#ifndef WEFT_KERNELS_ELEMENT_H
#define WEFT_KERNELS_ELEMENT_H

#include "job.h"

typedef struct {
  Nest *nest;
  Graph *graph;
  Point domain;
  const Expr *flat, *row, *column; // row-major positions: in the domain, and among its two halves
  const WeftSize *rows, *columns;
  WeftTable known;
} Elements;

// The result is used only where `mask` holds, and `point` need only be in range there.
const Expr *element_at(Elements *e, WeftValue *tensor, Point point, const Expr *mask);

// The point of `tensor` that has the domain's row-major position.
Point element_full_point(Elements *e, WeftValue *tensor);
// The EXPR_REDUCED of a shared reduction, over the domain's row.
const Expr *element_reduction(Elements *e, const WeftOp *reduce);
// The operand of a reduction or scan, in the type of its accumulator.
const Expr *element_term(Elements *e, const WeftOp *op, Point point, const Expr *mask);

// Where the source's element at `point` lands in the base; `valid` is whether it lands at all.
Point element_scatter_target(Elements *e, const WeftOp *scatter, Point point, const Expr *mask,
                             const Expr **valid);

// Returns the memref whose pointer to use, and the offset of `point` from there.
WeftValue *element_locate(Elements *e, WeftValue *memref, Dims strides, Point point,
                          const Expr **offset);
void element_note_bound(Elements *e, const WeftSize *bound);

#endif
