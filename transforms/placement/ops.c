// The forward pass: gives the operands and results of each op their places.
#include "placement/planner.h"

#include <weft/dialect/coll.h>
#include <weft/dialect/hop.h>

static const Place *place_of(Planner *p, const WeftValue *tensor) {
  return planner_state(p, tensor)->place;
}

static const Place *place_read_only(Planner *p, WeftValue *value) {
  const Place *place = place_given(p, value, layout_row_major(p->g, value));
  place->storage->is_read_only = true;
  place->storage->is_local = false;
  return place;
}

static void plan_view(Planner *p, WeftOp *op) {
  WeftValue *input = weft_op_operand(op, 0), *result = weft_op_result(op, 0);
  if (liveness_tensor(p->liveness, result)->is_early_slice) return;
  const Place **place = planner_operand(p, op->operands);
  *place = place_of(p, input);
  const Layout *layout = layout_through_view(p->g, (*place)->layout, op);
  if (!layout) {
    planner_use_twin(p, op->operands, "its strides cannot express the new shape");
    layout = layout_through_view(p->g, (*place)->layout, op);
  }
  planner_settle(p, result, place_create(p, (*place)->storage, layout));
}

// Memrefs

static void plan_write(Planner *p, const Point *point) {
  WeftUse *use = &point->op->operands[WEFT_WRITE_VALUE];
  const Place *target = place_of_memref(p, weft_op_operand(point->op, WEFT_WRITE_TO));
  if (place_equal(place_of(p, use->value), target)) {
    *planner_operand(p, use) = target;
    return;
  }
  claim_take(p, &(Claim){point, target, target->layout, use, .until = point->position});
  const char *reason = "the value could not be computed in the memref that it is written to";
  planner_copy(p, point, (Copy){place_of(p, use->value), target, reason, use});
}

// Why a memref that is never written cannot simply be `place`; NULL if it can.
static const char *reason_not_to_share(Planner *p, const Request *request, const Place *place) {
  if (!layout_same_strides(request->exact, place->layout))
    return "it does not have the layout that is needed";
  if (request->is_whole && !place_is_whole(p, place)) return "a result must be fresh memory";
  if (request->starts_allocation && !place_starts_allocation(place))
    return "a custom op must find it at the start of its storage";
  return NULL;
}

// Returns NULL, and sets the reason to copy, if there is no place to share.
static const Place *share(Planner *p, Request *request) {
  const Place *own = place_of(p, request->base->value), *twin = planner_twin(p, request->base);
  if (!(request->copy_reason = reason_not_to_share(p, request, own))) return own;
  return twin && !reason_not_to_share(p, request, twin) ? twin : NULL;
}

static const char *reason_to_copy(const WeftOp *op, const Memory *memory) {
  if (weft_op_is(op, &weft_nd_clone_op)) {
    const WeftAttr *reason = weft_op_attr(op, WEFT_CLONE_REASON);
    return reason ? reason->string.data : "the program asks for a clone";
  }
  return memory->is_untracked ? "the memref passes through a region or an unknown op" : NULL;
}

static void plan_to_memref(Planner *p, const Point *point) {
  WeftValue *memref = weft_op_result(point->op, 0);
  const Memory *memory = liveness_alias(p->liveness, memref)->memory;
  Request request = {point,
                     memref,
                     .exact = contract_exact_layout(p->g, memref),
                     .until = memory->life.last,
                     .base = point->op->operands,
                     .copy_reason = reason_to_copy(point->op, memory),
                     .starts_allocation = memory->is_exposed,
                     .is_whole = memory->is_returned};
  if (!memory->is_untracked) request.wish = planner_state(p, memref)->wish;
  const Place *place = memory->is_written || request.copy_reason ? NULL : share(p, &request);
  bool is_shared = place != NULL;
  if (!is_shared) place = planner_choose(p, &request);

  // Strides that address nothing are those that the op states, too.
  const Layout *layout = layout_shifted(p->g, request.exact, place->layout->offset);
  if (place->layout->distinct) layout = layout_as_distinct(p->g, layout);
  Storage *storage = place->storage;
  if (!storage->type && layout_equal(layout, storage->layout)) storage->type = memref->type;
  place = planner_step(p, point)->results[0] = place_create(p, storage, layout);
  if (!memory->is_untracked)
    planner_bind(p, memref, place, is_shared ? RESIDENT_SHARED : RESIDENT_MEMORY);
}

