// The ops of nd that combine elements. Floats accumulate in f64 and round once: the most accurate
// of the results that the ops allow.
#include "machine.h"

#include <math.h>

static const WeftInts row_major = {0};

const WeftType *accumulating_type(const WeftType *element) {
  return weft_type_is_float(element) ? weft_type_f64(element->context) : element;
}

WeftScalarOp reduction_op(WeftReduction kind, const WeftType *type) {
  static const struct {
    WeftScalarCode floats, integers, bools;
  } codes[] = {
      [WEFT_REDUCE_SUM] = {WEFT_ARITH_ADDF, WEFT_ARITH_ADDI, WEFT_ARITH_ADDI},
      [WEFT_REDUCE_PROD] = {WEFT_ARITH_MULF, WEFT_ARITH_MULI, WEFT_ARITH_MULI},
      [WEFT_REDUCE_MAX] = {WEFT_ARITH_MAXIMUMF, WEFT_ARITH_MAXSI, WEFT_ARITH_ORI},
      [WEFT_REDUCE_MIN] = {WEFT_ARITH_MINIMUMF, WEFT_ARITH_MINSI, WEFT_ARITH_ANDI},
      [WEFT_REDUCE_UMAX] = {0, WEFT_ARITH_MAXUI, WEFT_ARITH_ORI},
      [WEFT_REDUCE_UMIN] = {0, WEFT_ARITH_MINUI, WEFT_ARITH_ANDI},
      [WEFT_REDUCE_AND] = {0, WEFT_ARITH_ANDI, WEFT_ARITH_ANDI},
      [WEFT_REDUCE_OR] = {0, WEFT_ARITH_ORI, WEFT_ARITH_ORI},
  };
  if (weft_type_is_float(type)) return weft_scalar_op(codes[kind].floats, type);
  return weft_scalar_op(type->width == 1 ? codes[kind].bools : codes[kind].integers, type);
}

static Scalar identity_of(WeftScalarOp op) {
  WeftBits ones = weft_bits_truncate(~(WeftBits)0, op.result->width);
  switch (op.code) {
  case WEFT_ARITH_MULF: return (Scalar){weft_float_from_double(op.result->format, 1)};
  case WEFT_ARITH_MAXIMUMF: return (Scalar){weft_float_from_double(op.result->format, -INFINITY)};
  case WEFT_ARITH_MINIMUMF: return (Scalar){weft_float_from_double(op.result->format, INFINITY)};
  case WEFT_ARITH_MULI: return (Scalar){1};
  case WEFT_ARITH_MAXSI: return (Scalar){ones ^ ones >> 1};
  case WEFT_ARITH_MINSI: return (Scalar){ones >> 1};
  case WEFT_ARITH_MINUI:
  case WEFT_ARITH_ANDI: return (Scalar){ones};
  default: return (Scalar){0};
  }
}

// An array with an element for each line of a source along some axes, and a view of it that has
// the source's sizes.
typedef struct {
  Array *compact, *spread;
} Lines;

static Lines create_lines(Machine *m, const Array *source, WeftInts axes, const WeftType *element,
                          Scalar initial) {
  WEFT_ARRAY(int64_t) sizes = {m->scratch};
  for (size_t axis = 0; axis < source->rank; axis++)
    if (!weft_ints_contain(axes, axis)) WEFT_PUSH(&sizes, source->sizes[axis]);
  Array *compact = array_create(m, element, weft_ints(sizes.items, sizes.count), row_major);
  array_fill(m, compact, initial);
  int64_t *strides = WEFT_NEW_ARRAY(m->scratch, int64_t, source->rank);
  for (size_t axis = 0, kept = 0; axis < source->rank; axis++)
    if (!weft_ints_contain(axes, axis)) strides[axis] = compact->strides[kept++];
  return (Lines){compact,
                 array_view(m, compact, sizes_of(source), weft_ints(strides, source->rank))};
}

// Returns the total of each line. `running`, if given, gets the total so far at each position.
static Array *accumulate(Machine *m, WeftReduction kind, const Array *source, WeftInts axes,
                         Array *running) {
  const WeftType *element = source->element, *wide = accumulating_type(element);
  WeftScalarOp combine = reduction_op(kind, wide);
  Lines totals = create_lines(m, source, axes, wide, identity_of(combine));
  WEFT_FOR_POSITIONS (c, source) {
    Scalar next = convert_scalar(wide, element, load_element(m, source, c.at));
    Scalar total = apply_scalar(combine, load_element(m, totals.spread, c.at), next);
    store_element(m, totals.spread, c.at, total);
    if (running) store_element(m, running, c.at, convert_scalar(element, wide, total));
  }
  Array *result = array_create(m, element, sizes_of(totals.compact), row_major);
  WEFT_FOR_POSITIONS (c, result)
    store_element(m, result, c.at,
                  convert_scalar(element, wide, load_element(m, totals.compact, c.at)));
  return result;
}

// Whether `next` displaces `best`. The first NaN wins.
static bool beats(const WeftType *type, bool wants_max, WeftBits next, WeftBits best) {
  if (weft_type_is_float(type)) {
    double a = weft_float_to_double(type->format, next),
           b = weft_float_to_double(type->format, best);
    return !isnan(b) && (isnan(a) || (wants_max ? a > b : a < b));
  }
  WeftScalarOp extremum = reduction_op(wants_max ? WEFT_REDUCE_MAX : WEFT_REDUCE_MIN, type);
  return apply_scalar(extremum, (Scalar){next}, (Scalar){best}).bits != best;
}

