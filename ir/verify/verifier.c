// The walk of the verifier, and the rules of structure that hold for all ops.
#include "core/rules.h"

#include <weft/ir.h>

// Below so many isolated ops in a block, threads cost more than they save.
enum { MIN_PARALLEL_OPS = 8 };

typedef struct {
  WeftDominance dominance;
  bool has_late_checks; // of symbols or of uses, which need all IR to be sound
} Verifier;

static WeftStatus verify_op(Verifier *v, WeftOp *op);

static WeftStatus check_isolation(const WeftOp *op, size_t index, const WeftRegion *home) {
  for (const WeftOp *it = op; it && it->block && it->block->region != home;) {
    it = weft_op_parent(it);
    if (!it || !weft_op_has_trait(it, WEFT_ISOLATED)) continue;
    weft_op_error(op, "operand #%zu is defined outside an isolated region", index);
    weft_op_note(it, "'%s' isolates it", weft_op_name(it));
    return WEFT_FAILED;
  }
  return WEFT_OK;
}

// As in MLIR, code that cannot be reached may use any value of its scope.
static bool is_unreachable(Verifier *v, const WeftOp *op, const WeftRegion *home) {
  while (op && op->block && op->block->region != home) op = weft_op_parent(op);
  return op && op->block && !weft_block_is_reachable(&v->dominance, op->block);
}

static WeftStatus check_distant_operand(Verifier *v, const WeftOp *op, size_t index) {
  const WeftValue *value = weft_op_operand(op, index);
  const WeftBlock *home = weft_value_block(value);
  if (!home) return weft_op_error(op, "operand #%zu was erased, or is defined in no block", index);
  if (weft_value_dominates(&v->dominance, value, op) || is_unreachable(v, op, home->region))
    return check_isolation(op, index, home->region);
  weft_error(weft_op_context(op), op->loc, "operand #%zu does not dominate this use", index);
  weft_report(weft_op_context(op), WEFT_NOTE, weft_value_loc(value), "operand defined here");
  return WEFT_FAILED;
}

static WeftStatus check_operands(Verifier *v, const WeftOp *op) {
  for (size_t i = 0; i < op->num_operands; i++) {
    const WeftValue *value = weft_op_operand(op, i);
    if (!value) return weft_op_error(op, "operand #%zu is missing", i);
    bool is_earlier_in_block =
        weft_value_block(value) == op->block &&
        (value->is_argument || weft_value_op(value)->position < op->position);
    if (!is_earlier_in_block && op->block) WEFT_TRY(check_distant_operand(v, op, i));
  }
  return WEFT_OK;
}

static WeftStatus check_edges(const WeftOp *op) {
  WEFT_FOR_PREDECESSORS (predecessor, op) {
    if (predecessor->block == op->block && weft_op_is_before(predecessor, op)) continue;
    weft_op_error(op, "is ordered after an op that does not precede it in its block");
    weft_op_note(predecessor, "that is this '%s'", weft_op_name(predecessor));
    return WEFT_FAILED;
  }
  WEFT_FOR_SUCCESSORS (successor, op)
    if (successor->block != op->block)
      return weft_op_error(op, "is ordered before an op outside its block");
  return WEFT_OK;
}

static WeftStatus check_successor_operands(const WeftOp *op, size_t successor, WeftUses operands) {
  const WeftBlock *target = weft_op_successor(op, successor);
  if (operands.count != target->num_arguments)
    return weft_op_error(op, "passes %zu values to successor #%zu, which takes %u", operands.count,
                         successor, target->num_arguments);
  for (size_t i = 0; i < operands.count; i++)
    if (operands.items[i].value->type != target->arguments[i]->type)
      return weft_op_error(op, "passes %s as argument #%zu of successor #%zu, which takes %s",
                           weft_type_text(operands.items[i].value->type), i, successor,
                           weft_type_text(target->arguments[i]->type));
  return WEFT_OK;
}