// Different memrefs must be seen to be different by whoever is given both. Fills `holders`, from
// each home to the first resident found there.
static void separate_memrefs(Planner *p, const Point *point, WeftMap *holders) {
  WEFT_FOR_EACH (use, weft_op_operands(point->op)) {
    if (!weft_type_is_memref(use->value->type)) continue;
    place_of_memref(p, use->value);
    const State *origin =
        weft_map_get(&p->origins, liveness_alias(p->liveness, use->value)->memory);
    Resident *resident = origin->resident;
    WEFT_FOR_EACH (home, resident->place->storage->homes) {
      Resident *other = weft_map_get(holders, *home);
      if (other && other != resident && !other->is_gone && !resident->is_gone) {
        Resident *moved = resident->kind == RESIDENT_SHARED ? resident : other;
        if (moved->kind == RESIDENT_SHARED) resident_evict(p, moved, point, NULL);
      }
      if (!resident->is_gone) weft_map_put(holders, *home, resident);
    }
  }
}

// Ops that compute

static void locate_operand(Planner *p, WeftUse *use) {
  const Place **operand = planner_operand(p, use), *place = *operand = place_of(p, use->value);
  const Layout *layout = form_fit(p->g, contract_operand_form(use), place->layout);
  if (!layout)
    planner_use_twin(p, use, "it does not have the layout that is needed");
  else if (layout != place->layout)
    *operand = place_create(p, place->storage, layout);
}

// A reduction that needs a copy anyway runs in place on it. One that outlives the function always
// does, since the caller may overwrite an operand.
static WeftUse *reduced_in_place(Planner *p, WeftValue *future) {
  WeftUse *use = &weft_value_op(future)->operands[future->index];
  if (!contract_may_overwrite(use, future)) return NULL;
  const Life *life = &liveness_tensor(p->liveness, future)->life;
  bool escapes = life->last == p->liveness->timeline.points.count - 1;
  return escapes || !layout_is_row_major(p->g, place_of(p, use->value)->layout) ? use : NULL;
}

static const Place *place_result(Planner *p, const Point *point, WeftValue *result) {
  if (contract_is_given(result)) return place_given(p, result, layout_row_major(p->g, result));
  if (weft_value_constant(result) && !contract_is_splat(result)) return place_read_only(p, result);
  Request request = {point,
                     result,
                     planner_state(p, result)->wish,
                     contract_result_form(result),
                     contract_exact_layout(p->g, result),
                     .base = contract_updated_operand(result)};
  request.starts_allocation = request.exact != NULL;
  if (weft_coll_is_future(result->type)) {
    request.until = liveness_tensor(p->liveness, result)->life.last;
    request.base = reduced_in_place(p, result);
  }
  const Place *place = planner_choose(p, &request);
  if (request.base) *planner_operand(p, request.base) = place;
  return place;
}

static void claim_written_memrefs(Planner *p, const Point *point) {
  Accesses writes = liveness_writes(p->liveness, point);
  WEFT_FOR_EACH (write, writes) {
    const Place *place = place_of_memref(p, write->value);
    claim_take(p, &(Claim){point, place, place->layout, .until = point->position});
  }
}

static void finish(Planner *p, const Point *point) {
  const Step *step = planner_step(p, point);
  WEFT_FOR_EACH (use, weft_op_operands(point->op))
    if (value_is_tensor(use->value) && !step->operands[weft_use_index(use)]) locate_operand(p, use);
  WEFT_FOR_EACH (result, weft_op_results(point->op))
    if (step->results[result->index]) planner_settle(p, result, step->results[result->index]);
}

static void plan_computation(Planner *p, const Point *point) {
  WeftOp *op = point->op;
  Step *step = planner_step(p, point);
  if (planner_is_inserted(p, op)) {
    WeftValue *result = weft_op_result(op, 0);
    planner_settle(p, result, place_of(p, contract_updated_operand(result)->value));
    step->is_redundant = true;
    return;
  }
  claim_written_memrefs(p, point);
  if (weft_op_is(op, &weft_hop_call_op)) separate_memrefs(p, point, &(WeftMap){p->arena});
  WEFT_FOR_EACH (result, weft_op_results(op))
    if (value_is_tensor(result)) step->results[result->index] = place_result(p, point, result);
  finish(p, point);
}

// Collectives

