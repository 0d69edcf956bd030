#include "scf/grid.h"

const char *const bound_keywords[BOUNDS] = {"=", "to", "step"};

size_t parse_indices(WeftParser *p) {
  size_t rank = 0;
  for (; weft_parse_item(p, "()", rank); rank++) {
    weft_parse_argument_name(p);
    weft_parser_add_argument_type(p, weft_type_index(weft_parser_context(p)));
  }
  return rank;
}

void print_indices(WeftPrinter *p, const WeftOp *op, size_t rank) {
  weft_print(p, " (");
  for (size_t i = 0; i < rank; i++) {
    if (i) weft_print(p, ", ");
    weft_print_value(p, weft_block_argument(weft_op_body(op, 0), i));
  }
  weft_print(p, ")");
}

void print_bounds(WeftPrinter *p, WeftMixedList list) {
  weft_print(p, "(");
  for (size_t i = 0; i < list.count; i++) {
    if (i) weft_print(p, ", ");
    weft_print_mixed_entry(p, list.items[i]);
  }
  weft_print(p, ")");
}

WeftMixedList weft_scf_grid_bounds(WeftArena *arena, const WeftOp *op, unsigned field) {
  WeftUses uses = weft_op_operand_group(op, field);
  if (weft_op_is(op, &weft_scf_forall_op))
    return weft_mixed_join(arena, weft_op_ints(op, field), &(const WeftUse *){uses.items});
  WeftMixed *entries = WEFT_NEW_ARRAY(arena, WeftMixed, uses.count);
  for (size_t i = 0; i < uses.count; i++) entries[i] = weft_mixed_value(uses.items[i].value);
  return (WeftMixedList){entries, uses.count};
}

typedef struct {
  WeftMixed bounds[BOUNDS];
} Axis;

typedef WEFT_ARRAY(Axis) Axes;

static void append_axes(Axes *axes, const WeftOp *op) {
  WeftMixedList lists[BOUNDS];
  for (unsigned field = 0; field < BOUNDS; field++)
    lists[field] = weft_scf_grid_bounds(axes->arena, op, field);
  for (size_t i = 0; i < lists[0].count; i++)
    WEFT_PUSH(axes, (Axis){{lists[0].items[i], lists[1].items[i], lists[2].items[i]}});
}

// The entry as a constant, if it is one.
static WeftMixed folded(WeftMixed entry) {
  int64_t constant;
  bool folds =
      entry.value && weft_value_constant_int(entry.value, &constant) && constant != WEFT_DYNAMIC;
  return folds ? weft_mixed_constant(constant) : entry;
}

typedef enum { NO_TRIPS, ONE_TRIP, ANY_TRIPS } Trips;

static Trips trips_of(Axis axis) {
  WeftMixed lower = folded(axis.bounds[WEFT_FOR_LOWER]),
            upper = folded(axis.bounds[WEFT_FOR_UPPER]);
  WeftMixed step = folded(axis.bounds[WEFT_FOR_STEP]);
  if (lower.value || upper.value) return lower.value == upper.value ? NO_TRIPS : ANY_TRIPS;
  if (lower.constant >= upper.constant) return NO_TRIPS;
  return !step.value && (WeftSignedBits)upper.constant - lower.constant <= step.constant
             ? ONE_TRIP
             : ANY_TRIPS;
}

// Replaces `op` with the same loop over `axes`.
static void rebuild(WeftRewriter *rw, WeftOp *op, Axes axes) {
  bool is_forall = weft_op_is(op, &weft_scf_forall_op);
  WeftOpSpec spec = {.types = weft_op_result_types(rw->scratch, op),
                     .extra_attrs = op->extra_attrs};
  spec.groups[WEFT_FOR_INITS] =
      weft_uses_values(rw->scratch, weft_op_operand_group(op, WEFT_FOR_INITS));
  spec.attrs[MAPPING] = is_forall ? weft_op_attr(op, MAPPING) : NULL;
  for (unsigned field = 0; field < BOUNDS; field++) {
    WeftMixed *entries = WEFT_NEW_ARRAY(rw->scratch, WeftMixed, axes.count);
    for (size_t i = 0; i < axes.count; i++)
      entries[i] = is_forall ? folded(axes.items[i].bounds[field]) : axes.items[i].bounds[field];
    WeftMixedList list = {entries, axes.count};
    spec.groups[field] = weft_mixed_values(rw->scratch, list);
    if (is_forall)
      spec.attrs[field] = weft_attr_ints(rw->ctx, weft_mixed_constants(rw->scratch, list));
  }
  weft_rewriter_replace_op(rw, op, build_with_regions_of(rw, op, &spec));
}

