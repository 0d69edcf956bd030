#include "testing.h"

#define VARIADIC(field) {.name = #field, .flags = WEFT_VARIADIC}
#define CALL_FORMAT "`(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)"

const WeftOpDef test_pure_op = {
    .name = "test.pure",
    .operands = {VARIADIC(inputs)},
    .results = {VARIADIC(outputs)},
    .traits = WEFT_PURE,
    .format = CALL_FORMAT,
};

static const WeftOpDef ordered_op = {
    .name = "test.ordered",
    .operands = {VARIADIC(inputs)},
    .results = {VARIADIC(outputs)},
    .traits = WEFT_ORDERED,
    .format = CALL_FORMAT,
};

// twice(x) => pure(pure(x))
static bool expand_twice(WeftRewriter *rw, WeftOp *op) {
  WeftValue *value = weft_op_operand(op, 0);
  for (int i = 0; i < 2; i++)
    value = WEFT_BUILD_VALUE(rw->builder, test_pure_op, .operands = WEFT_VALUES(value),
                             .type = value->type);
  weft_rewriter_replace(rw, op, value);
  return true;
}

static const WeftOpDef twice_op = {
    .name = "test.twice",
    .operands = {{.name = "input"}},
    .results = {{.name = "output", .same_as = "input"}},
    .traits = WEFT_PURE,
    .format = "$input attr-dict `:` type($input)",
    .patterns = {expand_twice},
};

// Never converges.
static bool flip(WeftRewriter *rw, WeftOp *op) {
  weft_rewriter_set_attr(rw, op, 0, weft_op_attr(op, 0) ? NULL : weft_attr_unit(rw->ctx));
  return true;
}

const WeftOpDef test_flip_op = {
    .name = "test.flip",
    .attrs = {{"flipped", &weft_unit_attr, WEFT_OPTIONAL}},
    .format = "attr-dict",
    .patterns = {flip},
};

static const WeftAttrConstraint colour = WEFT_ENUM("a colour", "red", "green");

static const WeftOpDef fields_op = {
    .name = "test.fields",
    .operands = {{"first", &weft_only_i32},
                 {"maybe", &weft_any_float, WEFT_OPTIONAL},
                 {"rest", NULL, WEFT_VARIADIC}},
    .attrs = {{"colour", &colour}, {"count", &weft_i64_attr, .default_value = "7 : i64"}},
    .results = {{"copies", NULL, WEFT_VARIADIC, .same_as = "rest"}},
    .traits = WEFT_PURE,
};

static WeftStatus verify_cost(WeftOp *op, const void *methods) {
  const WeftAttr *limit = weft_op_find_attr(op, "test.max_cost");
  int cost = ((const CostMethods *)methods)->cost;
  return limit && cost > weft_attr_int_value(limit) ? weft_op_error(op, "costs %d", cost) : WEFT_OK;
}

const WeftInterface cost_interface = {"cost", verify_cost};

const WeftDialectDef test_dialect = {
    .name = "test",
    .ops = WEFT_OP_LIST(&test_pure_op, &ordered_op, &twice_op, &test_flip_op, &fields_op),
};
