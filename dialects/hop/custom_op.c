// Declarations and calls of custom ops.
#include "common.h"

#include <weft/dialect/nd.h>

static bool is_value(const WeftType *type) {
  return weft_type_is_scalar(type) || weft_type_satisfies(type, &weft_nd_tensor_or_memref);
}

const WeftTypeConstraint hop_value = {"a scalar, or a tensor or memref of the nd dialect",
                                      is_value};

static const WeftType *declared_type(const WeftOp *custom_op) {
  return weft_op_attr(custom_op, WEFT_CUSTOM_OP_TYPE)->type;
}

WeftString weft_hop_target(const WeftOp *custom_op) {
  const WeftAttr *target = weft_op_attr(custom_op, WEFT_CUSTOM_OP_TARGET);
  return (target ? target : weft_symbol_attr(custom_op))->string;
}

static WeftStatus verify_value_types(WeftOp *op, WeftTypes types) {
  WEFT_FOR_EACH (type, types)
    if (!is_value(*type))
      return weft_op_error(op, "%s is not %s", weft_type_text(*type), hop_value.summary);
  return WEFT_OK;
}

static WeftStatus verify_declaration(WeftOp *op) {
  WeftTypes inputs = declared_type(op)->function.inputs;
  WEFT_TRY(hop_expect_value_count(op, inputs.count));
  WEFT_TRY(verify_value_types(op, inputs));
  WEFT_TRY(verify_value_types(op, declared_type(op)->function.results));
  const WeftType *const *type = inputs.items;
  for (size_t i = 0; i < weft_hop_parameter_count(op); i++) {
    WeftHopParameter parameter = weft_hop_parameter(op, i);
    for (; parameter.count--; type++)
      if (parameter.is_mutated && !weft_type_is_memref(*type))
        return weft_op_error(op, "mutates '%.*s', which must then be a memref, not %s",
                             WEFT_STRING_ARG(parameter.name), weft_type_text(*type));
  }
  const WeftBlock *body = weft_op_body(op, 0);
  bool matches = !body || body->num_arguments == inputs.count;
  for (size_t i = 0; body && matches && i < inputs.count; i++)
    matches = weft_block_argument(body, i)->type == inputs.items[i];
  return matches ? WEFT_OK
                 : weft_op_error(op, "body must have an argument for each declared value");
}

// Callers plan their copies by what the declaration says, so the body must keep to it.
static WeftStatus verify_writes(WeftOp *op, WeftArena *scratch) {
  HopMutations mutations = hop_mutations(scratch, op);
  WeftBlock *body = weft_op_body(op, 0);
  WEFT_FOR_OPS (inner, body) {
    WeftEffects effects = weft_op_effects(scratch, inner);
    WEFT_FOR_EACH (effect, effects) {
      if (!(effect->kinds & WEFT_WRITE) || !effect->value) continue;
      const WeftValue *root = weft_nd_view_root(effect->value);
      if (root->is_argument && weft_value_block(root) == body && !mutations.items[root->index])
        return weft_op_error(inner, "writes argument #%u of @%s, which is not declared `mut`",
                             root->index, weft_symbol_name(op));
    }
  }
  return WEFT_OK;
}

static WeftStatus verify_body(WeftOp *op) {
  WeftBlock *body = weft_op_body(op, 0);
  if (!body) return WEFT_OK;
  WEFT_TRY(hop_expect_yield(op, declared_type(op)->function.results));
  WEFT_FOR_EACH (use, weft_op_operands(body->last))
    if (weft_type_is_memref(use->value->type) && weft_nd_view_root(use->value)->is_argument)
      return weft_op_error(body->last, "returns an argument's memory, but results must be fresh");
  WeftArena *scratch = weft_scratch_begin(weft_op_context(op));
  WeftStatus status = verify_writes(op, scratch);
  weft_scratch_end(weft_op_context(op), scratch);
  return status;
}

typedef struct {
  WEFT_ARRAY(const WeftType *) types;
  size_t named;
} Signature;

static bool parse_declared_value(WeftParser *p, void *state) {
  Signature *signature = state;
  bool named = weft_parser_at(p, "%");
  if (named) {
    weft_parse_argument_name(p);
    weft_parse_literal(p, ":");
  }
  WEFT_PUSH(&signature->types, weft_parse_type(p));
  if (named) weft_parser_add_argument_type(p, WEFT_LAST(&signature->types));
  signature->named += named;
  return false;
}

