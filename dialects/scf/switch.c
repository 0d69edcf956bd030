#include "scf/regions.h"

enum { DEFAULT, CASES }; // region fields

size_t weft_scf_switch_region(const WeftOp *op, int64_t value) {
  return weft_ints_find(weft_op_ints(op, 0), value) + CASES;
}

// %index -> types case 1 {...} default {...}
static void parse_switch(WeftParser *p) {
  weft_parse_operand(p, 0);
  weft_parse_attr_dict(p);
  if (weft_parse_optional(p, "->")) weft_parser_add_result_types(p, 0, weft_parse_types(p));
  WEFT_ARRAY(int64_t) values = {weft_parser_scratch(p)};
  while (weft_parse_optional(p, "case")) {
    WEFT_PUSH(&values, weft_parse_int(p));
    weft_parse_region(p, CASES);
  }
  weft_parser_set_attr(
      p, 0, weft_attr_ints(weft_parser_context(p), weft_ints(values.items, values.count)));
  weft_parse_literal(p, "default");
  weft_parse_region(p, DEFAULT);
}

static void print_switch(WeftPrinter *p, const WeftOp *op) {
  weft_print(p, " ");
  weft_print_operands(p, 0);
  weft_print_attr_dict(p, 1);
  if (op->num_results) weft_print(p, " -> ");
  weft_print_result_types(p, 0);
  for (size_t region = CASES; region < op->num_regions; region++) {
    weft_print_newline(p, 0);
    weft_print(p, "case ");
    weft_print_int(p, weft_op_ints(op, 0).items[region - CASES]);
    print_body(p, op, region, 0);
  }
  weft_print_newline(p, 0);
  weft_print(p, "default");
  print_body(p, op, DEFAULT, 0);
}

static const int64_t *find_repeat(WeftContext *ctx, WeftInts values) {
  WeftMap seen = {weft_scratch_begin(ctx)};
  const int64_t *repeat = NULL;
  WEFT_FOR_EACH (value, values)
    if (!weft_map_add(&seen, WEFT_KEY(*value))) repeat = value;
  weft_scratch_end(ctx, seen.arena);
  return repeat;
}

static WeftStatus verify_switch(WeftOp *op) {
  WeftInts values = weft_op_ints(op, 0);
  if (values.count + CASES != op->num_regions)
    return weft_op_error(op, "has %zu case values, but %u case regions", values.count,
                         op->num_regions - CASES);
  const int64_t *repeat = find_repeat(weft_op_context(op), values);
  return repeat ? weft_op_error(op, "has two cases for %lld", (long long)*repeat)
                : verify_no_arguments(op);
}

// A switch on a constant => the region that it takes
static bool take_known_case(WeftRewriter *rw, WeftOp *op) {
  int64_t value;
  if (!weft_value_constant_int(weft_op_operand(op, 0), &value)) return false;
  weft_rewriter_replace_with_block(rw, op, weft_op_body(op, weft_scf_switch_region(op, value)),
                                   (WeftValues){0});
  return true;
}

const WeftOpDef weft_scf_index_switch_op = {
    .name = "scf.index_switch",
    .doc = "Runs the region whose case equals the index, or else the default.",
    .operands = {{"arg", &weft_only_index}},
    .attrs = {{"cases", &weft_i64_array}},
    .results = ANY_RESULTS,
    .regions = {[DEFAULT] = YIELDING_REGION("defaultRegion", 0),
                [CASES] = {"caseRegions", &weft_scf_yield_op, WEFT_VARIADIC}},
    .traits = WEFT_SINGLE_BLOCK | WEFT_RECURSIVE_EFFECTS | WEFT_YIELDS_RESULTS,
    .parse = parse_switch,
    .print = print_switch,
    .verify = verify_switch,
    .patterns = {take_known_case, CARRIED_PATTERNS},
};
