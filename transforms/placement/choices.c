// Picks the cheapest place for a new value: its destination, an operand's, or new memory.
#include "placement/planner.h"

#include <weft/dialect/kernel.h>

// How many ops, or operands, are looked at in search of something better than the default.
enum { SEARCH_BUDGET = 32 };

// A place that a value could have.
typedef struct {
  Claim claim;
  Cost cost;
} Option;

static const Option no_option = {.cost = {COST_IMPOSSIBLE}};

static const Place *base_place(Planner *p, const Request *request) {
  return planner_state(p, request->base->value)->place;
}

// The value, or for a memref or a loop's argument the tensor, whose sizes are known at the op.
static WeftValue *shape_of(const Request *request) {
  return request->base ? request->base->value : request->value;
}

static const Layout *written_part(Planner *p, const Request *request, const Layout *whole) {
  WeftValue *value = request->value;
  if (value->is_argument || !request->base) return whole;
  if (value_is_tensor(value)) return contract_written_part(p->g, value, whole);
  const Life *writes = &liveness_alias(p->liveness, value)->memory->writes;
  if (writes->accesses.count != 1) return whole;
  const Alias *only = liveness_alias(p->liveness, writes->accesses.items[0].value);
  return only->root == value ? layout_shifted(p->g, only->layout, whole->offset) : whole;
}

// `place` with the strides that the request wants, or NULL if they differ.
static const Place *fit(Planner *p, const Request *request, const Place *place) {
  if (request->starts_allocation && !place_starts_allocation(place)) return NULL;
  if (request->is_whole && !place_is_whole(p, place)) return NULL;
  if (request->exact && !layout_same_strides(request->exact, place->layout)) return NULL;
  const Layout *layout = form_fit(p->g, request->form, place->layout);
  if (!layout) return NULL;
  return layout == place->layout ? place : place_create(p, place->storage, layout);
}

static Option weigh(Planner *p, const Request *request, const Place *place, const Point *deadline) {
  if (!(place = fit(p, request, place)))
    return (Option){.cost = {COST_IMPOSSIBLE, "it does not have the layout that is needed"}};
  bool has_base = request->base && place_equal(place, base_place(p, request));
  const Layout *written = has_base ? written_part(p, request, place->layout) : place->layout;
  bool is_result = value_is_tensor(request->value) && !request->value->is_argument;
  Claim claim = {request->point,
                 place,
                 written,
                 request->base,
                 is_result ? request->value : NULL,
                 WEFT_MAX(request->until, request->point->position),
                 deadline};
  return (Option){claim, claim_cost(p, &claim)};
}

static const Place *take(Planner *p, const Option *option) {
  claim_take(p, &option->claim);
  planner_reserve(p, option->claim.point, option->claim.place);
  return option->claim.place;
}

static bool is_place_of_operand(Planner *p, const WeftOp *op, const Place *place) {
  WEFT_FOR_EACH (use, weft_op_operands(op))
    if (value_is_tensor(use->value) && place_equal(planner_state(p, use->value)->place, place))
      return true;
  return false;
}

static Option weigh_destination(Planner *p, const Request *request, Destination destination) {
  const Place *place = destination.place;
  if (!place || !layout_same_sizes(place->layout, layout_row_major(p->g, shape_of(request))))
    return no_option;
  // An assertion on the way there may be what keeps the place in bounds.
  if (destination.deadline->guards != request->point->guards && !layout_is_static(place->layout) &&
      !is_place_of_operand(p, request->point->op, place))
    return no_option;
  return weigh(p, request, place, destination.deadline);
}

// New memory

// How the elements of `value` would lie if it followed its first input that is no broadcast.
static const Layout *natural_layout(Planner *p, WeftValue *value, int *budget) {
  if (!weft_type_is_tensor(value->type) || --*budget < 0) return NULL;
  const State *state = weft_map_get(&p->states, value);
  if (state && state->place) return state->place->layout;
  WeftOp *op = weft_value_op(value);
  if (!op) // an argument of a kernel
    return natural_layout(
        p, weft_op_operand(weft_block_parent(weft_value_block(value)), value->index), budget);
  if (weft_op_is(op, &weft_kernel_fused_op))
    return natural_layout(p, weft_op_operand(weft_kernel_body(op)->last, value->index), budget);
  if (layout_can_view(op)) {
    const Layout *input = natural_layout(p, weft_op_operand(op, 0), budget);
    return input ? layout_through_view(p->g, input, op) : NULL;
  }
  if (!weft_op_has_trait(op, WEFT_ELEMENTWISE)) return NULL;
  WEFT_FOR_EACH (use, weft_op_operands(op)) {
    const Layout *layout = natural_layout(p, use->value, budget);
    if (layout && layout->distinct) return layout;
  }
  return NULL;
}

// Symbolic strides that a front end states are taken at its word, unless elements are updated.
static bool can_compute_in(const Request *request, const Layout *layout) {
  if (layout->distinct) return true;
  for (size_t i = 0; i < layout->rank; i++)
    if (weft_size_is(layout->strides[i], 0)) return false;
  return !request->base && !layout_is_static(layout);
}

