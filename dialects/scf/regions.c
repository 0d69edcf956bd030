#include "scf/regions.h"

void print_body(WeftPrinter *p, const WeftOp *op, size_t region, unsigned flags) {
  weft_print(p, " ");
  weft_print_region(p, weft_op_region(op, region), flags);
}

void print_result_list(WeftPrinter *p, const WeftOp *op) {
  if (!op->num_results) return;
  weft_print(p, " -> (");
  weft_print_result_types(p, 0);
  weft_print(p, ")");
}

void print_word(WeftPrinter *p, const char *word) {
  weft_print(p, " ");
  weft_print(p, word);
  weft_print(p, " ");
}

WeftTypes parse_carried(WeftParser *p) {
  size_t count = weft_parse_assignments(p, WEFT_FOR_INITS);
  WeftTypes types = weft_parse_arrow_types(p);
  if (types.count != count)
    weft_parser_fail(p, NULL, "the loop carries %zu values, but has %zu results", count,
                     types.count);
  weft_parser_add_result_types(p, 0, types);
  return types;
}

void print_carried(WeftPrinter *p, const WeftOp *op, const char *keyword) {
  if (!op->num_results) return;
  const WeftBlock *body = weft_op_body(op, 0);
  weft_print(p, keyword);
  weft_print_assignments(p, body, body->num_arguments - op->num_results, WEFT_FOR_INITS);
  print_result_list(p, op);
}

WeftStatus verify_no_arguments(WeftOp *op) {
  for (size_t i = 0; i < op->num_regions; i++)
    if (weft_op_body(op, i) && weft_op_body(op, i)->num_arguments)
      return weft_op_error(op, "region #%zu cannot have arguments", i);
  return WEFT_OK;
}

static WeftStatus expect_type(WeftOp *op, const char *noun, const WeftValue *value,
                              const WeftType *type) {
  if (value->type == type) return WEFT_OK;
  return weft_op_error(op, "%s #%u must be %s, but is %s", noun, value->index, weft_type_text(type),
                       weft_type_text(value->type));
}

WeftStatus verify_loop(WeftOp *op, size_t num_indices, const WeftType *index_type,
                       bool passes_inits) {
  WeftUses inits = weft_op_operand_group(op, WEFT_FOR_INITS);
  WeftValues arguments = weft_block_arguments(weft_op_body(op, 0));
  size_t expected = num_indices + (passes_inits ? inits.count : 0);
  if (op->num_results != inits.count)
    return weft_op_error(op, "has %zu initial values, but %u results", inits.count,
                         op->num_results);
  if (arguments.count != expected)
    return weft_op_error(op, "its body must have %zu arguments, but has %zu", expected,
                         arguments.count);
  for (size_t i = 0; i < arguments.count; i++)
    WEFT_TRY(expect_type(op, "argument", arguments.items[i],
                         i < num_indices ? index_type : inits.items[i - num_indices].value->type));
  for (size_t i = 0; i < inits.count; i++)
    WEFT_TRY(expect_type(op, "result", weft_op_result(op, i), inits.items[i].value->type));
  return WEFT_OK;
}

WeftOp *build_with_regions_of(WeftRewriter *rw, WeftOp *op, const WeftOpSpec *spec) {
  WeftOp *heir = weft_build(rw->builder, weft_op_def(op), spec);
  for (size_t i = 0; i < op->num_regions; i++)
    weft_region_take_blocks(weft_op_region(heir, i), weft_op_region(op, i));
  return heir;
}

bool make_available(WeftValue *value, WeftOp *op) {
  if (!weft_value_is_inside(value, op)) return true;
  if (!weft_value_constant(value) || weft_op_has_edges(weft_value_op(value))) return false;
  weft_op_move_before(weft_value_op(value), op);
  return true;
}

static bool assume_in_op(WeftRewriter *rw, WeftValue *value, WeftOp *op, bool truth) {
  bool changed = false;
  for (size_t i = 0; i < op->num_operands; i++) {
    if (weft_op_operand(op, i) != value) continue;
    weft_rewriter_set_operand(rw, op, i, weft_arith_bool_constant(rw->builder, truth));
    changed = true;
  }
  return changed;
}

// Walks the region rather than the uses, of which one flag for many ops would have too many.
bool assume_in_region(WeftRewriter *rw, WeftValue *value, WeftRegion *region, bool truth) {
  bool changed = false;
  WEFT_FOR_BLOCKS (block, region) {
    WEFT_FOR_OPS (op, block) {
      changed |= assume_in_op(rw, value, op, truth);
      WEFT_FOR_NESTED_OPS (nested, op) changed |= assume_in_op(rw, value, nested, truth);
    }
  }
  return changed;
}
