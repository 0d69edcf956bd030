#include "scf/regions.h"

enum {
  LOWER = WEFT_FOR_LOWER,
  UPPER = WEFT_FOR_UPPER,
  STEP = WEFT_FOR_STEP,
  INITS = WEFT_FOR_INITS
};

static const char *const separators[] = {[LOWER] = "=", [UPPER] = "to", [STEP] = "step"};

static bool is_unsigned(const WeftOp *op) { return weft_op_attr(op, WEFT_FOR_UNSIGNED) != NULL; }

// unsigned %i = %lower to %upper step %step iter_args(%a = %x) -> (types) : type {...}
static void parse_for(WeftParser *p) {
  WeftContext *ctx = weft_parser_context(p);
  if (weft_parse_optional(p, "unsigned"))
    weft_parser_set_attr(p, WEFT_FOR_UNSIGNED, weft_attr_unit(ctx));
  weft_parse_argument_name(p);
  for (unsigned field = LOWER; field <= STEP; field++) {
    weft_parse_literal(p, separators[field]);
    weft_parse_operand(p, field);
  }
  WeftTypes carried = weft_parse_optional(p, "iter_args") ? parse_carried(p) : (WeftTypes){0};
  const WeftType *index = weft_parse_optional(p, ":") ? weft_parse_type(p) : weft_type_index(ctx);
  weft_parser_add_argument_type(p, index);
  weft_parser_add_argument_types(p, carried);
  weft_parse_region(p, 0);
  // Only now, so that a wrong type is reported where mlir-opt reports it.
  for (unsigned field = LOWER; field <= STEP; field++)
    weft_parser_add_operand_type(p, field, index);
  weft_parser_add_operand_types(p, INITS, carried);
  weft_parse_attr_dict(p);
}

static void print_for(WeftPrinter *p, const WeftOp *op) {
  weft_print(p, is_unsigned(op) ? " unsigned " : " ");
  weft_print_value(p, weft_scf_for_index(op));
  for (unsigned field = LOWER; field <= STEP; field++) {
    print_word(p, separators[field]);
    weft_print_operands(p, field);
  }
  print_carried(p, op, " iter_args");
  if (!weft_type_is_index(weft_op_operand_type(op, LOWER))) {
    weft_print(p, " : ");
    weft_print_operand_types(p, LOWER);
  }
  print_body(p, op, 0, WEFT_HIDE_ARGUMENTS);
  weft_print_attr_dict(p, 1 << WEFT_FOR_UNSIGNED);
}

static WeftStatus verify_for(WeftOp *op) {
  return verify_loop(op, 1, weft_op_operand_type(op, LOWER), true);
}

WeftBits weft_scf_for_trips(const WeftOp *loop, WeftBits lower, WeftBits upper, WeftBits step) {
  uint32_t width = weft_op_operand_type(loop, LOWER)->width;
  bool runs = is_unsigned(loop) ? lower < upper
                                : weft_bits_signed(lower, width) < weft_bits_signed(upper, width);
  return runs ? (weft_bits_truncate(upper - lower, width) - 1) / step + 1 : 0;
}

static bool constant_bits(const WeftValue *value, WeftBits *bits) {
  const WeftAttr *attr = weft_value_constant(value);
  if (!attr || attr->kind != WEFT_ATTR_INTEGER || attr->type->width > 128) return false;
  *bits = weft_attr_bits(attr);
  return true;
}

// Finds constant bounds that give the same number of trips: the loop's own, or 0 and c where it
// runs from x to x + c without wrapping.
static bool constant_bounds(const WeftOp *op, WeftBits *lower, WeftBits *upper) {
  const WeftValue *from = weft_op_operand(op, LOWER), *to = weft_op_operand(op, UPPER);
  if (constant_bits(from, lower) && constant_bits(to, upper)) return true;
  *lower = *upper = 0;
  const WeftOp *sum = weft_value_defined_by(to, &weft_arith_addi_op);
  unsigned needed = is_unsigned(op) ? WEFT_OVERFLOW_NUW : WEFT_OVERFLOW_NSW;
  return from == to ||
         (sum && weft_op_operand(sum, 0) == from && weft_arith_overflow(sum) & needed &&
          constant_bits(weft_op_operand(sum, 1), upper));
}

