// The dialect, its constant and its builders.
#include "scalar/tables.h"

// Returns NULL if arith.constant can hold `value`.
static const char *constant_problem(const WeftAttr *value) {
  bool is_number = value->kind == WEFT_ATTR_INTEGER || value->kind == WEFT_ATTR_FLOAT;
  if (!is_number && !weft_attr_satisfies(value, &weft_elements_attr))
    return "the value must be an integer, a float or elements";
  if (weft_type_is_integer(value->type) && !weft_type_is_signless(value->type))
    return "an integer constant must be signless";
  bool is_scalable = weft_type_is_vector(value->type) && value->type->shaped.scalable.count;
  if (is_scalable && !weft_attr_as_splat(value)) return "a scalable vector must repeat one value";
  return NULL;
}

static WeftStatus verify_constant(WeftOp *op) {
  const char *problem = constant_problem(weft_op_attr(op, 0));
  return problem ? weft_op_error(op, "%s", problem) : WEFT_OK;
}

// %true, %c4, %c4_i32 or %cst
static void name_constant(const WeftOp *op, WeftPrinter *p) {
  const WeftAttr *value = weft_op_attr(op, 0);
  if (value->kind != WEFT_ATTR_INTEGER || value->type->width > 64) {
    weft_print(p, "cst");
  } else if (weft_type_is_i1(value->type)) {
    weft_print(p, weft_attr_bool_value(value) ? "true" : "false");
  } else {
    weft_print(p, "c");
    weft_print_int(p, weft_attr_int_value(value));
    if (weft_type_is_index(value->type)) return;
    weft_print(p, "_i");
    weft_print_int(p, value->type->width);
  }
}

const WeftOpDef weft_arith_constant_op = {
    .name = "arith.constant",
    .doc = "A number, or a vector or tensor of numbers.",
    .attrs = {{"value", &weft_typed_attr}},
    .results = {{"result", .same_as = "value"}},
    .traits = WEFT_PURE | WEFT_CONSTANT,
    .format = "attr-dict $value",
    .suggest_name = name_constant,
    .verify = verify_constant,
};

static WeftValue *materialize(WeftBuilder *b, const WeftAttr *value, const WeftType *type) {
  return value->type == type && !constant_problem(value) ? weft_arith_constant(b, value) : NULL;
}

#define ADDRESS(CODE, name) &weft_arith_##name##_op,

const WeftDialectDef weft_arith_dialect = {
    .name = "arith",
    .doc = "Integer and float arithmetic, on scalars and on each element of vectors and tensors.",
    .ops = (const WeftOpDef *const[]){&weft_arith_constant_op, WEFT_ARITH_OPS(ADDRESS) NULL},
    .attrs = WEFT_ATTR_LIST(&weft_arith_fastmath_attr, &weft_arith_overflow_attr),
    .materialize = materialize,
};

WeftValue *weft_arith_constant(WeftBuilder *b, const WeftAttr *value) {
  return WEFT_BUILD_VALUE(b, weft_arith_constant_op, .type = value->type, .attrs = {value});
}

WeftValue *weft_arith_index_constant(WeftBuilder *b, int64_t value) {
  return weft_arith_int_constant(b, weft_type_index(b->ctx), value);
}

WeftValue *weft_arith_bool_constant(WeftBuilder *b, bool value) {
  return weft_arith_constant(b, weft_attr_bool(b->ctx, value));
}

WeftValue *weft_arith_int_constant(WeftBuilder *b, const WeftType *type, int64_t value) {
  return weft_arith_constant(b, weft_attr_int(type, value));
}

WeftValue *weft_arith_float_constant(WeftBuilder *b, const WeftType *type, double value) {
  return weft_arith_constant(b, weft_attr_float(type, value));
}

WeftValue *weft_arith_negf(WeftBuilder *b, WeftValue *operand) {
  return build_scalar_op(b, &weft_arith_negf_op, WEFT_VALUES(operand), operand->type);
}

static WeftValue *compare(WeftBuilder *b, const WeftOpDef *def, int predicate,
                          WeftValues operands) {
  return WEFT_BUILD_VALUE(b, *def, .operands = operands,
                          .attrs = {weft_attr_i64(b->ctx, predicate)});
}

WeftValue *weft_arith_cmpi(WeftBuilder *b, WeftCmpI predicate, WeftValue *lhs, WeftValue *rhs) {
  return compare(b, &weft_arith_cmpi_op, predicate, WEFT_VALUES(lhs, rhs));
}

WeftValue *weft_arith_cmpf(WeftBuilder *b, WeftCmpF predicate, WeftValue *lhs, WeftValue *rhs) {
  return compare(b, &weft_arith_cmpf_op, predicate, WEFT_VALUES(lhs, rhs));
}

WeftValue *weft_arith_select(WeftBuilder *b, WeftValue *condition, WeftValue *if_true,
                             WeftValue *if_false) {
  return build_scalar_op(b, &weft_arith_select_op, WEFT_VALUES(condition, if_true, if_false),
                         if_true->type);
}

#define DEFINE_BINARY(CODE, name)                                                                  \
  WeftValue *weft_arith_##name(WeftBuilder *b, WeftValue *lhs, WeftValue *rhs) {                   \
    return build_scalar_op(b, &weft_arith_##name##_op, WEFT_VALUES(lhs, rhs), lhs->type);          \
  }
WEFT_ARITH_BINARY_OPS(DEFINE_BINARY)

#define DEFINE_CAST(CODE, name)                                                                    \
  WeftValue *weft_arith_##name(WeftBuilder *b, WeftValue *in, const WeftType *element) {           \
    const WeftType *type = weft_type_with_element(in->type, weft_type_element(element));           \
    return build_scalar_op(b, &weft_arith_##name##_op, WEFT_VALUES(in), type);                     \
  }
WEFT_ARITH_CAST_OPS(DEFINE_CAST)
