// An arena saves allocator calls, but holds all its memory for all its life. That is harmless where
// the block is below its peak anyway. So one arena is tried for all temporaries; if it would raise
// the peak by more than a margin, the block is cut in two, and each half is tried in turn. Buffers
// that live across a cut keep allocations of their own.
#include "arenas/packing.h"

#include <stdlib.h>

enum {
  MARGIN_BYTES = 256 << 10,
  MARGIN_DIVISOR = 100, // of the peak, where sizes are dynamic
  MOST_HOLES = 64,      // more are forgotten, which keeps the time linear
};

// Buffers whose sizes are known multiples of one unit, whatever the sizes at run time.
typedef struct {
  const WeftSize *unit;
  WEFT_ARRAY(Member) members;
} Family;

typedef struct {
  const Geometry *g;
  const Schedule *schedule;
  double *slack; // for each op, the bytes that may lie idle while it runs
  double *idle;  // scratch, for each op and one more
  Packings packings;
  double peak; // without arguments
} Packer;

// First fit within one arena

typedef struct {
  int64_t start, end;
} Hole;

typedef struct {
  Hole holes[MOST_HOLES];
  size_t count;
  int64_t top;
} Heap;

static void remove_hole(Heap *heap, Hole *hole) { *hole = heap->holes[--heap->count]; }

// Takes the smallest hole that fits, or else grows the heap, from a hole at its top if there is
// one.
static int64_t heap_take(Heap *heap, int64_t size) {
  Hole *best = NULL, *topmost = NULL;
  for (Hole *hole = heap->holes; hole < heap->holes + heap->count; hole++) {
    int64_t room = hole->end - hole->start;
    if (room >= size && (!best || room < best->end - best->start)) best = hole;
    if (hole->end == heap->top) topmost = hole;
  }
  Hole *hole = best ? best : topmost;
  int64_t start = hole ? hole->start : heap->top;
  heap->top = WEFT_MAX(heap->top, start + size);
  if (hole && (hole->start += size) >= hole->end) remove_hole(heap, hole);
  return start;
}

static void heap_give_back(Heap *heap, Hole freed) {
  for (size_t i = heap->count; i--;) {
    Hole *hole = &heap->holes[i];
    if (hole->end != freed.start && hole->start != freed.end) continue;
    freed = (Hole){WEFT_MIN(hole->start, freed.start), WEFT_MAX(hole->end, freed.end)};
    remove_hole(heap, hole);
  }
  if (heap->count < MOST_HOLES) heap->holes[heap->count++] = freed;
}

static int by_last_use(const void *a, const void *b) {
  const Member *x = *(Member *const *)a, *y = *(Member *const *)b;
  if (x->buffer->last != y->buffer->last) return x->buffer->last < y->buffer->last ? -1 : 1;
  return (x > y) - (x < y);
}

static void assign_offsets(Packer *packer, Packing *packing) {
  size_t count = packing->members.count, freed = 0;
  Member **dying = WEFT_NEW_ARRAY(packer->g->arena, Member *, count);
  for (size_t i = 0; i < count; i++) dying[i] = &packing->members.items[i];
  qsort(dying, count, sizeof *dying, by_last_use);
  Heap heap = {0};
  WEFT_FOR_EACH (member, packing->members) {
    for (; dying[freed]->buffer->last < member->buffer->first; freed++)
      heap_give_back(&heap,
                     (Hole){dying[freed]->offset, dying[freed]->offset + dying[freed]->size});
    member->offset = heap_take(&heap, member->size);
  }
  packing->size = heap.top;
  packing->last = dying[count - 1]->buffer->last;
}

// The budget

static double typical_bytes(const Buffer *buffer) {
  return (double)weft_size_typical(buffer->bytes);
}

// Lowers the slack to the distance from the peak. The caller may or may not hold on to arguments.
static void limit_slack(Packer *packer, bool with_arguments) {
  size_t count = packer->schedule->ops.count;
  double *live = WEFT_NEW_ARRAY(packer->g->arena, double, count + 1), peak = 0;
  WEFT_FOR_EACH (it, packer->schedule->buffers) {
    if ((*it)->memref->is_argument && !with_arguments) continue;
    live[(*it)->first] += typical_bytes(*it);
    live[(*it)->last + 1] -= typical_bytes(*it);
  }
  for (size_t i = 0; i < count; i++) {
    live[i + 1] += live[i];
    peak = WEFT_MAX(peak, live[i]);
  }
  for (size_t i = 0; i < count; i++) {
    // What a region allocates is not counted, so it may be the peak.
    bool is_opaque = weft_op_has_flows(packer->schedule->ops.items[i]);
    double slack = is_opaque ? 0 : peak - live[i];
    packer->slack[i] = with_arguments ? WEFT_MIN(packer->slack[i], slack) : slack;
  }
  if (!with_arguments) packer->peak = peak;
}

