#include "scf/regions.h"

enum { THEN = WEFT_IF_THEN, ELSE = WEFT_IF_ELSE };

static WeftValue *condition(const WeftOp *op) { return weft_op_operand(op, 0); }

static WeftValue *yielded(const WeftOp *op, size_t region, size_t index) {
  return weft_op_operand(terminator_of(op, region), index);
}

// %c -> (types) {...} else {...}
static void parse_if(WeftParser *p) {
  weft_parse_operand(p, 0);
  weft_parser_add_result_types(p, 0, weft_parse_arrow_types(p));
  weft_parse_region(p, THEN);
  if (weft_parse_optional(p, "else")) weft_parse_region(p, ELSE);
  weft_parse_attr_dict(p);
}

static void print_if(WeftPrinter *p, const WeftOp *op) {
  weft_print(p, " ");
  weft_print_operands(p, 0);
  print_result_list(p, op);
  print_body(p, op, THEN, 0);
  if (weft_op_body(op, ELSE)) {
    weft_print(p, " else");
    print_body(p, op, ELSE, 0);
  }
  weft_print_attr_dict(p, 0);
}

static WeftStatus verify_if(WeftOp *op) {
  if (op->num_results && !weft_op_body(op, ELSE))
    return weft_op_error(op, "has results, so it needs an else region");
  return verify_no_arguments(op);
}

// c, if `value` is !c; else NULL.
static WeftValue *negated(const WeftValue *value) {
  const WeftOp *xor = weft_value_defined_by(value, &weft_arith_xori_op);
  bool negates = xor && weft_value_constant(weft_op_operand(xor, 1)) ==
                            weft_attr_bool(value->type->context, true);
  return negates ? weft_op_operand(xor, 0) : NULL;
}

// if !c {a} else {b} => if c {b} else {a}
static WeftFold swap_regions(WeftOp *op) {
  WeftValue *plain = negated(condition(op));
  if (!plain || !weft_op_body(op, ELSE)) return (WeftFold){0};
  WeftBlock *first = weft_op_body(op, THEN);
  weft_block_detach(first);
  weft_region_take_blocks(weft_op_region(op, THEN), weft_op_region(op, ELSE));
  weft_region_insert(weft_op_region(op, ELSE), NULL, first);
  weft_op_set_operand(op, 0, plain);
  return (WeftFold){.in_place = true};
}

// if true {a} else {b} => a
static bool take_known_region(WeftRewriter *rw, WeftOp *op) {
  int64_t truth;
  if (!weft_value_constant_int(condition(op), &truth)) return false;
  WeftBlock *taken = weft_op_body(op, truth ? THEN : ELSE);
  if (taken)
    weft_rewriter_replace_with_block(rw, op, taken, (WeftValues){0});
  else
    weft_rewriter_erase(rw, op);
  return true;
}

// A result that both regions take from outside => a select. Tensors and memory stay: the regions
// may give different sizes, and a choice between buffers is control flow to later passes.
static bool select_results(WeftRewriter *rw, WeftOp *op) {
  bool changed = false;
  for (size_t i = 0; i < op->num_results; i++) {
    WeftValue *result = weft_op_result(op, i), *a = yielded(op, THEN, i), *b = yielded(op, ELSE, i);
    bool is_small = weft_type_is_scalar(result->type) || weft_type_is_vector(result->type);
    if (!is_small || !weft_value_has_uses(result) || weft_value_is_inside(a, op) ||
        weft_value_is_inside(b, op))
      continue;
    weft_rewriter_replace_uses(rw, result, weft_arith_select(rw->builder, condition(op), a, b));
    changed = true;
  }
  return changed;
}

// Within the regions the condition is known, and an else that does nothing is not needed.
static bool simplify_regions(WeftRewriter *rw, WeftOp *op) {
  WeftBlock *otherwise = weft_op_body(op, ELSE);
  if (otherwise && does_nothing(otherwise) && !op->num_results) {
    weft_rewriter_erase_block(rw, otherwise);
    return true;
  }
  if (weft_value_has_one_use(condition(op)) || weft_value_constant(condition(op))) return false;
  bool changed = assume_in_region(rw, condition(op), weft_op_region(op, THEN), true);
  return assume_in_region(rw, condition(op), weft_op_region(op, ELSE), false) || changed;
}

// Moves the ops of `block`, which may be NULL, to the end of a region of `op`, and adds what it
// yields to what that does.
static void append_block(WeftRewriter *rw, WeftOp *op, size_t region, WeftBlock *block) {
  if (!block) return;
  WeftBlock *into = weft_op_body(op, region);
  if (!into) {
    weft_block_detach(block);
    weft_region_insert(weft_op_region(op, region), NULL, block);
    return;
  }
  WEFT_ARRAY(WeftValue *) values = {rw->scratch};
  WeftOp *yields[] = {into->last, block->last};
  for (size_t i = 0; i < 2; i++)
    for (size_t j = 0; j < yields[i]->num_operands; j++)
      WEFT_PUSH(&values, weft_op_operand(yields[i], j));
  weft_op_set_operand_group(yields[1], 0, (WeftValues){values.items, values.count});
  weft_rewriter_erase(rw, yields[0]);
  weft_rewriter_splice(rw, block, (WeftValues){0}, into, NULL);
}

