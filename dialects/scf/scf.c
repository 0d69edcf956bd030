// The dialect, scf.yield and scf.execute_region.
#include <weft/dialect/cf.h>
#include <weft/dialect/func.h>

#include "scf/regions.h"

const WeftOpDef weft_scf_yield_op = {
    .name = "scf.yield",
    .doc = "Ends a region, and passes values to the op around it.",
    .operands = {{"results", .flags = WEFT_VARIADIC}},
    .traits = WEFT_PURE | WEFT_TERMINATOR,
    .parents = {&weft_scf_for_op, &weft_scf_if_op, &weft_scf_while_op, &weft_scf_index_switch_op,
                &weft_scf_execute_region_op},
    .format = "attr-dict ($results^ `:` type($results))?",
};

WeftOp *weft_scf_yield(WeftBuilder *b, WeftValues values) {
  return WEFT_BUILD(b, weft_scf_yield_op, .operands = values);
}

enum { NO_INLINE };

// -> types no_inline {...}
static void parse_execute(WeftParser *p) {
  weft_parser_add_result_types(p, 0, weft_parse_arrow_types(p));
  if (weft_parse_optional(p, "no_inline"))
    weft_parser_set_attr(p, NO_INLINE, weft_attr_unit(weft_parser_context(p)));
  weft_parse_region(p, 0);
  weft_parse_attr_dict(p);
}

static void print_execute(WeftPrinter *p, const WeftOp *op) {
  weft_print_arrow_types(p, weft_printer_result_types(p));
  if (weft_op_attr(op, NO_INLINE)) weft_print(p, " no_inline");
  print_body(p, op, 0, 0);
  weft_print_attr_dict(p, 1 << NO_INLINE);
}

static bool has_edges_in_block(const WeftBlock *block) {
  WEFT_FOR_OPS (op, block)
    if (weft_op_has_edges(op)) return true;
  return false;
}

// Turns the region's blocks into blocks of the region around the op, and its yields into branches
// to what follows it.
static void inline_blocks(WeftRewriter *rw, WeftOp *op) {
  WeftBuilder b = *rw->builder;
  WeftBlock *rest = weft_block_split(op);
  b.before = NULL;
  weft_cf_br(&b, weft_op_body(op, 0), (WeftValues){0});
  for (WeftBlock *block; (block = weft_op_body(op, 0));) {
    weft_block_detach(block);
    weft_region_insert(rest->region, rest, block);
    WeftOp *yield = block->last;
    if (!weft_op_is(yield, &weft_scf_yield_op)) continue;
    weft_cf_br(weft_rewriter_before(rw, yield), rest, weft_op_operand_values(rw->scratch, yield));
    weft_rewriter_erase(rw, yield);
  }
  for (size_t i = 0; i < op->num_results; i++)
    weft_block_add_argument(rest, weft_op_result_type(op, i), op->loc);
  weft_rewriter_replace_all(rw, op, weft_block_arguments(rest));
}

// Inlines `first` and the like ops after it. Going from the last, no op is moved by more than one
// split, and a dead op goes while it is still one: as blocks, its loops would stay.
static void inline_all_blocks(WeftRewriter *rw, WeftOp *first) {
  const WeftOp *stop = first->prev;
  WEFT_FOR_OPS_REVERSE (op, first->block) {
    if (op == stop) break;
    weft_rewriter_before(rw, op);
    if (weft_op_is_dead(op))
      weft_rewriter_erase(rw, op);
    else if (weft_op_is(op, &weft_scf_execute_region_op) && !weft_op_attr(op, NO_INLINE))
      inline_blocks(rw, op);
  }
}

static bool inline_region(WeftRewriter *rw, WeftOp *op) {
  WeftBlock *body = weft_op_body(op, 0);
  if (weft_op_attr(op, NO_INLINE)) return false;
  if (!body->next && weft_op_is(body->last, &weft_scf_yield_op)) {
    weft_rewriter_replace_with_block(rw, op, body, (WeftValues){0});
    return true;
  }
  // Splitting a block would lose the order edges that cross the cut.
  const WeftOp *parent = weft_op_parent(op);
  bool takes_blocks = weft_op_is(parent, &weft_func_func_op) || weft_op_is(parent, weft_op_def(op));
  if (!takes_blocks || has_edges_in_block(op->block)) return false;
  inline_all_blocks(rw, op);
  return true;
}

const WeftOpDef weft_scf_execute_region_op = {
    .name = "scf.execute_region",
    .doc = "Runs its region once, which lets several blocks stand where only one may.",
    .attrs = {[NO_INLINE] = {"no_inline", &weft_unit_attr, WEFT_OPTIONAL}},
    .results = ANY_RESULTS,
    .regions = {{"region"}},
    .traits = WEFT_RECURSIVE_EFFECTS | WEFT_YIELDS_RESULTS,
    .parse = parse_execute,
    .print = print_execute,
    .verify = verify_no_arguments,
    .patterns = {inline_region, CARRIED_PATTERNS},
};

const WeftDialectDef weft_scf_dialect = {
    .name = "scf",
    .doc = "Structured control flow: conditions and loops whose bodies are regions.",
    .ops =
        WEFT_OP_LIST(&weft_scf_if_op, &weft_scf_for_op, &weft_scf_while_op, &weft_scf_condition_op,
                     &weft_scf_yield_op, &weft_scf_index_switch_op, &weft_scf_execute_region_op,
                     &weft_scf_parallel_op, &weft_scf_reduce_op, &weft_scf_reduce_return_op,
                     &weft_scf_forall_op, &weft_scf_forall_in_parallel_op),
    .needs = WEFT_DIALECT_LIST(&weft_arith_dialect, &weft_cf_dialect),
};
