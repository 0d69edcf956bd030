// torch.cond and torch.while_loop, and the dialect's terminators.
#include "common.h"

static bool is_predicate(const WeftType *type) {
  if (!weft_type_is_i1(weft_type_element(type))) return false;
  return weft_type_is_scalar(type) ||
         (weft_type_is_tensor(type) && weft_type_count_elements(type) == 1);
}

static const WeftTypeConstraint predicate = {"an i1, or a tensor of one i1", is_predicate};

const WeftOpDef weft_hop_yield_op = {
    .name = "hop.yield",
    .doc = "Ends a region of a hop op, with the values that it gives.",
    .operands = {{.name = "values", .flags = WEFT_VARIADIC}},
    .traits = WEFT_PURE | WEFT_TERMINATOR,
    .parents = {&weft_hop_cond_op, &weft_hop_while_loop_op, &weft_hop_control_deps_op,
                &weft_hop_custom_op_op},
    .format = "attr-dict ($values^ `:` type($values))?",
};

WeftStatus hop_expect_yield(WeftOp *op, WeftTypes types) {
  WeftOp *yield = weft_op_body(op, 0)->last;
  if (yield->num_operands != types.count)
    return weft_op_error(yield, "gives %u values, but its %s returns %zu", yield->num_operands,
                         weft_op_name(op), types.count);
  for (size_t i = 0; i < types.count; i++)
    if (weft_op_operand_type(yield, i) != types.items[i])
      return weft_op_error(yield, "value #%zu is %s, but its %s returns %s", i,
                           weft_type_text(weft_op_operand_type(yield, i)), weft_op_name(op),
                           weft_type_text(types.items[i]));
  return WEFT_OK;
}

// cond(constant) => the branch that it takes
static bool inline_taken_branch(WeftRewriter *rw, WeftOp *op) {
  const WeftAttr *taken = weft_attr_as_splat(weft_value_constant(weft_op_operand(op, 0)));
  if (!taken) return false;
  weft_rewriter_replace_with_block(rw, op, weft_op_body(op, !weft_attr_bool_value(taken)),
                                   (WeftValues){0});
  return true;
}

const WeftOpDef weft_hop_cond_op = {
    .name = "hop.cond",
    .doc = "Runs one of two regions, and returns what that yields.",
    .operands = {{.name = "predicate", .type = &predicate}},
    .results = {{.name = "results", .flags = WEFT_VARIADIC}},
    .regions = {{"if_true", &weft_hop_yield_op, WEFT_IMPLICIT_TERMINATOR},
                {"if_false", &weft_hop_yield_op, WEFT_IMPLICIT_TERMINATOR}},
    .traits = WEFT_SINGLE_BLOCK | WEFT_YIELDS_RESULTS | WEFT_RECURSIVE_EFFECTS,
    .format = "$predicate `:` type($predicate) (`->` `(` type($results)^ `)`)? $if_true `else` "
              "$if_false attr-dict",
    .patterns = {inline_taken_branch},
};

const WeftOpDef weft_hop_condition_op = {
    .name = "hop.condition",
    .doc =
        "Passes `values` to the body of its hop.while_loop if the predicate holds, and otherwise "
        "returns them.",
    .operands = {{.name = "predicate", .type = &predicate},
                 {.name = "values", .flags = WEFT_VARIADIC}},
    .traits = WEFT_PURE | WEFT_TERMINATOR,
    .parents = {&weft_hop_while_loop_op},
    .format = "$predicate (`,` $values^)? attr-dict `:` type($predicate) (`,` type($values)^)?",
};

enum { TEST, BODY };

// (%a = %init) : (T) { ... } do { ^bb0(%b: T): ... }
static void parse_while_loop(WeftParser *p) {
  weft_parse_assignments(p, 0);
  weft_parse_literal(p, ":");
  for (size_t i = 0; weft_parse_item(p, "()", i); i++) {
    const WeftType *type = weft_parse_type(p);
    weft_parser_add_operand_type(p, 0, type);
    weft_parser_add_argument_type(p, type);
    weft_parser_add_result_type(p, 0, type);
  }
  weft_parse_region(p, TEST);
  weft_parse_literal(p, "do");
  weft_parse_region(p, BODY);
  weft_parse_attr_dict(p);
}

static void print_while_loop(WeftPrinter *p, const WeftOp *op) {
  weft_print(p, " ");
  weft_print_assignments(p, weft_op_body(op, TEST), 0, 0);
  weft_print(p, " : (");
  weft_print_operand_types(p, 0);
  weft_print(p, ") ");
  weft_print_region(p, weft_op_region(op, TEST), WEFT_HIDE_ARGUMENTS);
  weft_print(p, " do ");
  weft_print_region(p, weft_op_region(op, BODY), 0);
  weft_print_attr_dict(p, 0);
}

const WeftOpDef weft_hop_while_loop_op = {
    .name = "hop.while_loop",
    .doc = "Runs `test` on the carried values and, while its predicate holds, `body`.",
    .operands = {{.name = "inits", .flags = WEFT_VARIADIC}},
    .results = {{.name = "results", .flags = WEFT_VARIADIC, .same_as = "inits"}},
    .regions = {[TEST] = {"test", &weft_hop_condition_op}, [BODY] = {"body", &weft_hop_yield_op}},
    .traits = WEFT_SINGLE_BLOCK | WEFT_RECURSIVE_EFFECTS,
    .flows = {{WEFT_PARENT, WEFT_REGION(TEST)},
              {WEFT_REGION(TEST), WEFT_REGION(BODY), 1},
              {WEFT_REGION(TEST), WEFT_PARENT, 1},
              {WEFT_REGION(BODY), WEFT_REGION(TEST)}},
    .parse = parse_while_loop,
    .print = print_while_loop,
};
