// func.func and func.return.
#include <weft/dialect/func.h>
#include <weft/ir.h>

static void parse_func(WeftParser *p) {
  static const char *const visibilities[] = {"private", "public", "nested"};
  for (size_t i = 0; i < WEFT_COUNT(visibilities); i++) {
    if (!weft_parse_optional(p, visibilities[i])) continue;
    weft_parser_set_attr(p, WEFT_FUNC_VISIBILITY,
                         weft_attr_cstring(weft_parser_context(p), visibilities[i]));
    break;
  }
  weft_parser_set_attr(p, WEFT_FUNC_NAME, weft_parse_symbol_name(p));
  WeftFunctionSignature signature = weft_parse_signature(p);
  weft_parser_set_attr(p, WEFT_FUNC_TYPE, weft_attr_type(signature.type));
  weft_parser_set_attr(p, WEFT_FUNC_ARG_ATTRS, signature.arg_attrs);
  weft_parser_set_attr(p, WEFT_FUNC_RESULT_ATTRS, signature.result_attrs);
  weft_parse_attr_dict_with_keyword(p);
  const char *body = weft_parser_position(p);
  if (weft_parser_at(p, "{") && !weft_parse_region(p, 0)->first)
    weft_parser_fail(p, body, "a function's body cannot be empty");
}

static void print_func(WeftPrinter *p, const WeftOp *op) {
  const WeftAttr *visibility = weft_op_attr(op, WEFT_FUNC_VISIBILITY);
  weft_print(p, " ");
  if (visibility) {
    weft_print_string(p, visibility->string);
    weft_print(p, " ");
  }
  weft_print_symbol_name(p, weft_op_attr(op, WEFT_FUNC_NAME)->string);
  WeftFunctionSignature signature = {weft_func_type(op), weft_op_attr(op, WEFT_FUNC_ARG_ATTRS),
                                     weft_op_attr(op, WEFT_FUNC_RESULT_ATTRS)};
  weft_print_signature(p, signature, weft_op_region(op, 0));
  weft_print_attr_dict_with_keyword(p, ~(UINT64_C(1) << WEFT_FUNC_NO_INLINE));
  if (!weft_func_body(op)) return;
  weft_print(p, " ");
  weft_print_region(p, weft_op_region(op, 0), WEFT_HIDE_ARGUMENTS);
}

static WeftStatus verify_attr_list(WeftOp *op, unsigned field, size_t count, const char *noun) {
  const WeftAttr *list = weft_op_attr(op, field);
  if (!list) return WEFT_OK;
  if (list->elements.count != count)
    return weft_op_error(op, "has %zu %ss, but attributes for %zu", count, noun,
                         list->elements.count);
  WEFT_FOR_EACH (dict, list->elements) {
    WEFT_FOR_EACH (entry, (*dict)->dict) {
      WeftString name = entry->name->string;
      if (!memchr(name.data, '.', name.size))
        return weft_op_error(op, "%s attribute '%s' needs a dialect prefix", noun, name.data);
    }
  }
  return WEFT_OK;
}

static WeftStatus verify_entry_block(WeftOp *op, const WeftBlock *body, WeftTypes inputs) {
  if (body->num_arguments != inputs.count)
    return weft_op_error(op, "takes %zu arguments, but its entry block has %u", inputs.count,
                         body->num_arguments);
  for (size_t i = 0; i < inputs.count; i++)
    if (weft_block_argument(body, i)->type != inputs.items[i])
      return weft_op_error(op, "takes %s as argument #%zu, but its entry block has %s",
                           weft_type_text(inputs.items[i]), i,
                           weft_type_text(weft_block_argument(body, i)->type));
  return WEFT_OK;
}

static WeftStatus verify_func(WeftOp *op) {
  WeftTypes inputs = weft_func_type(op)->function.inputs,
            results = weft_func_type(op)->function.results;
  WEFT_TRY(verify_attr_list(op, WEFT_FUNC_ARG_ATTRS, inputs.count, "argument"));
  WEFT_TRY(verify_attr_list(op, WEFT_FUNC_RESULT_ATTRS, results.count, "result"));
  if (weft_func_body(op)) return verify_entry_block(op, weft_func_body(op), inputs);
  return weft_symbol_is_public(op) ? weft_op_error(op, "has no body, so it cannot be public")
                                   : WEFT_OK;
}

const WeftOpDef weft_func_func_op = {
    .name = "func.func",
    .doc = "A function. Without a body it is a declaration.",
    .attrs =
        {
            [WEFT_FUNC_NAME] = {"sym_name", &weft_symbol_name_attr},
            [WEFT_FUNC_TYPE] = {"function_type", &weft_function_type_attr},
            [WEFT_FUNC_VISIBILITY] = {"sym_visibility", &weft_string_attr, WEFT_OPTIONAL},
            [WEFT_FUNC_ARG_ATTRS] = {"arg_attrs", &weft_dict_array, WEFT_OPTIONAL},
            [WEFT_FUNC_RESULT_ATTRS] = {"res_attrs", &weft_dict_array, WEFT_OPTIONAL},
            [WEFT_FUNC_NO_INLINE] = {"no_inline", &weft_unit_attr, WEFT_OPTIONAL},
        },
    .regions = {{"body", .flags = WEFT_OPTIONAL}},
    .traits = WEFT_SYMBOL | WEFT_ISOLATED,
    .parse = parse_func,
    .print = print_func,
    .default_dialect = "func",
    .verify = verify_func,
};

static WeftStatus verify_return(WeftOp *op) {
  const WeftOp *func = weft_op_parent(op);
  WeftTypes results = weft_func_type(func)->function.results;
  if (op->num_operands != results.count)
    return weft_op_error(op, "has %u operands, but @%s returns %zu", op->num_operands,
                         weft_symbol_name(func), results.count);
  for (size_t i = 0; i < results.count; i++)
    if (weft_op_operand_type(op, i) != results.items[i])
      return weft_op_error(op, "operand #%zu is %s, but @%s returns %s", i,
                           weft_type_text(weft_op_operand_type(op, i)), weft_symbol_name(func),
                           weft_type_text(results.items[i]));
  return WEFT_OK;
}

const WeftOpDef weft_func_return_op = {
    .name = "func.return",
    .doc = "Returns from a function.",
    .operands = {{"operands", .flags = WEFT_VARIADIC}},
    .traits = WEFT_PURE | WEFT_TERMINATOR,
    .parents = {&weft_func_func_op},
    .format = "attr-dict ($operands^ `:` type($operands))?",
    .verify = verify_return,
};