static WeftStatus check_successors(Verifier *v, const WeftOp *op) {
  const WeftUses *operands = weft_op_successor_operands(v->dominance.nodes.arena, op);
  for (size_t i = 0; operands && i < op->num_successors; i++)
    WEFT_TRY(check_successor_operands(op, i, operands[i]));
  return WEFT_OK;
}

static WeftStatus check_placement(const WeftOp *op) {
  if (op->next && (op->num_successors || weft_op_has_trait(op, WEFT_TERMINATOR)))
    return weft_op_error(op, "must be the last operation in its block");
  for (size_t i = 0; i < op->num_successors; i++) {
    const WeftBlock *target = weft_op_successor(op, i);
    if (!target || !op->block || target->region != op->block->region)
      return weft_op_error(op, "successor #%zu is not a block of the same region", i);
  }
  return WEFT_OK;
}

static bool needs_terminator(const WeftBlock *block) {
  const WeftOp *parent = weft_block_parent(block);
  if (block->prev || block->next) return true;
  return weft_op_is_registered(parent) && !weft_op_has_trait(parent, WEFT_NO_TERMINATOR);
}

static WeftStatus check_block_ends(const WeftBlock *block) {
  const WeftOp *parent = weft_block_parent(block), *last = block->last;
  if (!needs_terminator(block)) return WEFT_OK;
  if (!last) return weft_op_error(parent, "has an empty block, which needs a terminator");
  if (weft_op_is_registered(last) && !weft_op_has_trait(last, WEFT_TERMINATOR))
    return weft_op_error(last, "ends a block, but is no terminator");
  return WEFT_OK;
}

static WeftStatus check_unique_name(const WeftOp *table, const WeftOp *op) {
  const WeftAttr *name = weft_symbol_attr(op);
  const WeftOp *first = name ? weft_symbol_lookup_in(table, name) : op;
  if (first == op) return WEFT_OK;
  weft_error(weft_op_context(op), op->loc, "redefinition of symbol named '%s'", name->string.data);
  weft_op_note(first, "see existing symbol definition here");
  return WEFT_FAILED;
}

typedef struct {
  WEFT_ARRAY(WeftOp *) ops;
  bool has_late_checks; // atomic
} IsolatedOps;

static WeftStatus verify_isolated(void *data, size_t index) {
  IsolatedOps *isolated = data;
  WeftOp *op = isolated->ops.items[index];
  WeftArena *scratch = weft_scratch_begin(weft_op_context(op));
  Verifier v = {{{scratch}}};
  WeftStatus status = verify_op(&v, op);
  weft_scratch_end(weft_op_context(op), scratch);
  if (v.has_late_checks) __atomic_store_n(&isolated->has_late_checks, true, __ATOMIC_RELAXED);
  return status;
}

static WeftStatus verify_each_isolated(Verifier *v, WeftContext *ctx, IsolatedOps *isolated) {
  WeftStatus status = WEFT_OK;
  if (isolated->ops.count >= MIN_PARALLEL_OPS)
    status = weft_context_parallel_for(ctx, isolated->ops.count, verify_isolated, isolated);
  else
    for (size_t i = 0; i < isolated->ops.count; i++)
      if (verify_isolated(isolated, i) != WEFT_OK) status = WEFT_FAILED;
  v->has_late_checks |= isolated->has_late_checks;
  return status;
}

static WeftStatus verify_symbol_table(Verifier *v, const WeftOp *table, const WeftBlock *block) {
  IsolatedOps isolated = {{v->dominance.nodes.arena}};
  WEFT_FOR_OPS (op, block) {
    WEFT_TRY(check_unique_name(table, op));
    if (weft_op_has_trait(op, WEFT_ISOLATED))
      WEFT_PUSH(&isolated.ops, op);
    else
      WEFT_TRY(verify_op(v, op));
  }
  WEFT_TRY(verify_each_isolated(v, weft_op_context(table), &isolated));
  return check_block_ends(block);
}

