// scf.forall and its terminator.
#include "scf/grid.h"

// (4, %n)
static void parse_bounds(WeftParser *p, unsigned field, size_t rank) {
  const char *position = weft_parser_position(p);
  WEFT_ARRAY(int64_t) constants = {weft_parser_scratch(p)};
  while (weft_parse_item(p, "()", constants.count))
    WEFT_PUSH(&constants, weft_parse_mixed_entry(p, field));
  if (constants.count != rank) weft_parser_fail(p, position, "expected %zu entries", rank);
  weft_parser_set_attr(p, field,
                       weft_attr_ints(weft_parser_context(p), weft_ints(constants.items, rank)));
}

static const WeftAttr *repeated(WeftContext *ctx, int64_t value, size_t count) {
  WeftArena *scratch = weft_scratch_begin(ctx);
  int64_t *values = WEFT_NEW_ARRAY(scratch, int64_t, count);
  for (size_t i = 0; i < count; i++) values[i] = value;
  const WeftAttr *attr = weft_attr_ints(ctx, weft_ints(values, count));
  weft_scratch_end(ctx, scratch);
  return attr;
}

// Text may leave out a terminator whose region is empty.
static void ensure_terminator(WeftParser *p, WeftRegion *region) {
  WeftContext *ctx = weft_parser_context(p);
  if (!region->first) weft_region_insert(region, NULL, weft_block_create(ctx));
  if (weft_block_terminator(region->last)) return;
  WeftBuilder b = {ctx, region->last};
  WeftOp *end = WEFT_BUILD(&b, weft_scf_forall_in_parallel_op, .num_regions = 1);
  weft_region_add_block(weft_op_region(end, 0), (WeftTypes){0});
}

// (%i) = (0) to (%n) step (1) shared_outs(%a = %x) -> (types) {...}, or (%i) in (%n) ...
static void parse_forall(WeftParser *p) {
  size_t rank = parse_indices(p);
  if (weft_parse_optional(p, "in")) {
    parse_bounds(p, WEFT_FOR_UPPER, rank);
    weft_parser_set_attr(p, WEFT_FOR_LOWER, repeated(weft_parser_context(p), 0, rank));
    weft_parser_set_attr(p, WEFT_FOR_STEP, repeated(weft_parser_context(p), 1, rank));
  } else {
    for (unsigned field = 0; field < BOUNDS; field++) {
      weft_parse_literal(p, bound_keywords[field]);
      parse_bounds(p, field, rank);
    }
  }
  if (weft_parse_optional(p, "shared_outs")) {
    WeftTypes types = parse_carried(p);
    weft_parser_add_operand_types(p, WEFT_FOR_INITS, types);
    weft_parser_add_argument_types(p, types);
  }
  ensure_terminator(p, weft_parse_region(p, 0));
  weft_parse_attr_dict(p);
}

static void print_forall(WeftPrinter *p, const WeftOp *op) {
  WeftContext *ctx = weft_op_context(op);
  size_t rank = weft_op_ints(op, WEFT_FOR_UPPER).count;
  bool is_plain = weft_op_attr(op, WEFT_FOR_LOWER) == repeated(ctx, 0, rank) &&
                  weft_op_attr(op, WEFT_FOR_STEP) == repeated(ctx, 1, rank);
  print_indices(p, op, rank);
  WeftArena *scratch = weft_scratch_begin(ctx);
  for (unsigned field = 0; field < BOUNDS; field++) {
    if (is_plain && field != WEFT_FOR_UPPER) continue;
    print_word(p, is_plain ? "in" : bound_keywords[field]);
    print_bounds(p, weft_scf_grid_bounds(scratch, op, field));
  }
  weft_scratch_end(ctx, scratch);
  print_carried(p, op, " shared_outs");
  print_body(p, op, 0, WEFT_HIDE_ARGUMENTS);
  weft_print_attr_dict(p, (1 << BOUNDS) - 1);
}

static WeftStatus verify_bounds(WeftOp *op, unsigned field, size_t rank) {
  WeftInts constants = weft_op_ints(op, field);
  size_t num_dynamic = 0;
  WEFT_FOR_EACH (constant, constants) num_dynamic += *constant == WEFT_DYNAMIC;
  if (constants.count == rank && num_dynamic == weft_op_operand_group(op, field).count)
    return WEFT_OK;
  return weft_op_error(op, "%s needs %zu entries, and an operand for each that is dynamic",
                       weft_op_def(op)->attrs[field].name, rank);
}

