// Ops that take tensors apart and put them together.
#include "common.h"

#include <inttypes.h>

// Checks what the types and constants show of a window of `sizes` elements into `whole`.
static WeftStatus verify_window(WeftOp *op, const WeftType *whole, unsigned starts_field,
                                WeftInts sizes, unsigned steps_field) {
  WEFT_TRY(nd_expect_count(op, starts_field, sizes.count));
  WEFT_TRY(nd_expect_count(op, steps_field, sizes.count));
  for (size_t axis = 0; axis < sizes.count; axis++) {
    int64_t first = weft_op_ints(op, starts_field).items[axis], size = sizes.items[axis], last;
    int64_t step = weft_op_ints(op, steps_field).items[axis], extent = weft_type_size(whole, axis);
    if (step == 0 || step == WEFT_DYNAMIC) return weft_op_error(op, "steps must not be 0");
    if (first == WEFT_DYNAMIC || size <= 0) continue;
    if (__builtin_mul_overflow(size - 1, step, &last) ||
        __builtin_add_overflow(first, last, &last) || WEFT_MIN(first, last) < 0 ||
        (extent != WEFT_DYNAMIC && WEFT_MAX(first, last) >= extent))
      return weft_op_error(
          op, "%" PRId64 " elements from %" PRId64 " in steps of %" PRId64 " leave axis %zu of %s",
          size, first, step, axis, weft_type_text(whole));
  }
  return WEFT_OK;
}

static bool covers_all(const WeftType *whole, const WeftType *part, WeftInts starts,
                       WeftInts steps) {
  for (size_t axis = 0; axis < starts.count; axis++)
    if (starts.items[axis] != 0 || steps.items[axis] != 1) return false;
  return whole == part && weft_type_is_static(whole);
}

static bool same_window(const WeftOp *slice, const WeftOp *update) {
  return weft_op_mixed_equal(slice, WEFT_SLICE_STARTS, update, WEFT_UPDATE_STARTS) &&
         weft_op_attr(slice, WEFT_SLICE_STEPS) == weft_op_attr(update, WEFT_UPDATE_STEPS);
}

static WeftStatus verify_slice(WeftOp *op) {
  const WeftType *input = nd_input_type(op);
  WEFT_TRY(nd_verify_sizes(op));
  WEFT_TRY(nd_expect_element(op, nd_result_type(op), input->element));
  WEFT_TRY(nd_expect_count(op, WEFT_ND_SIZES, weft_type_rank(input)));
  return verify_window(op, input, WEFT_SLICE_STARTS, weft_op_ints(op, WEFT_ND_SIZES),
                       WEFT_SLICE_STEPS);
}

// slice(x, everything) => x
// slice(update(base, x, window), window) => x
static WeftFold fold_slice(WeftOp *op) {
  WeftValue *input = weft_op_operand(op, 0);
  if (covers_all(input->type, nd_result_type(op), weft_op_ints(op, WEFT_SLICE_STARTS),
                 weft_op_ints(op, WEFT_SLICE_STEPS)))
    return nd_fold_to(op, input);
  WeftOp *update = weft_value_defined_by(input, &weft_nd_update_op);
  if (update && same_window(op, update) && weft_type_is_static(nd_result_type(op)))
    return nd_fold_to(op, weft_op_operand(update, 1));
  return nd_fold_splat(op);
}

const WeftOpDef weft_nd_slice_op = {
    .name = "nd.slice",
    .doc = "Along each axis, element i of the result is element start + i * step of the input. A "
           "negative step reverses.",
    .operands = {{.name = "input", .type = &weft_nd_tensor},
                 LIST_VALUES("sizes"),
                 LIST_VALUES("starts")},
    .attrs = {[WEFT_ND_SIZES] = LIST_CONSTANTS("sizes"),
              [WEFT_SLICE_STARTS] = LIST_CONSTANTS("starts"),
              [WEFT_SLICE_STEPS] = {.name = "steps", .kind = &weft_i64_array}},
    .results = {{.name = "result", .type = &weft_nd_tensor}},
    .traits = WEFT_PURE,
    .format = "$input `starts` custom<Mixed>($starts_values, $starts) "
              "`sizes` custom<Mixed>($sizes_values, $sizes) `steps` $steps attr-dict "
              "`:` type($input) `->` type($result)",
    .directives = nd_directives,
    .verify = verify_slice,
    .fold = fold_slice,
};

WeftValue *weft_nd_slice(WeftBuilder *b, WeftValue *input, WeftMixedList starts,
                         WeftMixedList sizes, WeftInts steps) {
  WeftValues operands = WEFT_VALUES(input);
  NdDraft draft = nd_draft(b, &weft_nd_slice_op, operands);
  nd_draft_list(&draft, WEFT_SLICE_STARTS, starts);
  draft.spec.attrs[WEFT_SLICE_STEPS] = weft_attr_ints(b->ctx, steps);
  WeftInts shape = nd_draft_list(&draft, WEFT_ND_SIZES, sizes);
  return nd_draft_build(&draft, weft_type_with_shape(input->type, shape));
}

