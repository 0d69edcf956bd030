// Ops that make a tensor from sizes alone, or give its elements another shape.
#include "common.h"

#include <inttypes.h>

#define SIZES "custom<Mixed>($sizes_values, $sizes)"
#define INPUT_TO_RESULT " attr-dict `:` type($input) `->` type($result)"

const WeftOpDef weft_nd_empty_op = {
    .name = "nd.empty",
    .doc = "A tensor whose elements are unspecified.",
    .operands = {LIST_VALUES("sizes")},
    .attrs = {[WEFT_ND_SIZES] = LIST_CONSTANTS("sizes")},
    .results = {{.name = "result", .type = &weft_nd_tensor}},
    .traits = WEFT_PURE,
    .format = SIZES " attr-dict `:` type($result)",
    .directives = nd_directives,
    .verify = nd_verify_sizes,
};

WeftValue *weft_nd_empty(WeftBuilder *b, WeftMixedList sizes, const WeftType *element) {
  NdDraft draft = nd_draft(b, &weft_nd_empty_op, (WeftValues){0});
  WeftInts shape = nd_draft_list(&draft, WEFT_ND_SIZES, sizes);
  return nd_draft_build(&draft, weft_type_tensor(shape, element));
}

static WeftStatus verify_iota(WeftOp *op) {
  WEFT_TRY(nd_verify_sizes(op));
  if (!weft_type_is_integer(nd_result_type(op)->element))
    return weft_op_error(op, "counts in integers, not in %s",
                         weft_type_text(nd_result_type(op)->element));
  return nd_expect_axis(op, weft_op_int(op, WEFT_IOTA_AXIS), nd_result_type(op));
}

const WeftOpDef weft_nd_iota_op = {
    .name = "nd.iota",
    .doc = "A tensor of integers that holds each element's position along `axis`.",
    .operands = {LIST_VALUES("sizes")},
    .attrs = {[WEFT_ND_SIZES] = LIST_CONSTANTS("sizes"),
              [WEFT_IOTA_AXIS] = {.name = "axis", .kind = &weft_i64_attr}},
    .results = {{.name = "result", .type = &weft_nd_tensor}},
    .traits = WEFT_PURE,
    .format = "$axis " SIZES " attr-dict `:` type($result)",
    .directives = nd_directives,
    .verify = verify_iota,
};

WeftValue *weft_nd_iota(WeftBuilder *b, size_t axis, WeftMixedList sizes, const WeftType *element) {
  NdDraft draft = nd_draft(b, &weft_nd_iota_op, (WeftValues){0});
  draft.spec.attrs[WEFT_IOTA_AXIS] = weft_attr_i64(b->ctx, (int64_t)axis);
  WeftInts shape = nd_draft_list(&draft, WEFT_ND_SIZES, sizes);
  return nd_draft_build(&draft, weft_type_tensor(shape, element));
}

static WeftStatus verify_broadcast(WeftOp *op) {
  const WeftType *input = nd_input_type(op), *result = nd_result_type(op);
  WeftInts dims = weft_op_ints(op, WEFT_BROADCAST_DIMS), sizes = weft_op_ints(op, WEFT_ND_SIZES);
  WEFT_TRY(nd_verify_sizes(op));
  WEFT_TRY(nd_expect_element(op, result, weft_type_element(input)));
  WEFT_TRY(nd_expect_count(op, WEFT_BROADCAST_DIMS, weft_type_rank(input)));
  for (size_t axis = 0; axis < dims.count; axis++) {
    WEFT_TRY(nd_expect_axis(op, dims.items[axis], result));
    if (axis && dims.items[axis] <= dims.items[axis - 1])
      return weft_op_error(op, "dims must ascend");
    int64_t from = weft_type_size(input, axis), to = sizes.items[dims.items[axis]];
    if (from != 1 && !nd_may_equal(from, to))
      return weft_op_error(op, "cannot stretch axis %zu from %" PRId64 " to %" PRId64, axis, from,
                           to);
  }
  return WEFT_OK;
}

// For a static input, an unchanged type means an unchanged value.
static WeftFold fold_same_shape(WeftOp *op) {
  bool same = nd_input_type(op) == nd_result_type(op) && weft_type_is_static(nd_result_type(op));
  return same ? nd_fold_to(op, weft_op_operand(op, 0)) : nd_fold_splat(op);
}

