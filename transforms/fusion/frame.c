#include "frame.h"

#include <weft/dialect/nd.h>

static Frame *frame_create(WeftArena *arena, WeftSizes *sizes, WeftValue *full,
                           uint64_t dropped_axes) {
  Frame *frame = WEFT_NEW(arena, Frame);
  frame->runs.arena = arena;
  bool was_dropped = false;
  for (size_t axis = 0; axis < weft_type_rank(full->type); axis++) {
    const WeftSize *size = weft_size_of_dim(sizes, full, axis);
    bool is_dropped = dropped_axes >> axis & 1;
    if (weft_type_size(full->type, axis) == 1) continue;
    if (!frame->runs.count) frame->starts_dropped = is_dropped;
    if (frame->runs.count && is_dropped == was_dropped)
      WEFT_LAST(&frame->runs) = weft_size_mul(sizes, WEFT_LAST(&frame->runs), size);
    else
      WEFT_PUSH(&frame->runs, size);
    was_dropped = is_dropped;
  }
  return frame;
}

uint64_t frame_reduced_axes(const WeftOp *reduce) {
  uint64_t dropped = 0;
  WEFT_FOR_EACH (axis, weft_op_ints(reduce, WEFT_REDUCE_AXES)) dropped |= UINT64_C(1) << *axis;
  return dropped;
}

const Frame *frame_of_reduction(WeftArena *arena, WeftSizes *sizes, const WeftOp *reduce) {
  return frame_create(arena, sizes, weft_op_operand(reduce, 0), frame_reduced_axes(reduce));
}

const Frame *frame_of_broadcast(WeftArena *arena, WeftSizes *sizes, const WeftOp *broadcast) {
  WeftInts dims = weft_op_ints(broadcast, WEFT_BROADCAST_DIMS);
  uint64_t kept = 0;
  for (size_t i = 0; i < dims.count; i++)
    if (weft_type_size(weft_op_operand_type(broadcast, 0), i) != 1)
      kept |= UINT64_C(1) << dims.items[i];
  return frame_create(arena, sizes, weft_op_result(broadcast, 0), ~kept);
}

static bool frames_match(const Frame *a, const Frame *b, bool unknowns_match) {
  if (a->starts_dropped != b->starts_dropped || a->runs.count != b->runs.count) return false;
  for (size_t i = 0; i < a->runs.count; i++) {
    const WeftSize *x = a->runs.items[i], *y = b->runs.items[i];
    bool are_known = weft_size_is_constant(x, NULL) && weft_size_is_constant(y, NULL);
    if (x != y && (are_known || !unknowns_match)) return false;
  }
  return true;
}

bool frame_equal(const Frame *a, const Frame *b) { return frames_match(a, b, false); }

bool frame_compatible(const Frame *a, const Frame *b) { return frames_match(a, b, true); }

bool frame_is_columns(const Frame *frame) {
  return frame->starts_dropped && frame->runs.count == 2;
}

Frame frame_of_rows(const Frame *columns) { return (Frame){false, columns->runs}; }
