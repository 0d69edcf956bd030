// Storages, places in them, and copies between places.
#include "placement/planner.h"

State *planner_state(Planner *p, const WeftValue *value) {
  void **slot = weft_map_slot(&p->states, value);
  return *slot ? *slot : (*slot = WEFT_NEW(p->arena, State));
}

const Place *place_create(Planner *p, Storage *storage, const Layout *layout) {
  return weft_arena_copy(p->arena, &(Place){storage, layout}, sizeof(Place));
}

static Storage *create_storage(Planner *p, const Layout *layout, const Point *birth) {
  Storage *storage = WEFT_NEW(p->arena, Storage);
  *storage = (Storage){.layout = layout,
                       .birth = birth->position,
                       .is_local = true,
                       .homes = {p->arena},
                       .residents = {p->arena}};
  WEFT_PUSH(&storage->homes, storage);
  return storage;
}

const Place *place_allocate(Planner *p, const Point *point, const Layout *layout) {
  const WeftSize *back = weft_size_scale(p->g->sizes, layout->offset, -1);
  Storage *storage = create_storage(p, layout_shifted(p->g, layout, back), point);
  WEFT_PUSH(&planner_step(p, point)->allocations, storage);
  return place_create(p, storage, storage->layout);
}

const Place *place_given(Planner *p, WeftValue *value, const Layout *layout) {
  Storage *storage = create_storage(p, layout, timeline_birth(&p->liveness->timeline, value));
  storage->memref = value;
  return place_create(p, storage, layout);
}

static void place_root(Planner *p, WeftValue *root) {
  const Alias *alias = liveness_alias(p->liveness, root);
  const Memory *memory = alias->memory;
  const Place *place = place_given(p, root, alias->layout);
  Storage *storage = place->storage;
  bool is_origin = root == memory->origin && !memory->is_untracked;
  bool is_constant = weft_value_defined_by(memory->origin, &weft_nd_constant_op);
  storage->is_interior = !is_origin;
  storage->is_local = is_origin && !root->is_argument && !is_constant;
  storage->is_expendable = is_origin && memory->is_expendable;
  // Memory that is never written may move, and its other roots would not notice.
  storage->is_read_only = is_constant || (!is_origin && !memory->is_written);

  const State *first = weft_map_get(&p->origins, memory);
  if (!first) {
    planner_bind(p, root, place, RESIDENT_MEMORY);
    return;
  }
  storage->homes = first->place->storage->homes;
  planner_state(p, root)->place = place;
}

const Place *place_of_memref(Planner *p, WeftValue *memref) {
  const Alias *alias = liveness_alias(p->liveness, memref);
  State *root = planner_state(p, alias->root);
  if (!root->place) place_root(p, alias->root);
  if (memref == alias->root) return root->place;
  const Layout *layout = layout_shifted(p->g, alias->layout, root->place->layout->offset);
  return place_create(p, root->place->storage, layout);
}

bool place_equal(const Place *a, const Place *b) {
  return a->storage == b->storage && layout_equal(a->layout, b->layout);
}

bool place_has_same_positions(const Planner *p, const Place *a, const Place *b) {
  if (place_equal(a, b)) return true;
  const Layout *x = a->layout, *y = b->layout;
  return a->storage == b->storage && x->offset == y->offset && x->element == y->element &&
         layout_is_row_major(p->g, x) && layout_is_row_major(p->g, y) &&
         layout_span_bytes(p->g, x) == layout_span_bytes(p->g, y);
}

bool place_starts_allocation(const Place *place) {
  return !place->storage->is_interior && weft_size_is(place->layout->offset, 0);
}

bool place_is_whole(const Planner *p, const Place *place) {
  return place->storage->is_local && place_fills_storage(p, place);
}

bool place_fills_storage(const Planner *p, const Place *place) {
  const Storage *storage = place->storage;
  if (!place_starts_allocation(place)) return false;
  return place->layout == storage->layout ||
         layout_span_bytes(p->g, place->layout) == layout_span_bytes(p->g, storage->layout);
}

void planner_copy(Planner *p, const Point *point, Copy copy) {
  WeftValue *value = copy.saved ? copy.saved : copy.for_use->value;
  if (weft_value_defined_by(value, &weft_nd_empty_op) || layout_is_empty(copy.to->layout)) return;
  WEFT_PUSH(&planner_step(p, point)->copies, copy);
}

void planner_copy_operand(Planner *p, WeftUse *use, const Layout *layout, const char *reason) {
  const Point *point = planner_point(p, use->user);
  const Place **operand = planner_operand(p, use), *place = place_allocate(p, point, layout);
  planner_copy(p, point, (Copy){*operand, place, reason, use});
  *operand = place;
}