// Where `second` reads a result of `first`, it reads what the region that ran before it yields.
static void read_yields_directly(WeftRewriter *rw, WeftOp *first, WeftOp *second, bool opposite) {
  for (size_t i = 0; i < first->num_results; i++) {
    WEFT_FOR_USES_SAFE (use, weft_op_result(first, i)) {
      for (size_t region = THEN; region <= ELSE; region++) {
        const WeftBlock *block = weft_op_body(second, region);
        if (block && weft_op_ancestor_in(use->user, block))
          weft_rewriter_set_operand(rw, use->user, weft_use_index(use),
                                    yielded(first, region ^ opposite, i));
      }
    }
  }
}

// if c {a}; if c {b} => if c {a; b}, also where one of them tests !c
static bool merge_with_previous(WeftRewriter *rw, WeftOp *op) {
  WeftOp *first = op->prev;
  if (!weft_op_is(first, &weft_scf_if_op) || weft_op_has_edges(first) || weft_op_has_edges(op))
    return false;
  bool opposite =
      negated(condition(op)) == condition(first) || negated(condition(first)) == condition(op);
  if (!opposite && condition(op) != condition(first)) return false;
  read_yields_directly(rw, first, op, opposite);

  size_t count = first->num_results + op->num_results;
  const WeftType **types = WEFT_NEW_ARRAY(rw->scratch, const WeftType *, count);
  for (size_t i = 0; i < count; i++)
    types[i] = i < first->num_results ? weft_op_result_type(first, i)
                                      : weft_op_result_type(op, i - first->num_results);
  WeftOpSpec spec = {.operands = WEFT_VALUES(condition(first)), .types = {types, count}};
  WeftOp *both = build_with_regions_of(rw, first, &spec);
  for (size_t region = THEN; region <= ELSE; region++)
    append_block(rw, both, region ^ opposite, weft_op_body(op, region));

  WeftValues results = weft_op_result_values(rw->scratch, both);
  size_t split = first->num_results;
  weft_rewriter_replace_all(rw, op, (WeftValues){results.items + split, count - split});
  weft_rewriter_replace_all(rw, first, (WeftValues){results.items, split});
  return true;
}

// if a { if b {x} } => if a & b {x}, where both fall back on the same values
static bool merge_with_nested(WeftRewriter *rw, WeftOp *op) {
  WeftBlock *body = weft_op_body(op, THEN);
  WeftOp *inner = body->first;
  if (!weft_op_is(inner, &weft_scf_if_op) || inner->next != body->last ||
      !does_nothing(weft_op_body(op, ELSE)) || !does_nothing(weft_op_body(inner, ELSE)))
    return false;
  for (size_t i = 0; i < op->num_results; i++) {
    const WeftValue *value = yielded(op, THEN, i);
    if (weft_value_op(value) != inner || yielded(inner, ELSE, value->index) != yielded(op, ELSE, i))
      return false;
  }
  weft_rewriter_set_operand(rw, op, 0,
                            weft_arith_andi(rw->builder, condition(op), condition(inner)));
  weft_rewriter_before(rw, inner);
  weft_rewriter_replace_with_block(rw, inner, weft_op_body(inner, THEN), (WeftValues){0});
  return true;
}

const WeftOpDef weft_scf_if_op = {
    .name = "scf.if",
    .doc = "Runs one of two regions, and gives what that yields.",
    .operands = {{"condition", &weft_only_i1}},
    .results = ANY_RESULTS,
    .regions = {[THEN] = YIELDING_REGION("thenRegion", 0),
                [ELSE] = YIELDING_REGION("elseRegion", WEFT_OPTIONAL)},
    .traits = WEFT_SINGLE_BLOCK | WEFT_RECURSIVE_EFFECTS | WEFT_YIELDS_RESULTS,
    .parse = parse_if,
    .print = print_if,
    .verify = verify_if,
    .fold = swap_regions,
    .patterns = {take_known_region, simplify_regions, CARRIED_PATTERNS, select_results,
                 merge_with_previous, merge_with_nested},
};

WeftOp *weft_scf_if(WeftBuilder *b, WeftValue *condition, WeftTypes results, bool has_else) {
  WeftOp *op = WEFT_BUILD(b, weft_scf_if_op, .operands = WEFT_VALUES(condition), .types = results);
  weft_region_add_block(weft_op_region(op, THEN), (WeftTypes){0});
  if (has_else) weft_region_add_block(weft_op_region(op, ELSE), (WeftTypes){0});
  return op;
}
