// Notes, from the last op to the first, where the users of each tensor would like it to be made.
#include "placement/planner.h"

#include <weft/dialect/coll.h>
#include <weft/dialect/func.h>
#include <weft/dialect/kernel.h>

typedef enum {
  GOAL_WRITE,  // the target of `op`
  GOAL_INSERT, // the slice of its base that `op` replaces
  GOAL_SLOT,   // the place of the loop's `argument`, to which `op` yields
  GOAL_VIEW,   // what `op` must be given for its result to lie at `next`
  GOAL_EXACT,  // `next`, if that has the strides of `layout`
} GoalKind;

// A place that can be named before it is known.
struct Goal {
  GoalKind kind;
  WeftOp *op;
  const Goal *next;
  WeftValue *argument;
  const Layout *layout;
  unsigned steps;
};

static const Goal *create_goal(Planner *p, Goal goal) {
  if (goal.kind >= GOAL_VIEW) {
    if (!goal.next || goal.next->steps == MOST_VIEWS) return NULL;
    goal.steps = goal.next->steps + 1;
  }
  return weft_arena_copy(p->arena, &goal, sizeof goal);
}

static const Goal *exact_goal(Planner *p, const Goal *goal, const Layout *layout) {
  if (goal && goal->kind == GOAL_EXACT && layout_equal(goal->layout, layout)) return goal;
  return create_goal(p, (Goal){GOAL_EXACT, .next = goal, .layout = layout});
}

// Finds the operand that an insertion copies unchanged, but for its shape, and where it goes.
static const Goal *inserted_goal(Planner *p, WeftOp *op, WeftValue **operand) {
  WeftOp *update = contract_insertion(op), *view;
  if (!update) return NULL;
  const Goal *goal = create_goal(p, (Goal){GOAL_INSERT, op});
  WeftValue *source = *operand = weft_op_operand(update, 1);
  if (update == op) return goal;
  for (; layout_can_view(view = weft_value_op(source)); source = weft_op_operand(view, 0))
    goal = create_goal(p, (Goal){GOAL_VIEW, view, goal});
  if (view) return NULL;
  *operand = weft_op_operand(op, source->index);
  return goal;
}

// Finding goals

static const Place *find_written(Planner *p, WeftOp *write, const Point *point) {
  WeftValue *target = weft_op_operand(write, WEFT_WRITE_TO);
  WeftValue *root = liveness_alias(p->liveness, target)->root;
  if (timeline_birth(&p->liveness->timeline, root)->position > point->position) return NULL;
  return place_of_memref(p, target);
}

static const Place *find_inserted(Planner *p, WeftOp *op) {
  WeftValue *result = weft_op_result(op, 0);
  const Place *base = planner_state(p, contract_updated_operand(result)->value)->place;
  if (!base) return NULL;
  return place_create(p, base->storage, contract_written_part(p->g, result, base->layout));
}

static const Place *find(Planner *p, const Goal *goal, const Point *point) {
  if (goal->kind == GOAL_WRITE) return find_written(p, goal->op, point);
  if (goal->kind == GOAL_INSERT) return find_inserted(p, goal->op);
  if (goal->kind == GOAL_SLOT) return planner_state(p, goal->argument)->pinned;
  const Place *next = find(p, goal->next, point);
  if (!next) return NULL;
  if (goal->kind == GOAL_EXACT)
    return layout_same_strides(goal->layout, next->layout) ? next : NULL;
  const Layout *layout = layout_before_view(p->g, next->layout, goal->op);
  return layout ? place_create(p, next->storage, layout) : NULL;
}

Destination goal_destination(Planner *p, const Goal *goal, const Point *point) {
  const Place *place = goal ? find(p, goal, point) : NULL;
  if (!place || !layout_is_available(place->layout, point->op)) return (Destination){0};
  while (goal->next) goal = goal->next;
  return (Destination){place, planner_point(p, goal->op)};
}

bool planner_is_inserted(Planner *p, WeftOp *op) {
  WeftValue *source;
  const Goal *goal = inserted_goal(p, op, &source);
  const Place *place = goal ? find(p, goal, planner_point(p, op)) : NULL;
  return place && place_equal(place, planner_state(p, source)->place);
}

// Collecting wishes

// The earliest user has its way, except that a firm wish for strides beats a mild one.
static void add_wish(Planner *p, WeftValue *value, Wish wish) {
  Wish *known = &planner_state(p, value)->wish;
  if (wish.goal) known->goal = wish.goal;
  if (wish.layout && (wish.is_firm || !known->is_firm)) {
    known->layout = wish.layout;
    known->is_firm = wish.is_firm;
  }
  known->form = WEFT_MAX(known->form, wish.form);
  known->is_returned |= wish.is_returned;
}

static Wish wish_of(Planner *p, const WeftValue *value) { return planner_state(p, value)->wish; }

static bool only_moves_unit_axes(const WeftOp *reshape) {
  WeftInts from = weft_type_shape(weft_op_operand_type(reshape, 0));
  WeftInts to = weft_type_shape(weft_op_result_type(reshape, 0));
  ptrdiff_t difference = 0;
  WEFT_FOR_EACH (size, from) difference += *size != 1;
  WEFT_FOR_EACH (size, to) difference -= *size != 1;
  return difference == 0;
}

