// Ops that combine elements, or choose them by value.
#include "common.h"

#include <inttypes.h>

static const WeftAttrConstraint reduction = WEFT_ENUM(
    "a reduction", "sum", "prod", "max", "min", "umax", "umin", "and", "or", "argmax", "argmin");

static bool finds_position(WeftReduction kind) { return kind >= WEFT_REDUCE_ARGMAX; }

static WeftStatus verify_kind(WeftOp *op, WeftReduction kind) {
  const WeftType *element = nd_input_type(op)->element;
  if (weft_type_is_float(element) && kind >= WEFT_REDUCE_UMAX && kind <= WEFT_REDUCE_OR)
    return weft_op_error(op, "'%s' needs integers, not %s", reduction.cases[kind],
                         weft_type_text(element));
  return WEFT_OK;
}

static const WeftType *reduced(const WeftType *input, WeftReduction kind, WeftInts axes) {
  int64_t shape[WEFT_MAX_RANK];
  size_t rank = 0;
  for (size_t axis = 0; axis < weft_type_rank(input); axis++)
    if (!weft_ints_contain(axes, (int64_t)axis)) shape[rank++] = weft_type_size(input, axis);
  const WeftType *element = finds_position(kind) ? weft_type_i64(input->context) : input->element;
  return weft_type_tensor(weft_ints(shape, rank), element);
}

static WeftStatus verify_reduce(WeftOp *op) {
  WeftReduction kind = weft_op_int(op, WEFT_REDUCE_KIND);
  WeftInts axes = weft_op_ints(op, WEFT_REDUCE_AXES);
  WEFT_TRY(verify_kind(op, kind));
  if (finds_position(kind)) WEFT_TRY(nd_expect_count(op, WEFT_REDUCE_AXES, 1));
  WEFT_FOR_EACH (axis, axes) {
    WEFT_TRY(nd_expect_axis(op, *axis, nd_input_type(op)));
    if (axis != axes.items && axis[0] <= axis[-1]) return weft_op_error(op, "axes must ascend");
  }
  const WeftType *wanted = reduced(nd_input_type(op), kind, axes);
  WEFT_TRY(nd_expect_element(op, nd_result_type(op), wanted->element));
  return nd_expect_result_shape(op, weft_type_shape(wanted));
}

// reduce(x, []) => x
static WeftFold fold_reduce(WeftOp *op) {
  if (weft_op_ints(op, WEFT_REDUCE_AXES).count) return (WeftFold){0};
  return nd_fold_to(op, weft_op_operand(op, 0));
}

const WeftOpDef weft_nd_reduce_op = {
    .name = "nd.reduce",
    .doc =
        "Combines the elements along `axes`, which the result lacks. 16-bit floats accumulate in "
        "f32. max and min propagate NaN; argmax and argmin give the first NaN or else the first "
        "extreme, as an i64. No elements give the identity.",
    .operands = {{.name = "input", .type = &weft_nd_tensor}},
    .attrs = {[WEFT_REDUCE_KIND] = {.name = "kind", .kind = &reduction},
              [WEFT_REDUCE_AXES] = {.name = "axes", .kind = &weft_i64_array}},
    .results = {{.name = "result", .type = &weft_nd_tensor}},
    .traits = WEFT_PURE,
    .format = "$kind $input $axes attr-dict `:` type($input) `->` type($result)",
    .verify = verify_reduce,
    .fold = fold_reduce,
};

WeftValue *weft_nd_reduce(WeftBuilder *b, WeftReduction kind, WeftValue *input, WeftInts axes) {
  return WEFT_BUILD_VALUE(b, weft_nd_reduce_op, .operands = WEFT_VALUES(input),
                          .attrs = {weft_attr_i64(b->ctx, kind), weft_attr_ints(b->ctx, axes)},
                          .type = reduced(input->type, kind, axes));
}

static WeftStatus verify_scan(WeftOp *op) {
  WeftReduction kind = weft_op_int(op, WEFT_SCAN_KIND);
  if (finds_position(kind))
    return weft_op_error(op, "cannot scan with '%s'", reduction.cases[kind]);
  WEFT_TRY(verify_kind(op, kind));
  return nd_expect_axis(op, weft_op_int(op, WEFT_SCAN_AXIS), nd_input_type(op));
}

const WeftOpDef weft_nd_scan_op = {
    .name = "nd.scan",
    .doc = "Element i along `axis` combines elements 0 to i of the input, as nd.reduce would.",
    .operands = {{.name = "input", .type = &weft_nd_tensor}},
    .attrs = {[WEFT_SCAN_KIND] = {.name = "kind", .kind = &reduction},
              [WEFT_SCAN_AXIS] = {.name = "axis", .kind = &weft_i64_attr}},
    .results = {{.name = "result", .same_as = "input"}},
    .traits = WEFT_PURE,
    .format = "$kind $input $axis attr-dict `:` type($input)",
    .verify = verify_scan,
};

