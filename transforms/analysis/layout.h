// Where the elements of a shaped value lie, in symbolic sizes. Layouts are immutable. Each question
// about them is answered on the safe side where no proof is found.
#ifndef WEFT_ANALYSIS_LAYOUT_H
#define WEFT_ANALYSIS_LAYOUT_H

#include <weft/dialect/nd.h>
#include <weft/sizes.h>

// Longer chains of views are not followed, which keeps the time linear.
enum { MOST_VIEWS = 16 };

// What layouts are made with.
typedef struct Geometry {
  WeftArena *arena;
  WeftSizes *sizes;
} Geometry;

typedef struct Layout {
  const WeftType *element;
  size_t rank;
  const WeftSize *offset, **sizes, **strides; // in elements
  bool distinct;                              // no two elements share an address
  const struct Layout *whole;                 // one that it was cut or reshaped from, or NULL
} Layout;

// Layouts at offset 0 with the shape of a tensor, a memref or a future.

const Layout *layout_row_major(const Geometry *g, WeftValue *shaped);
// An empty list means row-major.
const Layout *layout_strided(const Geometry *g, WeftValue *shaped, WeftMixedList strides);
// Without gaps, and with the axes in the order that they have in `model`.
const Layout *layout_ordered_like(const Geometry *g, WeftValue *shaped, const Layout *model);
const Layout *layout_of_memref(const Geometry *g, WeftValue *memref);

// Layouts made from others.

const Layout *layout_shifted(const Geometry *g, const Layout *layout, const WeftSize *amount);
// The same, taken on trust to be distinct.
const Layout *layout_as_distinct(const Geometry *g, const Layout *layout);
const Layout *layout_with_row_major_strides(const Geometry *g, const Layout *layout);
// At offset 0 and without gaps, with its axes in the same order.
const Layout *layout_packed(const Geometry *g, const Layout *layout);
// With size 1 for each axis of stride 0; and the reverse, which stretches to the sizes of `full`.
const Layout *layout_squeezed(const Geometry *g, const Layout *layout);
const Layout *layout_stretched(const Geometry *g, const Layout *squeezed, const Layout *full);
// The part that has the shape of `shaped`. The steps are positive.
const Layout *layout_part(const Geometry *g, const Layout *whole, WeftValue *shaped,
                          WeftMixedList starts, WeftInts steps);
// The positions from `start` up to `end` of one axis.
const Layout *layout_range(const Geometry *g, const Layout *whole, size_t axis, WeftMixed start,
                           WeftMixed end);
// What as_strided selects, counting from the first element of `whole`.
const Layout *layout_window(const Geometry *g, const Layout *whole, WeftMixed offset,
                            WeftMixedList sizes, WeftMixedList strides);
// Whether `op`, which may be NULL, is a tensor view op that needs no negative stride.
bool layout_can_view(const WeftOp *op);
// That of the result of a tensor view op, given its input's; NULL if no strides express it.
const Layout *layout_through_view(const Geometry *g, const Layout *input, WeftOp *view);
// The layout of a permute's or a reshape's input that gives `result`; NULL if there is none.
const Layout *layout_before_view(const Geometry *g, const Layout *result, WeftOp *view);
// The same elements with the strides that a BLAS wants; NULL if there are none.
const Layout *layout_as_matrix(const Geometry *g, const Layout *layout);

// Questions

// These ignore strides that address nothing.
bool layout_same_strides(const Layout *a, const Layout *b);
bool layout_equal(const Layout *a, const Layout *b);
bool layout_is_row_major(const Geometry *g, const Layout *layout);

bool layout_same_sizes(const Layout *a, const Layout *b);
bool layout_is_empty(const Layout *layout);
bool layout_is_static(const Layout *layout);
// Whether its sizes can be built before `op`.
bool layout_is_available(const Layout *layout, const WeftOp *op);
// The bytes from the first element to the end of the last. Exact unless a size is 0.
const WeftSize *layout_span_bytes(const Geometry *g, const Layout *layout);
// A guess at the bytes that it addresses, and at least 1.
int64_t layout_typical_bytes(const Layout *layout);

// Of two layouts that count from the same address.
bool layout_may_overlap(const Geometry *g, const Layout *a, const Layout *b);
bool layout_covers(const Geometry *g, const Layout *outer, const Layout *inner);

#endif