static bool keeps_matrix(const WeftOp *permute) {
  WeftInts dims = weft_op_ints(permute, WEFT_PERMUTE_DIMS);
  return weft_ints_find(dims, dims.count - 1) + 2 >= (ptrdiff_t)dims.count;
}

static void wish_through_view(Planner *p, WeftOp *op) {
  bool is_reshape = weft_op_is(op, &weft_nd_reshape_op);
  if (!is_reshape && !weft_op_is(op, &weft_nd_permute_op)) return;
  WeftValue *input = weft_op_operand(op, 0), *result = weft_op_result(op, 0);
  Wish wish = wish_of(p, result);
  if (!wish.layout && wish.form == FORM_MATRIX && (is_reshape || !keeps_matrix(op)))
    wish.layout = layout_row_major(p->g, result);
  const Layout *layout = wish.layout ? layout_before_view(p->g, wish.layout, op) : NULL;
  bool is_firm = layout && wish.is_firm;
  if (!layout && is_reshape && !only_moves_unit_axes(op)) layout = layout_row_major(p->g, input);
  const Goal *goal = create_goal(p, (Goal){GOAL_VIEW, op, wish.goal});
  add_wish(p, input, (Wish){goal, layout, FORM_ANY, is_firm, wish.is_returned});
}

static void wish_for_base(Planner *p, WeftValue *base, WeftValue *result) {
  Wish wish = wish_of(p, result);
  const Layout *exact = contract_exact_layout(p->g, result);
  if (exact)
    wish = (Wish){exact_goal(p, wish.goal, exact), exact, FORM_ANY, true, wish.is_returned};
  add_wish(p, base, wish);
}

// What is read last from a memref that was made from a tensor can take that tensor's place.
static void wish_through_read(Planner *p, WeftOp *op) {
  WeftValue *memref = weft_op_operand(op, 0);
  const Memory *memory = liveness_alias(p->liveness, memref)->memory;
  if (memory->is_written && WEFT_LAST(&memory->life.accesses).point->op == op)
    add_wish(p, memref, wish_of(p, weft_op_result(op, 0)));
}

static void wish_through_to_memref(Planner *p, WeftOp *op) {
  WeftValue *memref = weft_op_result(op, 0);
  add_wish(p, memref,
           (Wish){.is_returned = liveness_alias(p->liveness, memref)->memory->is_returned});
  if (weft_op_is(op, &weft_nd_to_memref_op)) wish_for_base(p, weft_op_operand(op, 0), memref);
}

static void wish_through_flow(Planner *p, WeftUse *use, WeftValues targets) {
  WeftValue *argument = planner_carried_argument(p, use);
  Wish wish = wish_of(p, targets.items[0]);
  if (argument && weft_op_has_trait(use->user, WEFT_TERMINATOR))
    wish = (Wish){create_goal(p, (Goal){GOAL_SLOT, use->user, .argument = argument})};
  else if (argument) // the goal of an argument is its own slot, which does not exist yet
    wish = (Wish){NULL, wish_of(p, argument).layout};
  // The sizes of a result are not known inside its op.
  if (!wish.layout || !layout_is_static(wish.layout)) {
    wish.layout = layout_row_major(p->g, use->value);
    wish.is_firm = false;
  }
  add_wish(p, use->value, wish);
}

static void wish_for_operand(Planner *p, WeftUse *use) {
  WeftValues targets = weft_use_targets(p->arena, use);
  if (targets.count) {
    wish_through_flow(p, use, targets);
    return;
  }
  Form form = contract_operand_form(use);
  const Layout *layout = form == FORM_ROW_MAJOR ? layout_row_major(p->g, use->value) : NULL;
  bool is_returned = weft_op_is(use->user, &weft_func_return_op);
  add_wish(p, use->value, (Wish){NULL, layout, form, layout != NULL, is_returned});
}

static void wish_for_operands(Planner *p, WeftOp *op) {
  WEFT_FOR_EACH (use, weft_op_operands(op))
    if (value_is_tensor(use->value)) wish_for_operand(p, use);
  WEFT_FOR_EACH (result, weft_op_results(op)) {
    WeftUse *base = value_is_tensor(result) ? contract_updated_operand(result) : NULL;
    if (base) wish_for_base(p, base->value, result);
  }
  WeftValue *source;
  const Goal *goal = inserted_goal(p, op, &source);
  if (goal) add_wish(p, source, (Wish){goal});
}

static void collect(Planner *p, WeftOp *op) {
  if (layout_can_view(op))
    wish_through_view(p, op);
  else if (weft_op_is(op, &weft_nd_read_op))
    wish_through_read(p, op);
  else if (weft_op_is(op, &weft_nd_to_memref_op) || weft_op_is(op, &weft_nd_clone_op))
    wish_through_to_memref(p, op);
  else if (weft_op_is(op, &weft_nd_write_op))
    add_wish(p, weft_op_operand(op, WEFT_WRITE_VALUE),
             (Wish){create_goal(p, (Goal){GOAL_WRITE, op})});
  else if (weft_op_is(op, &weft_coll_wait_tensor_op))
    add_wish(p, weft_op_operand(op, 0), wish_of(p, weft_op_result(op, 0)));
  else
    wish_for_operands(p, op);
}

void planner_collect_wishes(Planner *p) {
  const Timeline *timeline = &p->liveness->timeline;
  for (size_t i = timeline->points.count; i--;) collect(p, timeline->points.items[i]->op);
}
