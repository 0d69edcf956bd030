// Tensors that pass through branches and loops.
//
// Where a value is in the same place on every path, it simply stays there. Otherwise the op carries
// a memref, which either owns its memory or borrows one of several homes and is then read-only.
#include "placement/planner.h"

enum { MOST_HOMES = 8 };

static const char *const needs_layout = "all paths must yield the same layout";
static const char *const needs_owner = "it is still needed where the region hands it over";

static bool is_owned(const Planner *p, const WeftUse *use) {
  return weft_map_has(&p->owned_exits, use);
}

static void copy_exit(Planner *p, WeftUse *use, const Layout *layout, const char *reason) {
  planner_copy_operand(p, use, layout, reason);
  weft_map_add(&p->owned_exits, use);
}

// Notes where each operand is that has no place yet, and whether it takes its storage along.
static void locate_operands(Planner *p, const Point *point) {
  WEFT_FOR_EACH (use, weft_op_operands(point->op)) {
    const Place **place = planner_operand(p, use);
    if (!value_is_tensor(use->value) || *place) continue;
    *place = planner_state(p, use->value)->place;
    if (claim_is_sole_owner(p, use, *place)) weft_map_add(&p->owned_exits, use);
  }
}

// `common` has static strides, or is NULL for row-major.
static void conform(Planner *p, WeftUse *use, const Layout *common) {
  const Place **place = planner_operand(p, use);
  const Layout *layout = common ? common : layout_row_major(p->g, use->value);
  if (!layout_same_strides(layout, (*place)->layout))
    copy_exit(p, use, layout, needs_layout);
  else
    *place =
        place_create(p, (*place)->storage, layout_shifted(p->g, layout, (*place)->layout->offset));
}

static bool has_home(const Storage *storage, const Storage *home) {
  WEFT_FOR_EACH (it, storage->homes)
    if (*it == home) return true;
  return false;
}

static void borrow(Planner *p, Storage *storage, WeftUse *use) {
  const Place *place = *planner_operand(p, use);
  if (storage->homes.count + place->storage->homes.count > MOST_HOMES) {
    copy_exit(p, use, place->layout, needs_owner);
    return;
  }
  storage->is_local = false;
  storage->is_read_only = true;
  storage->is_interior |= !place_starts_allocation(place);
  WEFT_FOR_EACH (home, place->storage->homes)
    if (!has_home(storage, *home)) WEFT_PUSH(&storage->homes, *home);
}

// Joins

static const Place *common_place(Planner *p, WeftUseList sources, const Point *point) {
  const Place *first = *planner_operand(p, sources.items[0]);
  WEFT_FOR_EACH (use, sources)
    if (!place_equal(first, *planner_operand(p, *use))) return NULL;
  bool is_outside =
      first->storage->birth <= point->position && layout_is_available(first->layout, point->op);
  if (!is_outside) return NULL;
  // Strides that address nothing may have differed, but are part of a type.
  WEFT_FOR_EACH (use, sources) *planner_operand(p, *use) = first;
  return first;
}

static bool any_is_owned(const Planner *p, WeftUseList sources) {
  WEFT_FOR_EACH (use, sources)
    if (is_owned(p, *use)) return true;
  return false;
}

static const Place *merge(Planner *p, WeftValue *target, WeftUseList sources, const Point *point) {
  Wish wish = point->is_loop ? (Wish){0} : planner_state(p, target)->wish;
  bool has_layout = wish.layout && wish.layout->distinct && layout_is_static(wish.layout) &&
                    weft_type_is_static(target->type);
  const Layout *common = has_layout ? wish.layout : NULL;
  WEFT_FOR_EACH (use, sources) conform(p, *use, common);
  // A copy in the branches that need one spares the others a copy afterwards.
  bool must_own = wish.is_returned && any_is_owned(p, sources);
  const Place *place = place_given(p, target, common ? common : layout_row_major(p->g, target));
  WEFT_FOR_EACH (it, sources) {
    WeftUse *use = *it;
    if (is_owned(p, use)) continue;
    if (must_own)
      copy_exit(p, use, (*planner_operand(p, use))->layout, needs_owner);
    else
      borrow(p, place->storage, use);
  }
  return place;
}

// Places a result of the op at `point`, or an argument of a later region, once its sources are.
static void join(Planner *p, WeftValue *target, const Point *point) {
  WeftUseList sources = weft_value_sources(p->arena, target);
  const Place *place = common_place(p, sources, point);
  planner_settle(p, target, place ? place : merge(p, target, sources, point));
}

// Loops

// The planning of a body cannot be taken back, so what the loop overwrites is saved before it.
static void vacate_for_writes(Planner *p, const Point *loop) {
  Accesses writes = liveness_writes(p->liveness, loop);
  WEFT_FOR_EACH (write, writes) {
    if (!weft_map_has(&p->origins, liveness_alias(p->liveness, write->value)->memory)) continue;
    const Place *place = place_of_memref(p, write->value);
    claim_take(p, &(Claim){loop, place, place->layout, .until = loop->last});
  }
}

// What the loop's results wish for a carried value. In scf.while that is a guess.
static Wish wish_after(Planner *p, const WeftOp *loop, const WeftValue *argument) {
  size_t from_end = weft_value_block(argument)->num_arguments - argument->index;
  if (from_end > loop->num_results) return (Wish){0};
  const WeftValue *result = weft_op_result(loop, loop->num_results - from_end);
  return result->type == argument->type ? planner_state(p, result)->wish : (Wish){0};
}

