#include "steps.h"

#include <weft/dialect/cf.h>
#include <weft/dialect/func.h>

static size_t count_symbols(const WeftOp *op) { return op->block && weft_symbol_attr(op); }

static size_t count_plain_ops(const WeftOp *op) {
  if (!op->block || weft_symbol_attr(op) || weft_op_has_trait(op, WEFT_TERMINATOR)) return 0;
  return !weft_op_has_trait(op, WEFT_CONSTANT) || !weft_op_has_uses(op);
}

static WeftValue *find_of_type(WeftValues values, const WeftType *type) {
  WEFT_FOR_EACH (value, values)
    if ((*value)->type == type) return *value;
  return NULL;
}

// An operand, an argument or a zero that can take the place of a result; NULL if there is none.
static WeftValue *find_stand_in(WeftRewriter *rw, WeftOp *op, const WeftType *type) {
  WeftValue *value = find_of_type(weft_op_operand_values(rw->scratch, op), type);
  for (const WeftOp *it = op;
       !value && it->block && (it == op || !weft_op_has_trait(it, WEFT_ISOLATED));
       it = weft_op_parent(it))
    value = find_of_type(weft_block_arguments(it->block->region->first), type);
  if (value) return value;
  bool can_be_zero = weft_type_is_scalar(weft_type_element(type)) && !weft_type_is_memref(type) &&
                     (!weft_type_is_shaped(type) || weft_type_is_static(type));
  return can_be_zero
             ? weft_build_constant(weft_rewriter_before(rw, op), weft_attr_from_bits(type, 0), type)
             : NULL;
}

static void remove_op(WeftRewriter *rw, WeftOp *op, WEFT_UNUSED size_t change) {
  WEFT_FOR_EACH (result, weft_op_results(op)) {
    WeftValue *stand_in = weft_value_has_uses(result) ? find_stand_in(rw, op, result->type) : NULL;
    if (stand_in) weft_rewriter_replace_uses(rw, result, stand_in);
  }
  if (!weft_op_has_uses(op)) weft_rewriter_erase(rw, op);
}

static size_t count_regions(const WeftOp *op) {
  return weft_op_has_flows(op) ? op->num_regions : 0;
}

// Runs one region once, in the place of its op.
static void unwrap_region(WeftRewriter *rw, WeftOp *op, size_t region) {
  WeftBlock *body = weft_op_body(op, region);
  if (!body || body->next || !body->last || body->last->num_operands != op->num_results) return;
  WeftValue **arguments = WEFT_NEW_ARRAY(rw->scratch, WeftValue *, body->num_arguments);
  for (size_t i = 0; i < body->num_arguments; i++)
    if (!(arguments[i] = find_stand_in(rw, op, weft_block_argument(body, i)->type))) return;
  weft_rewriter_replace_with_block(rw, op, body, (WeftValues){arguments, body->num_arguments});
}

static size_t count_branches(const WeftOp *op) {
  return op->num_successors > 1 ? op->num_successors : 0;
}

static void take_branch(WeftRewriter *rw, WeftOp *op, size_t successor) {
  const WeftUses *operands = weft_op_successor_operands(rw->scratch, op);
  if (!operands) return;
  weft_cf_br(weft_rewriter_before(rw, op), weft_op_successor(op, successor),
             weft_uses_values(rw->scratch, operands[successor]));
  weft_rewriter_erase(rw, op);
}

// The return of a function with one block, or NULL.
static WeftOp *only_return(const WeftOp *op) {
  const WeftBlock *body = weft_op_is(op, &weft_func_func_op) ? weft_func_body(op) : NULL;
  return body && !body->next && weft_op_is(body->last, &weft_func_return_op) ? body->last : NULL;
}

static void update_signature(WeftRewriter *rw, WeftOp *func) {
  WeftTypes inputs = weft_values_types(rw->scratch, weft_block_arguments(weft_func_body(func)));
  weft_func_set_type(
      func,
      weft_type_function(rw->ctx, inputs, weft_op_operand_types(rw->scratch, only_return(func))));
}

