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
    if (!is_small || !weft_value_has_uses(result) || !make_available(a, op) ||
        !make_available(b, op))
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

// Adjacent ifs whose conditions are each that of the first, or its negation.
typedef struct {
  WeftOp *first, *last;
} Run;

static bool is_opposite(const WeftOp *a, const WeftOp *b) {
  return negated(condition(a)) == condition(b) || negated(condition(b)) == condition(a);
}

static bool joins_run(const WeftOp *first, const WeftOp *op) {
  return weft_op_is(op, &weft_scf_if_op) && !weft_op_has_edges(op) &&
         (condition(op) == condition(first) || is_opposite(first, op));
}

// The region of `op` that runs together with region `side` of the first.
static size_t region_on(Run run, const WeftOp *op, size_t side) {
  return side ^ is_opposite(run.first, op);
}

// Where a later if reads a result of `op`, it reads what `op` yields on the same side.
static void read_yields_directly(WeftRewriter *rw, Run run, WeftOp *op) {
  for (size_t i = 0; i < op->num_results; i++) {
    WEFT_FOR_USES_SAFE (use, weft_op_result(op, i)) {
      const WeftOp *reader = weft_op_ancestor_in(use->user, op->block);
      if (!reader || reader == use->user || weft_op_is_before(run.last, reader)) continue;
      size_t region = weft_op_ancestor_in(use->user, weft_op_body(reader, THEN)) ? THEN : ELSE;
      WeftValue *value = yielded(op, region_on(run, op, region_on(run, reader, region)), i);
      weft_rewriter_set_operand(rw, use->user, weft_use_index(use), value);
    }
  }
}

// Moves one side of each if into that region of `merged`.
static void gather_side(WeftRewriter *rw, Run run, WeftOp *merged, size_t side) {
  WeftBuilder body = weft_scf_body(rw->builder, merged, side);
  WEFT_ARRAY(WeftValue *) values = {rw->scratch};
  for (WeftOp *op = run.first; op != run.last->next; op = op->next) {
    WeftBlock *block = weft_op_body(op, region_on(run, op, side));
    if (!block) continue;
    for (size_t i = 0; i < op->num_results; i++)
      WEFT_PUSH(&values, weft_op_operand(block->last, i));
    weft_rewriter_erase(rw, block->last);
    weft_rewriter_splice(rw, block, (WeftValues){0}, body.block, NULL);
  }
  weft_scf_yield(&body, (WeftValues){values.items, values.count});
}

// if c {a}; if c {b} => if c {a; b}, also where some test !c. It takes a whole run at once, since
// growing one if step by step would take quadratic time.
static bool merge_with_next(WeftRewriter *rw, WeftOp *first) {
  if (weft_op_has_edges(first) || !joins_run(first, first->next)) return false;
  Run run = {first, first};
  while (joins_run(first, run.last->next)) run.last = run.last->next;
  WeftOp *end = run.last->next;
  WEFT_ARRAY(const WeftType *) types = {rw->scratch};
  for (WeftOp *op = first; op != end; op = op->next) {
    read_yields_directly(rw, run, op);
    for (size_t i = 0; i < op->num_results; i++) WEFT_PUSH(&types, weft_op_result_type(op, i));
  }
  WeftOp *merged =
      weft_scf_if(rw->builder, condition(first), (WeftTypes){types.items, types.count}, true);
  gather_side(rw, run, merged, THEN);
  gather_side(rw, run, merged, ELSE);
  WeftValue *const *results = weft_op_result_values(rw->scratch, merged).items;
  for (size_t done = 0; merged->next != end;) {
    WeftValues own = {results + done, merged->next->num_results};
    weft_rewriter_replace_all(rw, merged->next, own);
    done += own.count;
  }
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
    .patterns = {take_known_region, merge_with_next, simplify_regions, CARRIED_PATTERNS,
                 select_results, merge_with_nested},
};

WeftOp *weft_scf_if(WeftBuilder *b, WeftValue *condition, WeftTypes results, bool has_else) {
  WeftOp *op = WEFT_BUILD(b, weft_scf_if_op, .operands = WEFT_VALUES(condition), .types = results);
  weft_region_add_block(weft_op_region(op, THEN), (WeftTypes){0});
  if (has_else) weft_region_add_block(weft_op_region(op, ELSE), (WeftTypes){0});
  return op;
}
