// --reinplace: decides which bases of each hop.auto_functionalized_v2 must be cloned.
//
// Often the call can work in place once something else is copied: a slice of the old value, or a
// loop's initial value. That copy is made here, as an nd.clone.
#include "bufferize/memrefs.h"
#include "placement/clones.h"
#include "placement/contracts.h"

#include <weft/dialect/hop.h>

enum { IN_PLACE, CLONED, SAVED };

typedef struct {
  WeftPass *pass;
  Placement placement;
  WeftMap calling; // the points that have a call inside
} Reinplace;

static const Point *point_of(const Reinplace *r, const WeftOp *op) {
  return timeline_point(&r->placement.liveness->timeline, op);
}

static bool is_auto_functionalized(const WeftOp *op) {
  return weft_op_is(op, &weft_hop_auto_functionalized_v2_op);
}

static void record_clones(Reinplace *r, WeftOp *op, const Step *step) {
  WeftPass *pass = r->pass;
  WeftUses bases = weft_op_operand_group(op, WEFT_AUTO_BASES);
  WEFT_ARRAY(int64_t) cloned = {pass->scratch};
  WEFT_ARRAY(const WeftAttr *) reasons = {pass->scratch};
  WEFT_FOR_EACH (copy, step->copies) {
    const WeftUse *use = copy->for_use;
    if (copy->saved || use < bases.items || use >= bases.items + bases.count) continue;
    WEFT_PUSH(&cloned, use - bases.items);
    WEFT_PUSH(&reasons, weft_attr_cstring(pass->ctx, copy->reason));
  }
  weft_rewriter_set_attr(pass->rewriter, op, WEFT_AUTO_ONLY_CLONE,
                         weft_attr_ints(pass->ctx, weft_ints(cloned.items, cloned.count)));
  WeftAttrs texts = {reasons.items, reasons.count};
  weft_op_set_named_attr(op, CLONE_REASONS, texts.count ? weft_attr_array(pass->ctx, texts) : NULL);
  pass->statistics[CLONED] += (int64_t)cloned.count;
  pass->statistics[IN_PLACE] += (int64_t)(bases.count - cloned.count);
}

// Whether the operand is a base, or the initial value of a loop that holds a call.
static bool is_mutated(const Reinplace *r, const WeftUse *use) {
  const Point *point = point_of(r, use->user);
  if (!point->is_loop) return is_auto_functionalized(use->user);
  return weft_map_has(&r->calling, point);
}

static WeftValue *build_clone(Reinplace *r, WeftOp *before, WeftValue *value, const Copy *copy) {
  const Geometry *g = &r->placement.liveness->geometry;
  WeftBuilder b = weft_builder_before(before);
  b.loc = copy->for_use->user->loc;
  const Layout *layout = copy->to->layout;
  WeftMixedList strides = {0};
  if (!layout_is_row_major(g, layout) && layout_same_sizes(layout, layout_row_major(g, value)) &&
      layout_is_available(layout, before))
    strides = memrefs_build_list(g, &b, layout->strides, layout->rank);
  r->pass->statistics[SAVED]++;
  return weft_nd_read(&b, weft_nd_clone(&b, value, strides, NULL, copy->reason));
}

static void clone_operand(Reinplace *r, WeftUse *use, const Copy *copy) {
  weft_use_set(use, build_clone(r, use->user, use->value, copy));
}

static bool is_viewed_by(const WeftValue *view, const WeftOp *op) {
  for (const WeftOp *source; layout_can_view(source = weft_value_op(view));
       view = weft_op_operand(source, 0))
    if (source == op) return true;
  return false;
}

// Whether a use of a saved value must see the copy. Views follow it, unless they lead to the call.
static bool reads_saved(const Reinplace *r, const WeftUse *use, const Copy *copy) {
  const WeftUse *mutated = copy->for_use;
  const Point *point = point_of(r, use->user);
  if (!point || use == mutated || weft_op_is(use->user, &weft_nd_dim_op)) return false;
  if (layout_can_view(use->user)) return !is_viewed_by(mutated->value, use->user);
  const Place *place = r->placement.steps[point->position].operands[weft_use_index(use)];
  if (place && place->storage == copy->from->storage) return false; // in another branch
  return point->position >= point_of(r, mutated->user)->position;
}

static void save(Reinplace *r, WeftOp *op, const Copy *copy) {
  // A slice that is written after the call is left for --bufferize to take early.
  WeftValue *value = copy->saved;
  if (!value->is_argument &&
      point_of(r, weft_value_op(value))->position >= point_of(r, op)->position)
    return;
  WEFT_ARRAY(WeftUse *) readers = {r->pass->scratch};
  WeftOp *first = op;
  WEFT_FOR_USES (use, value) {
    if (!reads_saved(r, use, copy)) continue;
    WEFT_PUSH(&readers, use);
    WeftOp *user = weft_op_ancestor_in(use->user, weft_value_block(value));
    if (first->block != user->block || weft_op_is_before(user, first)) first = user;
  }
  if (!readers.count) return;
  WeftValue *saved = build_clone(r, first, value, copy);
  WEFT_FOR_EACH (use, readers) weft_use_set(*use, saved);
}

static void make_copies(Reinplace *r, const Point *point, const Step *step) {
  WEFT_FOR_EACH (copy, step->copies) {
    if (!copy->for_use || !is_mutated(r, copy->for_use)) continue;
    if (copy->held)
      clone_operand(r, copy->held, copy);
    else if (copy->saved)
      save(r, point->op, copy);
    else if (point->is_loop)
      clone_operand(r, copy->for_use, copy);
  }
}

static void reinplace_function(WeftPass *pass, WeftOp *function) {
  const Liveness *liveness = liveness_create(pass->scratch, function);
  if (liveness->timeline.obstacle) return; // every base stays cloned
  Reinplace r = {pass, placement_create(liveness), {pass->scratch}};
  WEFT_FOR_EACH (it, liveness->timeline.points) {
    const Point *point = *it;
    if (!is_auto_functionalized(point->op)) continue;
    record_clones(&r, point->op, &r.placement.steps[point->position]);
    while ((point = point->parent) && weft_map_add(&r.calling, point)) continue;
  }
  WEFT_FOR_EACH (it, liveness->timeline.points)
    make_copies(&r, *it, &r.placement.steps[(*it)->position]);
}

static WeftStatus reinplace(WeftPass *pass, const void *options WEFT_UNUSED) {
  for_each_auto_functionalizer(pass, reinplace_function);
  return WEFT_OK;
}

const WeftPassDef weft_reinplace_pass = {
    .name = "reinplace",
    .doc = "Finds the bases that custom ops may mutate in place, in any region.",
    .statistics = {[IN_PLACE] = {"in-place", "bases that need no clone"},
                   [CLONED] = {"cloned", "bases that must be cloned"},
                   [SAVED] = {"saved", "other values cloned so that a base need not be"}},
    .run = reinplace,
};