static WeftStatus verify_update(WeftOp *op) {
  const WeftType *base = nd_input_type(op), *source = weft_op_operand_type(op, 1);
  WEFT_TRY(weft_op_verify_mixed(op));
  WEFT_TRY(nd_expect_element(op, source, base->element));
  WEFT_TRY(nd_expect_not_negative(op, WEFT_UPDATE_STEPS));
  if (weft_type_rank(source) != weft_type_rank(base))
    return weft_op_error(op, "source must have the rank of %s", weft_type_text(base));
  return verify_window(op, base, WEFT_UPDATE_STARTS, weft_type_shape(source), WEFT_UPDATE_STEPS);
}

// update(base, x, everything) => x
// update(base, slice(base, window), window) => base
static WeftFold fold_update(WeftOp *op) {
  WeftValue *base = weft_op_operand(op, 0), *source = weft_op_operand(op, 1);
  if (covers_all(base->type, source->type, weft_op_ints(op, WEFT_UPDATE_STARTS),
                 weft_op_ints(op, WEFT_UPDATE_STEPS)))
    return nd_fold_to(op, source);
  WeftOp *slice = weft_value_defined_by(source, &weft_nd_slice_op);
  bool restores = slice && weft_op_operand(slice, 0) == base && same_window(slice, op);
  return (WeftFold){.value = restores ? base : NULL};
}

// update(update(base, x, window), y, window) => update(base, y, window)
static bool skip_overwritten_update(WeftRewriter *rw, WeftOp *op) {
  WeftOp *inner = weft_value_defined_by(weft_op_operand(op, 0), &weft_nd_update_op);
  const WeftType *window = weft_op_operand_type(op, 1);
  // With another user, the inner update would lose its chance to go in place.
  if (!inner || !weft_value_has_one_use(weft_op_operand(op, 0)) || !weft_type_is_static(window) ||
      weft_op_operand_type(inner, 1) != window ||
      !weft_op_mixed_equal(op, WEFT_UPDATE_STARTS, inner, WEFT_UPDATE_STARTS) ||
      weft_op_attr(op, WEFT_UPDATE_STEPS) != weft_op_attr(inner, WEFT_UPDATE_STEPS))
    return false;
  weft_rewriter_set_operand(rw, op, 0, weft_op_operand(inner, 0));
  return true;
}

const WeftOpDef weft_nd_update_op = {
    .name = "nd.update",
    .doc = "The base, with the slice at `starts` and positive `steps` replaced by the source.",
    .operands = {{.name = "base", .type = &weft_nd_tensor},
                 {.name = "source", .type = &weft_nd_tensor},
                 LIST_VALUES("starts")},
    .attrs = {[WEFT_UPDATE_STARTS] = LIST_CONSTANTS("starts"),
              [WEFT_UPDATE_STEPS] = {.name = "steps", .kind = &weft_i64_array}},
    .results = {{.name = "result", .same_as = "base"}},
    .traits = WEFT_PURE,
    .format = "$base `,` $source `starts` custom<Mixed>($starts_values, $starts) `steps` $steps "
              "attr-dict `:` type($base) `,` type($source)",
    .directives = nd_directives,
    .verify = verify_update,
    .fold = fold_update,
    .patterns = {skip_overwritten_update},
};

WeftValue *weft_nd_update(WeftBuilder *b, WeftValue *base, WeftValue *source, WeftMixedList starts,
                          WeftInts steps) {
  WeftValues operands = WEFT_VALUES(base, source);
  NdDraft draft = nd_draft(b, &weft_nd_update_op, operands);
  nd_draft_list(&draft, WEFT_UPDATE_STARTS, starts);
  draft.spec.attrs[WEFT_UPDATE_STEPS] = weft_attr_ints(b->ctx, steps);
  return nd_draft_build(&draft, base->type);
}

bool weft_nd_updates_base(const WeftOp *op) {
  return weft_op_is(op, &weft_nd_update_op) || weft_op_is(op, &weft_nd_scatter_op);
}

// A sum that overflows is unknown, which no static result type matches.
static int64_t add_sizes(int64_t a, int64_t b) {
  int64_t sum;
  return a == WEFT_DYNAMIC || b == WEFT_DYNAMIC || __builtin_add_overflow(a, b, &sum) ? WEFT_DYNAMIC
                                                                                      : sum;
}

