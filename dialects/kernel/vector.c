// Moving values into and out of vectors. arith and math do the rest.
#include "constraints.h"

static WeftStatus verify_splat(WeftOp *op) {
  const WeftType *scalar = weft_op_operand_type(op, 0), *vector = weft_op_result_type(op, 0);
  if (vector->element == scalar) return WEFT_OK;
  return weft_op_error(op, "cannot fill %s with %s", weft_type_text(vector),
                       weft_type_text(scalar));
}

const WeftOpDef weft_kernel_splat_op = {
    .name = "kernel.splat",
    .doc = "A vector with one value in every lane.",
    .operands = {{"scalar", &kernel_number}},
    .results = {{"vector", &kernel_vector}},
    .traits = WEFT_PURE,
    .format = "$scalar attr-dict `:` type($scalar) `->` type($vector)",
    .verify = verify_splat,
};

static WeftStatus verify_extract(WeftOp *op) {
  const WeftType *vector = weft_op_operand_type(op, 0), *part = weft_op_result_type(op, 0);
  int64_t first = weft_op_int(op, WEFT_EXTRACT_LANE);
  int64_t count = weft_type_is_vector(part) ? weft_type_size(part, 0) : 1;
  bool fits = first >= 0 && first <= weft_type_size(vector, 0) - count;
  if (fits && weft_type_element(part) == vector->element) return WEFT_OK;
  return weft_op_error(op, "finds no %s at that lane of %s", weft_type_text(part),
                       weft_type_text(vector));
}

const WeftOpDef weft_kernel_extract_op = {
    .name = "kernel.extract",
    .doc = "One lane of a vector, or the run of lanes that starts there.",
    .operands = {{"vector", &kernel_vector}},
    .attrs = {[WEFT_EXTRACT_LANE] = {"lane", &weft_i64_attr}},
    .results = {{"part", &kernel_data}},
    .traits = WEFT_PURE,
    .format = "$vector `[` $lane `]` attr-dict `:` type($vector) `->` type($part)",
    .verify = verify_extract,
};

const WeftOpDef weft_kernel_interleave_op = {
    .name = "kernel.interleave",
    .doc = "The lanes of two vectors in turn: the low half of them, and the high half.",
    .operands = {{"even", &kernel_vector}, {"odd", &kernel_vector}},
    .results = {{"low", &kernel_vector}, {"high", &kernel_vector}},
    .traits = WEFT_PURE | WEFT_SAME_TYPES,
    .format = "$even `,` $odd attr-dict `:` type($even)",
};
