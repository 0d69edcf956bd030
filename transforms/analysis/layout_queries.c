// What can be proved of layouts.
#include "analysis/layout.h"

bool layout_is_empty(const Layout *layout) {
  for (size_t i = 0; i < layout->rank; i++)
    if (weft_size_is(layout->sizes[i], 0)) return true;
  return false;
}

bool layout_same_sizes(const Layout *a, const Layout *b) {
  return a->rank == b->rank && memcmp(a->sizes, b->sizes, a->rank * sizeof *a->sizes) == 0;
}

bool layout_same_strides(const Layout *a, const Layout *b) {
  assert(a->rank == b->rank);
  for (size_t i = 0; i < a->rank; i++)
    if (a->strides[i] != b->strides[i] && !weft_size_is(a->sizes[i], 1)) return layout_is_empty(a);
  return true;
}

bool layout_equal(const Layout *a, const Layout *b) {
  return a->element == b->element && a->offset == b->offset && layout_same_sizes(a, b) &&
         layout_same_strides(a, b);
}

bool layout_is_row_major(const Geometry *g, const Layout *layout) {
  const WeftSize *stride = weft_size_constant(g->sizes, 1);
  for (size_t i = layout->rank; i--;) {
    if (weft_size_is(layout->sizes[i], 1)) continue;
    if (layout->strides[i] != stride) return layout_is_empty(layout);
    stride = weft_size_mul(g->sizes, stride, layout->sizes[i]);
  }
  return true;
}

bool layout_is_static(const Layout *layout) {
  for (size_t i = 0; i < layout->rank; i++)
    if (!weft_size_is_constant(layout->sizes[i], NULL) ||
        !weft_size_is_constant(layout->strides[i], NULL))
      return false;
  return weft_size_is_constant(layout->offset, NULL);
}

bool layout_is_available(const Layout *layout, const WeftOp *op) {
  for (size_t i = 0; i < layout->rank; i++)
    if (!weft_size_is_available(layout->sizes[i], op) ||
        !weft_size_is_available(layout->strides[i], op))
      return false;
  return weft_size_is_available(layout->offset, op);
}

static const WeftSize *to_bytes(const Geometry *g, const Layout *layout, const WeftSize *count) {
  return weft_size_scale(g->sizes, count, weft_type_element_bytes(layout->element));
}

// The span along those axes whose strides are no multiple of `period` bytes; all if that is NULL.
static const WeftSize *span_within(const Geometry *g, const Layout *layout,
                                   const WeftSize *period) {
  const WeftSize *span = weft_size_constant(g->sizes, 1);
  for (size_t i = 0; i < layout->rank; i++) {
    const WeftSize *stride = layout->strides[i];
    if (period && weft_size_exact_div(g->sizes, to_bytes(g, layout, stride), period)) continue;
    const WeftSize *steps = weft_size_offset(g->sizes, layout->sizes[i], -1);
    span = weft_size_add(g->sizes, span, weft_size_mul(g->sizes, steps, stride));
  }
  return to_bytes(g, layout, span);
}

const WeftSize *layout_span_bytes(const Geometry *g, const Layout *layout) {
  return layout_is_empty(layout) ? weft_size_constant(g->sizes, 0) : span_within(g, layout, NULL);
}

int64_t layout_typical_bytes(const Layout *layout) {
  const double most = 0x1p48; // leaves room to add many up
  double bytes = (double)weft_type_element_bytes(layout->element);
  for (size_t i = 0; i < layout->rank; i++)
    if (!weft_size_is(layout->strides[i], 0)) bytes *= (double)weft_size_typical(layout->sizes[i]);
  return (int64_t)(bytes > 1 ? WEFT_MIN(bytes, most) : 1);
}

static const WeftSize *distance(const Geometry *g, const Layout *from, const Layout *to) {
  return weft_size_sub(g->sizes, to_bytes(g, to, to->offset), to_bytes(g, from, from->offset));
}

static bool ends_before(const Geometry *g, const Layout *a, const Layout *b) {
  return weft_size_proves_le(g->sizes, span_within(g, a, NULL), distance(g, a, b));
}

// Whether, with addresses taken modulo `period`, `b` fits in the gap that `a` leaves. This is what
// tells apart the column ranges of a matrix.
static bool fits_between(const Geometry *g, const Layout *a, const Layout *b,
                         const WeftSize *period) {
  const WeftSize *start = distance(g, a, b);
  int64_t bytes, modulus;
  if (weft_size_is_constant(start, &bytes) && weft_size_is_constant(period, &modulus))
    start = weft_size_constant(g->sizes, bytes % modulus + (bytes % modulus < 0 ? modulus : 0));
  const WeftSize *end = weft_size_add(g->sizes, start, span_within(g, b, period));
  return weft_size_proves_le(g->sizes, span_within(g, a, period), start) &&
         weft_size_proves_le(g->sizes, end, period);
}

static bool interleaves(const Geometry *g, const Layout *a, const Layout *b) {
  for (size_t i = 0; i < a->rank; i++)
    if (!weft_size_is(a->strides[i], 0) && fits_between(g, a, b, to_bytes(g, a, a->strides[i])))
      return true;
  return false;
}

bool layout_may_overlap(const Geometry *g, const Layout *a, const Layout *b) {
  // Keeping empty values apart copies nothing, and spares verifiers a special case.
  if (layout_is_empty(a) || layout_is_empty(b)) return true;
  if (a->element == b->element && a->offset == b->offset) return true;
  return !ends_before(g, a, b) && !ends_before(g, b, a) && !interleaves(g, a, b) &&
         !interleaves(g, b, a);
}

static bool has_gaps(const Geometry *g, const Layout *layout) {
  const WeftSize *count = weft_size_constant(g->sizes, 1);
  for (size_t i = 0; i < layout->rank; i++)
    count = weft_size_mul(g->sizes, count, layout->sizes[i]);
  return !layout->distinct || to_bytes(g, layout, count) != layout_span_bytes(g, layout);
}

// Whether `inner` lies in `outer` along the same axes, such as rows of a range of columns.
static bool is_static_part(const Layout *outer, const Layout *inner) {
  if (outer->element != inner->element || outer->rank != inner->rank || !layout_is_static(outer) ||
      !layout_is_static(inner) || !layout_same_strides(inner, outer))
    return false;
  int64_t rest = weft_size_typical(inner->offset) - weft_size_typical(outer->offset);
  for (size_t i = 0; i < outer->rank && rest >= 0; i++) {
    int64_t stride = weft_size_typical(outer->strides[i]);
    int64_t room = weft_size_typical(outer->sizes[i]) - weft_size_typical(inner->sizes[i]);
    if (room < 0) return false;
    if (stride) rest -= WEFT_MIN(rest / stride, room) * stride;
  }
  return rest == 0;
}

static bool is_made_from(const Layout *layout, const Layout *source) {
  for (int steps = 0; layout && steps < MOST_VIEWS; steps++, layout = layout->whole)
    if (layout_equal(layout, source)) return true;
  return false;
}

bool layout_covers(const Geometry *g, const Layout *outer, const Layout *inner) {
  if (layout_is_empty(inner) || is_made_from(inner, outer)) return true;
  if (has_gaps(g, outer)) return is_static_part(outer, inner);
  const WeftSize *start = distance(g, outer, inner);
  const WeftSize *end = weft_size_add(g->sizes, start, layout_span_bytes(g, inner));
  return weft_size_proves_le(g->sizes, weft_size_constant(g->sizes, 0), start) &&
         weft_size_proves_le(g->sizes, end, layout_span_bytes(g, outer));
}