static bool has_use_rule(const WeftValue *value) {
  return value->type->kind == WEFT_TYPE_CUSTOM && value->type->custom.def->verify_uses;
}

static WeftStatus verify_region(Verifier *v, const WeftRegion *region) {
  if (region->first && region->first->first_jump)
    return weft_op_error(region->op, "has a branch to the entry block of a region");
  if (weft_op_has_trait(region->op, WEFT_SYMBOL_TABLE) && region->first)
    return verify_symbol_table(v, region->op, region->first);
  WEFT_FOR_BLOCKS (block, region) {
    WEFT_FOR_EACH (argument, weft_block_arguments(block))
      v->has_late_checks |= has_use_rule(*argument);
    WEFT_FOR_OPS (op, block) WEFT_TRY(verify_op(v, op));
    WEFT_TRY(check_block_ends(block));
  }
  return WEFT_OK;
}

static WeftStatus run_hooks(WeftOp *op) {
  const WeftOpDef *def = weft_op_def(op);
  if (def->verify) WEFT_TRY(def->verify(op));
  if (def->infer) WEFT_TRY(verify_inferred_types(op));
  WEFT_FOR_EACH (it, op->info->rules->interfaces)
    if (it->interface->verify) WEFT_TRY(it->interface->verify(op, it->methods));
  return WEFT_OK;
}

static WeftStatus verify_op(Verifier *v, WeftOp *op) {
  const WeftOpDef *def = weft_op_def(op);
  prefetch_following_ops(op);
  WEFT_TRY(check_operands(v, op));
  WEFT_TRY(check_placement(op));
  if (op->edges) WEFT_TRY(check_edges(op));
  if (weft_op_is_registered(op)) {
    WEFT_TRY(verify_op_table(op));
    WEFT_TRY(run_hooks(op));
    if (op->num_successors) WEFT_TRY(check_successors(v, op));
  }
  v->has_late_checks |= def->verify_symbols != NULL;
  WEFT_FOR_EACH (result, weft_op_results(op)) v->has_late_checks |= has_use_rule(result);
  for (size_t i = 0; i < op->num_regions; i++) WEFT_TRY(verify_region(v, weft_op_region(op, i)));
  if (def->verify_regions) WEFT_TRY(def->verify_regions(op));
  return op->num_regions ? verify_op_flows(op) : WEFT_OK;
}

static WeftStatus check_uses(WeftValue *value) {
  return has_use_rule(value) ? value->type->custom.def->verify_uses(value) : WEFT_OK;
}

static WeftStatus check_argument_uses(const WeftRegion *region) {
  WEFT_FOR_BLOCKS (block, region)
    WEFT_FOR_EACH (argument, weft_block_arguments(block)) WEFT_TRY(check_uses(*argument));
  return WEFT_OK;
}

static WeftStatus run_late_checks(WeftOp *root) {
  for (WeftOp *op = root; op; op = weft_walk_next(root, op)) {
    if (weft_op_def(op)->verify_symbols) WEFT_TRY(weft_op_def(op)->verify_symbols(op));
    WEFT_FOR_EACH (result, weft_op_results(op)) WEFT_TRY(check_uses(result));
    for (size_t i = 0; i < op->num_regions; i++)
      WEFT_TRY(check_argument_uses(weft_op_region(op, i)));
  }
  return WEFT_OK;
}

static WeftStatus verify_root(void *data) {
  WeftOp *root = data;
  IsolatedOps only = {{.items = &root, .count = 1}};
  WEFT_TRY(verify_isolated(&only, 0));
  return only.has_late_checks ? run_late_checks(root) : WEFT_OK;
}

WeftStatus weft_verify(WeftOp *root) {
  return weft_context_guard(weft_op_context(root), verify_root, root);
}