static void parse_declaration(WeftParser *p) {
  Signature signature = {.types = {weft_parser_scratch(p)}};
  weft_parser_set_attr(p, WEFT_HOP_SYMBOL, weft_parse_symbol_name(p));
  hop_parse_parameters(p, true, parse_declared_value, &signature);
  WeftTypes inputs = {signature.types.items, signature.types.count};
  const WeftType *type =
      weft_type_function(weft_parser_context(p), inputs, weft_parse_arrow_types(p));
  weft_parser_set_attr(p, WEFT_CUSTOM_OP_TYPE, weft_attr_type(type));
  weft_parse_attr_dict_with_keyword(p);
  bool has_body = weft_parser_at(p, "{");
  if (signature.named != (has_body ? inputs.count : 0))
    weft_parser_fail(p, NULL, "values must be named, as in `%%x: f32`, exactly if there is a body");
  if (has_body) weft_parse_region(p, 0);
}

static void print_declared_value(WeftPrinter *p, const void *op, size_t index) {
  if (weft_op_body(op, 0)) {
    weft_print_value(p, weft_block_argument(weft_op_body(op, 0), index));
    weft_print(p, ": ");
  }
  weft_print_type(p, declared_type(op)->function.inputs.items[index]);
}

static void print_declaration(WeftPrinter *p, const WeftOp *op) {
  weft_print(p, " ");
  weft_print_symbol_name(p, weft_symbol_attr(op)->string);
  hop_print_parameters(p, op, true, print_declared_value, op);
  weft_print_arrow_types(p, declared_type(op)->function.results);
  weft_print_attr_dict_with_keyword(p, (1u << WEFT_CUSTOM_OP_TARGET) - 1);
  if (!weft_op_body(op, 0)) return;
  weft_print(p, " ");
  weft_print_region(p, weft_op_region(op, 0), WEFT_HIDE_ARGUMENTS);
}

const WeftOpDef weft_hop_custom_op_op = {
    .name = "hop.custom_op",
    .doc = "Declares an op that may write its `mut` memrefs and returns fresh values. Without a "
           "body, the embedder registers it under `target`, by default its name.",
    .attrs = {[WEFT_HOP_SYMBOL] = {.name = "sym_name", .kind = &weft_symbol_name_attr},
              [WEFT_HOP_PARAMETERS] = {.name = "parameters", .kind = &hop_parameters},
              [WEFT_CUSTOM_OP_TYPE] = {.name = "function_type", .kind = &weft_function_type_attr},
              [WEFT_CUSTOM_OP_TARGET] = {"target", &weft_string_attr, WEFT_OPTIONAL},
              [WEFT_CUSTOM_OP_VISIBILITY] = {"sym_visibility", &weft_string_attr, WEFT_OPTIONAL}},
    .regions = {{"body", &weft_hop_yield_op, WEFT_OPTIONAL | WEFT_IMPLICIT_TERMINATOR}},
    .traits = WEFT_SYMBOL | WEFT_ISOLATED | WEFT_SINGLE_BLOCK,
    .parse = parse_declaration,
    .print = print_declaration,
    .verify = verify_declaration,
    .verify_regions = verify_body,
};

bool weft_hop_is_call(const WeftOp *op) {
  return weft_op_is(op, &weft_hop_call_op) || weft_op_is(op, &weft_hop_auto_functionalized_v2_op);
}

WeftOp *weft_hop_callee(const WeftOp *op) {
  return weft_symbol_lookup(op, weft_op_attr(op, WEFT_HOP_SYMBOL));
}

static WeftStatus note_declaration(const WeftOp *op) {
  weft_op_note(weft_hop_callee(op), "declared here");
  return WEFT_FAILED;
}

WeftStatus hop_verify_callee(WeftOp *op, WeftResults results, WeftTypes *inputs) {
  const WeftOp *callee = weft_hop_callee(op);
  if (!weft_op_is(callee, &weft_hop_custom_op_op))
    return weft_op_error(op, "%s is not a hop.custom_op",
                         weft_attr_text(weft_op_attr(op, WEFT_HOP_SYMBOL)));
  if (weft_op_attr(op, WEFT_HOP_PARAMETERS) != weft_op_attr(callee, WEFT_HOP_PARAMETERS)) {
    weft_op_error(op,
                  "must have the parameters of @%s: the same names, lists, `none`s and mutations",
                  weft_symbol_name(callee));
    return note_declaration(op);
  }
  WeftTypes declared = declared_type(callee)->function.results;
  bool matches = declared.count == results.count;
  for (size_t i = 0; matches && i < results.count; i++)
    matches = results.items[i].type == declared.items[i];
  if (!matches) {
    weft_op_error(op, "must have the results of @%s", weft_symbol_name(callee));
    return note_declaration(op);
  }
  *inputs = declared_type(callee)->function.inputs;
  return WEFT_OK;
}

