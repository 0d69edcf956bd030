// What lives in each storage, and how it is moved out.
#include "placement/planner.h"

#include <weft/dialect/coll.h>

Resident *resident_add(Planner *p, Resident resident) {
  if (resident.life) resident.last = resident.life->last;
  Resident *entry = weft_arena_copy(p->arena, &resident, sizeof resident);
  WEFT_FOR_EACH (home, resident.place->storage->homes) WEFT_PUSH(&(*home)->residents, entry);
  return entry;
}

static void move_in(Planner *p, WeftValue *value, const Place *place) {
  ResidentKind kind = weft_coll_is_future(value->type) ? RESIDENT_IN_FLIGHT : RESIDENT_TENSOR;
  const Life *life = &liveness_tensor(p->liveness, value)->life;
  State *state = planner_state(p, value);
  state->place = place;
  state->resident = resident_add(p, (Resident){kind, place, life, value});
}

// Where the result of a view op is, given where its input is now; NULL if it needs a copy.
static const Place *place_of_view(Planner *p, WeftOp *view) {
  const Place *input = planner_state(p, weft_op_operand(view, 0))->place;
  const Layout *layout = layout_through_view(p->g, input->layout, view);
  return layout ? place_create(p, input->storage, layout) : NULL;
}

void planner_settle(Planner *p, WeftValue *value, const Place *place) {
  move_in(p, value, place);
  WEFT_ARRAY(WeftValue *) pending = {p->arena};
  for (;; value = WEFT_POP(&pending)) {
    WEFT_FOR_EACH (slice, liveness_tensor(p->liveness, value)->early_slices) {
      move_in(p, *slice, place_of_view(p, weft_value_op(*slice)));
      WEFT_PUSH(&pending, *slice);
    }
    if (!pending.count) return;
  }
}

void planner_bind(Planner *p, WeftValue *root, const Place *place, ResidentKind kind) {
  const Memory *memory = liveness_alias(p->liveness, root)->memory;
  State *state = planner_state(p, root);
  state->place = place;
  state->resident = resident_add(p, (Resident){kind, place, &memory->life, root});
  if (memory->is_untracked) state->resident->last = UINT32_MAX;
  weft_map_put(&p->origins, memory, state);
}

void planner_reserve(Planner *p, const Point *point, const Place *place) {
  resident_add(p, (Resident){RESIDENT_RESERVED, place, .last = point->position});
}

// Not in a loop, where a later op could overwrite it for the next iteration.
const Place *planner_twin(Planner *p, const WeftUse *use) {
  const Resident *twin = planner_state(p, use->value)->twin;
  bool is_usable =
      twin && !twin->is_gone && !point_outer_loop(planner_point(p, use->user), twin->life->block);
  return is_usable ? twin->place : NULL;
}

void planner_use_twin(Planner *p, WeftUse *use, const char *reason) {
  const Place *twin = planner_twin(p, use), **operand = planner_operand(p, use);
  if (twin) {
    *operand = twin;
    return;
  }
  planner_copy_operand(p, use, layout_row_major(p->g, use->value), reason);
  const Life *life = &liveness_tensor(p->liveness, use->value)->life;
  if (use->user->block == life->block)
    planner_state(p, use->value)->twin = resident_add(p, (Resident){RESIDENT_TWIN, *operand, life});
}

void storage_prune(Storage *home, const Point *point) {
  size_t kept = 0;
  WEFT_FOR_EACH (it, home->residents)
    if (!(*it)->is_gone && (*it)->last >= point->position) home->residents.items[kept++] = *it;
  home->residents.count = kept;
}

bool resident_is_needed(const Resident *resident, const Point *point) {
  if (!resident->life || resident->last == UINT32_MAX) return true;
  return life_between(resident->life, point->position, point->position).count ||
         life_next(resident->life, point, NULL, NULL);
}

bool resident_follows_source(Planner *p, const Resident *resident) {
  WeftOp *view = resident->kind == RESIDENT_TENSOR ? weft_value_op(resident->value) : NULL;
  if (!layout_can_view(view)) return false;
  const Resident *source = planner_state(p, weft_op_operand(view, 0))->resident;
  return source->scan == p->scan;
}