// broadcast(broadcast(x, p), q) => broadcast(x, r), where r[i] = q[p[i]]
static bool merge_broadcasts(WeftRewriter *rw, WeftOp *op) {
  WeftOp *inner = weft_value_defined_by(weft_op_operand(op, 0), &weft_nd_broadcast_op);
  if (!inner) return false;
  WeftInts r = weft_ints_gather(rw->scratch, weft_op_ints(op, WEFT_BROADCAST_DIMS),
                                weft_op_ints(inner, WEFT_BROADCAST_DIMS));
  // A `?` does not stretch, even where the inner op has shown it to be 1.
  for (size_t axis = 0; axis < r.count; axis++) {
    int64_t middle = weft_op_ints(inner, WEFT_BROADCAST_DIMS).items[axis];
    int64_t from = weft_type_size(nd_input_type(inner), axis);
    if (from != 1 && from != weft_type_size(nd_result_type(inner), middle)) return false;
  }
  weft_rewriter_set_operand(rw, op, 0, weft_op_operand(inner, 0));
  weft_rewriter_set_attr(rw, op, WEFT_BROADCAST_DIMS, weft_attr_ints(rw->ctx, r));
  return true;
}

static bool is_tensor_or_scalar(const WeftType *type) {
  return weft_type_is_scalar(type) || weft_type_satisfies(type, &weft_nd_tensor);
}

static const WeftTypeConstraint tensor_or_scalar = {"a tensor or a scalar", is_tensor_or_scalar};

const WeftOpDef weft_nd_broadcast_op = {
    .name = "nd.broadcast",
    .doc =
        "Repeats a tensor or a scalar. Axis i of the input is axis dims[i] of the result; an axis "
        "whose type says 1 stretches.",
    .operands = {{.name = "input", .type = &tensor_or_scalar}, LIST_VALUES("sizes")},
    .attrs = {[WEFT_ND_SIZES] = LIST_CONSTANTS("sizes"),
              [WEFT_BROADCAST_DIMS] = {.name = "dims", .kind = &weft_i64_array}},
    .results = {{.name = "result", .type = &weft_nd_tensor}},
    .traits = WEFT_PURE,
    .format = "$input $dims `to` " SIZES INPUT_TO_RESULT,
    .directives = nd_directives,
    .verify = verify_broadcast,
    .fold = fold_same_shape,
    .patterns = {merge_broadcasts},
};

WeftValue *weft_nd_broadcast(WeftBuilder *b, WeftValue *input, WeftInts dims, WeftMixedList sizes) {
  WeftValues operands = WEFT_VALUES(input);
  NdDraft draft = nd_draft(b, &weft_nd_broadcast_op, operands);
  draft.spec.attrs[WEFT_BROADCAST_DIMS] = weft_attr_ints(b->ctx, dims);
  WeftInts shape = nd_draft_list(&draft, WEFT_ND_SIZES, sizes);
  return nd_draft_build(&draft, weft_type_tensor(shape, weft_type_element(input->type)));
}

static WeftStatus verify_reshape(WeftOp *op) {
  const WeftType *input = nd_input_type(op), *result = nd_result_type(op);
  WEFT_TRY(nd_verify_sizes(op));
  WEFT_TRY(nd_expect_element(op, result, input->element));
  int64_t from = weft_type_count_elements(input), to = weft_type_count_elements(result);
  if (nd_may_equal(from, to)) return WEFT_OK;
  return weft_op_error(op, "cannot reshape %" PRId64 " elements into %" PRId64, from, to);
}

// reshape(reshape(x)) => reshape(x)
static bool merge_reshapes(WeftRewriter *rw, WeftOp *op) {
  WeftOp *inner = weft_value_defined_by(weft_op_operand(op, 0), &weft_nd_reshape_op);
  if (!inner || !nd_may_equal(weft_type_count_elements(nd_input_type(inner)),
                              weft_type_count_elements(nd_result_type(op))))
    return false;
  weft_rewriter_set_operand(rw, op, 0, weft_op_operand(inner, 0));
  return true;
}

