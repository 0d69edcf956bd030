// scf.parallel and its reductions.
#include "scf/grid.h"

// (%a, %b); returns how many
static size_t parse_operand_list(WeftParser *p, unsigned field) {
  weft_parse_literal(p, "(");
  size_t count = weft_parse_operands(p, field);
  weft_parse_literal(p, ")");
  return count;
}

static void print_operand_list(WeftPrinter *p, const char *keyword, unsigned field) {
  print_word(p, keyword);
  weft_print(p, "(");
  weft_print_operands(p, field);
  weft_print(p, ")");
}

// (%i) = (%lower) to (%upper) step (%step) init (%x) -> types {...}
static void parse_parallel(WeftParser *p) {
  size_t rank = parse_indices(p);
  for (unsigned field = 0; field < BOUNDS; field++) {
    weft_parse_literal(p, bound_keywords[field]);
    const char *position = weft_parser_position(p);
    if (parse_operand_list(p, field) != rank)
      weft_parser_fail(p, position, "expected %zu values", rank);
  }
  if (weft_parse_optional(p, "init")) parse_operand_list(p, WEFT_FOR_INITS);
  WeftTypes types = weft_parse_arrow_types(p);
  weft_parser_add_result_types(p, 0, types);
  weft_parse_region(p, 0);
  weft_parser_add_operand_types(p, WEFT_FOR_INITS, types); // only now, as in scf.for
  weft_parse_attr_dict(p);
}

static void print_parallel(WeftPrinter *p, const WeftOp *op) {
  print_indices(p, op, weft_op_body(op, 0)->num_arguments);
  for (unsigned field = 0; field < BOUNDS; field++)
    print_operand_list(p, bound_keywords[field], field);
  if (op->num_results) print_operand_list(p, "init", WEFT_FOR_INITS);
  weft_print_arrow_types(p, weft_printer_result_types(p));
  print_body(p, op, 0, WEFT_HIDE_ARGUMENTS);
  weft_print_attr_dict(p, 0);
}

static WeftStatus verify_contributions(const WeftOp *op, const WeftOp *reduce) {
  if (reduce->num_regions != op->num_results)
    return weft_op_error(op, "has %u results, but %u reductions", op->num_results,
                         reduce->num_regions);
  for (size_t i = 0; i < WEFT_MIN(op->num_results, reduce->num_operands); i++)
    if (weft_op_operand_type(reduce, i) != weft_op_result_type(op, i))
      return weft_op_error(reduce, "operand #%zu is %s, but the loop gives %s", i,
                           weft_type_text(weft_op_operand_type(reduce, i)),
                           weft_type_text(weft_op_result_type(op, i)));
  return WEFT_OK;
}

static WeftStatus verify_parallel(WeftOp *op) {
  WeftUses steps = weft_op_operand_group(op, WEFT_FOR_STEP);
  if (!steps.count || weft_op_operand_group(op, WEFT_FOR_LOWER).count != steps.count ||
      weft_op_operand_group(op, WEFT_FOR_UPPER).count != steps.count)
    return weft_op_error(op, "needs at least one axis, and two bounds and a step for each");
  WEFT_FOR_EACH (use, steps) {
    int64_t step;
    if (weft_value_constant_int(use->value, &step) && step <= 0)
      return weft_op_error(op, "steps must be positive, but one is %lld", (long long)step);
  }
  const WeftOp *reduce = terminator_of(op, 0);
  if (weft_op_is(reduce, &weft_scf_reduce_op)) WEFT_TRY(verify_contributions(op, reduce));
  return verify_loop(op, steps.count, weft_type_index(weft_op_context(op)), false);
}

const WeftOpDef weft_scf_parallel_op = {
    .name = "scf.parallel",
    .doc = "Runs its body for each point of a grid, in any order or at once, and reduces what the "
           "runs contribute.",
    .operands = {[WEFT_FOR_LOWER] = {"lowerBound", &weft_only_index, WEFT_VARIADIC},
                 [WEFT_FOR_UPPER] = {"upperBound", &weft_only_index, WEFT_VARIADIC},
                 [WEFT_FOR_STEP] = {"step", &weft_only_index, WEFT_VARIADIC},
                 [WEFT_FOR_INITS] = {"initVals", .flags = WEFT_VARIADIC}},
    .results = ANY_RESULTS,
    .regions = {{"region", &weft_scf_reduce_op, WEFT_IMPLICIT_TERMINATOR}},
    .traits = WEFT_SINGLE_BLOCK | WEFT_RECURSIVE_EFFECTS,
    .parse = parse_parallel,
    .print = print_parallel,
    .verify = verify_parallel,
    .patterns = {simplify_grid, merge_nested_grids},
};

static WeftStatus verify_reduce(WeftOp *op) {
  if (op->num_regions != op->num_operands)
    return weft_op_error(op, "has %u operands, but %u regions", op->num_operands, op->num_regions);
  for (size_t i = 0; i < op->num_regions; i++) {
    WeftValues arguments = weft_block_arguments(weft_op_body(op, i));
    const WeftType *type = weft_op_operand_type(op, i);
    if (arguments.count != 2 || arguments.items[0]->type != type ||
        arguments.items[1]->type != type)
      return weft_op_error(op, "region #%zu must take two arguments of type %s", i,
                           weft_type_text(type));
  }
  return WEFT_OK;
}

const WeftOpDef weft_scf_reduce_op = {
    .name = "scf.reduce",
    .doc = "Ends the body of scf.parallel. Each region combines two values of one reduction, to "
           "which the matching operand contributes.",
    .operands = {{"operands", .flags = WEFT_VARIADIC}},
    .regions = {{"reductions", &weft_scf_reduce_return_op, WEFT_VARIADIC}},
    .traits = WEFT_TERMINATOR | WEFT_SINGLE_BLOCK | WEFT_RECURSIVE_EFFECTS,
    .parents = {&weft_scf_parallel_op},
    .format = "(`(` $operands^ `:` type($operands) `)`)? $reductions attr-dict",
    .verify_regions = verify_reduce,
};

static WeftStatus verify_reduce_return(WeftOp *op) {
  if (!op->block->num_arguments) return WEFT_OK; // which scf.reduce reports
  const WeftType *type = weft_block_argument(op->block, 0)->type;
  if (weft_op_operand_type(op, 0) == type) return WEFT_OK;
  return weft_op_error(op, "gives %s, but the reduction is of %s",
                       weft_type_text(weft_op_operand_type(op, 0)), weft_type_text(type));
}

const WeftOpDef weft_scf_reduce_return_op = {
    .name = "scf.reduce.return",
    .doc = "Gives the combination of a reduction's two values.",
    .operands = {{"result"}},
    .traits = WEFT_PURE | WEFT_TERMINATOR,
    .parents = {&weft_scf_reduce_op},
    .format = "$result attr-dict `:` type($result)",
    .verify = verify_reduce_return,
};