WeftStatus hop_argument_error(WeftOp *op, size_t index, const WeftType *found) {
  const WeftOp *callee = weft_hop_callee(op);
  weft_op_error(op, "passes %s as argument #%zu, where @%s takes %s", weft_type_text(found), index,
                weft_symbol_name(callee),
                weft_type_text(declared_type(callee)->function.inputs.items[index]));
  return note_declaration(op);
}

void hop_parse_callee(WeftParser *p) {
  if (weft_parse_optional(p, "ordered"))
    weft_parser_set_attr(p, WEFT_CALL_ORDERED, weft_attr_unit(weft_parser_context(p)));
  weft_parse_attr_field(p, WEFT_HOP_SYMBOL);
}

void hop_print_callee(WeftPrinter *p, const WeftOp *op) {
  weft_print(p, weft_op_attr(op, WEFT_CALL_ORDERED) ? " ordered " : " ");
  weft_print_attr_field(p, WEFT_HOP_SYMBOL);
}

WeftTypes hop_parse_call_types(WeftParser *p, size_t input_count) {
  weft_parse_literal(p, ":");
  const char *position = weft_parser_position(p);
  const WeftType *type = weft_parse_type(p);
  if (type->kind != WEFT_TYPE_FUNCTION || type->function.inputs.count != input_count)
    weft_parser_fail(p, position, "expected a function type with %zu inputs", input_count);
  weft_parser_add_result_types(p, 0, type->function.results);
  return type->function.inputs;
}

void hop_print_call_types(WeftPrinter *p, const WeftOp *op, size_t input_count) {
  WeftContext *ctx = weft_op_context(op);
  WeftArena *scratch = weft_scratch_begin(ctx);
  WeftTypes inputs = {weft_op_operand_types(scratch, op).items, input_count};
  weft_print(p, " : ");
  weft_print_type(p, weft_type_function(ctx, inputs, weft_op_result_types(scratch, op)));
  weft_scratch_end(ctx, scratch);
}

static bool parse_operand(WeftParser *p, void *count) {
  weft_parse_operand(p, 0);
  ++*(size_t *)count;
  return false;
}

static void parse_call(WeftParser *p) {
  size_t count = 0;
  hop_parse_callee(p);
  hop_parse_parameters(p, true, parse_operand, &count);
  weft_parse_attr_dict(p);
  weft_parser_add_operand_types(p, 0, hop_parse_call_types(p, count));
}

static void print_operand(WeftPrinter *p, const void *op, size_t index) {
  weft_print_value(p, weft_op_operand(op, index));
}

static void print_call(WeftPrinter *p, const WeftOp *op) {
  hop_print_callee(p, op);
  hop_print_parameters(p, op, true, print_operand, op);
  weft_print_attr_dict(p, UINT64_MAX);
  hop_print_call_types(p, op, op->num_operands);
}

static WeftStatus verify_call(WeftOp *op) { return hop_expect_value_count(op, op->num_operands); }

static WeftStatus verify_call_types(WeftOp *op) {
  WeftTypes inputs;
  WEFT_TRY(hop_verify_callee(op, weft_op_results(op), &inputs));
  for (size_t i = 0; i < inputs.count; i++)
    if (weft_op_operand_type(op, i) != inputs.items[i])
      return hop_argument_error(op, i, weft_op_operand_type(op, i));
  return WEFT_OK;
}

static void call_effects(WeftOp *op, WeftEffects *effects) {
  if (weft_op_attr(op, WEFT_CALL_ORDERED)) weft_effects_add(effects, WEFT_EFFECT_ORDERED, NULL);
  const WeftUse *use = op->operands;
  for (size_t i = 0; i < weft_hop_parameter_count(op); i++) {
    WeftHopParameter parameter = weft_hop_parameter(op, i);
    for (; parameter.count--; use++)
      if (parameter.is_mutated) weft_effects_add(effects, WEFT_WRITE, use->value);
  }
}

const WeftOpDef weft_hop_call_op = {
    .name = "hop.call",
    .doc = "Calls a custom op. An `ordered` call has effects beyond its operands, so it is never "
           "merged, dropped or moved past another ordered op.",
    .operands = {{"arguments", &hop_value, WEFT_VARIADIC, WEFT_READ}},
    .attrs = {HOP_CALL_ATTRS},
    .results = {{"results", &hop_value, WEFT_VARIADIC, WEFT_ALLOCATE}},
    .interfaces = {{&weft_call_interface, &(const WeftCallMethods){.callee = WEFT_HOP_SYMBOL}}},
    .parse = parse_call,
    .print = print_call,
    .verify = verify_call,
    .verify_symbols = verify_call_types,
    .effects = call_effects,
};