static void drop_entry(WeftRewriter *rw, WeftOp *func, unsigned field, size_t index) {
  const WeftAttr *list = weft_op_attr(func, field);
  if (!list) return;
  WEFT_ARRAY(const WeftAttr *) kept = {rw->scratch};
  for (size_t i = 0; i < list->elements.count; i++)
    if (i != index) WEFT_PUSH(&kept, list->elements.items[i]);
  weft_op_set_attr(func, field, weft_attr_array(rw->ctx, (WeftAttrs){kept.items, kept.count}));
}

static size_t count_results(const WeftOp *op) {
  return only_return(op) ? only_return(op)->num_operands : 0;
}

static void drop_result(WeftRewriter *rw, WeftOp *func, size_t index) {
  WeftOp *exit = only_return(func);
  WEFT_ARRAY(WeftValue *) kept = {rw->scratch};
  for (size_t i = 0; i < exit->num_operands; i++)
    if (i != index) WEFT_PUSH(&kept, weft_op_operand(exit, i));
  weft_op_set_operand_group(exit, 0, (WeftValues){kept.items, kept.count});
  drop_entry(rw, func, WEFT_FUNC_RESULT_ATTRS, index);
  update_signature(rw, func);
}

// Returns an op's operand in the place of its result, whatever the types.
static void return_earlier(WeftRewriter *rw, WeftOp *func, size_t index) {
  WeftOp *exit = only_return(func), *producer = weft_value_op(weft_op_operand(exit, index));
  if (!producer || !producer->num_operands) return;
  weft_op_set_operand(exit, index, weft_op_operand(producer, 0));
  if (!weft_op_has_uses(producer)) weft_rewriter_erase(rw, producer);
  update_signature(rw, func);
}

static size_t count_arguments(const WeftOp *op) {
  return only_return(op) ? weft_func_body(op)->num_arguments : 0;
}

static void drop_argument(WeftRewriter *rw, WeftOp *func, size_t index) {
  if (weft_value_has_uses(weft_block_argument(weft_func_body(func), index))) return;
  weft_block_erase_argument(weft_func_body(func), index);
  drop_entry(rw, func, WEFT_FUNC_ARG_ATTRS, index);
  update_signature(rw, func);
}

static size_t count_ops_in_functions(const WeftOp *op) {
  return count_plain_ops(op) && op->num_results && only_return(weft_op_parent(op));
}

// Makes the op's results arguments of its function.
static void take_as_arguments(WeftRewriter *rw, WeftOp *op, WEFT_UNUSED size_t change) {
  WeftOp *func = weft_op_parent(op);
  WEFT_FOR_EACH (result, weft_op_results(op))
    weft_rewriter_replace_uses(rw, result,
                               weft_block_add_argument(op->block, result->type, op->loc));
  weft_rewriter_erase(rw, op);
  weft_op_set_attr(func, WEFT_FUNC_ARG_ATTRS, NULL);
  update_signature(rw, func);
}

static size_t count_edges(const WeftOp *op) { return weft_op_edges_in(op) != NULL; }

static void drop_edges(WEFT_UNUSED WeftRewriter *rw, WeftOp *op, WEFT_UNUSED size_t change) {
  WEFT_FOR_PREDECESSORS (predecessor, op) weft_edge_remove(predecessor, op);
}

static size_t count_extra_attrs(const WeftOp *op) {
  return op->extra_attrs ? op->extra_attrs->dict.count : 0;
}

static void drop_extra_attr(WEFT_UNUSED WeftRewriter *rw, WeftOp *op, size_t index) {
  weft_op_set_extra_attrs(
      op, weft_attr_dict_with(op->extra_attrs, op->extra_attrs->dict.items[index].name, NULL));
}

const Step steps[] = {
    {count_symbols, remove_op},
    {count_results, drop_result},
    {count_plain_ops, remove_op},
    {count_regions, unwrap_region},
    {count_branches, take_branch},
    {count_results, return_earlier},
    {count_ops_in_functions, take_as_arguments},
    {count_arguments, drop_argument},
    {count_edges, drop_edges},
    {count_extra_attrs, drop_extra_attr},
    {0},
};
