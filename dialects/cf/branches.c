// Simplifying the branches of a region.
#include "cf/branches.h"

#include <weft/dialect/arith.h>

Exits branch_exits(WeftArena *arena, const WeftOp *op) {
  Exits exits = {WEFT_NEW_ARRAY(arena, Exit, op->num_successors), op->num_successors};
  const WeftUses *arguments = weft_op_successor_operands(arena, op);
  for (size_t i = 0; i < exits.count; i++) {
    exits.items[i] = (Exit){weft_op_successor(op, i), weft_uses_values(arena, arguments[i])};
    if (i > 0 && weft_op_is(op, &weft_cf_switch_op))
      exits.items[i].value = weft_attr_element(weft_op_attr(op, CASE_VALUES), i - 1);
  }
  return exits;
}

static void build_conditional(WeftRewriter *rw, const WeftOp *op, Exits exits) {
  WEFT_ARRAY(WeftValue *) others = {rw->scratch};
  WeftBlock **targets = WEFT_NEW_ARRAY(rw->scratch, WeftBlock *, exits.count);
  const WeftAttr **values = WEFT_NEW_ARRAY(rw->scratch, const WeftAttr *, exits.count);
  int32_t *sizes = WEFT_NEW_ARRAY(rw->scratch, int32_t, exits.count);
  targets[0] = exits.items[0].target;
  for (size_t i = 1; i < exits.count; i++) {
    targets[i] = exits.items[i].target;
    values[i - 1] = exits.items[i].value;
    sizes[i - 1] = (int32_t)exits.items[i].arguments.count;
    WEFT_FOR_EACH (argument, exits.items[i].arguments) WEFT_PUSH(&others, *argument);
  }
  WeftValue *flag = weft_op_operand(op, FLAG);
  WeftOpSpec spec = {
      .groups = {{&flag, 1}, exits.items[0].arguments, {others.items, others.count}},
      .attrs = {weft_op_attr(op, 0)},
      .extra_attrs = op->extra_attrs,
      .successors = {targets, exits.count},
  };
  if (weft_op_is(op, &weft_cf_switch_op)) {
    spec.attrs[CASE_VALUES] =
        switch_values_attr(rw->scratch, flag->type, (WeftAttrs){values, exits.count - 1});
    spec.attrs[CASE_SEGMENTS] = switch_segments_attr(rw->ctx, sizes, exits.count - 1);
  }
  weft_build(rw->builder, weft_op_def(op), &spec);
}

void rebuild_branch(WeftRewriter *rw, WeftOp *op, Exits exits) {
  weft_rewriter_before(rw, op);
  if (exits.count == 1)
    weft_cf_br(rw->builder, exits.items[0].target, exits.items[0].arguments);
  else
    build_conditional(rw, op, exits);
  weft_rewriter_erase(rw, op);
}

// The only jump to `block`, or NULL.
static const WeftJump *only_entrance(const WeftBlock *block) {
  return block->first_jump && !block->first_jump->next ? block->first_jump : NULL;
}

static bool can_merge(const WeftOp *op) {
  return weft_op_is(op, &weft_cf_br_op) && weft_op_successor(op, 0) != op->block &&
         only_entrance(weft_op_successor(op, 0));
}

static void merge(WeftRewriter *rw, WeftOp *op) {
  WeftBlock *block = op->block, *successor = weft_op_successor(op, 0);
  WeftValues arguments = weft_op_operand_values(rw->scratch, op);
  weft_rewriter_before(rw, op);
  weft_rewriter_erase(rw, op);
  weft_rewriter_splice(rw, successor, arguments, block, NULL);
}

// br ^a, where nothing else goes to ^a => the ops of ^a
//
// In a loop that has just become unreachable, that would define a value by itself. So this takes
// only branches that pass values from the entry block, and leaves the rest to the next pattern.
bool merge_with_successor(WeftRewriter *rw, WeftOp *op) {
  if (!can_merge(op)) return false;
  for (size_t i = 0; i < op->num_operands; i++) {
    const WeftBlock *home = weft_value_block(weft_op_operand(op, i));
    if (home != home->region->first) return false;
  }
  merge(rw, op);
  return true;
}

