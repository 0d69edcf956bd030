// scf.while and scf.condition.
#include "scf/regions.h"

enum { BEFORE = WEFT_WHILE_BEFORE, AFTER = WEFT_WHILE_AFTER };

// (%a = %x) : (types) -> types {...} do {...} attributes {...}
static void parse_while(WeftParser *p) {
  size_t count = weft_parser_at(p, "(") ? weft_parse_assignments(p, 0) : 0;
  weft_parse_literal(p, ":");
  const char *position = weft_parser_position(p);
  const WeftType *type = weft_parse_type(p);
  if (type->kind != WEFT_TYPE_FUNCTION || type->function.inputs.count != count)
    weft_parser_fail(p, position, "expected a function type with %zu inputs", count);
  weft_parser_add_operand_types(p, 0, type->function.inputs);
  weft_parser_add_argument_types(p, type->function.inputs);
  weft_parser_add_result_types(p, 0, type->function.results);
  weft_parse_region(p, BEFORE);
  weft_parse_literal(p, "do");
  weft_parse_region(p, AFTER);
  weft_parse_attr_dict_with_keyword(p);
}

static void print_while(WeftPrinter *p, const WeftOp *op) {
  if (op->num_operands) {
    weft_print(p, " ");
    weft_print_assignments(p, weft_op_body(op, BEFORE), 0, 0);
  }
  weft_print(p, " : (");
  weft_print_operand_types(p, 0);
  weft_print(p, op->num_results ? ")" : ") -> ()");
  weft_print_arrow_types(p, weft_printer_result_types(p));
  print_body(p, op, BEFORE, WEFT_HIDE_ARGUMENTS);
  weft_print(p, " do");
  print_body(p, op, AFTER, 0);
  weft_print_attr_dict_with_keyword(p, 0);
}

// The flows check the rest.
static WeftStatus verify_while(WeftOp *op) {
  uint32_t count = weft_op_body(op, BEFORE)->num_arguments;
  if (count == op->num_operands) return WEFT_OK;
  return weft_op_error(op, "has %u operands, but its first region takes %u", op->num_operands,
                       count);
}

static bool assume(WeftRewriter *rw, WeftValue *value, bool truth) {
  if (!weft_value_has_uses(value)) return false;
  weft_rewriter_replace_uses(rw, value, weft_arith_bool_constant(rw->builder, truth));
  return true;
}

// The condition, if it is passed on, is true in the body.
static bool use_condition(WeftRewriter *rw, WeftOp *op) {
  const WeftOp *test = terminator_of(op, BEFORE);
  bool changed = false;
  for (size_t i = 0; i < op->num_results; i++) {
    if (weft_op_operand(test, i + 1) != weft_op_operand(test, 0)) continue;
    changed |= assume(rw, weft_block_argument(weft_op_body(op, AFTER), i), true);
  }
  return changed;
}

// What the first region calls `value` of the second.
static WeftValue *as_passed(const WeftOp *op, WeftValue *value) {
  bool is_passed = value->is_argument && weft_value_block(value) == weft_op_body(op, AFTER);
  return is_passed ? weft_op_operand(terminator_of(op, BEFORE), value->index + 1) : value;
}

// Decides a cmpi in the body that repeats or inverts the loop's own.
static bool decide_comparison(WeftRewriter *rw, const WeftOp *op, const WeftOp *test, WeftOp *cmp) {
  if (!weft_op_is(cmp, &weft_arith_cmpi_op)) return false;
  for (size_t i = 0; i < 2; i++)
    if (as_passed(op, weft_op_operand(cmp, i)) != weft_op_operand(test, i)) return false;
  WeftCmpI known = weft_op_int(test, WEFT_CMP_PREDICATE),
           asked = weft_op_int(cmp, WEFT_CMP_PREDICATE);
  return (asked == known || asked == weft_cmpi_invert(known)) &&
         assume(rw, weft_op_result(cmp, 0), asked == known);
}

static bool reuse_comparison(WeftRewriter *rw, WeftOp *op) {
  const WeftOp *test =
      weft_value_defined_by(weft_op_operand(terminator_of(op, BEFORE), 0), &weft_arith_cmpi_op);
  if (!test) return false;
  bool changed = false;
  WeftValues arguments = weft_block_arguments(weft_op_body(op, AFTER));
  WEFT_FOR_EACH (argument, arguments)
    WEFT_FOR_USES (use, *argument) changed |= decide_comparison(rw, op, test, use->user);
  return changed;
}

// while { a; condition(false) x } => a; x
static bool run_once(WeftRewriter *rw, WeftOp *op) {
  WeftOp *test = terminator_of(op, BEFORE);
  if (weft_value_constant(weft_op_operand(test, 0)) != weft_attr_bool(rw->ctx, false)) return false;
  WeftBuilder end = *rw->builder;
  end.block = test->block;
  end.before = test;
  weft_scf_yield(&end, weft_uses_values(rw->scratch, weft_op_operand_group(test, 1)));
  weft_rewriter_erase(rw, test);
  weft_rewriter_replace_with_block(rw, op, end.block, weft_op_operand_values(rw->scratch, op));
  return true;
}

const WeftOpDef weft_scf_while_op = {
    .name = "scf.while",
    .doc =
        "Runs `before` on the inits. While that ends in a true condition, runs `after` on what "
        "it passes, then `before` on what `after` yields. Gives what the false condition passes.",
    .operands = {{"inits", .flags = WEFT_VARIADIC}},
    .results = ANY_RESULTS,
    .regions = {[BEFORE] = {"before", &weft_scf_condition_op},
                [AFTER] = {"after", &weft_scf_yield_op}},
    .traits = WEFT_SINGLE_BLOCK | WEFT_RECURSIVE_EFFECTS,
    .flows = {{WEFT_PARENT, WEFT_REGION(BEFORE)},
              {WEFT_REGION(BEFORE), WEFT_REGION(AFTER), 1},
              {WEFT_REGION(BEFORE), WEFT_PARENT, 1},
              {WEFT_REGION(AFTER), WEFT_REGION(BEFORE)}},
    .parse = parse_while,
    .print = print_while,
    .verify = verify_while,
    .patterns = {run_once, use_condition, reuse_comparison, CARRIED_PATTERNS},
};

const WeftOpDef weft_scf_condition_op = {
    .name = "scf.condition",
    .doc = "Passes values to the body of a while loop if the condition holds, else to its results.",
    .operands = {{"condition", &weft_only_i1}, {"args", .flags = WEFT_VARIADIC}},
    .traits = WEFT_PURE | WEFT_TERMINATOR,
    .parents = {&weft_scf_while_op},
    .format = "`(` $condition `)` attr-dict ($args^ `:` type($args))?",
};

WeftOp *weft_scf_while(WeftBuilder *b, WeftValues inits, WeftTypes results) {
  WeftOp *op = WEFT_BUILD(b, weft_scf_while_op, .operands = inits, .types = results);
  WeftBlock *before = weft_region_add_block(weft_op_region(op, BEFORE), (WeftTypes){0});
  WEFT_FOR_EACH (init, inits) weft_block_add_argument(before, (*init)->type, b->loc);
  weft_region_add_block(weft_op_region(op, AFTER), results);
  return op;
}

WeftOp *weft_scf_condition(WeftBuilder *b, WeftValue *condition, WeftValues values) {
  return WEFT_BUILD(b, weft_scf_condition_op, .groups = {{&condition, 1}, values});
}
