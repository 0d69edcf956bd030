// A dialect of integer sequences, and its lowering to tensors. docs/tutorial.md walks through it.
#include <weft/dialect/nd.h>
#include <weft/ir.h>

static int64_t length(const WeftType *list) {
  return weft_attr_int_value(weft_type_param(list, 0));
}

static const char *verify_list(const WeftType *list) {
  return length(list) > 0 ? NULL : "a list must not be empty";
}

static const WeftTypeDef list_type = {
    .name = "seq.list",
    .doc = "A fixed number of 64-bit integers.",
    .params = {{.name = "length", .kind = &weft_i64_attr}},
    .format = "`<` $length `>`",
    .verify = verify_list,
};

static const WeftTypeConstraint any_list = {.summary = "a list", .def = &list_type};

static const WeftOpDef range_op = {
    .name = "seq.range",
    .doc = "The list 0, 1, 2, ...",
    .results = {{.name = "result", .type = &any_list}},
    .traits = WEFT_PURE,
    .format = "attr-dict `:` type($result)",
};

// reverse(reverse(x)) => x
static WeftFold fold_reverse(WeftOp *op) {
  WeftOp *inner = weft_value_defined_by(weft_op_operand(op, 0), weft_op_def(op));
  return (WeftFold){.value = inner ? weft_op_operand(inner, 0) : NULL};
}

static const WeftOpDef reverse_op = {
    .name = "seq.reverse",
    .doc = "The list from its last element to its first.",
    .operands = {{.name = "input", .type = &any_list}},
    .results = {{.name = "result", .type = &any_list}},
    .traits = WEFT_PURE | WEFT_SAME_TYPES,
    .format = "$input attr-dict `:` type($input)",
    .fold = fold_reverse,
};

// sum(reverse(x)) => sum(x)
static bool sum_unreversed(WeftRewriter *rw, WeftOp *op) {
  WeftOp *reverse = weft_value_defined_by(weft_op_operand(op, 0), &reverse_op);
  if (!reverse) return false;
  weft_rewriter_set_operand(rw, op, 0, weft_op_operand(reverse, 0));
  return true;
}

static const WeftOpDef sum_op = {
    .name = "seq.sum",
    .doc = "Adds the elements.",
    .operands = {{.name = "input", .type = &any_list}},
    .results = {{.name = "result", .type = &weft_only_i64}},
    .traits = WEFT_PURE,
    .format = "$input attr-dict `:` type($input)",
    .patterns = {sum_unreversed},
};

static const WeftDialectDef seq_dialect = {
    .name = "seq",
    .ops = WEFT_OP_LIST(&range_op, &reverse_op, &sum_op),
    .types = WEFT_TYPE_LIST(&list_type),
};

static const WeftType *list_to_tensor(const WeftType *type, WEFT_UNUSED void *user) {
  if (!weft_type_is(type, &list_type)) return type;
  return weft_type_tensor(WEFT_INTS(length(type)), weft_type_i64(type->context));
}

static bool lower_range(WeftConverter *c, WeftOp *op, WEFT_UNUSED WeftValues operands) {
  WeftMixedList sizes = WEFT_MIXED_LIST({length(weft_op_result_type(op, 0))});
  WeftValue *iota = weft_nd_iota(c->rw->builder, 0, sizes, weft_type_i64(c->rw->ctx));
  weft_rewriter_replace(c->rw, op, iota);
  return true;
}

static bool lower_reverse(WeftConverter *c, WeftOp *op, WeftValues operands) {
  int64_t n = length(weft_op_result_type(op, 0));
  WeftValue *slice = weft_nd_slice(c->rw->builder, operands.items[0], WEFT_MIXED_LIST({n - 1}),
                                   WEFT_MIXED_LIST({n}), WEFT_INTS(-1));
  weft_rewriter_replace(c->rw, op, slice);
  return true;
}

static bool lower_sum(WeftConverter *c, WeftOp *op, WeftValues operands) {
  WeftValue *sum = weft_nd_reduce(c->rw->builder, WEFT_REDUCE_SUM, operands.items[0], WEFT_INTS(0));
  weft_rewriter_replace(c->rw, op, weft_nd_item(c->rw->builder, sum));
  return true;
}

static const WeftConversion to_nd = {
    .illegal_dialects = WEFT_DIALECT_LIST(&seq_dialect),
    .convert_type = list_to_tensor,
    .rules = (const WeftConversionRule[]){{&range_op, lower_range},
                                          {&reverse_op, lower_reverse},
                                          {&sum_op, lower_sum},
                                          {NULL, weft_convert_structure},
                                          {0}},
};

static WeftStatus lower(WeftPass *pass, WEFT_UNUSED const void *options) {
  return weft_convert(pass->op, &to_nd, NULL);
}

static const WeftPassDef lower_pass = {
    .name = "lower-seq",
    .doc = "Turns lists into tensors, and the ops on them into nd.",
    .run = lower,
};

WEFT_PLUGIN(.dialects = WEFT_DIALECT_LIST(&seq_dialect), .passes = WEFT_PASS_LIST(&lower_pass));