// The branch that ends the entry block stands for its region, so that the work is done once.
bool merge_reachable_blocks(WeftRewriter *rw, WeftOp *op) {
  if (op->block->prev) return false;
  WeftBlocks blocks =
      weft_region_dominance_order(&(WeftDominance){{rw->scratch}}, op->block->region);
  WEFT_ARRAY(WeftOp *) branches = {rw->scratch};
  WEFT_FOR_EACH (block, blocks)
    if (can_merge((*block)->last)) WEFT_PUSH(&branches, (*block)->last);
  WEFT_FOR_EACH (branch, branches) merge(rw, *branch);
  return branches.count != 0;
}

// The cf.br that is all of `block` and the only user of its arguments; or NULL.
static const WeftOp *forwarding_branch(const WeftBlock *block) {
  if (!weft_op_is(block->first, &weft_cf_br_op)) return NULL;
  for (size_t i = 0; i < block->num_arguments; i++)
    WEFT_FOR_USES (use, weft_block_argument(block, i))
      if (use->user != block->first) return NULL;
  return block->first;
}

static Exit forward(WeftArena *arena, Exit exit, const WeftOp *branch) {
  WeftValue **arguments = WEFT_NEW_ARRAY(arena, WeftValue *, branch->num_operands);
  for (size_t i = 0; i < branch->num_operands; i++) {
    WeftValue *value = weft_op_operand(branch, i);
    arguments[i] =
        weft_value_block(value) == exit.target ? exit.arguments.items[value->index] : value;
  }
  return (Exit){weft_op_successor(branch, 0), {arguments, branch->num_operands}, exit.value};
}

// Follows an exit through blocks that only branch on. One that ends in a cycle of them stays.
static bool follow(WeftArena *arena, Exit *exit) {
  WeftMap passed = {arena};
  Exit end = *exit;
  for (const WeftOp *branch; (branch = forwarding_branch(end.target));) {
    if (!weft_map_add(&passed, branch)) return false;
    end = forward(arena, end, branch);
  }
  *exit = end;
  return passed.count != 0;
}

// ... ^a, where ^a is just br ^b => ... ^b
bool skip_forwarding_blocks(WeftRewriter *rw, WeftOp *op) {
  Exits exits = branch_exits(rw->scratch, op);
  bool changed = false;
  WEFT_FOR_EACH (exit, exits) changed |= follow(rw->scratch, exit);
  if (changed) rebuild_branch(rw, op, exits);
  return changed;
}

// The value that a branch's flag must have where it takes `successor`, or NULL.
static const WeftAttr *flag_on_exit(const WeftOp *op, size_t successor) {
  if (weft_op_is(op, &weft_cf_cond_br_op))
    return weft_attr_bool(weft_op_context(op), successor == 0);
  return successor ? weft_attr_element(weft_op_attr(op, CASE_VALUES), successor - 1) : NULL;
}

// The one jump that leads to `op`, if that tests the same flag; else NULL.
static const WeftJump *earlier_test(const WeftOp *op) {
  const WeftJump *jump = only_entrance(op->block);
  bool tests = jump && (weft_op_is(jump->user, &weft_cf_cond_br_op) ||
                        weft_op_is(jump->user, &weft_cf_switch_op));
  return tests && weft_op_operand(jump->user, FLAG) == weft_op_operand(op, FLAG) ? jump : NULL;
}

