// --plan-memory: packs temporaries into arenas, and releases each buffer after its last use.
#include "analysis/liveness.h"
#include "arenas/packing.h"

#include <weft/dialect/func.h>

enum { ALLOCATIONS, PACKED };

// Old allocations stay until all sizes are built, since those are worked out from them.
typedef struct {
  WeftOp *alloc;
  WeftValue *view;
} Move;

typedef struct {
  WeftPass *pass;
  Geometry g;
  WEFT_ARRAY(Move) moves;
} Plan;

// What a block still owns at its end is dropped there anyway.
static void release_after(const Schedule *schedule, uint32_t last, WeftValue *memref) {
  if (last + 2 >= schedule->ops.count) return;
  WeftBuilder b = weft_builder_after(schedule->ops.items[last]);
  weft_nd_release(&b, memref);
}

static WeftValue *build_arena(Plan *plan, const Packing *packing) {
  WeftBuilder b = weft_builder_before(weft_value_op(packing->members.items[0].buffer->memref));
  const WeftSize *bytes = weft_size_scale(plan->g.sizes, packing->unit, packing->size);
  WeftMixed size = weft_size_build_mixed(plan->g.sizes, &b, bytes);
  return weft_nd_alloc(&b, WEFT_MIXED_LIST(size), WEFT_MIXED_LIST(weft_mixed_constant(1)),
                       weft_type_int(b.ctx, 8));
}

static void move_into(Plan *plan, WeftValue *arena, const WeftSize *unit, const Member *member) {
  WeftSizes *sizes = plan->g.sizes;
  WeftValue *memref = member->buffer->memref;
  WeftOp *alloc = weft_value_op(memref);
  WeftBuilder b = weft_builder_before(alloc);
  const WeftSize *width = weft_size_constant(sizes, weft_type_element_bytes(memref->type->element));
  const WeftSize *offset =
      weft_size_scale(sizes, weft_size_exact_div(sizes, unit, width), member->offset);
  WeftValue *view =
      weft_nd_view(&b, arena, weft_size_build_mixed(sizes, &b, offset),
                   weft_op_mixed(plan->g.arena, alloc, WEFT_ND_SIZES),
                   weft_op_mixed(plan->g.arena, alloc, WEFT_ND_STRIDES), memref->type);
  WEFT_PUSH(&plan->moves, (Move){alloc, view});
  member->buffer->is_released = true;
}

static void plan_block(Plan *plan, const Schedule *schedule) {
  Packings packings = schedule_pack(&plan->g, schedule);
  WEFT_FOR_EACH (packing, packings) {
    WeftValue *arena = build_arena(plan, packing);
    WEFT_FOR_EACH (member, packing->members) move_into(plan, arena, packing->unit, member);
    release_after(schedule, packing->last, arena);
    plan->pass->statistics[PACKED] += (int64_t)packing->members.count;
    plan->pass->statistics[ALLOCATIONS]++;
  }
  WEFT_FOR_EACH (it, schedule->buffers) {
    const Buffer *buffer = *it;
    if (buffer->is_released) continue;
    release_after(schedule, buffer->last, buffer->memref);
    plan->pass->statistics[ALLOCATIONS] +=
        weft_value_defined_by(buffer->memref, &weft_nd_alloc_op) != NULL;
  }
}

static WeftStatus check_bufferized(const Timeline *timeline) {
  WEFT_FOR_EACH (point, timeline->points)
    if (op_has_tensors((*point)->op))
      return weft_op_error((*point)->op,
                           "is on tensors, whose memory cannot be planned; run --bufferize first");
  return WEFT_OK;
}

static WeftStatus plan_memory(WeftPass *pass, const void *options WEFT_UNUSED) {
  if (!weft_func_body(pass->op)) return WEFT_OK;
  Timeline timeline = timeline_create(pass->scratch, pass->op);
  WEFT_TRY(check_bufferized(&timeline));
  if (timeline.obstacle) return WEFT_OK; // each block then drops its buffers when it ends

  Plan plan = {pass, {pass->scratch, weft_sizes_create(pass->scratch, pass->op)}, {pass->scratch}};
  Schedules schedules = schedules_create(&plan.g, pass->op);
  WEFT_FOR_EACH (schedule, schedules) plan_block(&plan, *schedule);
  WEFT_FOR_EACH (move, plan.moves) weft_rewriter_replace(pass->rewriter, move->alloc, move->view);
  return WEFT_OK;
}

const WeftPassDef weft_plan_memory_pass = {
    .name = "plan-memory",
    .doc = "Packs temporaries into arenas, and releases each buffer after its last use.",
    .anchor = &weft_func_func_op,
    .statistics = {[ALLOCATIONS] = {"allocations", "allocations that remain, arenas included"},
                   [PACKED] = {"packed", "buffers that were moved into arenas"}},
    .run = plan_memory,
};