// A send has no output: its future yields its input.
static void plan_start(Planner *p, const Point *point) {
  Step *step = planner_step(p, point);
  WeftCollective start = weft_coll_decode(p->arena, point->op);
  bool is_transfer = start.kind == WEFT_COLL_POINT_TO_POINT;
  for (size_t i = 0; i < start.inputs.count; i++) {
    if (is_transfer && !start.receives[i]) continue;
    step->results[i] = place_result(p, point, weft_op_result(point->op, i));
    if (is_transfer) step->operands[i] = step->results[i];
  }
  finish(p, point);
  for (size_t i = 0; i < start.inputs.count; i++) {
    if (step->results[i] && place_equal(step->operands[i], step->results[i])) continue;
    const Life *life = &liveness_tensor(p->liveness, weft_op_result(point->op, i))->life;
    resident_add(p,
                 (Resident){RESIDENT_HELD, step->operands[i], life, .use = &start.inputs.items[i]});
  }
}

static void plan_wait(Planner *p, WeftOp *op) {
  WeftValue *future = weft_op_operand(op, 0), *result = weft_op_result(op, 0);
  const Place *place = place_of(p, future);
  if (future->is_argument)
    place = place_read_only(p, result);
  else if (!place)
    place = *planner_operand(p, &weft_value_op(future)->operands[future->index]);
  planner_settle(p, result, place);
}

// Functions

static void plan_return(Planner *p, const Point *point) {
  WeftMap holders = {p->arena};
  separate_memrefs(p, point, &holders);
  WEFT_FOR_EACH (use, weft_op_operands(point->op)) {
    if (!weft_type_is_tensor(use->value->type)) continue;
    const Place *place = *planner_operand(p, use) = place_of(p, use->value);
    const Layout *plain = layout_row_major(p->g, use->value);
    if (!place_is_whole(p, place) || !layout_same_strides(plain, place->layout) ||
        !weft_map_add(&holders, place->storage))
      planner_copy_operand(p, use, plain, "a result must be fresh and row-major");
  }
}

static void plan_op(Planner *p, const Point *point) {
  WeftOp *op = point->op;
  if (layout_can_view(op))
    plan_view(p, op);
  else if (weft_op_is(op, &weft_nd_read_op))
    planner_settle(p, weft_op_result(op, 0), place_of_memref(p, weft_op_operand(op, 0)));
  else if (weft_op_is(op, &weft_nd_write_op))
    plan_write(p, point);
  else if (weft_op_is(op, &weft_nd_to_memref_op) || weft_op_is(op, &weft_nd_clone_op))
    plan_to_memref(p, point);
  else if (weft_coll_is_start(op) && op->num_results && value_is_tensor(weft_op_result(op, 0)))
    plan_start(p, point);
  else if (weft_op_is(op, &weft_coll_wait_tensor_op) && value_is_tensor(weft_op_result(op, 0)))
    plan_wait(p, op);
  else if (weft_op_has_flows(op))
    planner_plan_regions(p, point);
  else if (!op->next && point->parent)
    planner_plan_exit(p, point);
  else if (!op->next)
    plan_return(p, point);
  else if (!weft_op_is(op, &weft_nd_dim_op))
    plan_computation(p, point);
}

void planner_plan_block(Planner *p, WeftBlock *block) {
  WEFT_FOR_OPS (op, block) plan_op(p, planner_point(p, op));
}

static Step *create_steps(WeftArena *arena, const Timeline *timeline) {
  Step *steps = WEFT_NEW_ARRAY(arena, Step, timeline->points.count);
  for (size_t i = 0; i < timeline->points.count; i++) {
    const WeftOp *op = timeline->points.items[i]->op;
    const Place **places = WEFT_NEW_ARRAY(arena, const Place *, op->num_operands + op->num_results);
    steps[i] = (Step){{arena}, {arena}, places, places + op->num_operands};
  }
  return steps;
}

Placement placement_create(const Liveness *liveness) {
  WeftArena *arena = liveness->geometry.arena;
  Planner p = {.liveness = liveness,
               .g = &liveness->geometry,
               .arena = arena,
               .steps = create_steps(arena, &liveness->timeline),
               .states = {arena},
               .origins = {arena},
               .owned_exits = {arena},
               .evictions = {arena}};
  planner_collect_wishes(&p);
  WeftBlock *body = weft_op_body(liveness->timeline.function, 0);
  WEFT_FOR_EACH (argument, weft_block_arguments(body))
    if (weft_type_is_tensor((*argument)->type))
      planner_settle(&p, *argument, place_read_only(&p, *argument));
  planner_plan_block(&p, body);
  return (Placement){liveness, p.steps};
}