// Replaces a loop without axes with its body, and each reduction with one run of its region.
static void inline_body(WeftRewriter *rw, WeftOp *op) {
  WeftBlock *body = weft_op_body(op, 0);
  WeftOp *end = body->last;
  WeftUses inits = weft_op_operand_group(op, WEFT_FOR_INITS);
  for (size_t i = 0; i < inits.count; i++) {
    WeftBlock *reduction = weft_op_body(end, i);
    WeftValue *contribution = weft_op_operand(end, i);
    weft_rewriter_splice(rw, reduction, WEFT_VALUES(inits.items[i].value, contribution), body, end);
    weft_rewriter_set_operand(rw, end, i, weft_op_operand(end->prev, 0));
    weft_rewriter_erase(rw, end->prev);
  }
  weft_rewriter_replace_with_block(rw, op, body, (WeftValues){0});
}

static bool has_constant_operand(const Axis *axis) {
  for (unsigned field = 0; field < BOUNDS; field++)
    if (folded(axis->bounds[field]).value != axis->bounds[field].value) return true;
  return false;
}

// A forall keeps its axes if they are mapped to hardware, and one axis if it has results, since
// what its terminator inserts is another dialect's business.
static bool can_drop_axis(const WeftOp *op) {
  if (!weft_op_is(op, &weft_scf_forall_op)) return true;
  const WeftAttr *mapping = weft_op_attr(op, MAPPING);
  return (!mapping || !mapping->elements.count) &&
         (!op->num_results || weft_op_body(op, 0)->num_arguments > op->num_results + 1);
}

// Makes the index of an axis of one trip its lower bound, and returns whether that changed
// anything.
static bool pin_index(WeftRewriter *rw, WeftValue *index, Axis axis) {
  if (!weft_value_has_uses(index)) return false;
  weft_rewriter_replace_uses(rw, index, weft_mixed_build(rw->builder, axis.bounds[WEFT_FOR_LOWER]));
  return true;
}

bool simplify_grid(WeftRewriter *rw, WeftOp *op) {
  Axes axes = {rw->scratch}, kept = {rw->scratch};
  append_axes(&axes, op);
  WEFT_FOR_EACH (axis, axes) {
    if (trips_of(*axis) != NO_TRIPS) continue;
    weft_rewriter_replace_all(
        rw, op, weft_uses_values(rw->scratch, weft_op_operand_group(op, WEFT_FOR_INITS)));
    return true;
  }
  WeftBlock *body = weft_op_body(op, 0);
  bool changed = false;
  WEFT_FOR_EACH (axis, axes) {
    bool runs_once = trips_of(*axis) == ONE_TRIP;
    changed |= runs_once && pin_index(rw, weft_block_argument(body, kept.count), *axis);
    changed |= weft_op_is(op, &weft_scf_forall_op) && has_constant_operand(axis);
    if (runs_once && can_drop_axis(op))
      weft_block_erase_argument(body, kept.count);
    else
      WEFT_PUSH(&kept, *axis);
  }
  if (!changed && kept.count == axes.count) return false;
  if (kept.count)
    rebuild(rw, op, kept);
  else
    inline_body(rw, op);
  return true;
}

bool merge_nested_grids(WeftRewriter *rw, WeftOp *op) {
  WeftBlock *body = weft_op_body(op, 0);
  WeftOp *inner = body->first;
  if (!weft_op_is(inner, weft_op_def(op)) || inner->next != body->last || op->num_results ||
      inner->num_results)
    return false;
  for (size_t i = 0; i < inner->num_operands; i++)
    if (weft_value_block(weft_op_operand(inner, i)) == body) return false;

  Axes axes = {rw->scratch};
  append_axes(&axes, op);
  append_axes(&axes, inner);
  WeftBlock *inner_body = weft_op_body(inner, 0);
  size_t outer_rank = body->num_arguments, inner_rank = inner_body->num_arguments;
  for (size_t i = 0; i < inner_rank; i++)
    weft_block_add_argument(body, weft_type_index(rw->ctx), inner->loc);
  weft_rewriter_before(rw, inner);
  weft_rewriter_replace_with_block(rw, inner, inner_body,
                                   (WeftValues){body->arguments + outer_rank, inner_rank});
  weft_rewriter_before(rw, op);
  rebuild(rw, op, axes);
  return true;
}