static bool is_index_tensor(const WeftType *type) {
  return weft_type_satisfies(type, &weft_nd_tensor) && weft_type_is_integer(type->element) &&
         type->element->width >= 32;
}

static const WeftTypeConstraint index_tensor = {"a tensor of i32 or i64", is_index_tensor};

// The list in attribute 0 picks an element of operand 0 for each position of `moved`.
static WeftStatus verify_indices(WeftOp *op, const WeftType *moved, unsigned index_field) {
  const WeftType *whole = nd_input_type(op);
  WeftUses tensors = weft_op_operand_group(op, index_field);
  WEFT_TRY(weft_op_verify_mixed(op));
  WEFT_TRY(nd_expect_element(op, moved, whole->element));
  WEFT_TRY(nd_expect_count(op, 0, weft_type_rank(whole)));
  if (!tensors.count) return weft_op_error(op, "needs at least one index tensor");
  WEFT_FOR_EACH (use, tensors)
    if (!weft_type_shapes_compatible(use->value->type, moved))
      return weft_op_error(op, "index tensors must have the shape of %s, but one is %s",
                           weft_type_text(moved), weft_type_text(use->value->type));
  for (size_t axis = 0; axis < weft_type_rank(whole); axis++) {
    int64_t passed = weft_op_ints(op, 0).items[axis], extent = weft_type_size(whole, axis);
    if (passed == WEFT_DYNAMIC) continue;
    WEFT_TRY(nd_expect_axis(op, passed, moved));
    if (extent != WEFT_DYNAMIC && weft_type_size(moved, passed) > extent)
      return weft_op_error(op, "axis %" PRId64 " of %s is longer than axis %zu of %s", passed,
                           weft_type_text(moved), axis, weft_type_text(whole));
  }
  return WEFT_OK;
}

static WeftStatus verify_gather(WeftOp *op) { return verify_indices(op, nd_result_type(op), 1); }

const WeftOpDef weft_nd_gather_op = {
    .name = "nd.gather",
    .doc = "Picks an element of the input for each position of the result. Each axis of the input "
           "has an index tensor of the result's shape, or names the result's axis whose position "
           "it takes. An index out of range is an error at run time.",
    .operands = {{.name = "input", .type = &weft_nd_tensor},
                 {.name = "tensors", .type = &index_tensor, .flags = WEFT_VARIADIC}},
    .attrs = {[WEFT_GATHER_INDICES] = LIST_CONSTANTS("indices")},
    .results = {{.name = "result", .type = &weft_nd_tensor}},
    .traits = WEFT_PURE,
    .format = "$input custom<Mixed>($tensors, $indices) attr-dict "
              "`:` type($input) `,` type($tensors) `->` type($result)",
    .directives = nd_directives,
    .verify = verify_gather,
};

static const WeftAttrConstraint scatter_kind =
    WEFT_ENUM("a way to combine", "set", "add", "mul", "max", "min");

static WeftStatus verify_scatter(WeftOp *op) {
  return verify_indices(op, weft_op_operand_type(op, 1), 2);
}

const WeftOpDef weft_nd_scatter_op = {
    .name = "nd.scatter",
    .doc = "The base, with each element of the source combined into the place that nd.gather would "
           "take it from. Of several that `set` one place, any may win.",
    .operands = {{.name = "base", .type = &weft_nd_tensor},
                 {.name = "source", .type = &weft_nd_tensor},
                 {.name = "tensors", .type = &index_tensor, .flags = WEFT_VARIADIC}},
    .attrs = {[WEFT_SCATTER_INDICES] = LIST_CONSTANTS("indices"),
              [WEFT_SCATTER_KIND] = {.name = "kind", .kind = &scatter_kind}},
    .results = {{.name = "result", .same_as = "base"}},
    .traits = WEFT_PURE,
    .format = "$kind $base custom<Mixed>($tensors, $indices) `,` $source attr-dict "
              "`:` type($base) `,` custom<TypesThenLast>(type($tensors), type($source))",
    .directives = nd_directives,
    .verify = verify_scatter,
};