// Takes the arena's idle bytes out of the slack, if they fit. Only static sizes are certain to be
// as small as they look, so only they get a fixed margin.
static bool afford(Packer *packer, const Packing *packing) {
  uint32_t first = packing->members.items[0].buffer->first, last = packing->last;
  double *idle = packer->idle, unit = (double)weft_size_typical(packing->unit);
  bool is_static = weft_size_is_constant(packing->unit, NULL);
  memset(idle + first, 0, (last + 2 - first) * sizeof *idle);
  idle[first] = unit * (double)packing->size;
  WEFT_FOR_EACH (member, packing->members) {
    idle[member->buffer->first] -= unit * (double)member->size;
    idle[member->buffer->last + 1] += unit * (double)member->size;
  }
  for (uint32_t i = first; i <= last; i++) {
    double room = is_static ? WEFT_MAX(packer->slack[i], 0) + MARGIN_BYTES
                            : WEFT_MAX(packer->slack[i] + packer->peak / MARGIN_DIVISOR, 0);
    if (idle[i] > room) return false;
    idle[i + 1] += idle[i];
  }
  for (uint32_t i = first; i <= last; i++) packer->slack[i] -= idle[i];
  return true;
}

// Reorders and overwrites `members`.
static void pack(Packer *packer, const WeftSize *unit, Member *members, size_t count) {
  if (count < 2) return;
  Packing packing = {unit, .members = {members, count}};
  assign_offsets(packer, &packing);
  if (afford(packer, &packing)) {
    WEFT_PUSH(&packer->packings, packing);
    return;
  }
  size_t half = count / 2, kept = 0;
  uint32_t cut = members[half].buffer->first;
  for (size_t i = 0; i < half; i++)
    if (members[i].buffer->last < cut) members[kept++] = members[i];
  pack(packer, unit, members, kept);
  pack(packer, unit, members + half, count - half);
}

// Families

// Writes the buffer's size as a number of units that keep the alignment.
static const WeftSize *unit_of(const Geometry *g, const WeftSize *bytes, int64_t *count) {
  const WeftSize *alignment = weft_size_constant(g->sizes, ARENA_ALIGNMENT);
  const WeftSize *lines = weft_size_ceil_div(g->sizes, bytes, alignment);
  *count = weft_size_multiple(lines);
  if (!*count) return NULL;
  const WeftSize *rest = weft_size_exact_div(g->sizes, lines, weft_size_constant(g->sizes, *count));
  return weft_size_scale(g->sizes, rest, ARENA_ALIGNMENT);
}

static bool can_pack(const Geometry *g, const Buffer *buffer) {
  const int64_t most_bytes = (int64_t)1 << 40; // so that sums of sizes cannot overflow
  return weft_value_defined_by(buffer->memref, &weft_nd_alloc_op) && !buffer->escapes &&
         weft_size_multiple(buffer->bytes) < most_bytes &&
         weft_size_proves_le(g->sizes, weft_size_constant(g->sizes, 0), buffer->bytes);
}

Packings schedule_pack(const Geometry *g, const Schedule *schedule) {
  size_t count = schedule->ops.count;
  Packer packer = {g,
                   schedule,
                   WEFT_NEW_ARRAY(g->arena, double, count),
                   WEFT_NEW_ARRAY(g->arena, double, count + 1),
                   {g->arena}};
  limit_slack(&packer, false);
  limit_slack(&packer, true);

  WEFT_ARRAY(Family *) families = {g->arena};
  WeftMap by_unit = {g->arena};
  WEFT_FOR_EACH (it, schedule->buffers) {
    Member member = {*it};
    const WeftSize *unit = can_pack(g, *it) ? unit_of(g, (*it)->bytes, &member.size) : NULL;
    if (!unit) continue;
    Family **family = (Family **)weft_map_slot(&by_unit, unit);
    if (!*family) {
      *family = weft_arena_copy(g->arena, &(Family){unit, {g->arena}}, sizeof(Family));
      WEFT_PUSH(&families, *family);
    }
    WEFT_PUSH(&(*family)->members, member);
  }
  WEFT_FOR_EACH (it, families)
    pack(&packer, (*it)->unit, (*it)->members.items, (*it)->members.count);
  return packer.packings;
}