// A loop that is sure to run gives the values from outside that it yields.
static bool forward_outer_yields(WeftRewriter *rw, WeftOp *op) {
  bool changed = false;
  for (size_t i = 0; i < op->num_results; i++) {
    WeftValue *value = weft_op_operand(terminator_of(op, 0), i);
    if (!weft_value_has_uses(weft_op_result(op, i)) || !make_available(value, op)) continue;
    weft_rewriter_replace_uses(rw, weft_op_result(op, i), value);
    changed = true;
  }
  return changed;
}

// A loop of no trips => its inits, and one of one trip => its body
static bool use_trip_count(WeftRewriter *rw, WeftOp *op) {
  WeftBits lower, upper, step;
  if (!constant_bounds(op, &lower, &upper)) return false;
  WeftValues operands = weft_op_operand_values(rw->scratch, op);
  if (weft_scf_for_trips(op, lower, upper, 1) == 0) {
    weft_rewriter_replace_all(rw, op, (WeftValues){operands.items + INITS, op->num_results});
    return true;
  }
  if (!constant_bits(operands.items[STEP], &step) || step == 0) return false;
  if (weft_scf_for_trips(op, lower, upper, step) > 1) return forward_outer_yields(rw, op);
  WeftValue **arguments = weft_arena_copy(rw->scratch, operands.items + STEP,
                                          (op->num_results + 1) * sizeof *arguments);
  arguments[0] = operands.items[LOWER];
  weft_rewriter_replace_with_block(rw, op, weft_op_body(op, 0),
                                   (WeftValues){arguments, op->num_results + 1});
  return true;
}

const WeftOpDef weft_scf_for_op = {
    .name = "scf.for",
    .doc = "Runs its body for each index from `lowerBound` up to, but not including, `upperBound`, "
           "in positive steps, and carries values from each trip to the next.",
    .operands = {[LOWER] = {"lowerBound", &weft_any_integer_or_index},
                 [UPPER] = {"upperBound", .same_as = "lowerBound"},
                 [STEP] = {"step", .same_as = "lowerBound"},
                 [INITS] = {"initArgs", .flags = WEFT_VARIADIC}},
    .attrs = {[WEFT_FOR_UNSIGNED] = {"unsignedCmp", &weft_unit_attr, WEFT_OPTIONAL}},
    .results = ANY_RESULTS,
    .regions = {YIELDING_REGION("region", 0)},
    .traits = WEFT_SINGLE_BLOCK | WEFT_RECURSIVE_EFFECTS,
    .flows = {{WEFT_PARENT, WEFT_REGION(0), INITS, 1},
              {WEFT_PARENT, WEFT_PARENT, INITS},
              {WEFT_REGION(0), WEFT_REGION(0), 0, 1},
              {WEFT_REGION(0), WEFT_PARENT}},
    .parse = parse_for,
    .print = print_for,
    .verify = verify_for,
    .patterns = {use_trip_count, CARRIED_PATTERNS},
};

WeftOp *weft_scf_for(WeftBuilder *b, WeftValue *lower, WeftValue *upper, WeftValue *step,
                     WeftValues inits) {
  WeftArena *scratch = weft_scratch_begin(b->ctx);
  WeftOp *op =
      WEFT_BUILD(b, weft_scf_for_op, .groups = {{&lower, 1}, {&upper, 1}, {&step, 1}, inits},
                 .types = weft_values_types(scratch, inits));
  WeftBlock *body = weft_region_add_block(weft_op_region(op, 0), WEFT_TYPES(lower->type));
  WEFT_FOR_EACH (init, inits) weft_block_add_argument(body, (*init)->type, b->loc);
  weft_scratch_end(b->ctx, scratch);
  return op;
}
