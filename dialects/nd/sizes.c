// Ops that ask for a size or a stride.
#include "common.h"

#include <weft/dialect/coll.h>

static const WeftType *queried_type(const WeftOp *op) {
  return weft_coll_payload(nd_input_type(op));
}

static WeftStatus verify_query(WeftOp *op) {
  return nd_expect_axis(op, weft_op_int(op, WEFT_DIM_AXIS), queried_type(op));
}

static int64_t static_stride(const WeftType *memref, size_t axis) {
  int64_t strides[WEFT_MAX_RANK], offset;
  weft_type_strides(memref, strides, &offset);
  return strides[axis];
}

static WeftFold fold_known(WeftOp *op, int64_t known) {
  return (WeftFold){.attr =
                        known == WEFT_DYNAMIC ? NULL : weft_attr_int(nd_result_type(op), known)};
}

static WeftFold fold_dim(WeftOp *op) {
  return fold_known(op, weft_type_size(queried_type(op), weft_op_int(op, WEFT_DIM_AXIS)));
}

static WeftFold fold_stride(WeftOp *op) {
  return fold_known(op, static_stride(nd_input_type(op), weft_op_int(op, WEFT_DIM_AXIS)));
}

static bool has_dims(const WeftType *type) {
  return weft_type_satisfies(weft_coll_payload(type), &weft_nd_tensor_or_memref);
}

static const WeftTypeConstraint sized = {"a tensor, a memref or a future of one", has_dims};

const WeftOpDef weft_nd_dim_op = {
    .name = "nd.dim",
    .doc = "The size of an axis of a tensor, a memref or a future.",
    .operands = {{.name = "input", .type = &sized}},
    .attrs = {[WEFT_DIM_AXIS] = {.name = "axis", .kind = &weft_i64_attr}},
    .results = {{.name = "size", .type = &weft_only_index}},
    .traits = WEFT_PURE,
    .format = "$input `,` $axis attr-dict `:` type($input)",
    .verify = verify_query,
    .fold = fold_dim,
};

const WeftOpDef weft_nd_stride_op = {
    .name = "nd.stride",
    .doc = "The stride of an axis of a memref, in elements.",
    .operands = {{.name = "input", .type = &weft_nd_memref}},
    .attrs = {[WEFT_DIM_AXIS] = {.name = "axis", .kind = &weft_i64_attr}},
    .results = {{.name = "stride", .type = &weft_only_index}},
    .traits = WEFT_PURE,
    .format = "$input `,` $axis attr-dict `:` type($input)",
    .verify = verify_query,
    .fold = fold_stride,
};

static WeftMixed query(WeftBuilder *b, const WeftOpDef *def, WeftValue *input, size_t axis,
                       int64_t known) {
  if (known != WEFT_DYNAMIC) return weft_mixed_constant(known);
  return weft_mixed_value(WEFT_BUILD_VALUE(b, *def, .operands = WEFT_VALUES(input),
                                           .attrs = {weft_attr_i64(b->ctx, (int64_t)axis)}));
}

WeftMixed weft_nd_dim(WeftBuilder *b, WeftValue *shaped, size_t axis) {
  int64_t known = weft_type_size(weft_coll_payload(shaped->type), axis);
  return query(b, &weft_nd_dim_op, shaped, axis, known);
}

WeftMixed weft_nd_stride(WeftBuilder *b, WeftValue *memref, size_t axis) {
  return query(b, &weft_nd_stride_op, memref, axis, static_stride(memref->type, axis));
}

WeftMixedList weft_nd_dims(WeftArena *arena, WeftBuilder *b, WeftValue *shaped) {
  size_t rank = weft_type_rank(weft_coll_payload(shaped->type));
  WeftMixed *dims = WEFT_NEW_ARRAY(arena, WeftMixed, rank);
  for (size_t axis = 0; axis < rank; axis++) dims[axis] = weft_nd_dim(b, shaped, axis);
  return (WeftMixedList){dims, rank};
}
