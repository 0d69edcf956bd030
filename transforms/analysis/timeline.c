#include "analysis/timeline.h"

#include <weft/dialect/coll.h>
#include <weft/dialect/nd.h>

// Bounds the time of a query.
enum { MOST_SKIPPED = 256 };

typedef struct {
  Timeline timeline;
  WeftArena *arena;
  uint32_t guards;
} Numbering;

static void obstruct(Numbering *n, WeftOp *op, const WeftType *bad_type) {
  if (n->timeline.obstacle) return;
  n->timeline.obstacle = op;
  n->timeline.bad_type = bad_type;
}

static void check_type(Numbering *n, WeftOp *op, const WeftValue *value) {
  const WeftType *type = weft_coll_payload(value->type);
  bool is_array = weft_type_is_tensor(type) || weft_type_is_memref(type);
  if (is_array && !weft_type_satisfies(type, &weft_nd_tensor_or_memref)) obstruct(n, op, type);
  // The memory that its collective holds would have to be followed along with it.
  if (type != value->type && weft_type_is_tensor(type) && weft_op_has_flows(op))
    obstruct(n, op, value->type);
}

// Whether each region is empty, or one block that runs from top to bottom and ends in a bare exit.
static bool has_plain_regions(const WeftOp *op) {
  for (size_t i = 0; i < op->num_regions; i++) {
    const WeftRegion *region = weft_op_region(op, i);
    const WeftBlock *block = region->first;
    if (block &&
        (block->next || weft_region_is_graph(region) || !block->last || block->last->num_results))
      return false;
  }
  return true;
}

static void number_block(Numbering *n, WeftBlock *block, const Point *parent);

static void number_regions(Numbering *n, Point *point) {
  WeftOp *op = point->op;
  if (!op->num_regions || weft_op_has_trait(op, WEFT_ISOLATED)) return;
  if (!weft_op_has_flows(op) || !has_plain_regions(op)) {
    obstruct(n, op, NULL);
    return;
  }
  for (size_t i = 0; i < op->num_regions; i++) {
    WeftRegion *region = weft_op_region(op, i);
    point->is_loop |= weft_region_may_follow(region, region);
    if (region->first) number_block(n, region->first, point);
  }
}

static void number_block(Numbering *n, WeftBlock *block, const Point *parent) {
  Timeline *timeline = &n->timeline;
  size_t first = timeline->points.count;
  WEFT_FOR_EACH (argument, weft_block_arguments(block))
    check_type(n, weft_block_parent(block), *argument);
  WEFT_FOR_OPS (op, block) {
    Point *point = WEFT_NEW(n->arena, Point);
    *point = (Point){op, parent, timeline->points.count, .guards = n->guards};
    WEFT_PUSH(&timeline->points, point);
    weft_map_put(&timeline->by_op, op, point);
    WEFT_FOR_EACH (result, weft_op_results(op)) check_type(n, op, result);
    n->guards += weft_op_has_trait(op, WEFT_GUARD);
    number_regions(n, point);
    point->last = timeline->points.count - 1;
  }
  for (size_t i = first; i < timeline->points.count; i = timeline->points.items[i]->last + 1)
    timeline->points.items[i]->last_in_block = timeline->points.count - 1;
}

Timeline timeline_create(WeftArena *arena, WeftOp *function) {
  Numbering n = {{function, .points = {arena}, .by_op = {arena}}, arena};
  if (function->num_regions != 1 || !has_plain_regions(function))
    obstruct(&n, function, NULL);
  else
    number_block(&n, weft_op_body(function, 0), NULL);
  return n.timeline;
}

const Point *timeline_birth(const Timeline *timeline, const WeftValue *value) {
  const WeftOp *op = weft_value_op(value);
  return timeline_point(timeline, op ? op->next : weft_value_block(value)->first);
}

const Point *point_ancestor_in(const Point *point, const WeftBlock *block) {
  while (point && point->op->block != block) point = point->parent;
  return point;
}

const Point *point_outer_loop(const Point *point, const WeftBlock *block) {
  const Point *loop = NULL;
  while (point->op->block != block && (point = point->parent))
    if (point->is_loop) loop = point;
  return loop;
}

void life_add(Life *life, Access access) {
  const Point *loop = point_outer_loop(access.point, life->block);
  uint32_t last = loop ? loop->last : access.point->position;
  life->last = WEFT_MAX(life->last, last);
  WEFT_PUSH(&life->accesses, access);
}

static size_t count_before(const Life *life, uint32_t position) {
  size_t low = 0, high = life->accesses.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (life->accesses.items[middle].point->position < position)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

Accesses life_between(const Life *life, uint32_t first, uint32_t last) {
  size_t start = count_before(life, first), end = count_before(life, last + 1);
  return start < end ? (Accesses){life->accesses.items + start, end - start} : (Accesses){0};
}

// Looks through the rest of each block around `point`, which leaves out the other branches.
const Access *life_next(const Life *life, const Point *point, AccessFilter *matters,
                        const void *user) {
  uint32_t first = point->position + 1, skipped = 0;
  for (;;) {
    Accesses rest = life_between(life, first, point->last_in_block);
    WEFT_FOR_EACH (access, rest)
      if (!matters || ++skipped > MOST_SKIPPED || matters(user, access)) return access;
    if (point->op->block == life->block || !(point = point->parent)) return NULL;
    if (point->is_loop) {
      Accesses again = life_between(life, point->position + 1, point->last);
      if (again.count) return again.items;
    }
    first = point->last + 1;
  }
}