static const Place *pin(Planner *p, WeftUse *use, WeftValue *argument, Lineage lineage) {
  const Layout *first = layout_row_major(p->g, use->value);
  if (lineage == LINEAGE_REPLACED || !layout_same_sizes(first, layout_row_major(p->g, argument)))
    return NULL;
  const Point *loop = planner_point(p, use->user);
  Request request = {loop, argument, wish_after(p, loop->op, argument), .until = loop->last,
                     .base = use};
  if (lineage == LINEAGE_RECOMPUTED) return planner_take_over(p, &request);
  const Wish *inside = &planner_state(p, argument)->wish;
  if (inside->is_firm && inside->layout->distinct && layout_is_available(inside->layout, loop->op))
    request.exact = inside->layout;
  return planner_choose(p, &request);
}

static const Place *carry(Planner *p, WeftUse *use, WeftValue *argument) {
  conform(p, use, NULL);
  const Place *place = place_given(p, argument, layout_row_major(p->g, argument));
  if (!is_owned(p, use)) borrow(p, place->storage, use);
  place->storage->is_interior = place->storage->is_read_only; // later iterations may be
  return place;
}

static void enter_loop(Planner *p, const Point *loop) {
  vacate_for_writes(p, loop);
  const Lineage *lineages = planner_trace_lineage(p, loop);
  WEFT_FOR_EACH (use, weft_op_operands(loop->op)) {
    WeftValue *argument = value_is_tensor(use->value) ? planner_carried_argument(p, use) : NULL;
    const Place *place = argument ? pin(p, use, argument, lineages[argument->index]) : NULL;
    if (!place) continue;
    *planner_operand(p, use) = planner_state(p, argument)->pinned = place;
    place->storage->reservations++;
  }
  locate_operands(p, loop);
  WEFT_FOR_EACH (use, weft_op_operands(loop->op)) {
    WeftValue *argument = value_is_tensor(use->value) ? planner_carried_argument(p, use) : NULL;
    if (!argument) continue;
    const Place *pinned = planner_state(p, argument)->pinned;
    State *state = planner_state(p, argument);
    planner_settle(p, argument, state->carried = pinned ? pinned : carry(p, use, argument));
  }
}

static void leave_loop(Planner *p, const Point *loop) {
  WEFT_FOR_EACH (argument, weft_block_arguments(weft_op_body(loop->op, 0))) {
    const Place *pinned = planner_state(p, *argument)->pinned;
    if (pinned) pinned->storage->reservations--;
  }
}

static const Place *return_to_pin(Planner *p, WeftUse *use, const Place *pinned) {
  const Point *point = planner_point(p, use->user);
  const State *state = planner_state(p, use->value);
  if (place_equal(state->place, pinned)) return pinned;
  claim_take(p, &(Claim){point, pinned, pinned->layout, use, .until = point->position});
  const char *reason = "the next iteration expects it in the place of the carried value";
  planner_copy(p, point, (Copy){state->place, pinned, reason, use});
  return pinned;
}

// A borrowing argument is watched only in the homes that it had on entry.
static bool can_lend(const Storage *lender, const Storage *carried, const Point *loop) {
  WEFT_FOR_EACH (home, lender->homes)
    if ((*home)->birth <= loop->position && !has_home(carried, *home)) return false;
  return true;
}

static void carry_back(Planner *p, WeftUse *use, const Storage *carried, const Point *loop) {
  conform(p, use, NULL);
  const Place *place = *planner_operand(p, use);
  if (is_owned(p, use) || (carried->is_read_only && can_lend(place->storage, carried, loop)))
    return;
  copy_exit(p, use, place->layout, needs_owner);
}

// The place that a terminator's operand is put in before it leaves, or NULL.
static const Place *send_ahead(Planner *p, WeftUse *use, const Point *owner) {
  if (owner->is_loop) {
    WeftValue *argument = planner_carried_argument(p, use);
    const Place *pinned = argument ? planner_state(p, argument)->pinned : NULL;
    return pinned ? return_to_pin(p, use, pinned) : NULL;
  }
  WeftValues targets = weft_use_targets(p->arena, use);
  return targets.count ? planner_deliver(p, use, &planner_state(p, targets.items[0])->wish) : NULL;
}

void planner_plan_exit(Planner *p, const Point *terminator) {
  WeftUses operands = weft_op_operands(terminator->op);
  WEFT_FOR_EACH (use, operands)
    if (value_is_tensor(use->value))
      *planner_operand(p, use) = send_ahead(p, use, terminator->parent);
  locate_operands(p, terminator);
  WEFT_FOR_EACH (use, operands) {
    WeftValue *argument = value_is_tensor(use->value) ? planner_carried_argument(p, use) : NULL;
    const State *state = argument ? planner_state(p, argument) : NULL;
    if (state && !state->pinned) carry_back(p, use, state->carried->storage, terminator->parent);
  }
}

void planner_plan_regions(Planner *p, const Point *point) {
  WeftOp *op = point->op;
  if (point->is_loop)
    enter_loop(p, point);
  else
    locate_operands(p, point);
  size_t evictions = p->evictions.count;
  for (size_t i = 0; i < op->num_regions; i++) {
    WeftBlock *body = weft_op_body(op, i);
    if (!body) continue;
    if (!point->is_loop) planner_undo_evictions(p, point, evictions);
    WEFT_FOR_EACH (argument, weft_block_arguments(body))
      if (value_is_tensor(*argument) && !planner_state(p, *argument)->place)
        join(p, *argument, point);
    planner_plan_block(p, body);
  }
  if (point->is_loop)
    leave_loop(p, point);
  else
    planner_redo_evictions(p, evictions);
  WEFT_FOR_EACH (result, weft_op_results(op))
    if (value_is_tensor(result)) join(p, result, point);
}
