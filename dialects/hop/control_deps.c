// hop.control_deps, the spelling of order edges. Opening the IR dissolves each into the ops of its
// body and edges among them, so no pass has to look inside one; closing it wraps the ops again.
#include "common.h"

#include <stdlib.h>

const WeftTypeDef weft_hop_token_type = {
    .name = "hop.token",
    .doc = "Stands for a hop.control_deps that yields nothing, so that others can come after it.",
};

static bool returns_token(const WeftOp *op) {
  return op->num_results == 1 && weft_type_is(weft_op_result_type(op, 0), &weft_hop_token_type) &&
         !weft_op_body(op, 0)->last->num_operands;
}

static bool is_after_use(const WeftUse *use) {
  return weft_op_is(use->user, &weft_hop_control_deps_op);
}

static WeftStatus verify_control_deps(WeftOp *op) {
  if (weft_op_body(op, 0)->num_arguments) return weft_op_error(op, "body must take no arguments");
  if (returns_token(op)) {
    WEFT_FOR_USES (use, weft_op_result(op, 0))
      if (!is_after_use(use))
        return weft_op_error(use->user, "uses a !hop.token, which only `after` can");
    return WEFT_OK;
  }
  WeftArena *scratch = weft_scratch_begin(weft_op_context(op));
  WeftStatus status = hop_expect_yield(op, weft_op_result_types(scratch, op));
  weft_scratch_end(weft_op_context(op), scratch);
  return status;
}

const WeftOpDef weft_hop_control_deps_op = {
    .name = "hop.control_deps",
    .doc = "Runs its body once, after the ops that define `after`; for a collective, after it is "
           "issued. If it yields nothing, it may return a !hop.token.",
    .operands = {{.name = "after", .flags = WEFT_VARIADIC | WEFT_ORDER_ONLY}},
    .results = {{.name = "results", .flags = WEFT_VARIADIC}},
    .regions = {{"body", &weft_hop_yield_op, WEFT_IMPLICIT_TERMINATOR}},
    .traits = WEFT_SINGLE_BLOCK | WEFT_RECURSIVE_EFFECTS,
    .format = "`after` `(` ($after^ `:` type($after))? `)` $body attr-dict (`:` type($results)^)?",
    .verify_regions = verify_control_deps,
};

WeftOp *weft_hop_outside_order(WeftOp *op) {
  while (weft_op_is(weft_op_parent(op), &weft_hop_control_deps_op)) op = weft_op_parent(op);
  return op;
}

// Opening

// An unregistered op at the end may be a terminator too.
static bool ends_block(const WeftOp *op) {
  return weft_op_is_registered(op) ? weft_op_has_trait(op, WEFT_TERMINATOR) : !op->next;
}

static bool runs(const WeftOp *op) {
  return !weft_op_has_trait(op, WEFT_CONSTANT) && !ends_block(op);
}

// An edge joins ops of one block, so one that enters a region ends at the op around it.
static void order(WeftOp *from, WeftOp *to) {
  to = weft_op_ancestor_in(to, from->block);
  if (to && runs(from) && runs(to) && weft_op_is_before(from, to)) weft_edge_add(from, to);
}

static void read_edges(WeftOp *wrapper) {
  WEFT_FOR_EACH (use, weft_op_operands(wrapper))
    if (!use->value->is_argument) order(weft_value_op(use->value), wrapper);
  weft_op_set_operand_group(wrapper, 0, (WeftValues){0});

  // A value that only passes through is a way to put its readers after the body.
  WEFT_FOR_EACH (yielded, weft_op_operands(weft_op_body(wrapper, 0)->last)) {
    if (weft_value_is_inside(yielded->value, wrapper)) continue;
    WEFT_FOR_USES (use, weft_op_result(wrapper, weft_use_index(yielded))) order(wrapper, use->user);
  }
}

static void dissolve(WeftOp *wrapper) {
  WeftBlock *body = weft_op_body(wrapper, 0);
  WEFT_FOR_EACH (yielded, weft_op_operands(body->last))
    weft_value_replace_uses(weft_op_result(wrapper, weft_use_index(yielded)), yielded->value);
  bool has_heir = false;
  while (body->first != body->last) {
    WeftOp *op = body->first;
    weft_op_move_before(op, wrapper);
    if (!runs(op)) continue;
    WEFT_FOR_PREDECESSORS (earlier, wrapper) weft_edge_add(earlier, op);
    WEFT_FOR_SUCCESSORS (later, wrapper) weft_edge_add(op, later);
    has_heir = true;
  }
  if (has_heir) weft_op_drop_edges(wrapper);
  weft_op_erase(wrapper);
}

WeftStatus hop_open(WeftOp *root) {
  if (!weft_context_has_created(weft_op_context(root), &weft_hop_control_deps_op)) return WEFT_OK;
  WEFT_FOR_NESTED_OPS (op, root)
    if (weft_op_is(op, &weft_hop_control_deps_op)) read_edges(op);
  WEFT_FOR_NESTED_OPS_SAFE (op, root)
    if (weft_op_is(op, &weft_hop_control_deps_op)) dissolve(op);
  return WEFT_OK;
}

// Closing

static int by_position(const void *left, const void *right) {
  return weft_op_is_before(*(WeftOp *const *)left, *(WeftOp *const *)right) ? -1 : 1;
}

// Takes the edges that enter `op`, whose sources all have a result by now.
static WeftValues take_predecessors(WeftArena *arena, WeftOp *op) {
  WEFT_ARRAY(WeftOp *) sources = {arena};
  WEFT_FOR_PREDECESSORS (earlier, op) WEFT_PUSH(&sources, earlier);
  if (sources.count) qsort(sources.items, sources.count, sizeof(WeftOp *), by_position);
  WeftValue **after = WEFT_NEW_ARRAY(arena, WeftValue *, sources.count);
  for (size_t i = 0; i < sources.count; i++) {
    after[i] = weft_op_result(sources.items[i], 0);
    weft_edge_remove(sources.items[i], op);
  }
  return (WeftValues){after, sources.count};
}

static void wrap(WeftArena *arena, WeftOp *op) {
  WeftBuilder b = weft_builder_before(op);
  WeftTypes types = weft_op_result_types(arena, op);
  const WeftType *token = weft_type_custom(b.ctx, &weft_hop_token_type, (WeftAttrs){0});
  if (!types.count && weft_op_edges_out(op)) types = (WeftTypes){&token, 1};
  WeftOp *wrapper = WEFT_BUILD(&b, weft_hop_control_deps_op,
                               .operands = take_predecessors(arena, op), .types = types);
  WEFT_FOR_SUCCESSORS (later, op) weft_edge_add(wrapper, later);
  weft_op_drop_edges(op);
  for (size_t i = 0; i < op->num_results; i++)
    weft_value_replace_uses(weft_op_result(op, i), weft_op_result(wrapper, i));

  WeftBuilder body = weft_builder_in_new_block(&b, weft_op_region(wrapper, 0), (WeftTypes){0});
  weft_op_move(op, body.block, NULL);
  WEFT_BUILD(&body, weft_hop_yield_op, .operands = weft_op_result_values(arena, op));
}

void hop_close(WeftOp *root) {
  WeftArena *scratch = weft_scratch_begin(weft_op_context(root));
  WEFT_FOR_NESTED_OPS_SAFE (op, root) {
    if (ends_block(op))
      weft_op_drop_edges(op); // it is last anyway
    else if (weft_op_edges_in(op) || (weft_op_edges_out(op) && !op->num_results))
      wrap(scratch, op);
  }
  weft_scratch_end(weft_op_context(root), scratch);
}
