// The ops that refer to a function.
#include <weft/dialect/func.h>
#include <weft/ir.h>

static WeftStatus find_function(WeftOp *op, const WeftAttr *name, WeftOp **func) {
  *func = weft_symbol_lookup(op, name);
  if (weft_op_is(*func, &weft_func_func_op)) return WEFT_OK;
  return weft_op_error(op, "%s does not name a function", weft_attr_text(name));
}

// Checks the operands from `first` on, and the results, against the callee's type.
static WeftStatus verify_signature(WeftOp *op, size_t first, const WeftType *type) {
  WeftTypes inputs = type->function.inputs, results = type->function.results;
  if (op->num_operands - first != inputs.count)
    return weft_op_error(op, "passes %zu arguments, but the callee takes %zu",
                         op->num_operands - first, inputs.count);
  if (op->num_results != results.count)
    return weft_op_error(op, "has %u results, but the callee returns %zu", op->num_results,
                         results.count);
  for (size_t i = 0; i < inputs.count; i++)
    if (weft_op_operand_type(op, first + i) != inputs.items[i])
      return weft_op_error(op, "argument #%zu is %s, but the callee takes %s", i,
                           weft_type_text(weft_op_operand_type(op, first + i)),
                           weft_type_text(inputs.items[i]));
  for (size_t i = 0; i < results.count; i++)
    if (weft_op_result_type(op, i) != results.items[i])
      return weft_op_error(op, "result #%zu is %s, but the callee returns %s", i,
                           weft_type_text(weft_op_result_type(op, i)),
                           weft_type_text(results.items[i]));
  return WEFT_OK;
}

static WeftStatus verify_callee(WeftOp *op) {
  WeftOp *callee;
  WEFT_TRY(find_function(op, weft_op_attr(op, WEFT_CALL_CALLEE), &callee));
  return verify_signature(op, 0, weft_func_type(callee));
}

static bool can_inline(const WeftOp *call, const WeftOp *callee) {
  return !weft_op_attr(call, WEFT_CALL_NO_INLINE) && !weft_op_attr(callee, WEFT_FUNC_NO_INLINE);
}

const WeftOpDef weft_func_call_op = {
    .name = "func.call",
    .doc = "Calls a function by its name.",
    .operands = {{"operands", .flags = WEFT_VARIADIC}},
    .attrs =
        {
            [WEFT_CALL_CALLEE] = {"callee", &weft_flat_symbol_ref_attr},
            [WEFT_CALL_ARG_ATTRS] = {"arg_attrs", &weft_dict_array, WEFT_OPTIONAL},
            [WEFT_CALL_RESULT_ATTRS] = {"res_attrs", &weft_dict_array, WEFT_OPTIONAL},
            [WEFT_CALL_NO_INLINE] = {"no_inline", &weft_unit_attr, WEFT_OPTIONAL},
        },
    .results = {{"results", .flags = WEFT_VARIADIC}},
    .interfaces = {{&weft_call_interface,
                    &(const WeftCallMethods){WEFT_CALL_CALLEE, 0, can_inline}}},
    .format = "$callee `(` $operands `)` attr-dict `:` functional-type($operands, $results)",
    .verify_symbols = verify_callee,
};

enum { CALLEE, ARGUMENTS };       // operands of call_indirect
enum { ARG_ATTRS, RESULT_ATTRS }; // its attributes

static bool is_function(const WeftType *type) { return type->kind == WEFT_TYPE_FUNCTION; }
static const WeftTypeConstraint any_function = {"a function", is_function};

// The callee's type gives all the others.
static void parse_callee_type(WeftParser *p, WEFT_UNUSED const unsigned *fields) {
  const char *position = weft_parser_position(p);
  const WeftType *type = weft_parse_type(p);
  if (!is_function(type)) weft_parser_fail(p, position, "expected a function type");
  weft_parser_add_operand_type(p, CALLEE, type);
  weft_parser_add_operand_types(p, ARGUMENTS, type->function.inputs);
  weft_parser_add_result_types(p, 0, type->function.results);
}

static void print_callee_type(WeftPrinter *p, WEFT_UNUSED const WeftOp *op,
                              WEFT_UNUSED const unsigned *fields) {
  weft_print_operand_types(p, CALLEE);
}

static WeftStatus verify_indirect_call(WeftOp *op) {
  return verify_signature(op, ARGUMENTS, weft_op_operand_type(op, CALLEE));
}

// call_indirect(constant @f) => call @f
static bool call_directly(WeftRewriter *rw, WeftOp *op) {
  const WeftOp *constant =
      weft_value_defined_by(weft_op_operand(op, CALLEE), &weft_func_constant_op);
  if (!constant) return false;
  WeftOp *call =
      WEFT_BUILD(rw->builder, weft_func_call_op,
                 .operands = weft_uses_values(rw->scratch, weft_op_operand_group(op, ARGUMENTS)),
                 .types = weft_op_result_types(rw->scratch, op),
                 .attrs = {[WEFT_CALL_CALLEE] = weft_op_attr(constant, 0),
                           [WEFT_CALL_ARG_ATTRS] = weft_op_attr(op, ARG_ATTRS),
                           [WEFT_CALL_RESULT_ATTRS] = weft_op_attr(op, RESULT_ATTRS)});
  weft_rewriter_replace_op(rw, op, call);
  return true;
}

const WeftOpDef weft_func_call_indirect_op = {
    .name = "func.call_indirect",
    .doc = "Calls a function that is a value.",
    .operands = {[CALLEE] = {"callee", &any_function},
                 [ARGUMENTS] = {"callee_operands", .flags = WEFT_VARIADIC}},
    .attrs = {[ARG_ATTRS] = {"arg_attrs", &weft_dict_array, WEFT_OPTIONAL},
              [RESULT_ATTRS] = {"res_attrs", &weft_dict_array, WEFT_OPTIONAL}},
    .results = {{"results", .flags = WEFT_VARIADIC}},
    .format = "$callee `(` $callee_operands `)` attr-dict `:` "
              "custom<CalleeType>(type($callee), type($callee_operands), type($results))",
    .directives =
        (const WeftDirective[]){{"CalleeType", parse_callee_type, print_callee_type}, {0}},
    .verify = verify_indirect_call,
    .patterns = {call_directly},
};

static WeftStatus verify_reference(WeftOp *op) {
  WeftOp *func;
  WEFT_TRY(find_function(op, weft_op_attr(op, 0), &func));
  return weft_op_expect_result_type(op, weft_func_type(func));
}

static void name_reference(WEFT_UNUSED const WeftOp *op, WeftPrinter *p) { weft_print(p, "f"); }

const WeftOpDef weft_func_constant_op = {
    .name = "func.constant",
    .doc = "A function as a value.",
    .attrs = {{"value", &weft_flat_symbol_ref_attr}},
    .results = {{"result"}},
    .traits = WEFT_PURE | WEFT_CONSTANT,
    .format = "attr-dict $value `:` type($result)",
    .suggest_name = name_reference,
    .verify_symbols = verify_reference,
};