static WeftStatus verify_matmul_shapes(WeftOp *op, const WeftType *out) {
  const WeftType *lhs = nd_input_type(op), *rhs = weft_op_operand_type(op, 1);
  size_t rank = weft_type_rank(lhs), row = rank - 2, column = rank - 1;
  if ((rank != 2 && rank != 3) || weft_type_rank(rhs) != rank || weft_type_rank(out) != rank)
    return weft_op_error(op, "operands and result must all have rank 2, or all rank 3");
  bool fits = nd_may_equal(weft_type_size(lhs, column), weft_type_size(rhs, row)) &&
              nd_may_equal(weft_type_size(lhs, row), weft_type_size(out, row)) &&
              nd_may_equal(weft_type_size(rhs, column), weft_type_size(out, column));
  if (rank == 3)
    fits = fits && nd_may_equal(weft_type_size(lhs, 0), weft_type_size(rhs, 0)) &&
           nd_may_equal(weft_type_size(lhs, 0), weft_type_size(out, 0));
  if (!fits)
    return weft_op_error(op, "%s times %s is not %s", weft_type_text(lhs), weft_type_text(rhs),
                         weft_type_text(out));
  const WeftValue *bias = weft_op_field_operand(op, WEFT_MATMUL_BIAS);
  if (bias && (weft_type_rank(bias->type) != 1 ||
               !nd_may_equal(weft_type_size(bias->type, 0), weft_type_size(rhs, column))))
    return weft_op_error(op, "bias must have one element for each column of %s",
                         weft_type_text(rhs));
  return WEFT_OK;
}

static WeftStatus verify_matmul(WeftOp *op) {
  const WeftValue *into = weft_op_field_operand(op, WEFT_MATMUL_INTO);
  if (op->num_results == (into != NULL))
    return weft_op_error(op, "needs either a result or `into`");
  const WeftType *out = into ? into->type : nd_result_type(op);
  WEFT_FOR_EACH (use, weft_op_operands(op)) {
    if (use->value->type->kind != out->kind)
      return weft_op_error(op, "takes tensors with a result, or memrefs with `into`");
    WEFT_TRY(nd_expect_element(op, use->value->type, out->element));
  }
  return verify_matmul_shapes(op, out);
}

const WeftOpDef weft_nd_matmul_op = {
    .name = "nd.matmul",
    .doc = "The product of two matrices, or of two batches of them. Floats accumulate in at least "
           "f32, and the bias is added to each row before the one rounding. `tf32` allows f32 "
           "inputs to be rounded to TF32.",
    .operands = {{.name = "lhs", .type = &weft_nd_tensor_or_memref, .effects = WEFT_READ},
                 {.name = "rhs", .type = &weft_nd_tensor_or_memref, .effects = WEFT_READ},
                 {"bias", &weft_nd_tensor_or_memref, WEFT_OPTIONAL, WEFT_READ},
                 {"into", &weft_nd_memref, WEFT_OPTIONAL, WEFT_WRITE}},
    .attrs = {[WEFT_MATMUL_TF32] = {.name = "tf32",
                                    .kind = &weft_unit_attr,
                                    .flags = WEFT_OPTIONAL}},
    .results = {{.name = "result", .type = &weft_nd_tensor, .flags = WEFT_OPTIONAL}},
    .format = "$lhs `,` $rhs (`bias` $bias^)? (`into` $into^)? attr-dict `:` type($lhs) `,` "
              "type($rhs) (`,` type($bias)^)? (`into` type($into)^)? (`->` type($result)^)?",
    .verify = verify_matmul,
};

static WeftStatus verify_item(WeftOp *op) {
  WEFT_FOR_EACH (size, weft_type_shape(nd_input_type(op)))
    if (!nd_may_equal(*size, 1))
      return weft_op_error(op, "%s must have one element", weft_type_text(nd_input_type(op)));
  return nd_expect_element(op, nd_input_type(op), nd_result_type(op));
}

static bool infer_item(WeftInference *inference) {
  WEFT_PUSH(&inference->results, inference->operands.items[0]->type->element);
  return true;
}

// item(broadcast(scalar)) => scalar
static WeftFold fold_item(WeftOp *op) {
  WeftValue *input = weft_op_operand(op, 0);
  WeftOp *broadcast = weft_value_defined_by(input, &weft_nd_broadcast_op);
  if (broadcast) return nd_fold_to(op, weft_op_operand(broadcast, 0));
  return (WeftFold){.attr = weft_attr_as_splat(weft_value_constant(input))};
}

const WeftOpDef weft_nd_item_op = {
    .name = "nd.item",
    .doc = "The only element of a tensor or memref. The host waits for it.",
    .operands = {{.name = "input", .type = &weft_nd_tensor_or_memref, .effects = WEFT_READ}},
    .results = {{.name = "result", .type = &weft_any_scalar}},
    .format = "$input attr-dict `:` type($input)",
    .verify = verify_item,
    .infer = infer_item,
    .fold = fold_item,
};

WeftValue *weft_nd_item(WeftBuilder *b, WeftValue *input) {
  return WEFT_BUILD_VALUE(b, weft_nd_item_op, .operands = WEFT_VALUES(input));
}
