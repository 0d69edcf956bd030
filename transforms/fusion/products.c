// Matrix products with so few rows that they are reductions like any other. As such they start
// sooner than a library's kernel, and share their launch with what follows them.
#include "fusion.h"

#include <weft/dialect/arith.h>

enum {
  MAX_ROWS = 16,
  MIN_DEPTH = 64,
  // In multiply-adds, what a library's kernel takes at the least, and what one more launch does.
  LIBRARY_WORK = 9 << 20,
  LAUNCH_WORK = 5 << 20,
};

// The right operand must be transposed, so that both factors are read along the sum.
static bool is_thin_product(const WeftOp *op) {
  // What has a stated cost is left for the scheduler to place.
  if (!weft_op_is(op, &weft_nd_matmul_op) || !op->num_results || weft_op_find_attr(op, "weft.cost"))
    return false;
  const WeftValue *lhs = weft_op_operand(op, 0), *rhs = weft_op_operand(op, 1);
  if (weft_type_rank(lhs->type) != 2 || weft_value_defined_by(lhs, &weft_nd_permute_op) ||
      !weft_value_defined_by(rhs, &weft_nd_permute_op))
    return false;
  int64_t rows = weft_type_size(lhs->type, 0), depth = weft_type_size(lhs->type, 1),
          columns = weft_type_size(rhs->type, 1);
  return rows >= 1 && rows <= MAX_ROWS && depth >= MIN_DEPTH && columns >= 1 &&
         weft_type_size(rhs->type, 0) == depth;
}

// One row cannot use the tensor cores in any case.
static bool is_worth_expanding(const WeftOp *product, bool spares_launch) {
  const WeftType *lhs = weft_op_operand_type(product, 0);
  int64_t rows = weft_type_size(lhs, 0), work = LIBRARY_WORK + spares_launch * LAUNCH_WORK;
  return rows == 1 || weft_type_size(weft_op_operand_type(product, 1), 1) <=
                          work / rows / weft_type_size(lhs, 1);
}

static WeftMixedList constants(const Fusion *f, WeftInts numbers) {
  WeftMixed *items = WEFT_NEW_ARRAY(f->arena, WeftMixed, numbers.count);
  for (size_t i = 0; i < numbers.count; i++) items[i] = weft_mixed_constant(numbers.items[i]);
  return (WeftMixedList){items, numbers.count};
}

static WeftValue *widen(WeftBuilder *b, WeftValue *tensor) {
  if (tensor->type->element->width >= 32) return tensor;
  return weft_arith_extf(b, tensor, weft_type_f32(b->ctx));
}

// Some columns of a product.
typedef struct {
  int64_t first, count;
} Columns;

// Of the right operand or the bias.
static WeftValue *take_columns(const Fusion *f, WeftBuilder *b, WeftValue *tensor, Columns window) {
  if (weft_type_rank(tensor->type) == 1)
    return weft_nd_slice(b, tensor, constants(f, WEFT_INTS(window.first)),
                         constants(f, WEFT_INTS(window.count)), WEFT_INTS(1));
  return weft_nd_slice(b, tensor, constants(f, WEFT_INTS(0, window.first)),
                       constants(f, WEFT_INTS(weft_type_size(tensor->type, 0), window.count)),
                       WEFT_INTS(1, 1));
}

static WeftValue *build_factor(Fusion *f, WeftBuilder *b, WeftValue *matrix, WeftInts dims,
                               WeftMixedList shape) {
  WeftValue *factor = weft_nd_broadcast(b, matrix, dims, shape);
  weft_map_add(&f->factors, weft_value_op(factor));
  return widen(b, factor);
}