static WeftStatus verify_mapping(WeftOp *op, size_t rank) {
  const WeftAttr *mapping = weft_op_attr(op, MAPPING);
  if (!mapping || !mapping->elements.count) return WEFT_OK;
  bool fits = mapping->elements.count == rank;
  WEFT_FOR_EACH (entry, mapping->elements)
    fits &= (*entry)->kind == WEFT_ATTR_OPAQUE || (*entry)->kind == WEFT_ATTR_CUSTOM;
  return fits ? WEFT_OK
              : weft_op_error(op, "the mapping needs a dialect's attribute for each of %zu axes",
                              rank);
}

static WeftStatus verify_forall(WeftOp *op) {
  size_t rank = weft_op_ints(op, WEFT_FOR_LOWER).count;
  for (unsigned field = 0; field < BOUNDS; field++) WEFT_TRY(verify_bounds(op, field, rank));
  WEFT_TRY(verify_mapping(op, rank));
  return verify_loop(op, rank, weft_type_index(weft_op_context(op)), true);
}

// An output that the body never mentions stays as it was.
static bool forward_untouched(WeftRewriter *rw, WeftOp *op) {
  WeftUses outputs = weft_op_operand_group(op, WEFT_FOR_INITS);
  const WeftBlock *body = weft_op_body(op, 0);
  bool changed = false;
  for (size_t i = 0; i < outputs.count; i++) {
    const WeftValue *shared = weft_block_argument(body, body->num_arguments - outputs.count + i);
    if (weft_value_has_uses(shared) || !weft_value_has_uses(weft_op_result(op, i))) continue;
    weft_rewriter_replace_uses(rw, weft_op_result(op, i), outputs.items[i].value);
    changed = true;
  }
  return changed;
}

const WeftOpDef weft_scf_forall_op = {
    .name = "scf.forall",
    .doc =
        "Runs its body as one thread for each point of a grid. The threads share output tensors.",
    .operands = {[WEFT_FOR_LOWER] = {"dynamicLowerBound", &weft_only_index, WEFT_VARIADIC},
                 [WEFT_FOR_UPPER] = {"dynamicUpperBound", &weft_only_index, WEFT_VARIADIC},
                 [WEFT_FOR_STEP] = {"dynamicStep", &weft_only_index, WEFT_VARIADIC},
                 [WEFT_FOR_INITS] = {"outputs", &weft_any_tensor, WEFT_VARIADIC}},
    .attrs = {[WEFT_FOR_LOWER] = {"staticLowerBound", &weft_i64_array},
              [WEFT_FOR_UPPER] = {"staticUpperBound", &weft_i64_array},
              [WEFT_FOR_STEP] = {"staticStep", &weft_i64_array},
              [MAPPING] = {"mapping", &weft_array_attr, WEFT_OPTIONAL}},
    .results = ANY_RESULTS,
    .regions = {{"region", &weft_scf_forall_in_parallel_op}},
    .traits = WEFT_SINGLE_BLOCK | WEFT_RECURSIVE_EFFECTS,
    .parse = parse_forall,
    .print = print_forall,
    .verify = verify_forall,
    .patterns = {simplify_grid, forward_untouched},
};

// The ops that belong here, such as tensor.parallel_insert_slice, are none that weft defines.
static WeftStatus verify_in_parallel(WeftOp *op) {
  WEFT_FOR_OPS (inner, weft_op_body(op, 0))
    if (weft_op_is_registered(inner))
      return weft_op_error(op, "may only update shared outputs, which '%s' does not",
                           weft_op_name(inner));
  return verify_no_arguments(op);
}

const WeftOpDef weft_scf_forall_in_parallel_op = {
    .name = "scf.forall.in_parallel",
    .doc = "Ends the body of scf.forall, and holds the ops that update its shared outputs.",
    .regions = {{"region"}},
    .traits = WEFT_TERMINATOR | WEFT_RECURSIVE_EFFECTS | WEFT_SINGLE_BLOCK | WEFT_NO_TERMINATOR |
              WEFT_GRAPH_REGIONS,
    .parents = {&weft_scf_forall_op},
    .format = "$region attr-dict",
    .verify = verify_in_parallel,
};