static const Layout *fresh_layout(Planner *p, const Request *request) {
  if (request->exact) return request->exact;
  WeftValue *shape = shape_of(request);
  const Layout *plain = layout_row_major(p->g, shape), *layout = request->wish.layout;
  Form form = request->form;
  if (!layout || !layout_same_sizes(layout, plain) || !can_compute_in(request, layout) ||
      !layout_is_available(layout, request->point->op)) {
    int budget = SEARCH_BUDGET;
    const Layout *model = natural_layout(p, shape, &budget);
    if (!model) return plain;
    layout = layout_ordered_like(p->g, shape, model);
    if (!form_fit(p->g, request->wish.form, layout)) return plain;
  }
  layout = form_fit(p->g, form, layout);
  return layout ? layout : plain;
}

static const Place *allocate(Planner *p, const Request *request) {
  return place_allocate(p, request->point, fresh_layout(p, request));
}

// Values that are computed from scratch

static bool is_reusable(const Planner *p, const Place *place, const Wish *wish) {
  const Storage *storage = place->storage;
  bool is_ours = storage->is_local || (storage->is_expendable && !wish->is_returned);
  return is_ours && !storage->reservations && place_fills_storage(p, place);
}

// The same memory in the shape of `value`, or NULL.
static const Place *reshaped(Planner *p, const Place *place, WeftValue *value) {
  const Layout *plain = layout_row_major(p->g, value);
  if (layout_same_sizes(place->layout, plain)) return place;
  const Place *other = place_create(p, place->storage, plain);
  return place_has_same_positions(p, place, other) ? other : NULL;
}

// Reusing a dead operand's memory lowers the peak, and keeps the cache warm.
static const Place *reuse_operand(Planner *p, const Request *request) {
  const Wish *wish = &request->wish;
  int budget = SEARCH_BUDGET;
  WEFT_FOR_EACH (use, weft_op_operands(request->point->op)) {
    const Place *place = value_is_tensor(use->value) ? planner_state(p, use->value)->place : NULL;
    if (!place || !is_reusable(p, place, wish)) continue;
    if (--budget < 0) break;
    if (!(place = reshaped(p, place, request->value)) ||
        !contract_may_overwrite(use, request->value) ||
        (wish->layout && !layout_same_strides(wish->layout, place->layout)) ||
        !form_fit(p->g, wish->form, place->layout))
      continue;
    Option option = weigh(p, request, place, NULL);
    if (option.cost.bytes == 0) return take(p, &option);
  }
  return NULL;
}

static const Place *choose_for_result(Planner *p, const Request *request) {
  Destination destination = goal_destination(p, request->wish.goal, request->point);
  Option option = weigh_destination(p, request, destination);
  if (destination.place && option.cost.bytes < layout_typical_bytes(destination.place->layout))
    return take(p, &option);
  const Place *reused = reuse_operand(p, request);
  return reused ? reused : allocate(p, request);
}

// Values that start as an operand's

static const Place *fill(Planner *p, const Request *request, const Place *place,
                         const char *reason) {
  planner_copy(p, request->point, (Copy){base_place(p, request), place, reason, request->base});
  return place;
}

// Each option costs what it saves, a copy of the base unless that is there, and a copy of the
// result unless that is at its destination.
static const Place *choose_for_update(Planner *p, const Request *request) {
  const Place *base = base_place(p, request);
  Destination destination = goal_destination(p, request->wish.goal, request->point);
  bool is_home = destination.place && place_equal(destination.place, base);
  int64_t size = layout_typical_bytes(layout_row_major(p->g, request->base->value));
  int64_t delivery = destination.place ? size : 0, fresh = size + delivery;

  Option stay = {.cost = {COST_IMPOSSIBLE, request->copy_reason}};
  // What is taken from a place and put back there was a view all along, whatever its offset.
  Request in_place = *request;
  in_place.starts_allocation &= !is_home;
  if (!request->copy_reason)
    stay = weigh(p, &in_place, base, is_home ? destination.deadline : NULL);
  Option move = is_home ? no_option : weigh_destination(p, request, destination);
  int64_t staying = stay.cost.bytes + (is_home ? 0 : delivery), moving = move.cost.bytes + size;
  if (staying < fresh && staying <= moving) return take(p, &stay);
  const char *reason = stay.cost.reason;
  return fill(p, request, moving < fresh ? take(p, &move) : allocate(p, request), reason);
}

const Place *planner_choose(Planner *p, const Request *request) {
  return request->base ? choose_for_update(p, request) : choose_for_result(p, request);
}

const Place *planner_take_over(Planner *p, const Request *request) {
  Option option = weigh(p, request, base_place(p, request), NULL);
  return option.cost.bytes == 0 ? take(p, &option) : NULL;
}

const Place *planner_deliver(Planner *p, WeftUse *use, const Wish *wish) {
  Request request = {planner_point(p, use->user), use->value, .base = use};
  Destination destination = goal_destination(p, wish->goal, request.point);
  if (!destination.place) return NULL;
  if (place_equal(destination.place, base_place(p, &request))) {
    planner_reserve(p, request.point, destination.place);
    return destination.place;
  }
  Option option = weigh_destination(p, &request, destination);
  option.claim.result = NULL;
  if (option.cost.bytes) return NULL;
  return fill(p, &request, take(p, &option), "the branch did not compute it in its destination");
}