// matmul(a, b)[i, j] => the sum over k of a[i, k] * b[k, j]
static WeftValue *build_sum(Fusion *f, WeftBuilder *b, WeftOp *product, Columns window) {
  WeftValue *lhs = weft_op_operand(product, 0);
  WeftValue *rhs = take_columns(f, b, weft_op_operand(product, 1), window);
  WeftMixedList shape = constants(
      f, WEFT_INTS(weft_type_size(lhs->type, 0), window.count, weft_type_size(lhs->type, 1)));
  lhs = build_factor(f, b, lhs, WEFT_INTS(0, 2), shape);
  rhs = build_factor(f, b, weft_nd_permute(b, rhs, WEFT_INTS(1, 0)), WEFT_INTS(1, 2), shape);
  WeftValue *sum = weft_nd_reduce(b, WEFT_REDUCE_SUM, weft_arith_mulf(b, lhs, rhs), WEFT_INTS(2));
  weft_op_share_edges(product, weft_value_op(sum));
  WEFT_FOR_EACH (bias, weft_op_operand_group(product, WEFT_MATMUL_BIAS)) {
    WeftValue *row = widen(b, take_columns(f, b, bias->value, window));
    sum = weft_arith_addf(b, sum,
                          weft_nd_broadcast(b, row, WEFT_INTS(1), (WeftMixedList){shape.items, 2}));
  }
  const WeftType *element = weft_op_result_type(product, 0)->element;
  return sum->type->element == element ? sum : weft_arith_truncf(b, sum, element);
}

// Whether the op slices only the last axis of its input, and then to what.
static bool slices_columns(const WeftOp *op, Columns *window) {
  if (!weft_op_is(op, &weft_nd_slice_op) || op->num_operands > 1) return false;
  const WeftType *input = weft_op_operand_type(op, 0), *result = weft_op_result_type(op, 0);
  size_t last = weft_type_rank(input) - 1;
  for (size_t axis = 0; axis <= last; axis++)
    if (weft_op_ints(op, WEFT_SLICE_STEPS).items[axis] != 1 ||
        (axis < last && weft_type_size(result, axis) != weft_type_size(input, axis)))
      return false;
  *window =
      (Columns){weft_op_ints(op, WEFT_SLICE_STARTS).items[last], weft_type_size(result, last)};
  return true;
}

// The product, or its reshape, if that is only cut into a few equal pieces; else NULL.
static WeftValue *find_divided(WeftValue *product, int64_t columns) {
  WeftValue *whole = product;
  WEFT_FOR_USES (use, product)
    if (weft_value_has_one_use(product) && weft_op_is(use->user, &weft_nd_reshape_op))
      whole = weft_op_result(use->user, 0);
  size_t rank = weft_type_rank(whole->type);
  if (!rank || weft_type_size(whole->type, rank - 1) != columns) return NULL;
  int64_t pieces = 0;
  WEFT_FOR_USES (use, whole)
    if (++pieces > MAX_SELECTED_PIECES) return NULL;
  WEFT_FOR_USES (use, whole) {
    Columns window;
    if (!slices_columns(use->user, &window) || window.count != columns / pieces) return NULL;
  }
  return whole;
}

// With a sum for each piece, a gated activation finds both of its operands in one thread. What this
// leaves unused goes with all other dead ops.
static void expand_product(Fusion *f, WeftOp *product) {
  WeftBuilder b = weft_builder_before(product);
  WeftValue *result = weft_op_result(product, 0);
  Columns window = {0, weft_type_size(weft_op_operand_type(product, 1), 1)};
  WeftValue *divided = find_divided(result, window.count);
  if (!is_worth_expanding(product, divided != NULL)) return;
  WeftValue *whole = build_sum(f, &b, product, window);
  if (divided)
    WEFT_FOR_USES (use, divided) {
      slices_columns(use->user, &window);
      WeftValue *piece = weft_op_result(use->user, 0), *sum = build_sum(f, &b, product, window);
      weft_value_replace_uses(piece,
                              weft_nd_reshape(&b, sum, constants(f, weft_type_shape(piece->type))));
    }
  weft_value_replace_uses(result, whole);
  weft_op_drop_edges(product);
  weft_op_erase(product);
}

void fusion_expand_products(Fusion *f) {
  WEFT_FOR_OPS_SAFE (op, f->block)
    if (is_thin_product(op)) expand_product(f, op);
}