// A broadcast stays one: only its distinct elements are saved.
static const Place *save(Planner *p, const Point *point, Copy copy) {
  const Layout *full = copy.from->layout, *wished = planner_state(p, copy.saved)->wish.layout;
  if (wished && wished->distinct && layout_is_available(wished, point->op) &&
      layout_typical_bytes(wished) <= layout_typical_bytes(full)) {
    copy.to = place_allocate(p, point, wished);
    planner_copy(p, point, copy);
    return copy.to;
  }
  copy.from = place_create(p, copy.from->storage, layout_squeezed(p->g, full));
  copy.to = place_allocate(p, point, layout_packed(p->g, copy.from->layout));
  planner_copy(p, point, copy);
  return place_create(p, copy.to->storage, layout_stretched(p->g, copy.to->layout, full));
}

// The copy stands in the tensor's own block, so that it comes before all the uses that are left.
static void evict_tensor(Planner *p, Resident *resident, const Point *point, WeftUse *for_use) {
  WeftValue *value = resident->value;
  State *state = planner_state(p, value);
  const Place *place = state->spare;
  state->spare = NULL;
  WEFT_PUSH(&p->evictions, (Eviction){value, resident->place});
  if (!place && resident_follows_source(p, resident))
    place = place_of_view(p, weft_value_op(value));
  if (!place) {
    const char *reason = "the value is still needed after its memory is overwritten";
    place = save(p, point_ancestor_in(point, resident->life->block),
                 (Copy){resident->place, NULL, reason, for_use, value});
  }
  move_in(p, value, place);
  state->resident->scan = p->scan;
}

static void evict_held(Planner *p, Resident *resident, WeftUse *for_use) {
  WeftUse *use = resident->use;
  const Point *start = planner_point(p, use->user);
  const Place *place = place_allocate(p, start, layout_row_major(p->g, use->value));
  const char *reason = "the collective's operand is overwritten before the wait";
  planner_copy(p, start, (Copy){resident->place, place, reason, for_use, use->value, use});
  *planner_operand(p, use) = place;
}

static void evict_shared(Planner *p, Resident *resident) {
  WeftOp *op = weft_value_op(resident->value);
  const Point *point = planner_point(p, op);
  const Place *place = place_allocate(p, point, resident->place->layout);
  place->storage->type = resident->value->type;
  const char *reason = "the memref must not share memory that is written or passed beside it";
  planner_copy(p, point, (Copy){resident->place, place, reason, op->operands});
  planner_step(p, point)->results[0] = place;
  planner_bind(p, resident->value, place, RESIDENT_MEMORY);
}

void resident_evict(Planner *p, Resident *resident, const Point *point, WeftUse *for_use) {
  resident->is_gone = true;
  if (resident->kind == RESIDENT_TENSOR)
    evict_tensor(p, resident, point, for_use);
  else if (resident->kind == RESIDENT_HELD)
    evict_held(p, resident, for_use);
  else if (resident->kind == RESIDENT_SHARED)
    evict_shared(p, resident);
}

static void relocate(Planner *p, WeftValue *value, const Place *place) {
  planner_state(p, value)->resident->is_gone = true;
  move_in(p, value, place);
}

void planner_undo_evictions(Planner *p, const Point *point, size_t first) {
  for (size_t i = p->evictions.count; i-- > first;) {
    Eviction eviction = p->evictions.items[i];
    State *state = planner_state(p, eviction.value);
    if (liveness_tensor(p->liveness, eviction.value)->birth->position > point->position) continue;
    if (!state->spare) {
      state->spare = state->place;
      resident_add(p, (Resident){RESIDENT_RESERVED, state->spare, .last = point->last});
    }
    relocate(p, eviction.value, eviction.from);
  }
}

void planner_redo_evictions(Planner *p, size_t first) {
  for (size_t i = first; i < p->evictions.count; i++) {
    WeftValue *value = p->evictions.items[i].value;
    State *state = planner_state(p, value);
    if (state->spare) relocate(p, value, state->spare);
    state->spare = NULL;
  }
}
