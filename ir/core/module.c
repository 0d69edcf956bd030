#include <weft/diagnostics.h>
#include <weft/module.h>
#include <weft/rewriter.h>

static WeftStatus verify_module(WeftOp *op) {
  if (weft_module_body(op)->num_arguments)
    return weft_op_error(op, "region should have no arguments");
  if (!op->extra_attrs) return WEFT_OK;
  WEFT_FOR_EACH (entry, op->extra_attrs->dict) {
    WeftString name = entry->name->string;
    if (weft_string_find(name, ".") == name.size)
      return weft_op_error(op, "can only have attributes with dialect-prefixed names, but has '%s'",
                           name.data);
  }
  return WEFT_OK;
}

const WeftOpDef weft_builtin_module_op = {
    .name = "builtin.module",
    .doc = "Holds symbols, such as functions, and any other ops.",
    .attrs = {{.name = "sym_name", .kind = &weft_symbol_name_attr, .flags = WEFT_OPTIONAL},
              {.name = "sym_visibility", .kind = &weft_string_attr, .flags = WEFT_OPTIONAL}},
    .regions = {{.name = "body"}},
    .traits = WEFT_ISOLATED | WEFT_SINGLE_BLOCK | WEFT_NO_TERMINATOR | WEFT_GRAPH_REGIONS |
              WEFT_SYMBOL | WEFT_SYMBOL_TABLE,
    .format = "($sym_name^)? attr-dict-with-keyword $body",
    .default_dialect = "builtin",
    .verify = verify_module,
};

static WeftStatus verify_cast(WeftOp *op) {
  return op->num_results ? WEFT_OK : weft_op_error(op, "must have at least one result");
}

static bool restores_types(const WeftOp *cast, const WeftOp *source) {
  if (source->num_operands != cast->num_results) return false;
  for (size_t i = 0; i < cast->num_results; i++)
    if (weft_op_operand_type(source, i) != weft_op_result_type(cast, i)) return false;
  return true;
}

// The cast whose results are exactly the operands of `cast`, or NULL.
static WeftOp *feeding_cast(const WeftOp *cast) {
  if (!cast->num_operands) return NULL;
  WeftOp *inner = weft_value_defined_by(weft_op_operand(cast, 0), weft_op_def(cast));
  if (!inner || inner == cast || inner->num_results != cast->num_operands) return NULL;
  for (size_t i = 0; i < cast->num_operands; i++)
    if (weft_op_operand(cast, i) != weft_op_result(inner, i)) return NULL;
  return inner;
}

// cast(x : A to A) => x, and cast(cast(x : A to B) to A) => x
static bool cancel_casts(WeftRewriter *rw, WeftOp *op) {
  const WeftOp *source = restores_types(op, op) ? op : feeding_cast(op);
  if (!source || !restores_types(op, source)) return false;
  // In a graph region, casts can feed each other in a circle.
  WEFT_FOR_EACH (use, weft_op_operands(source))
    if (weft_value_op(use->value) == op) return false;
  weft_rewriter_replace_all(rw, op, weft_op_operand_values(rw->scratch, source));
  return true;
}

const WeftOpDef weft_builtin_unrealized_conversion_cast_op = {
    .name = "builtin.unrealized_conversion_cast",
    .doc = "Stands for a conversion between types that a later pass will remove or make real.",
    .operands = {{.name = "inputs", .flags = WEFT_VARIADIC}},
    .results = {{.name = "outputs", .flags = WEFT_VARIADIC}},
    .traits = WEFT_PURE,
    .format = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
    .verify = verify_cast,
    .patterns = {cancel_casts},
};

const WeftDialectDef weft_builtin_dialect = {
    .name = "builtin",
    .doc = "The ops that every context knows.",
    .ops = WEFT_OP_LIST(&weft_builtin_module_op, &weft_builtin_unrealized_conversion_cast_op),
};

WeftOp *weft_module_create(WeftContext *ctx, WeftLoc loc) {
  WeftBuilder b = {.ctx = ctx, .loc = loc};
  WeftOp *module = WEFT_BUILD(&b, weft_builtin_module_op, .num_regions = 1);
  weft_region_add_block(weft_op_region(module, 0), (WeftTypes){0});
  return module;
}