static WeftStatus verify_concat(WeftOp *op) {
  const WeftType *result = nd_result_type(op);
  int64_t joined = weft_op_int(op, WEFT_CONCAT_AXIS), shape[WEFT_MAX_RANK];
  size_t rank = weft_type_rank(result);
  if (!op->num_operands) return weft_op_error(op, "needs at least one input");
  WEFT_TRY(nd_expect_axis(op, joined, result));
  for (size_t axis = 0; axis < rank; axis++)
    shape[axis] = (int64_t)axis == joined ? 0 : WEFT_DYNAMIC;
  WEFT_FOR_EACH (use, weft_op_operands(op)) {
    const WeftType *input = use->value->type;
    WEFT_TRY(nd_expect_element(op, input, result->element));
    bool fits = weft_type_rank(input) == rank;
    for (size_t axis = 0; fits && axis < rank; axis++) {
      int64_t size = weft_type_size(input, axis);
      if ((int64_t)axis == joined)
        shape[axis] = add_sizes(shape[axis], size);
      else if ((fits = nd_may_equal(shape[axis], size)))
        shape[axis] = WEFT_MAX(shape[axis], size);
    }
    if (!fits)
      return weft_op_error(op, "inputs must agree on each axis but %" PRId64 ", which %s does not",
                           joined, weft_type_text(input));
  }
  return nd_expect_result_shape(op, weft_ints(shape, rank));
}

// concat(x, empty, ...) => x
static WeftFold fold_concat(WeftOp *op) {
  WeftValue *only = NULL;
  WEFT_FOR_EACH (use, weft_op_operands(op)) {
    if (weft_type_size(use->value->type, weft_op_int(op, WEFT_CONCAT_AXIS)) == 0) continue;
    if (only) return (WeftFold){0};
    only = use->value;
  }
  return nd_fold_to(op, only ? only : weft_op_operand(op, 0));
}

const WeftOpDef weft_nd_concat_op = {
    .name = "nd.concat",
    .doc = "Joins tensors along `axis`.",
    .operands = {{.name = "inputs", .type = &weft_nd_tensor, .flags = WEFT_VARIADIC}},
    .attrs = {[WEFT_CONCAT_AXIS] = {.name = "axis", .kind = &weft_i64_attr}},
    .results = {{.name = "result", .type = &weft_nd_tensor}},
    .traits = WEFT_PURE,
    .format = "$axis $inputs attr-dict `:` type($inputs) `->` type($result)",
    .verify = verify_concat,
    .fold = fold_concat,
};

static WeftStatus verify_pad(WeftOp *op) {
  const WeftType *input = nd_input_type(op);
  size_t rank = weft_type_rank(input);
  WEFT_TRY(weft_op_verify_mixed(op));
  WEFT_TRY(nd_expect_element(op, input, weft_op_operand_type(op, 1)));
  WEFT_TRY(nd_expect_element(op, nd_result_type(op), input->element));
  int64_t shape[WEFT_MAX_RANK];
  for (size_t axis = 0; axis < rank; axis++) shape[axis] = weft_type_size(input, axis);
  for (unsigned side = WEFT_PAD_LOW; side <= WEFT_PAD_HIGH; side++) {
    WEFT_TRY(nd_expect_count(op, side, rank));
    WEFT_TRY(nd_expect_not_negative(op, side));
    for (size_t axis = 0; axis < rank; axis++)
      shape[axis] = add_sizes(shape[axis], weft_op_ints(op, side).items[axis]);
  }
  return nd_expect_result_shape(op, weft_ints(shape, rank));
}

// pad(x, low = 0, high = 0) => x
static WeftFold fold_pad(WeftOp *op) {
  for (unsigned side = WEFT_PAD_LOW; side <= WEFT_PAD_HIGH; side++)
    WEFT_FOR_EACH (amount, weft_op_ints(op, side))
      if (*amount) return (WeftFold){0};
  return nd_fold_to(op, weft_op_operand(op, 0));
}

const WeftOpDef weft_nd_pad_op = {
    .name = "nd.pad",
    .doc = "Puts `low` copies of a scalar before each axis of the input, and `high` after it.",
    .operands = {{.name = "input", .type = &weft_nd_tensor},
                 {.name = "value", .type = &weft_any_scalar},
                 LIST_VALUES("low"),
                 LIST_VALUES("high")},
    .attrs = {[WEFT_PAD_LOW] = LIST_CONSTANTS("low"), [WEFT_PAD_HIGH] = LIST_CONSTANTS("high")},
    .results = {{.name = "result", .type = &weft_nd_tensor}},
    .traits = WEFT_PURE,
    .format = "$input `,` $value `low` custom<Mixed>($low_values, $low) "
              "`high` custom<Mixed>($high_values, $high) attr-dict "
              "`:` type($input) `->` type($result)",
    .directives = nd_directives,
    .verify = verify_pad,
    .fold = fold_pad,
};