const WeftOpDef weft_nd_reshape_op = {
    .name = "nd.reshape",
    .doc = "The same elements, in row-major order, in another shape.",
    .operands = {{.name = "input", .type = &weft_nd_tensor}, LIST_VALUES("sizes")},
    .attrs = {[WEFT_ND_SIZES] = LIST_CONSTANTS("sizes")},
    .results = {{.name = "result", .type = &weft_nd_tensor}},
    .traits = WEFT_PURE,
    .format = "$input `to` " SIZES INPUT_TO_RESULT,
    .directives = nd_directives,
    .verify = verify_reshape,
    .fold = fold_same_shape,
    .patterns = {merge_reshapes},
};

WeftValue *weft_nd_reshape(WeftBuilder *b, WeftValue *input, WeftMixedList sizes) {
  WeftValues operands = WEFT_VALUES(input);
  NdDraft draft = nd_draft(b, &weft_nd_reshape_op, operands);
  WeftInts shape = nd_draft_list(&draft, WEFT_ND_SIZES, sizes);
  return nd_draft_build(&draft, weft_type_with_shape(input->type, shape));
}

static const WeftType *permuted(const WeftType *input, WeftInts dims) {
  int64_t shape[WEFT_MAX_RANK];
  for (size_t axis = 0; axis < dims.count; axis++)
    shape[axis] = weft_type_size(input, dims.items[axis]);
  return weft_type_with_shape(input, weft_ints(shape, dims.count));
}

static WeftStatus verify_permute(WeftOp *op) {
  const WeftType *input = nd_input_type(op);
  WeftInts dims = weft_op_ints(op, WEFT_PERMUTE_DIMS);
  if (!weft_ints_are_permutation(dims, weft_type_rank(input)))
    return weft_op_error(op, "dims must name each axis of %s once", weft_type_text(input));
  if (nd_result_type(op) == permuted(input, dims)) return WEFT_OK;
  return weft_op_error(op, "result must be %s, but is %s", weft_type_text(permuted(input, dims)),
                       weft_type_text(nd_result_type(op)));
}

// permute(x, [0, 1, ...]) => x
static WeftFold fold_permute(WeftOp *op) {
  bool identity = weft_ints_are_iota(weft_op_ints(op, WEFT_PERMUTE_DIMS));
  return identity ? nd_fold_to(op, weft_op_operand(op, 0)) : nd_fold_splat(op);
}

// permute(permute(x, p), q) => permute(x, r), where r[i] = p[q[i]]
static bool merge_permutes(WeftRewriter *rw, WeftOp *op) {
  WeftOp *inner = weft_value_defined_by(weft_op_operand(op, 0), &weft_nd_permute_op);
  if (!inner) return false;
  WeftInts r = weft_ints_gather(rw->scratch, weft_op_ints(inner, WEFT_PERMUTE_DIMS),
                                weft_op_ints(op, WEFT_PERMUTE_DIMS));
  weft_rewriter_replace(rw, op, weft_nd_permute(rw->builder, weft_op_operand(inner, 0), r));
  return true;
}

const WeftOpDef weft_nd_permute_op = {
    .name = "nd.permute",
    .doc = "Reorders axes: axis i of the result is axis dims[i] of the input.",
    .operands = {{.name = "input", .type = &weft_nd_tensor}},
    .attrs = {[WEFT_PERMUTE_DIMS] = {.name = "dims", .kind = &weft_i64_array}},
    .results = {{.name = "result", .type = &weft_nd_tensor}},
    .traits = WEFT_PURE,
    .format = "$input $dims" INPUT_TO_RESULT,
    .verify = verify_permute,
    .fold = fold_permute,
    .patterns = {merge_permutes},
};

WeftValue *weft_nd_permute(WeftBuilder *b, WeftValue *input, WeftInts dims) {
  return WEFT_BUILD_VALUE(b, weft_nd_permute_op, .operands = WEFT_VALUES(input),
                          .attrs = {weft_attr_ints(b->ctx, dims)},
                          .type = permuted(input->type, dims));
}

bool weft_nd_is_tensor_view(const WeftOp *op) {
  return weft_op_is(op, &weft_nd_permute_op) || weft_op_is(op, &weft_nd_slice_op) ||
         weft_op_is(op, &weft_nd_reshape_op) ||
         (weft_op_is(op, &weft_nd_broadcast_op) && weft_type_is_tensor(nd_input_type(op)));
}