// After the default of a switch on the same flag, its cases cannot come up again.
static bool drop_excluded_cases(WeftRewriter *rw, WeftOp *op, const WeftOp *earlier) {
  WeftMap excluded = {rw->scratch};
  for (size_t i = 1; i < earlier->num_successors; i++)
    weft_map_add(&excluded, flag_on_exit(earlier, i));
  Exits exits = branch_exits(rw->scratch, op), kept = {exits.items};
  WEFT_FOR_EACH (exit, exits)
    if (!weft_map_has(&excluded, exit->value)) kept.items[kept.count++] = *exit;
  if (kept.count < exits.count) rebuild_branch(rw, op, kept);
  return kept.count < exits.count;
}

// A branch on a flag that is constant, or that the only way here has tested => br
bool take_known_exit(WeftRewriter *rw, WeftOp *op) {
  const WeftAttr *flag = weft_value_constant(weft_op_operand(op, FLAG));
  const WeftJump *jump = flag ? NULL : earlier_test(op);
  if (jump) flag = flag_on_exit(jump->user, jump - weft_op_jumps(jump->user));
  if (!flag) return jump && drop_excluded_cases(rw, op, jump->user);
  if (flag->kind != WEFT_ATTR_INTEGER || flag->type->width > 128) return false;
  size_t taken = weft_op_is(op, &weft_cf_switch_op)
                     ? weft_cf_switch_successor(op, weft_attr_bits(flag))
                     : !weft_attr_bool_value(flag);
  rebuild_branch(rw, op, (Exits){branch_exits(rw->scratch, op).items + taken, 1});
  return true;
}

static bool exits_equal(const Exit *a, const Exit *b) {
  if (a->target != b->target) return false;
  for (size_t i = 0; i < a->arguments.count; i++)
    if (a->arguments.items[i] != b->arguments.items[i]) return false;
  return true;
}

// Drops the exits that repeat the first, or an earlier case's value.
bool merge_equal_exits(WeftRewriter *rw, WeftOp *op) {
  Exits exits = branch_exits(rw->scratch, op), kept = {exits.items, 1};
  WeftMap values = {rw->scratch};
  for (size_t i = 1; i < exits.count; i++)
    if (weft_map_add(&values, exits.items[i].value) &&
        !exits_equal(&exits.items[i], &exits.items[0]))
      kept.items[kept.count++] = exits.items[i];
  if (kept.count == exits.count && kept.count > 1) return false;
  rebuild_branch(rw, op, kept);
  return true;
}

// cond_br c, ^a(x), ^a(y), where nothing else goes to ^a => br ^a(c ? x : y)
bool select_arguments(WeftRewriter *rw, WeftOp *op) {
  WeftBlock *target = weft_op_successor(op, 0);
  if (target != weft_op_successor(op, 1) || target->first_jump->next->next) return false;
  Exits exits = branch_exits(rw->scratch, op);
  WeftValue **chosen = WEFT_NEW_ARRAY(rw->scratch, WeftValue *, target->num_arguments);
  for (size_t i = 0; i < target->num_arguments; i++)
    chosen[i] =
        weft_arith_select(rw->builder, weft_op_operand(op, FLAG), exits.items[0].arguments.items[i],
                          exits.items[1].arguments.items[i]);
  rebuild_branch(rw, op, (Exits){&(Exit){target, {chosen, target->num_arguments}}, 1});
  return true;
}

// In a block that only one side of a cond_br leads to, the condition is a constant.
bool propagate_branch_condition(WeftRewriter *rw, WeftOp *op) {
  WeftValue *condition = weft_op_operand(op, FLAG);
  if (weft_value_has_one_use(condition) || weft_value_constant(condition)) return false;
  bool changed = false;
  for (size_t side = 0; side < 2; side++) {
    WeftBlock *block = weft_op_successor(op, side);
    if (block == op->block || !only_entrance(block)) continue;
    WEFT_FOR_OPS (user, block) {
      for (size_t i = 0; i < user->num_operands; i++) {
        if (weft_op_operand(user, i) != condition) continue;
        weft_rewriter_set_operand(rw, user, i, weft_arith_bool_constant(rw->builder, side == 0));
        changed = true;
      }
    }
  }
  return changed;
}