static Array *find_extrema(Machine *m, const Array *source, WeftInts axes, bool wants_max) {
  Lines bests = create_lines(m, source, axes, source->element, (Scalar){0});
  Lines places = create_lines(m, source, axes, weft_type_i64(m->ctx), (Scalar){0});
  WEFT_FOR_POSITIONS (c, source) {
    Scalar next = load_element(m, source, c.at), best = load_element(m, bests.spread, c.at);
    int64_t place = c.at[axes.items[0]];
    if (best.is_poison) continue;
    if (place && !next.is_poison && !beats(source->element, wants_max, next.bits, best.bits))
      continue;
    store_element(m, bests.spread, c.at, next);
    store_element(m, places.spread, c.at, (Scalar){place, next.is_poison});
  }
  return places.compact;
}

static void run_reduce(Machine *m, const WeftOp *op) {
  WeftReduction kind = weft_op_int(op, WEFT_REDUCE_KIND);
  const Array *source = array_operand(m, op, 0);
  WeftInts axes = weft_op_ints(op, WEFT_REDUCE_AXES);
  give_array(m, op,
             kind >= WEFT_REDUCE_ARGMAX ? find_extrema(m, source, axes, kind == WEFT_REDUCE_ARGMAX)
                                        : accumulate(m, kind, source, axes, NULL));
}

static void run_scan(Machine *m, const WeftOp *op) {
  const Array *source = array_operand(m, op, 0);
  Array *result = array_create(m, source->element, sizes_of(source), row_major);
  accumulate(m, weft_op_int(op, WEFT_SCAN_KIND), source, WEFT_INTS(weft_op_int(op, WEFT_SCAN_AXIS)),
             result);
  give_array(m, op, result);
}

// For each axis of the indexed array: a tensor of indices, or else the axis that is passed through.
typedef struct {
  WeftMixedList entries;
  const Array *tensors[WEFT_MAX_RANK];
  const Array *shape; // any of the tensors
} Indexing;

static Indexing read_indexing(Machine *m, const WeftOp *op, unsigned field) {
  Indexing indexing = {weft_op_mixed(m->scratch, op, field)};
  for (size_t axis = 0; axis < indexing.entries.count; axis++) {
    if (!indexing.entries.items[axis].value) continue;
    const Array *tensor = indexing.tensors[axis] =
        value_of(m, indexing.entries.items[axis].value).array;
    if (indexing.shape) expect_sizes(m, tensor, sizes_of(indexing.shape));
    indexing.shape = tensor;
  }
  return indexing;
}

static void find_indexed(Machine *m, const Indexing *indexing, const Array *indexed,
                         const int64_t *at, int64_t *found) {
  for (size_t axis = 0; axis < indexed->rank; axis++) {
    const Array *tensor = indexing->tensors[axis];
    found[axis] = tensor ? (int64_t)weft_bits_signed(defined_bits(m, load_element(m, tensor, at)),
                                                     tensor->element->width)
                         : at[indexing->entries.items[axis].constant];
    if (found[axis] < 0 || found[axis] >= indexed->sizes[axis])
      machine_fail(m, "index %lld is out of range for axis %zu, of size %lld",
                   (long long)found[axis], axis, (long long)indexed->sizes[axis]);
  }
}

static void run_gather(Machine *m, const WeftOp *op) {
  const Array *source = array_operand(m, op, 0);
  Indexing indexing = read_indexing(m, op, WEFT_GATHER_INDICES);
  Array *result = array_create(m, source->element, sizes_of(indexing.shape), row_major);
  int64_t found[WEFT_MAX_RANK];
  WEFT_FOR_POSITIONS (c, result) {
    find_indexed(m, &indexing, source, c.at, found);
    store_element(m, result, c.at, load_element(m, source, found));
  }
  give_array(m, op, result);
}

static void run_scatter(Machine *m, const WeftOp *op) {
  static const WeftReduction reductions[] = {[WEFT_SCATTER_ADD] = WEFT_REDUCE_SUM,
                                             [WEFT_SCATTER_MUL] = WEFT_REDUCE_PROD,
                                             [WEFT_SCATTER_MAX] = WEFT_REDUCE_MAX,
                                             [WEFT_SCATTER_MIN] = WEFT_REDUCE_MIN};
  WeftScatterKind kind = weft_op_int(op, WEFT_SCATTER_KIND);
  Array *result = array_clone(m, array_operand(m, op, 0), row_major),
        *source = array_operand(m, op, 1);
  WeftScalarOp combine = reduction_op(reductions[kind], result->element);
  Indexing indexing = read_indexing(m, op, WEFT_SCATTER_INDICES);
  expect_sizes(m, indexing.shape, sizes_of(source));
  int64_t found[WEFT_MAX_RANK];
  WEFT_FOR_POSITIONS (c, source) {
    find_indexed(m, &indexing, result, c.at, found);
    Scalar value = load_element(m, source, c.at);
    if (kind != WEFT_SCATTER_SET)
      value = apply_scalar(combine, load_element(m, result, found), value);
    store_element(m, result, found, value);
  }
  give_array(m, op, result);
}

const Handler compute_handlers[] = {
    {&weft_nd_reduce_op, run_reduce}, {&weft_nd_scan_op, run_scan},
    {&weft_nd_gather_op, run_gather}, {&weft_nd_scatter_op, run_scatter},
    {&weft_nd_matmul_op, run_matmul}, {0},
};
